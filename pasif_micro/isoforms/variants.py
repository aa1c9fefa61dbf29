"""The second search: the likely isoforms of a gene, given one transcript of it."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pasif_micro.formats.parts import Part, require_known
from pasif_micro.graph.decoding import Paths, decode, paths_above
from pasif_micro.graph.genes_model import OWNERS, GenesModel
from pasif_micro.graph.sites import Floats, Integers, Pieces
from pasif_micro.graph.structures import Structures
from pasif_micro.graph.supported import EdgeSupport
from pasif_micro.graph.terms import Weights, edge_scores, stored_weights
from pasif_micro.isoforms.candidates import Candidates, CandidateSupport
from pasif_micro.isoforms.locus_graph import EVIDENCE_TABLES, TABLES, Loci
from pasif_micro.isoforms.locus_support import beside_ends, whole_support
from pasif_micro.sensors.profile import Profile
from pasif_micro.sensors.track import Track

LEAST_POSTERIOR = 4e-4
MOST_CANDIDATES = 32


class Variants(NamedTuple):
    """Each locus's reference, followed by its other isoforms from the likeliest down."""

    structures: Structures
    locus: Integers
    candidates: Candidates
    node_posterior: Floats  # of the exon or intron that leads to each node


@dataclass(frozen=True)
class VariantsModel:
    genes: GenesModel
    weights: Weights
    evidence_weights: Weights = field(default_factory=dict)

    @classmethod
    def from_part(cls, part: Part, profile: Profile, evidence: Part | None) -> VariantsModel:
        owners = (name.partition(".")[0] for name in part.arrays)
        require_known("graph terms", owners, [*OWNERS, "variants", "site_calibration"])
        return cls(
            GenesModel.from_part(part, profile, evidence),
            stored_weights(part, "variants", TABLES),
            stored_weights(evidence, "variants", EVIDENCE_TABLES) if evidence else {},
        )

    def search(
        self, track: Track, pieces: Pieces, references: Structures, posterior: Floats | None
    ) -> Variants:
        """`posterior` is that of predicted references; given ones have none."""
        loci = Loci(self.genes, track, pieces, references)
        graph = loci.graph
        scores = edge_scores(graph, loci.terms(), self.weights)
        if loci.supported:
            scores += edge_scores(graph, loci.evidence_terms(), self.evidence_weights)
        gene_scores = loci.gene_scores + loci.evidence_scores
        decoding, plain = decode(graph, scores), decode(graph, gene_scores)

        found = paths_above(graph, scores, decoding, LEAST_POSTERIOR)
        own = loci.references.select(np.flatnonzero(loci.followed))
        shown, is_whole = loci.follow(*loci.chains)
        shown = shown.select(np.flatnonzero(is_whole))
        paths = own.then(shown).then(found.without(shown))
        locus = graph.sites.piece[graph.right[paths.firsts]]
        is_own = np.arange(len(locus)) < len(own.bounds) - 1
        is_shown = ~is_own & (np.arange(len(locus)) < len(own.firsts) + len(shown.firsts))
        differs = paths.total(loci.changes.novelty) > 0
        overlaps = (
            paths.total(loci.changes.lost + loci.changes.shifted) < loci.reference_length[locus]
        )
        log_posterior = paths.total(scores) - decoding.forward[graph.sinks][locus]
        order = np.lexsort((-log_posterior, ~is_own, locus))
        order = order[(is_own | (differs & overlaps & loci.followed[locus]))[order]]
        order = order[(_ranks(locus[order]) <= MOST_CANDIDATES) | is_shown[order]]
        paths, locus = paths.select(order), locus[order]

        candidates = Candidates(
            loci.described_sites(),
            loci.described_steps(paths.edges, plain.posterior),
            paths.bounds,
            _ranks(locus),
            variant_log_posterior=log_posterior[order],
            gene_log_posterior=paths.total(gene_scores) - plain.forward[graph.sinks][locus],
            reference_posterior=None if posterior is None else posterior[locus],
            genome_likeness=self.genes.profile.likeness(),
        )
        to_nodes = Paths(
            np.delete(paths.edges, paths.bounds[1:] - 1),
            paths.bounds - np.arange(len(paths.bounds)),
        )
        structures = Structures.along(graph, to_nodes)
        if track.support and loci.supported:
            reads, transcripts = whole_support(structures, track.support.chains)
            support = CandidateSupport(
                loci.supported.sites,
                EdgeSupport(*(column[paths.edges] for column in loci.supported.edges)),
                reads,
                transcripts,
                beside_ends(structures, candidates.reference, track.support.introns),
            )
            candidates = candidates._replace(support=support)
        return Variants(structures, locus, candidates, plain.posterior[to_nodes.edges])


def _ranks(loci: Integers) -> Integers:
    return np.arange(len(loci)) - np.searchsorted(loci, loci)
