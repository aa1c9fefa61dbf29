"""The sequences of a prediction, and their division into jobs."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from pasif_micro.dna import INVALID, Bases, encode
from pasif_micro.errors import PasifError
from pasif_micro.formats.fasta import read_sequences
from pasif_micro.formats.files import FilePath
from pasif_micro.genes import STRANDS, Chain, Region, by_sequence

GenomeSource = FilePath | Mapping[str, str | Bases]
Task = TypeVar("Task")

_COST_OF_A_TASK = 200  # in bases; it bounds the number of tiny contigs in a job


def sequences_of(genome: GenomeSource) -> Iterator[tuple[str, Bases]]:
    """A FASTA file's sequences, or those of a mapping from name to text."""
    if isinstance(genome, str | os.PathLike):
        yield from read_sequences(genome)
        return
    for name, sequence in genome.items():
        bases = encode(sequence) if isinstance(sequence, str) else sequence
        if len(bases) and bases.max() == INVALID:
            raise PasifError(f"sequence {name!r} is not DNA at position {bases.argmax() + 1}")
        yield name, bases


def batched(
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
        self._example = ""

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
        if self._unseen:
            raise PasifError(
                f"the {self._what} name a sequence {next(iter(self._unseen))!r} that the genome "
                f"lacks (its names are like {self._example!r}); use files from one assembly"
            )
