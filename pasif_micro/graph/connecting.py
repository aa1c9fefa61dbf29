"""Build a splice graph: join each node to those that may come just before it."""

from typing import NamedTuple

import numpy as np

from pasif_micro.compiled import compiled_in_place
from pasif_micro.dna import Bases, GeneticCode
from pasif_micro.graph.edges import Edge, Graph
from pasif_micro.graph.sites import BEGINS_EXON, Flags, Floats, Integers, Sites, one_of
from pasif_micro.graph.supported import NOTHING_FIRM, Firm
from pasif_micro.kinds import Site

MIN_EXON = 3  # so that no codon is split twice
NEAR_GENE = 1024  # genes closer than this are joined by an edge that knows the distance
LONG_INTRON = 600
KNOWN_STRENGTH = 100.0
MOST_SKIPPED = 14  # strong sites inside one intron
LONG_PAIR_EXTRA = 3.0
_MOST_LOOKED_BACK = 3000  # sites; this keeps the work linear in tandem repeats

_PHASE_COUNT = np.where(one_of(Site, Site.START, Site.STOP, Site.SINK), 1, 3)
_BEGINS_INTRON = one_of(Site, Site.DONOR, Site.OPEN_DONOR)
# The nodes reached so far wait in stacks: exon beginnings by frame, donors by phase, gene ends.
_EXONS, _DONORS, _GENE_ENDS, _STACK_COUNT = 0, 3, 6, 7


class Rules(NamedTuple):
    min_intron: int
    max_intron: int
    pair_floor: float  # for the summed strengths of an intron's two sites
    one_gene: bool  # each path holds exactly one gene


class _Layout(NamedTuple):
    """The sites, and the DNA that they stand on."""

    bases: Bases
    stops: Flags
    position: Integers
    kind: Integers
    frame_floor: Integers
    strength: Floats
    strong_before: Integers
    firm_introns: Integers


def build_graph(
    bases: Bases,
    code: GeneticCode,
    sites: Sites,
    usable: Flags,
    strength: Floats,
    rules: Rules,
    firm: Firm = NOTHING_FIRM,
) -> Graph:
    """Join the `usable` nodes (site by phase) that can be reached from a source.

    The rules of strength and of greatest length do not bind `firm` introns.
    """
    layout = _Layout(
        *(bases, code.certain_stops, sites.position, sites.kind, sites.frame_floor),
        *(strength, np.cumsum(strength > 0, dtype=np.int64), firm.introns_among(sites)),
    )
    capacity = 40 * len(strength)
    stacks = np.empty((_STACK_COUNT, len(strength) + _STACK_COUNT), np.int64)
    depth = np.empty(_STACK_COUNT, np.int64)
    while True:
        edges = np.empty((3, capacity + 1), np.int64)
        count = _connect(layout, usable.ravel(), rules, stacks, depth, edges, 0)
        if count <= capacity:
            return Graph(sites, *edges[:, :count])
        capacity = count


@compiled_in_place
def _connect(
    layout: _Layout,
    usable: Flags,
    rules: Rules,
    stacks: Integers,
    depth: Integers,
    edges: Integers,
    count: int,
) -> int:
    origin, firm, last_firm = count, layout.firm_introns, count
    for site in range(len(layout.kind)):
        kind = layout.kind[site]
        if kind == Site.SOURCE:
            origin = 3 * site
            for stack in range(_STACK_COUNT):
                depth[stack] = 0
            continue
        for phase in range(_PHASE_COUNT[kind]):
            node, before = 3 * site + phase, count
            if not usable[node]:
                continue
            exons, donors = _EXONS + (layout.position[site] - phase) % 3, _DONORS + phase
            if kind in (Site.OPEN_DONOR, Site.OPEN_ACCEPTOR):
                count = _add(edges, count, origin, node, Edge.GAP)
            elif kind in (Site.START, Site.SINK):
                waiting = stacks[_GENE_ENDS, : depth[_GENE_ENDS]]
                count = _add_spacers(edges, count, layout, rules, waiting, node, origin)
            elif kind in (Site.ACCEPTOR, Site.CUT_ACCEPTOR):
                while last_firm < len(firm) and firm[last_firm] // len(layout.kind) <= site:
                    last_firm += 1
                waiting = stacks[donors, : depth[donors]]
                count = _add_introns(edges, count, layout, rules, waiting, node, firm[:last_firm])
            else:
                waiting = stacks[exons, max(depth[exons] - _MOST_LOOKED_BACK, 0) : depth[exons]]
                count = _add_exons(edges, count, layout, waiting, node)
            if count == before:
                continue  # nothing leads here
            stack = exons if BEGINS_EXON[kind] else donors if _BEGINS_INTRON[kind] else _GENE_ENDS
            if kind == Site.STOP and not rules.one_gene:
                previous = stacks[stack, depth[stack] - 1] + 1 if depth[stack] else origin
                count = _add(edges, count, node, node + 1, Edge.PASS)
                count = _add(edges, count, previous, node + 1, Edge.PASS)
            stacks[stack, depth[stack]] = node
            depth[stack] += 1
    return count


