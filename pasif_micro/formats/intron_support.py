"""The attributes that say how much evidence each intron of a predicted transcript has."""

from collections.abc import Sequence
from typing import NamedTuple

from pasif_micro.errors import FormatError
from pasif_micro.formats.files import FilePath
from pasif_micro.genes import Transcript

INTRON_READS, INTRON_PROTEINS = "intron_reads", "intron_proteins"
_MOST_DIGITS = 18


class Support(NamedTuple):
    """A count is None where the evidence had nothing of its kind."""

    reads: int | None
    proteins: int | None

    @property
    def is_supported(self) -> bool:
        return bool(self.reads or self.proteins)

    @property
    def kinds(self) -> list[str]:
        return [kind for kind, count in self._asdict().items() if count is not None]


def intron_support(transcript: Transcript, path: FilePath, line: int | None) -> tuple[Support, ...]:
    """For each intron from left to right; empty if the transcript, found at `line`, states none."""
    introns = len(transcript.exons or transcript.cds) - 1

    def counts(key: str) -> Sequence[int | None]:
        if key not in transcript.attributes:
            return [None] * introns
        text = ",".join(transcript.attributes[key])
        words = text.split(",")
        if len(words) != introns or not all(
            w.isdecimal() and len(w) <= _MOST_DIGITS for w in words
        ):
            problem = (
                f"{key} must be a whole number for each of {introns} introns, not {text[:40]!r}"
            )
            raise FormatError(path, line, problem)
        return list(map(int, words))

    if transcript.attributes.keys().isdisjoint((INTRON_READS, INTRON_PROTEINS)):
        return ()
    return tuple(map(Support, counts(INTRON_READS), counts(INTRON_PROTEINS), strict=True))


def supported_count(introns: Sequence[Support]) -> int:
    return sum(intron.is_supported for intron in introns)
