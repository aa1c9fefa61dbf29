"""The sites and introns that evidence adds to a graph, and what it says of each edge."""

from typing import NamedTuple

import numpy as np

from pasif_micro.compiled import compiled
from pasif_micro.graph.edges import Graph
from pasif_micro.graph.runs import runs_from
from pasif_micro.graph.sites import (
    IS_SPLICE,
    LOWEST_LOGIT,
    MOTIF_LENGTH_BEFORE,
    Flags,
    Floats,
    Integers,
    Pieces,
    Sites,
    site_keys,
)
from pasif_micro.graph.structures import Structures
from pasif_micro.kinds import Site
from pasif_micro.sensors.support import Introns, Layer, Support, at, find

_UNSCORED_LOGIT = -8.0  # for the sites that no sensor scores, or that it rules out
_NO_STRENGTH = -1000.0
_END_BITS = 32


class Firm(NamedTuple):
    """The keys of the sites that enter a graph whatever their scores."""

    donors: Integers  # one for each intron, as is the next
    acceptors: Integers
    others: Integers

    @property
    def keys(self) -> Integers:
        return np.concatenate(self)

    def with_those_of(self, transcripts: Structures, pieces: Integers) -> Firm:
        keys, donors = transcripts.keys(pieces), np.flatnonzero(transcripts.kind == Site.DONOR)
        return Firm(*map(np.append, self, (keys[donors], keys[donors + 1], keys), strict=True))

    def introns_among(self, sites: Sites) -> Integers:
        """Sorted pairs of site numbers, each as its acceptor times the count, plus its donor."""
        donors, acceptors = np.searchsorted(sites.keys, self[:2])
        return np.unique(acceptors * len(sites.keys) + donors)


NOTHING_FIRM = Firm(*np.zeros((3, 0), np.int64))


def rows_in(starts: Integers, ends: Integers, pieces: Pieces) -> tuple[Integers, Integers]:
    """Each pair of a piece and a sorted row that lies inside it."""
    low, high = np.searchsorted(starts, [pieces.begin, pieces.end])
    piece = np.repeat(np.arange(len(low)), high - low)
    row = runs_from(low, high - low)
    inside = ends[row] <= pieces.end[piece]
    return piece[inside], row[inside]


def firm_sites(support: Support | None, pieces: Pieces) -> Firm:
    if support is None:
        return NOTHING_FIRM
    start, end = (column[support.introns.is_firm] for column in support.introns[:2])
    piece, row = rows_in(start - 1, end + 1, pieces)
    codons = []
    for kind, (first, _) in ((Site.START, support.starts), (Site.STOP, support.stops)):
        owner, codon = rows_in(first, first + 3, pieces)
        codons.append(site_keys(owner, first[codon] + MOTIF_LENGTH_BEFORE[kind], kind))
    donors = site_keys(piece, start[row], Site.DONOR)
    return Firm(donors, site_keys(piece, end[row], Site.ACCEPTOR), np.concatenate(codons))


def admit(sites: Sites, firm: Firm, strength: Floats) -> Integers:
    """The firm sites. One that the sensors would have left out joins firm introns only."""
    own = np.searchsorted(sites.keys, firm.keys)
    added = own[sites.is_forced[own] & IS_SPLICE[sites.kind[own]]]
    strength[added[strength[added] < 0]] = _NO_STRENGTH
    # Evidence could not outweigh the lowest score, which AT-AC introns have in every phase.
    unscored = added[sites.logits[added].max(1) <= LOWEST_LOGIT]
    sites.logits[unscored], sites.total[unscored] = _UNSCORED_LOGIT - np.log(3), _UNSCORED_LOGIT
    return own


class EdgeSupport(NamedTuple):
    """Levels, unless said. Edges between genes have zeros."""

    reads: Integers  # of an intron; for an exon, of the weaker of its splice sites
    proteins: Integers
    codon_proteins: Integers  # of an exon's start and its stop, whichever is stronger
    rival_reads: Integers  # the strongest junction over any of its bases
    rival_proteins: Integers
    covering_reads: Integers  # the least of that over its bases
    nearby_reads: Integers
    nearby_proteins: Integers
    in_frame: Integers  # bases that proteins have in an exon's frame
    contradicted: Integers  # bases that they have in another frame only, or inside an intron

    @property
    def says_anything(self) -> Flags:
        own = self._replace(nearby_reads=self.reads, nearby_proteins=self.proteins)
        return np.logical_or.reduce([column > 0 for column in own])


class SiteSupport(NamedTuple):
    """The strongest junction or codon at each site."""

    reads: Integers
    proteins: Integers


class SupportedGraph(NamedTuple):
    graph: Graph
    sites: SiteSupport
    edges: EdgeSupport

    @classmethod
    def of(cls, graph: Graph, support: Support) -> SupportedGraph:
        by_site = _site_support(graph.sites, support)
        return cls(graph, by_site, _edge_support(graph, support, by_site))


