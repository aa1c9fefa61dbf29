"""Training windows and their labels, cut on demand so that memory follows the gene count."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pasif_micro.dna import Bases, N, codons_at, strand_slice
from pasif_micro.genes import (
    STRANDS,
    Chain,
    Gene,
    Interval,
    by_sequence,
    introns_of,
    oriented,
    subtracted,
)
from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.net.traits import TraitLabels

IGNORED = -100  # PyTorch's losses skip this label
# States. The three coding ones are stored by frame, and given out by position in the codon.
OUTSIDE, INTRON, CODING, UTR5, UTR3, UTR_INTRON, OTHER_STRAND = 0, 1, 2, 5, 6, 7, 8
_START, _STOP, _DONOR, _ACCEPTOR = range(4)
_LEAST_VARIED_SHARE = 0.02


class Window(NamedTuple):
    seqid: str
    strand: str
    start: int  # counted from the strand's 5' end


class Example(NamedTuple):
    bases: Bases
    states: NDArray[np.int8]
    variable: NDArray[np.int8]
    sites: NDArray[np.int8]  # a row for each kind; 1 at a true site, plus its intron's phase
    traits: NDArray[np.float32]  # a row for each base; NaN where nothing is known


class _Runs:
    """A step function, made by painting intervals over one another in order."""

    def __init__(self, strokes: list[tuple[int, int, int]], background: int) -> None:
        table = np.array(strokes, np.int64).reshape(-1, 3)
        self._edges = np.unique(np.append(table[:, :2], [-1, 1 << 62]))
        self._values = np.full(len(self._edges), background, np.int8)
        cells = np.searchsorted(self._edges, table[:, :2]).tolist()
        for (low, high), value in zip(cells, table[:, 2].tolist(), strict=True):
            self._values[low:high] = value

    def between(self, start: int, end: int) -> NDArray[np.int8]:
        low, high = np.searchsorted(self._edges, [start, end], side="right")
        widths = np.diff(self._edges[low - 1 : high + 1].clip(start, end))
        return np.repeat(self._values[low - 1 : high], widths)


class _Strand:
    def __init__(self, genes: list[Gene], trusted: Chain, strand: str, length: int) -> None:
        layers: list[list[tuple[int, int, int]]] = [[] for _ in range(6)]
        variable: list[tuple[int, int, int]] = []
        sites: dict[tuple[int, int], int] = {}
        self.trusted = oriented(trusted, strand, length)
        layers[0] = [(start, end, OUTSIDE) for start, end in self.trusted]
        for gene in genes:
            chains = [oriented(t.cds, strand, length) for t in gene.transcripts]
            if gene.strand != strand:
                layers[1] += [(start, end, OTHER_STRAND) for start, end in chains[0]]
                continue
            variable += _variable_strokes(gene, chains)
            # The primary comes last, so that its frame wins.
            for transcript, cds in zip(gene.transcripts[::-1], chains[::-1], strict=True):
                exons = oriented(transcript.exons or transcript.cds, strand, length)
                layers[2] += [(start, end, UTR_INTRON) for start, end in introns_of(exons)]
                for start, end in subtracted(exons, cds):
                    layers[3].append((start, end, UTR5 if end <= cds[0][0] else UTR3))
                layers[4].append((cds[0][0], cds[-1][1], INTRON))
                read = -transcript.phase
                for index, (start, end) in enumerate(cds):
                    layers[5].append((start, end, CODING + (start - read) % 3))
                    if index:
                        sites[start - 2, _ACCEPTOR] = 1 + read % 3
                    read += end - start
                    if index < len(cds) - 1:
                        sites[end, _DONOR] = 1 + read % 3
                if transcript.has_start:
                    sites[cds[0][0], _START] = 1
                if transcript.has_stop:
                    sites[cds[-1][1] - 3, _STOP] = 1
        holes = subtracted([(0, length)], self.trusted)
        strokes = [stroke for layer in layers for stroke in layer]
        self.states = _Runs(strokes + [(start, end, IGNORED) for start, end in holes], IGNORED)
        self.variable = _Runs(variable, IGNORED)
        table = sorted((at, kind, label) for (at, kind), label in sites.items())
        self.places, self.kinds, self.labels = np.array(table, np.int64).reshape(-1, 3).T.copy()


def _variable_strokes(gene: Gene, chains: list[Chain]) -> list[tuple[int, int, int]]:
    whole = [cds for t, cds in zip(gene.transcripts, chains, strict=True) if t.complete]
    if not whole:
        return []
    pieces = [piece for cds in whole for piece in cds]
    span: Interval = (min(pieces)[0], max(end for _, end in pieces))
    return [(*span, 0)] + [(*p, 1) for cds in set(whole) for p in subtracted(pieces, cds)]


class LabelledGenome:
    """Draws training windows from the trusted regions of a corpus."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        genes: dict[str, list[Gene]] = defaultdict(list)
        for gene in corpus.genes:
            genes[gene.seqid].append(gene)
        junctions: dict[tuple[str, str], dict[Interval, float]] = defaultdict(dict)
        for (seqid, start, end, strand), reads in corpus.junctions.items():
            (intron,) = oriented([(start, end)], strand, len(corpus.genome[seqid]))
            junctions[seqid, strand][intron] = reads
        self._strands = {
            (seqid, strand): _Strand(genes[seqid], trusted, strand, len(corpus.genome[seqid]))
            for seqid, trusted in by_sequence(corpus.trusted).items()
            for strand in STRANDS
        }
        self._traits = {
            (seqid, strand): TraitLabels(
                (gene for gene in genes[seqid] if gene.strand == strand),
                len(corpus.genome[seqid]),
                junctions.get((seqid, strand)),
            )
            for seqid, strand in self._strands
        }
        varied = sum(len(gene.distinct_isoforms()) > 1 for gene in corpus.genes)
        self.shows_isoforms = varied >= _LEAST_VARIED_SHARE * len(corpus.genes)
        self._keys = list(self._strands)
        strands = list(enumerate(self._strands.values()))
        self._regions = np.array([(n, *span) for n, s in strands for span in s.trusted])
        self._region_ends = np.cumsum(self._regions[:, 2] - self._regions[:, 1])
        self._sites = np.array([(n, at) for n, s in strands for at in s.places])

    def draw(self, random: np.random.Generator, length: int, on_site: bool) -> Window:
        """A window over a true site, or else over any trusted base."""
        if on_site:
            key, at = self._sites[random.integers(len(self._sites))]
        else:
            point = random.integers(self._region_ends[-1])
            index = np.searchsorted(self._region_ends, point, side="right")
            key, _, end = self._regions[index]
            at = end - (self._region_ends[index] - point)
        seqid, strand = self._keys[key]
        last = len(self.corpus.genome[seqid]) - length
        return Window(seqid, strand, int(max(min(at - random.integers(length), last), 0)))

    def example(self, window: Window, length: int) -> Example:
        labels, start = self._strands[window.seqid, window.strand], window.start
        bases = np.full(length, N, np.uint8)
        real = strand_slice(self.corpus.genome[window.seqid], window.strand, start, start + length)
        bases[: len(real)] = real
        states = labels.states.between(start, start + length)
        coding = np.flatnonzero((states >= CODING) & (states < UTR5))
        states[coding] = CODING + (start + coding - (states[coding] - CODING)) % 3
        sites = np.zeros((4, length), np.int8)
        low, high = np.searchsorted(labels.places, [start, start + length])
        sites[labels.kinds[low:high], labels.places[low:high] - start] = labels.labels[low:high]
        variable = labels.variable.between(start, start + length)
        sites[:, states == IGNORED] = variable[states == IGNORED] = IGNORED
        traits = self._traits[window.seqid, window.strand].between(start, start + length)
        return Example(bases, states, variable, sites, traits)


def mutate(
    example: Example, rate: float, stops: NDArray[np.bool_], random: np.random.Generator
) -> None:
    """Change random bases, sparing sites and frames, so that no gene is learnt by rote."""
    bases, original = example.bases, example.bases.copy()
    places = random.integers(12, len(bases) - 12, int(rate * len(bases)))
    is_site = (example.sites > 0).any(0) | (example.traits > 0).any(1)
    true_sites = np.append(np.flatnonzero(is_site), [1 << 40])
    next_site = true_sites[np.searchsorted(true_sites, places - 6)]
    places = places[(next_site > places + 4) & (bases[places] != N)]
    # Transitions, as in nature, are the commoner change.
    bases[places] ^= random.choice(np.array([2, 2, 1, 3], np.uint8), len(places))
    broken = np.flatnonzero(stops[codons_at(bases)] & (example.states == CODING))
    undo = np.minimum(broken[:, None] + np.arange(3), len(bases) - 1)
    bases[undo] = original[undo]
