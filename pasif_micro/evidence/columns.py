"""RNA-seq and protein evidence as sorted columns, for a search to look things up in.

Coordinates are counted from the 5' end of each strand, as the algorithms see them.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pasif_micro.dna import Genome
from pasif_micro.evidence.placing import collect
from pasif_micro.formats.evidence.tally import CHAINS, INTRONS, Finding, Kind, Tally
from pasif_micro.formats.files import FilePath
from pasif_micro.genes import Chain, Interval, oriented

Positions = NDArray[np.int64]
Counts = NDArray[np.float32]


class Introns(NamedTuple):
    start: Positions
    end: Positions
    reads: Counts
    proteins: Counts


class Chains(NamedTuple):
    """`start` and `end` are the outer ends. Chain i has rows offsets[i]:offsets[i + 1] of
    `introns`, each a start and an end."""

    start: Positions
    end: Positions
    reads: Counts
    transcripts: Counts
    offsets: Positions
    introns: Positions


class CodingPieces(NamedTuple):
    start: Positions
    end: Positions
    phase: Positions  # the bases before the first whole codon
    proteins: Counts


class Codons(NamedTuple):
    start: Positions
    proteins: Counts


class StrandEvidence(NamedTuple):
    """Each table is sorted by start and then by end."""

    introns: Introns
    chains: Chains
    coding: CodingPieces
    starts: Codons
    stops: Codons


@dataclass(frozen=True)
class Evidence:
    """What has no strand, even by its motif, is on both."""

    strands: Mapping[tuple[str, str], StrandEvidence]

    def on(self, seqid: str, strand: str) -> StrandEvidence:
        return self.strands.get((seqid, strand), _NOTHING)


def read_evidence(paths: Iterable[FilePath], genome: Genome) -> Evidence:
    total = collect(paths, genome)
    tallies: dict[tuple[str, str], Tally] = defaultdict(Tally)
    for finding, count in total.counts.items():
        seqid, length = finding.seqid, len(genome[finding.seqid])
        for strand in finding.strands:
            ends = total.outer_ends.get(finding)
            span = oriented([(finding.start, finding.end)], strand, length)[0]
            introns = oriented(finding.introns, strand, length)
            turned = Finding(seqid, *span, strand, finding.kind, finding.phase, introns)
            tallies[seqid, strand].add(turned, count, ends and oriented([ends], strand, length)[0])
    return Evidence({key: _strand_evidence(tally) for key, tally in tallies.items()})


def _strand_evidence(tally: Tally) -> StrandEvidence:
    def table(kinds: Sequence[Kind], *fields: str) -> list[Any]:
        """A column for each field, and then one of counts for each kind."""
        rows = _counts_by(tally, kinds, fields)
        keys = sorted(rows)
        return [*_columns(keys, len(fields), np.int64), *_columns(map(rows.get, keys), len(kinds))]

    return StrandEvidence(
        Introns(*table(INTRONS, "start", "end")),
        _chains(tally),
        CodingPieces(*table([Kind.CODING], "start", "end", "phase")),
        Codons(*table([Kind.START], "start")),
        Codons(*table([Kind.STOP], "start")),
    )


def _chains(tally: Tally) -> Chains:
    counts = _counts_by(tally, CHAINS, ["introns"])
    reach: dict[Chain, list[int]] = defaultdict(list)
    for finding, ends in tally.outer_ends.items():
        reach[finding.introns] += ends
    spans: dict[Chain, Interval] = {chain: (min(at), max(at)) for chain, at in reach.items()}
    chains = sorted(spans, key=lambda chain: (spans[chain], chain))
    start, end = _columns(map(spans.get, chains), 2, np.int64)
    reads, transcripts = _columns((counts[(chain,)] for chain in chains), 2)
    introns = np.array([intron for chain in chains for intron in chain], np.int64).reshape(-1, 2)
    return Chains(start, end, reads, transcripts, np.cumsum([0, *map(len, chains)]), introns)


def _counts_by(
    tally: Tally, kinds: Sequence[Kind], fields: Sequence[str]
) -> dict[tuple, list[float]]:
    rows: dict[tuple, list[float]] = defaultdict(lambda: [0.0] * len(kinds))
    for finding, count in tally.counts.items():
        if finding.kind in kinds:
            rows[tuple([getattr(finding, f) for f in fields])][kinds.index(finding.kind)] += count
    return rows


def _columns(rows: Iterable[Any], width: int, dtype: type = np.float32) -> NDArray[Any]:
    return np.array(list(rows), dtype).reshape(-1, width).T.copy()


_NOTHING = _strand_evidence(Tally())