def _site_support(sites: Sites, support: Support) -> SiteSupport:
    introns, none = support.introns, np.zeros(0, np.int64)
    findings = {
        Site.DONOR: (introns.start, introns.reads, introns.proteins),
        Site.ACCEPTOR: (introns.end, introns.reads, introns.proteins),
        Site.START: (support.starts.start, none, support.starts.proteins),
        Site.STOP: (support.stops.start + 3, none, support.stops.proteins),
    }
    result = SiteSupport(*np.zeros((2, len(sites.kind)), np.int64))
    for kind, (positions, *columns) in findings.items():
        distinct, row = np.unique(positions, return_inverse=True)
        own = np.flatnonzero(sites.kind == kind)
        places = find(distinct, sites.position[own])
        for by_site, levels in zip(result, columns, strict=True):
            strongest = np.zeros(len(distinct), np.int64)
            np.maximum.at(strongest, row[: len(levels)], levels)
            by_site[own] = at(strongest, places)
    return result


def _junctions_at(introns: Introns, start: Integers, end: Integers) -> Integers:
    return find(introns.start << _END_BITS | introns.end, start << _END_BITS | end)


def _edge_support(graph: Graph, support: Support, by_site: SiteSupport) -> EdgeSupport:
    sites, layers = graph.sites, support.layers
    result = EdgeSupport(*np.zeros((len(EdgeSupport._fields), len(graph.source)), np.int32))
    cells = np.searchsorted(layers.start, sites.position, side="right") - 1
    _gather(
        *(graph.left, graph.right, graph.is_exon, graph.is_genic, graph.frame),
        *(sites.position, IS_SPLICE[sites.kind], cells, layers.start, layers.levels),
        *(by_site, result),
    )
    # So far an intron has the levels of its sites, which may be those of two other junctions.
    maybe = np.flatnonzero(graph.is_intron & (result.reads + result.proteins > 0))
    ends = (sites.position[site[maybe]] for site in (graph.left, graph.right))
    rows = _junctions_at(support.introns, *ends)
    result.reads[maybe] = at(support.introns.reads, rows)
    result.proteins[maybe] = at(support.introns.proteins, rows)
    return result


@compiled
def _gather(
    left: Integers,
    right: Integers,
    is_exon: Flags,
    is_genic: Flags,
    frame: Integers,
    position: Integers,
    is_splice: Flags,
    cells: Integers,
    starts: Integers,
    levels: Integers,
    by_site: SiteSupport,
    out: EdgeSupport,
) -> None:
    """Edges into one site come from ever further back, so each carries on from the one before."""
    site = own_frame = -1
    cell = reached = rival = proteins = covering = nearby = relatives = in_frame = coding = 0
    for edge in range(len(left)):
        if not is_genic[edge]:
            continue
        first, last, begin = left[edge], right[edge], position[left[edge]]
        if last != site or begin > reached or (is_exon[edge] and frame[edge] != own_frame):
            site, own_frame, cell, reached = last, frame[edge], cells[last], position[last]
            rival = proteins = nearby = relatives = in_frame = coding = 0
            covering = 1 << 10
        while reached > begin:
            low = max(starts[cell], begin) if cell >= 0 else begin
            if cell < 0:
                covering = 0
            elif low < reached:
                rival = max(rival, levels[cell, Layer.SPANNING_READS.value])
                covering = min(covering, levels[cell, Layer.SPANNING_READS.value])
                nearby = max(nearby, levels[cell, Layer.NEARBY_READS.value])
                proteins = max(proteins, levels[cell, Layer.SPANNING_PROTEINS.value])
                relatives = max(relatives, levels[cell, Layer.NEARBY_PROTEINS.value])
                base = Layer.CODING.value
                in_frame += (reached - low) * (levels[cell, base + own_frame] > 0)
                any_frame = levels[cell, base] + levels[cell, base + 1] + levels[cell, base + 2]
                coding += (reached - low) * (any_frame > 0)
            reached = low
            cell -= cell >= 0 and low == starts[cell]
        out.rival_reads[edge], out.rival_proteins[edge] = rival, proteins
        out.covering_reads[edge], out.nearby_reads[edge] = min(covering, rival), nearby
        out.nearby_proteins[edge] = relatives
        out.in_frame[edge] = in_frame * is_exon[edge]
        out.contradicted[edge] = coding - out.in_frame[edge]
        one, other = first if is_splice[first] else last, last if is_splice[last] else first
        if is_splice[one]:
            out.reads[edge] = min(by_site.reads[one], by_site.reads[other])
            out.proteins[edge] = min(by_site.proteins[one], by_site.proteins[other])
        for end in (first, last):
            if not is_splice[end]:
                out.codon_proteins[edge] = max(out.codon_proteins[edge], by_site.proteins[end])
