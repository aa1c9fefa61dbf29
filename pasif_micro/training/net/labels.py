"""Training windows and their labels, cut on demand so that memory follows the gene count."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pasif_micro.dna import Bases, N, strand_slice
from pasif_micro.genes import (
    STRANDS,
    Chain,
    Gene,
    Interval,
    Transcript,
    bases_before,
    by_sequence,
    introns_of,
    oriented,
    subtracted,
)
from pasif_micro.kinds import CODING_STATES, MOTIF_BEFORE, MOTIF_SITES, Site, State
from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.net.traits import TraitLabels

IGNORED = -100  # PyTorch's losses skip this label
MAYBE_UTR = -1  # beside a gene whose UTR is not annotated
_UTR_REACH = 800
_NEAR_END = 20
# Where genes or isoforms disagree about a base, the later of these wins.
_PRECEDENCE: dict[int, int] = {
    State.INTERGENIC: 0,
    MAYBE_UTR: 1,
    State.OTHER_STRAND: 2,
    State.UTR_INTRON: 3,
    **dict.fromkeys((State.UTR5, State.UTR3), 4),
    State.INTRON: 5,
    **dict.fromkeys(CODING_STATES, 6),
    IGNORED: 7,
}


class Window(NamedTuple):
    seqid: str
    strand: str
    start: int  # counted from the strand's 5' end


class Example(NamedTuple):
    """A row for each base. A chance is NaN where nothing is known."""

    bases: Bases
    states: NDArray[np.int8]
    variable: NDArray[np.float32]
    transcript_ends: NDArray[np.float32]  # near a first base, and near a last
    sites: NDArray[np.int8]  # a column for each kind; 1 at a true site, plus its intron's phase
    traits: NDArray[np.float32]


def is_coding(states: NDArray[np.int8]) -> NDArray[np.bool_]:
    return (states >= State.CODING_0.value) & (states <= State.CODING_2.value)


class _Stroke(NamedTuple):
    start: int
    end: int
    value: int


class _Runs:
    """A step function, made by painting intervals over one another in order."""

    def __init__(self, strokes: list[_Stroke], background: int) -> None:
        table = np.array(strokes, np.int64).reshape(-1, 3)
        self._edges = np.unique(np.append(table[:, :2], [-1, 1 << 62]))
        self._values = np.full(len(self._edges), background, np.int8)
        cells = np.searchsorted(self._edges, table[:, :2]).tolist()
        for (low, high), stroke in zip(cells, strokes, strict=True):
            self._values[low:high] = stroke.value

    def between(self, start: int, end: int) -> NDArray[np.int8]:
        low, high = np.searchsorted(self._edges, [start, end], side="right")
        widths = np.diff(self._edges[low - 1 : high + 1].clip(start, end))
        return np.repeat(self._values[low - 1 : high], widths)


class _Strand:
    """Coding states are stored by frame, and given out by position in the codon."""

    def __init__(self, genes: list[Gene], trusted: Chain, strand: str, length: int) -> None:
        self.trusted = oriented(trusted, strand, length)
        states = [_Stroke(*span, State.INTERGENIC) for span in self.trusted]
        states += [_Stroke(*hole, IGNORED) for hole in subtracted([(0, length)], self.trusted)]
        variable: list[_Stroke] = []
        ends: tuple[list[_Stroke], list[_Stroke]] = ([], [])
        sites: dict[tuple[int, Site], int] = {}
        for gene in genes:
            chains = [oriented(t.cds, strand, length) for t in gene.transcripts]
            if gene.strand != strand:
                states += [_Stroke(*exon, State.OTHER_STRAND) for exon in chains[0]]
                continue
            variable += _variable_strokes(gene, chains)
            # The primary comes last, so that its frame wins.
            for transcript, cds in zip(gene.transcripts[::-1], chains[::-1], strict=True):
                exons = oriented(transcript.exons or transcript.cds, strand, length)
                states += _state_strokes(transcript, cds, exons)
                sites.update(_true_sites(transcript, cds))
                outer = ((exons[0][0], cds[0][0]), (exons[-1][1], cds[-1][1]))
                for strokes, (at, coding_end) in zip(ends, outer, strict=True):
                    strokes += [_Stroke(at - _NEAR_END, at + _NEAR_END, 1)] * (at != coding_end)
            states += _unannotated_flanks(gene, length)
        self.states = _Runs(sorted(states, key=lambda s: _PRECEDENCE[s.value]), IGNORED)
        self.variable = _Runs(variable, IGNORED)
        self.ends = [_Runs(strokes, 0) for strokes in ends]
        table = sorted((at, MOTIF_SITES.index(kind), label) for (at, kind), label in sites.items())
        self.places, self.columns, self.labels = np.array(table, np.int64).reshape(-1, 3).T.copy()


def _state_strokes(transcript: Transcript, cds: Chain, exons: Chain) -> Iterator[_Stroke]:
    yield from (_Stroke(*intron, State.UTR_INTRON) for intron in introns_of(exons))
    for start, end in subtracted(exons, cds):
        yield _Stroke(start, end, State.UTR5 if end <= cds[0][0] else State.UTR3)
    yield _Stroke(cds[0][0], cds[-1][1], State.INTRON)
    for (start, end), read in zip(cds, bases_before(cds, transcript.phase), strict=False):
        yield _Stroke(start, end, CODING_STATES[(start - read) % 3])


def _true_sites(transcript: Transcript, cds: Chain) -> dict[tuple[int, Site], int]:
    sites = [(cds[0][0], Site.START, 0)] * transcript.has_start
    sites += [(cds[-1][1], Site.STOP, 0)] * transcript.has_stop
    reads = bases_before(cds, transcript.phase)[1:]
    for (donor, acceptor), read in zip(introns_of(cds), reads, strict=False):
        sites += [(donor, Site.DONOR, read % 3), (acceptor, Site.ACCEPTOR, read % 3)]
    return {(at - MOTIF_BEFORE[kind], kind): 1 + phase for at, kind, phase in sites}


def _unannotated_flanks(gene: Gene, length: int) -> Iterator[_Stroke]:
    spans = [gene.coding_span], [(gene.start, gene.end)]
    (first, last), (start, end) = (oriented(span, gene.strand, length)[0] for span in spans)
    if start == first:
        yield _Stroke(start - _UTR_REACH, start, MAYBE_UTR)
    if end == last:
        yield _Stroke(end, end + _UTR_REACH, MAYBE_UTR)


def _variable_strokes(gene: Gene, chains: list[Chain]) -> list[_Stroke]:
    whole = [cds for t, cds in zip(gene.transcripts, chains, strict=True) if t.complete]
    if not whole:
        return []
    pieces = [piece for cds in whole for piece in cds]
    strokes = [_Stroke(min(pieces)[0], max(end for _, end in pieces), 0)]
    return strokes + [_Stroke(*p, 1) for cds in set(whole) for p in subtracted(pieces, cds)]


class LabelledGenome:
    """Draws training windows from the trusted regions of a corpus."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        genes: dict[str, list[Gene]] = defaultdict(list)
        for gene in corpus.genes:
            genes[gene.seqid].append(gene)
        trusted = by_sequence(corpus.trusted)
        self._lengths = lengths = {seqid: len(corpus.genome[seqid]) for seqid in trusted}
        junctions: dict[tuple[str, str], dict[Interval, float]] = defaultdict(dict)
        for (seqid, start, end, strand), reads in corpus.junctions.items():
            if seqid in lengths:
                junctions[seqid, strand][oriented([(start, end)], strand, lengths[seqid])[0]] = (
                    reads
                )
        self._strands = {
            (seqid, strand): _Strand(genes[seqid], chain, strand, lengths[seqid])
            for seqid, chain in trusted.items()
            for strand in STRANDS
        }
        self._traits = {
            (seqid, strand): TraitLabels(
                (gene for gene in genes[seqid] if gene.strand == strand),
                lengths[seqid],
                junctions.get((seqid, strand)),
            )
            for seqid, strand in self._strands
        }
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
        last = self._lengths[seqid] - length
        return Window(seqid, strand, int(max(min(at - random.integers(length), last), 0)))

    def example(self, window: Window, length: int) -> Example:
        labels, start = self._strands[window.seqid, window.strand], window.start
        end = start + length
        bases = np.full(length, N, np.uint8)
        real = strand_slice(self.corpus.genome[window.seqid], window.strand, start, end)
        bases[: len(real)] = real
        states = labels.states.between(start, end)
        states[len(real) :] = IGNORED
        coding = np.flatnonzero(is_coding(states))
        states[coding] = State.CODING_0 + (start + coding - (states[coding] - State.CODING_0)) % 3
        sites = np.zeros((length, len(MOTIF_SITES)), np.int8)
        here = slice(*np.searchsorted(labels.places, [start, end]))
        sites[labels.places[here] - start, labels.columns[here]] = labels.labels[here]
        variable = labels.variable.between(start, end).astype(np.float32)
        variable[variable == IGNORED] = np.nan
        ends = np.stack([runs.between(start, end) for runs in labels.ends], 1).astype(np.float32)
        traits = self._traits[window.seqid, window.strand].between(start, end)
        return Example(bases, states, variable, ends, sites, traits)