@compiled_in_place
def _add(edges: Integers, count: int, source: int, target: int, edge_type: Edge) -> int:
    """Store an edge if there is room, and count it either way."""
    slot = min(count, edges.shape[1] - 1)
    edges[0, slot], edges[1, slot], edges[2, slot] = source, target, edge_type.value
    return count + 1


@compiled_in_place
def _add_spacers(
    edges: Integers,
    count: int,
    layout: _Layout,
    rules: Rules,
    gene_ends: Integers,
    node: int,
    origin: int,
) -> int:
    """Into a start or a sink: from each gene end near it, and once for all that lie further."""
    here, is_start = layout.position[node // 3], layout.kind[node // 3] == Site.START
    if rules.one_gene and is_start:
        return _add(edges, count, origin, node, Edge.GAP)
    edge_type = Edge.GAP if is_start else Edge.PASS
    for index in range(len(gene_ends) - 1, -1, -1):
        end = gene_ends[index]
        is_near = is_start and here - layout.position[end // 3] < NEAR_GENE
        if layout.kind[end // 3] == Site.STOP and not (is_near or rules.one_gene):
            return _add(edges, count, end + 1, node, edge_type)
        count = _add(edges, count, end, node, edge_type)
    return count if rules.one_gene else _add(edges, count, origin, node, edge_type)


@compiled_in_place
def _add_introns(
    edges: Integers,
    count: int,
    layout: _Layout,
    rules: Rules,
    donors: Integers,
    node: int,
    firm: Integers,
) -> int:
    """The last of the `firm` introns are those that end here, if any do."""
    bases, stops, position, kind, _, strength, strong_before, _ = layout
    site, phase, firm_count = node // 3, node % 3, len(firm)
    for index in range(len(donors) - 1, -1, -1):
        donor = donors[index] // 3
        length, pair = position[site] - position[donor], strength[donor] + strength[site]
        skipped = strong_before[site - 1] - strong_before[donor]
        while firm_count and firm[firm_count - 1] > site * len(kind) + donor:
            firm_count -= 1
        next_firm = firm[firm_count - 1] - site * len(kind) if firm_count else -1
        if donor != next_firm:
            is_far = length > rules.max_intron or skipped > MOST_SKIPPED
            if is_far or len(donors) - index > _MOST_LOOKED_BACK:
                if next_firm < 0:
                    break
                continue
            if pair < rules.pair_floor + LONG_PAIR_EXTRA * (length > LONG_INTRON):
                continue
        is_open, is_cut = kind[donor] == Site.OPEN_DONOR, kind[site] == Site.CUT_ACCEPTOR
        if is_open != is_cut:
            count = _add(edges, count, donors[index], node, Edge.OPEN_INTRON)
        elif not is_open and (length >= rules.min_intron or pair >= 2 * KNOWN_STRENGTH):
            split_codon = 0
            for offset in range(-phase, 3 - phase):
                at = position[donor if offset < 0 else site] + offset
                split_codon = 5 * split_codon + bases[min(at, len(bases) - 1)]
            if phase == 0 or not stops[split_codon]:
                edge_type = Edge.LONG_INTRON if length > LONG_INTRON else Edge.INTRON
                count = _add(edges, count, donors[index], node, edge_type)
    return count


@compiled_in_place
def _add_exons(
    edges: Integers, count: int, layout: _Layout, beginnings: Integers, node: int
) -> int:
    position, kind = layout.position, layout.kind
    here, last = position[node // 3], kind[node // 3]
    floor = layout.frame_floor[node // 3, (here - node) % 3]
    for index in range(len(beginnings) - 1, -1, -1):
        there, first = position[beginnings[index] // 3], kind[beginnings[index] // 3]
        if there < floor:
            break
        if first == Site.OPEN_ACCEPTOR or last == Site.CUT_DONOR:
            edge_type = Edge.OPEN_EXON
        elif first == Site.START:
            edge_type = Edge.SINGLE_EXON if last == Site.STOP else Edge.FIRST_EXON
        else:
            edge_type = Edge.LAST_EXON if last == Site.STOP else Edge.INNER_EXON
        if here - there >= MIN_EXON:
            count = _add(edges, count, beginnings[index], node, edge_type)
    return count
