"""The graph's pruning and its open ends, against a brute force that walks along the DNA."""

import math
from functools import cache

import numpy as np
import pytest
from support import seeded
from test_graph import MIN_INTRON, World

from pasif_micro.dna import encode
from pasif_micro.graph import connecting, genes_model
from pasif_micro.graph.decoding import decode
from pasif_micro.graph.edges import Edge
from pasif_micro.graph.genes_model import GenesModel
from pasif_micro.graph.sites import LOWEST_LOGIT, Pieces
from pasif_micro.kinds import Site
from pasif_micro.sensors import scores as column
from pasif_micro.sensors.track import Track

MAX_INTRON = 700


class PrunedWorld:
    """Words on a bland background, with sites of every strength, and a gene may run off an end.

    It counts every path, one edge at a time, from the rules in the manual.
    """

    def __init__(self, seed):
        random, world = seeded(seed), World(seed)
        parts = [World(seed + 100 * n).dna for n in range(3)]
        self.dna = dna = parts[0] + parts[1] + "C" * int(random.integers(540, 700)) + parts[2]
        self.stops, strongest = world.stops, random.choice([0, 2, 12])
        table = random.integers(-10 * column.UNIT, 0, (len(dna), len(column.COLUMNS)))
        table[:, column.DONOR_COLUMN : column.SITE_COLUMN_COUNT] += strongest * column.UNIT
        for at in range(len(dna)):
            motifs = [dna[at : at + 3] == "ATG", dna[at : at + 3] in self.stops]
            motifs += 3 * [dna[at : at + 2] in ("GT", "GC")] + 3 * [dna[at : at + 2] == "AG"]
            table[at, : column.SITE_COLUMN_COUNT][~np.array(motifs)] = column.NO_SITE
        self.track = Track(encode(dna).copy(), table.astype(np.int16), np.zeros(1, np.int64))
        self.model = GenesModel(world.code, MIN_INTRON, MAX_INTRON, {})
        self.sites = dict(self.find_sites(table / column.UNIT))

    def find_sites(self, scores):
        """Each site's usable phases and its strength."""
        floors, end = genes_model._FLOORS, len(self.dna)
        for kind in (Site.OPEN_DONOR, Site.OPEN_ACCEPTOR, Site.CUT_DONOR, Site.CUT_ACCEPTOR):
            yield (0 if kind < Site.STOP else end, kind), ([0, 1, 2], 0.0)
        for at in range(end - 2):
            for kind, place, floor in (
                (Site.START, at, floors.start),
                (Site.STOP, at + 3, floors.stop),
                (Site.DONOR, at, floors.splice if at else math.inf),
                (Site.ACCEPTOR, at + 2, floors.splice),
            ):
                first, count = column.SITE_COLUMN[kind], len(column.SITE_CLASSES[kind])
                logits = scores[at, first : first + count].clip(LOWEST_LOGIT)
                if logits.max() > floor:
                    phases = np.flatnonzero(logits > genes_model._PHASE_FLOOR).tolist()
                    yield (place, kind), (phases, np.log(np.exp(logits).sum()))

    def exon(self, first, phase, last):
        """The exon's type, and the phase at its end."""
        (start, entry), (end, exit_) = first, last
        codons = [self.dna[at : at + 3] for at in range(start + -phase % 3, end - 2, 3)]
        inner = codons[:-1] if exit_ == Site.STOP else codons
        if end - start >= connecting.MIN_EXON and not set(inner) & self.stops:
            types = {
                (Site.START, Site.STOP): Edge.SINGLE_EXON,
                (Site.START, Site.DONOR): Edge.FIRST_EXON,
                (Site.ACCEPTOR, Site.DONOR): Edge.INNER_EXON,
                (Site.ACCEPTOR, Site.STOP): Edge.LAST_EXON,
            }
            return types.get((entry, exit_), Edge.OPEN_EXON), (phase + end - start) % 3

    def intron(self, first, phase, last):
        (start, entry), (end, exit_) = first, last
        is_long = end - start > connecting.LONG_INTRON
        least = genes_model._PAIR_FLOOR + connecting.LONG_PAIR_EXTRA * is_long
        skipped = sum(first < site < last and each[1] > 0 for site, each in self.sites.items())
        if end - start > MAX_INTRON or skipped > connecting.MOST_SKIPPED:
            return None
        if self.sites[first][1] + self.sites[last][1] < least:
            return None
        if (entry, exit_) != (Site.DONOR, Site.ACCEPTOR):
            return (
                (Edge.OPEN_INTRON, phase) if entry == Site.DONOR or exit_ == Site.ACCEPTOR else None
            )
        split = self.dna[start - phase : start] + self.dna[end : end + 3 - phase]
        if end - start >= MIN_INTRON and not (phase and split in self.stops):
            return Edge.LONG_INTRON if is_long else Edge.INTRON, phase

    def total(self, weights):
        """The summed weight of all paths, when each type of edge has its own."""

        @cache
        def between_genes(after):
            starts = [s for s in self.sites if s[1] == Site.START and s > after]
            return 1 + sum(inside(site, 0) for site in starts if self.sites[site][0])

        @cache
        def inside(site, phase):
            if site[1] == Site.STOP:
                return between_genes(site)
            if site[1] in (Site.CUT_DONOR, Site.CUT_ACCEPTOR):
                return 1
            step, ends = self.exon, (Site.DONOR, Site.STOP, Site.CUT_DONOR)
            if site[1] in (Site.DONOR, Site.OPEN_DONOR):
                step, ends = self.intron, (Site.ACCEPTOR, Site.CUT_ACCEPTOR)
            total = 0.0
            for last, (phases, _) in self.sites.items():
                edge = last > site and last[1] in ends and step(site, phase, last)
                if edge and edge[1] in phases:
                    total += math.exp(weights[edge[0]]) * inside(last, edge[1])
            return total

        opened = [(0, kind) for kind in (Site.OPEN_DONOR, Site.OPEN_ACCEPTOR)]
        return between_genes((0, Site.SOURCE)) + sum(inside(s, p) for s in opened for p in range(3))


@pytest.mark.parametrize("seed", range(16))
def test_pruned_graph_with_open_ends_has_exactly_the_allowed_paths(seed):
    world = PrunedWorld(seed)
    graph = world.model.graph(world.track, Pieces.of([(0, len(world.dna), True, True)]))
    weights = seeded(seed).normal(0, 1, len(Edge))
    weights[[Edge.PASS, Edge.GAP]] = 0
    (ours,) = decode(graph, weights[graph.type]).forward[graph.sinks]
    assert ours == pytest.approx(math.log(world.total(weights)), abs=1e-9)
