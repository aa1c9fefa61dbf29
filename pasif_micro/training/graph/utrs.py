"""Fit the weights of the search for UTRs, to the transcripts that have one annotated."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pasif_micro.errors import log
from pasif_micro.evaluation.metrics import NEAR
from pasif_micro.formats.parts import Part, joined_parts
from pasif_micro.genes import Chain, clipped, oriented, shifted
from pasif_micro.graph.edges import Graph
from pasif_micro.graph.genes_model import GenesModel, factors_of, owners_of
from pasif_micro.graph.sites import Flags, Integers
from pasif_micro.graph.terms import weights_part
from pasif_micro.isoforms.loci import limits_between
from pasif_micro.sensors.profile import GENOME_KINDS, USUAL
from pasif_micro.training.graph.optimising import LabelledGraph, fit_weights, sets_for
from pasif_micro.training.scored_corpus import Batch, ScoredGenome
from pasif_micro.utrs.flanks import END_STEP, Flanks, Side, flank_graph, reach_for
from pasif_micro.utrs.model import SIDE_NAMES, UtrModel
from pasif_micro.utrs.terms import TABLES, utr_terms

_FEWEST = 30  # annotated UTRs, of a genome and a side
_OWN_SPREAD = 0.5
_FIXED_LENGTHS = np.arange(20, 2000, 10)


class KnownUtrs(NamedTuple):
    flanks: Flanks
    exons: list[list[Chain]]  # of each flank's annotated UTRs, with their base of the CDS

    def example(self, batch: Batch, min_intron: int) -> LabelledGraph:
        graph = flank_graph(batch.track, self.flanks, min_intron)
        return LabelledGraph(graph, utr_terms(batch.track, self.flanks, graph), self._right(graph))

    def _right(self, graph: Graph) -> Flags:
        """An outer end need only be near."""
        sites, side = graph.sites, self.flanks.side
        piece = sites.piece[graph.right]
        bounds = np.searchsorted(piece, np.arange(len(self.exons) + 1))
        ends = np.stack([sites.position[graph.left], sites.position[graph.right]], 1)
        is_outer = sites.kind[(graph.left, graph.right)[side]] == self.flanks.outer_kind
        right = ~graph.is_genic
        for low, high, chains in zip(bounds, bounds[1:], self.exons, strict=False):
            for exons in chains:
                for number, part in enumerate(pairwise(np.ravel(exons))):
                    has_end = part == exons[-side]
                    slack = np.eye(2)[side] * END_STEP * has_end
                    right[low:high] |= (
                        (abs(ends[low:high] - part) <= slack).all(1)
                        & (is_outer[low:high] == has_end)
                        & (graph.is_intron[low:high] == number % 2)
                    )
        return right


def known_utrs(batch: Batch, side: Side, reach: int) -> KnownUtrs:
    rows: dict[tuple[int, int], list[Chain]] = defaultdict(list)
    for (begin, end), genes, stretch in zip(*batch[1:], strict=True):
        shift = begin - stretch.start
        spans = [(gene.span[0] - begin, gene.span[1] - begin) for gene in genes]
        inside = [(max(low, 0), min(high, end - begin)) for low, high in spans]
        for gene, limits in zip(genes, limits_between(inside, end - begin), strict=True):
            for transcript in gene.gene.transcripts:
                cds, exons = (
                    shifted(oriented(chain, stretch.strand, len(stretch.sequence)), shift)
                    for chain in (transcript.cds, transcript.exons or transcript.cds)
                )
                at, outer = cds[-side][side], exons[-side][side]
                room = min(abs(limits[side] + begin - at), reach)
                is_shared = at == gene.chains[0][-side][side] and begin < at < end
                if transcript.complete and is_shared and 0 < abs(outer - at) <= room:
                    span = (at - 1, outer) if side else (outer, at + 1)
                    rows[at, room].append(clipped(exons, *span))
    ends, rooms = np.array(list(rows), np.int64).reshape(-1, 2).T
    return KnownUtrs(Flanks.beside(side, ends, rooms), list(rows.values()))


def batches_with_utrs(
    model: GenesModel, genome: ScoredGenome, side: Side
) -> Iterator[tuple[Batch, KnownUtrs]]:
    """None, if the genome has too few to learn from."""
    known = [known_utrs(batch, side, reach_for(model.max_intron)) for batch in genome.batches]
    if sum(len(each.exons) for each in known) >= _FEWEST:
        yield from (pair for pair in zip(genome.one_by_one(), known, strict=True) if pair[1].exons)


def fit_utrs(
    models: Sequence[GenesModel], scored: Sequence[ScoredGenome], usual: Part | None
) -> Part | None:
    tables = []
    for side, name in SIDE_NAMES.items():
        examples = (
            utrs.example(batch, model.min_intron)._replace(
                weight=genome.weight,
                factors=factors_of(model.profile) if len(models) > 1 else (1.0,),
            )
            for model, genome in zip(models, scored, strict=True)
            for batch, utrs in batches_with_utrs(model, genome, side)
        )
        weights = fit_weights(examples, TABLES, sets_for(usual, name, TABLES, models), _OWN_SPREAD)
        pairs = zip(owners_of(name), weights, strict=False)
        tables += [weights_part(*each, TABLES) for each in pairs]
    if not tables:
        return None
    part = joined_parts(tables, {"withheld": []})
    if len(models) == 1:
        return part
    return joined_parts(tables, {"withheld": _no_better_than_fixed(part, models, scored)})


def _no_better_than_fixed(
    part: Part, models: Sequence[GenesModel], scored: Sequence[ScoredGenome]
) -> list[str]:
    """The kinds of genome where the ends were not shown to beat each genome's best fixed length."""
    hits: dict[str, Integers] = {kind: np.zeros(3, np.int64) for kind in (USUAL, *GENOME_KINDS)}
    for model, genome in zip(models, scored, strict=True):
        search = UtrModel.from_part(part, model.profile, model.min_intron, None)
        for side in Side:
            found, fixed, count = 0, np.zeros(len(_FIXED_LENGTHS), np.int64), 0
            for batch, (flanks, utrs) in batches_with_utrs(model, genome, side):
                for exons, chains in zip(search.find(batch.track, flanks), utrs, strict=True):
                    inner = chains[0][side - 1][1 - side]
                    lengths = np.array([abs(chain[-side][side] - inner) for chain in chains])
                    own = abs(exons[-side][side] - inner) if exons else 0
                    found, count = found + (abs(lengths - own) <= NEAR).any(), count + 1
                    fixed += (abs(lengths[:, None] - _FIXED_LENGTHS) <= NEAR).any(0)
            hits[model.profile.kind()] += (found, int(fixed.max()), count)
    for kind, (found, best, count) in hits.items():
        log.info(f"UTR ends in {kind} genomes: {found} of {count} near; a fixed length has {best}")
    return [kind for kind, (found, best, _) in hits.items() if found <= best]
