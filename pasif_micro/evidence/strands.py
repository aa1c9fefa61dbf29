"""Evidence as the searches read it: by strand, counted from the 5' end."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pasif_micro.annotation.frames import with_reading_frame
from pasif_micro.compiled import compiled
from pasif_micro.dna import GeneticCode, Genome, Stretch, encode, strand_slice
from pasif_micro.evidence.placing import SPLICE_MOTIFS
from pasif_micro.formats.evidence.tally import CHAINS, INTRONS, Finding, Kind, Tally
from pasif_micro.genes import Chain, Interval, Transcript, introns_of, oriented
from pasif_micro.sensors.support import (
    LAYER_COUNT,
    LEVELS_AN_OCTAVE,
    Codons,
    Integers,
    Introns,
    Layer,
    Layers,
    Support,
    WholeChain,
    is_clear,
    level_of,
)

_NEAR_READS, _NEAR_PROTEINS = 300, 1000
_FIRM_READS = 2
_FIRM_GAP = 8 * LEVELS_AN_OCTAVE  # below the strongest junction over the same place
_FIRM_LENGTH = 1_000_000
_MOTIFS = encode("".join(SPLICE_MOTIFS)).view(np.uint32)

Findings = list[tuple[Finding, float]]


class StrandEvidence:
    """Its tables are made when they are first wanted, so a job pays only for its own sequences."""

    def __init__(self, whole: Stretch, findings: Findings, tally: Tally, code: GeneticCode) -> None:
        self._whole, self._findings, self._tally, self._code = whole, findings, tally, code

    def _turned(self, chain: Iterable[Interval]) -> Chain:
        return oriented(list(chain), self._whole.strand, self._whole.end)

    def _counts(self, *kinds: Kind) -> tuple[Integers, NDArray[np.float64]]:
        """Sorted rows of start, end and phase, and the count of each kind there."""
        rows = [
            (each.start, each.end, each.phase, kinds.index(each.kind), count)
            for each, count in self._findings
            if each.kind in kinds
        ]
        table = np.array(rows, np.float64).reshape(-1, 5)
        places = table[:, :3].astype(np.int64)
        if self._whole.strand == "-":
            places[:, :2] = self._whole.end - places[:, 1::-1]
        places, row = np.unique(places, axis=0, return_inverse=True)
        counts = np.zeros((len(places), len(kinds)))
        np.add.at(counts, (row.ravel(), table[:, 3].astype(int)), table[:, 4])
        return places.T.copy(), counts.T

    @cached_property
    def _intron_counts(self) -> tuple[Integers, NDArray[np.float64]]:
        return self._counts(*INTRONS)

    @cached_property
    def intron_counts(self) -> dict[Interval, tuple[int, int]]:
        """The reads and the proteins of each."""
        places, counts = self._intron_counts
        whole = map(tuple, np.ceil(counts.T).astype(int).tolist())
        return dict(zip(map(tuple, places[:2].T.tolist()), whole, strict=True))

    @cached_property
    def support(self) -> Support:
        (start, end, _), counts = self._intron_counts
        reads, proteins = level_of(counts)
        (left, right, phase), (coding,) = self._counts(Kind.CODING)
        starts, stops = (
            Codons(places[0], level_of(count))
            for places, (count,) in map(self._counts, (Kind.START, Kind.STOP))
        )
        strokes = [
            (start, end, reads, Layer.SPANNING_READS),
            *(
                (at - _NEAR_READS, at + _NEAR_READS, reads, Layer.NEARBY_READS)
                for at in (start, end)
            ),
            (start, end, proteins, Layer.SPANNING_PROTEINS),
            *(
                (at - _NEAR_PROTEINS, at + _NEAR_PROTEINS, levels, Layer.NEARBY_PROTEINS)
                for at, levels in ((start, proteins), (end, proteins), starts, stops)
            ),
            (left, right, level_of(coding), Layer.CODING + (left + phase) % 3),
        ]
        layers = _painted(np.hstack([np.broadcast_arrays(*stroke) for stroke in strokes]))
        cells = np.searchsorted(layers.start, [start, end - 1], side="right") - 1
        rival = layers.levels[cells, Layer.SPANNING_READS].max(0)
        is_firm = (proteins > 0) | ((counts[0] >= _FIRM_READS) & (rival - reads <= _FIRM_GAP))
        is_firm &= self._has_motif(start, end) & (end - start <= _FIRM_LENGTH)
        introns = Introns(start, end, reads, proteins, is_firm)
        return Support(introns, starts, stops, layers, self._chains())

    def spans(self, interval: Interval) -> bool:
        """Whether one clear junction holds all of it."""
        start, end, reads, proteins, is_firm = self.support.introns
        holds = (start <= interval[0]) & (interval[1] <= end)
        return bool((is_firm[holds] & is_clear(reads[holds], proteins[holds])).any())

    def _has_motif(self, start: Integers, end: Integers) -> NDArray[np.bool_]:
        places = np.stack([start, start + 1, end - 2, end - 1]).clip(0, self._whole.end - 1)
        _, sequence, strand, _, length = self._whole
        if strand == "-":
            places = length - 1 - places[::-1, ::-1]
        bases = strand_slice(sequence[places.T.ravel()], strand)
        return np.isin(bases.copy().view(np.uint32), _MOTIFS)

    def _chains(self) -> list[WholeChain]:
        counts: dict[Chain, list[float]] = defaultdict(lambda: [0.0, 0.0])
        reach: dict[Chain, list[int]] = defaultdict(list)
        for finding, count in self._findings:
            if finding.kind in CHAINS:
                introns = self._turned(finding.introns)
                counts[introns][CHAINS.index(finding.kind)] += count
                reach[introns] += self._turned([self._tally.outer_ends[finding]])[0]
        chains = []
        for introns, (reads, transcripts) in sorted(counts.items()):
            first, last = min(reach[introns]), max(reach[introns])
            exons = introns_of([(first, first), *introns, (last, last)])
            cds = self._reading_frame(exons) if transcripts or reads >= _FIRM_READS else ()
            frame = np.array(cds, np.int64).ravel()
            chains.append(WholeChain(np.ravel(exons), reads, transcripts, frame))
        return sorted(chains, key=lambda chain: chain.ends[0])

    def _reading_frame(self, exons: Chain) -> Chain:
        seqid, sequence, strand, _, _ = self._whole
        bare = Transcript("", seqid, strand, (), self._turned(exons))
        framed = with_reading_frame(bare, sequence, self._code, is_whole=True)
        return self._turned(framed.cds) if framed and framed.complete else ()


def _painted(strokes: Integers) -> Layers:
    """From columns of start, end, level and layer."""
    strokes = strokes[:, strokes[2] > 0]
    starts = np.unique(np.append(strokes[:2], -_NEAR_PROTEINS - 1))
    levels = np.zeros((len(starts), LAYER_COUNT), np.int64)
    low, high = np.searchsorted(starts, strokes[:2])
    _paint(low, high, strokes[2].copy(), strokes[3].copy(), levels)
    return Layers(starts, levels)


@compiled
def _paint(low: Integers, high: Integers, level: Integers, layer: Integers, out: Integers) -> None:
    for stroke in range(len(low)):
        for cell in range(low[stroke], high[stroke]):
            out[cell, layer[stroke]] = max(out[cell, layer[stroke]], level[stroke])


class Evidence:
    """What has no strand, even by its motif, is on both."""

    def __init__(self, tally: Tally, genome: Genome, code: GeneticCode) -> None:
        self.tally = tally
        self.genome = genome
        findings: dict[tuple[str, str], Findings] = defaultdict(list)
        for finding, count in tally.counts.items():
            for strand in finding.strands:
                findings[finding.seqid, strand].append((finding, count))
        self.strands: Mapping[tuple[str, str], StrandEvidence] = {
            (seqid, strand): StrandEvidence(
                Stretch(seqid, genome[seqid], strand, 0, len(genome[seqid])), found, tally, code
            )
            for (seqid, strand), found in findings.items()
        }
        kinds = {finding.kind for finding in tally.counts}
        self.has_reads = Kind.INTRON in kinds
        self.has_proteins = bool(kinds - {Kind.INTRON, *CHAINS})
