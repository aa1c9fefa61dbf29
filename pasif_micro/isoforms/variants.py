"""The second search: the likely isoforms of a gene, given one transcript of it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pasif_micro.formats.parts import Part, require_known
from pasif_micro.graph.decoding import Paths, decode, paths_above
from pasif_micro.graph.genes_model import OWNERS, GenesModel
from pasif_micro.graph.sites import Floats, Integers, Pieces
from pasif_micro.graph.structures import Structures
from pasif_micro.graph.terms import Weights, edge_scores, stored_weights
from pasif_micro.isoforms.candidates import Candidates
from pasif_micro.isoforms.locus_graph import TABLES, Loci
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

    @classmethod
    def from_part(cls, part: Part, profile: Profile) -> "VariantsModel":
        owners = (name.partition(".")[0] for name in part.arrays)
        require_known("graph terms", owners, [*OWNERS, "variants", "site_calibration"])
        return cls(GenesModel.from_part(part, profile), stored_weights(part, "variants", TABLES))

    def search(
        self, track: Track, pieces: Pieces, references: Structures, posterior: Floats | None
    ) -> Variants:
        """`posterior` is that of predicted references; given ones have none."""
        loci = Loci(self.genes, track, pieces, references)
        graph = loci.graph
        scores = edge_scores(graph, loci.terms(), self.weights)
        decoding, plain = decode(graph, scores), decode(graph, loci.gene_scores)

        found = paths_above(graph, scores, decoding, LEAST_POSTERIOR)
        own = loci.references.select(np.flatnonzero(loci.followed))
        paths = Paths(
            np.concatenate([own.edges, found.edges]),
            np.concatenate([own.bounds[:-1], found.bounds + len(own.edges)]),
        )
        locus = graph.sites.piece[graph.right[paths.firsts]]
        is_own = np.arange(len(locus)) < len(own.bounds) - 1
        differs = paths.total(loci.changes.novelty) > 0
        overlaps = (
            paths.total(loci.changes.lost + loci.changes.shifted) < loci.reference_length[locus]
        )
        log_posterior = paths.total(scores) - decoding.forward[graph.sinks][locus]
        order = np.lexsort((-log_posterior, ~is_own, locus))
        order = order[(is_own | (differs & overlaps & loci.followed[locus]))[order]]
        rank = np.arange(len(order)) - np.searchsorted(locus[order], locus[order])
        order, rank = order[rank <= MOST_CANDIDATES], rank[rank <= MOST_CANDIDATES]
        paths, locus = paths.select(order), locus[order]

        candidates = Candidates(
            loci.described_sites(),
            loci.described_steps(paths.edges, plain.posterior),
            paths.bounds,
            rank,
            variant_log_posterior=log_posterior[order],
            gene_log_posterior=paths.total(loci.gene_scores) - plain.forward[graph.sinks][locus],
            reference_posterior=None if posterior is None else posterior[locus],
            genome_likeness=self.genes.profile.likeness(),
        )
        to_nodes = Paths(
            np.delete(paths.edges, paths.bounds[1:] - 1),
            paths.bounds - np.arange(len(paths.bounds)),
        )
        return Variants(
            Structures.along(graph, to_nodes), locus, candidates, plain.posterior[to_nodes.edges]
        )
