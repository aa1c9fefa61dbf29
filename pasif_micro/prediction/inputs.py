"""The sequences of a prediction, and their division into jobs."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from pasif_micro.dna import MASKED, Bases, Genome, N, encode
from pasif_micro.errors import PasifError, UsageError
from pasif_micro.formats.bed import Ranges, read_ranges, read_regions
from pasif_micro.formats.fasta import read_sequences
from pasif_micro.formats.files import FilePath
from pasif_micro.formats.stored_genome import MappedGenome, stored
from pasif_micro.genes import STRANDS, Chain, Region, by_sequence

GenomeSource = FilePath | Mapping[str, str | Bases] | Iterator[tuple[str, Bases]]
Regions = FilePath | Sequence[tuple[Any, ...]] | None

_COST_OF_A_TASK = 200  # in bases; it bounds the number of tiny contigs in a job


def sequences_of(genome: GenomeSource) -> Iterator[tuple[str, Bases]]:
    """A FASTA file's sequences, or those of a mapping from name to text."""
    if isinstance(genome, str | os.PathLike):
        yield from read_sequences(genome)
        return
    for name, sequence in genome.items() if isinstance(genome, Mapping) else genome:
        bases = encode(sequence) if isinstance(sequence, str) else sequence
        is_encoded = isinstance(bases, np.ndarray) and bases.dtype == np.uint8 and bases.ndim == 1
        if not (isinstance(name, str) and is_encoded):
            raise UsageError(f"sequence {name!r:.60} and its name must both be text; use str()")
        if len(bases) and bases.max() > MASKED + N:
            raise PasifError(f"sequence {name!r} is not DNA at position {bases.argmax() + 1}")
        yield name, bases


def measured(genome: GenomeSource, lengths: dict[str, int]) -> Iterator[tuple[str, Bases]]:
    """The sequences, whose lengths are noted as they pass."""
    for name, bases in sequences_of(genome):
        lengths[name] = len(bases)
        yield name, bases


def whole(genome: GenomeSource) -> Genome:
    """For work that returns to a sequence. A genome that is already held is not copied."""
    if isinstance(genome, MappedGenome):
        return genome
    return stored(sequences_of(genome))


def regions_of(given: Regions, what: str) -> list[Region] | None:
    """A caller's "loci" or "ranges": a BED file, or tuples."""
    if given is None or isinstance(given, Ranges):
        return given
    if isinstance(given, str | os.PathLike):
        return read_ranges(given) if what == "ranges" else read_regions(given)
    try:
        regions = [Region(*region) for region in given]
    except TypeError:
        regions = []
    if not (all(map(_is_sound, regions)) and any(r.start < r.end for r in regions)):
        raise UsageError(
            f"the {what} must be a BED file, or one or more tuples of a sequence's name, a start, "
            "a later end and optionally a strand"
        )
    return regions


def _is_sound(region: Region) -> bool:
    seqid, start, end, strand = region
    are_whole = all(isinstance(place, Integral) for place in (start, end))
    return isinstance(seqid, str) and are_whole and 0 <= start <= end and strand in (*STRANDS, ".")


def batched[Task](
    tasks: Iterable[Task], size_of: Callable[[Task], int], limit: int
) -> Iterator[list[Task]]:
    """Consecutive tasks, joined until they reach `limit`."""
    job: list[Task] = []
    size = 0
    for task in tasks:
        job.append(task)
        size += size_of(task) + _COST_OF_A_TASK
        if size >= limit:
            yield job
            job, size = [], 0
    if job:
        yield job


class RequestedRegions:
    """Regions that a caller asked for, checked against the sequences as they stream past."""

    def __init__(self, regions: Sequence[Region], what: str) -> None:
        self._what, self._unseen = what, {region.seqid: None for region in regions}
        self._on = {s: by_sequence(r for r in regions if r.strand in (s, ".")) for s in STRANDS}
        self._example, self._count = "", len(self._unseen)

    def on(self, seqid: str, length: int, strand: str) -> Chain:
        self._example = self._example or seqid
        self._unseen.pop(seqid, None)
        chain = self._on[strand].get(seqid, ())
        if chain and chain[-1][1] > length:
            raise PasifError(
                f"one of the {self._what} ends at {chain[-1][1]}, but {seqid} has {length} bases; "
                "use files from one assembly"
            )
        return chain

    def finish(self) -> None:
        # A name like "#a" that the genome lacks is a row that was commented out.
        lacking = [seqid for seqid in self._unseen if not seqid.startswith("#")]
        if self._unseen and not lacking and len(self._unseen) == self._count:
            raise PasifError(f"all of the {self._what} are commented out, so nothing was searched")
        if lacking:
            raise PasifError(
                f"the {self._what} name a sequence {lacking[0]!r} that the genome "
                f"lacks (its names are like {self._example!r}); use files from one assembly"
            )
