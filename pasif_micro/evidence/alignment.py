"""What related genomes say about each base, as input to the network."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from pasif_micro.annotation.assembly import name_mismatch
from pasif_micro.compiled import compiled
from pasif_micro.dna import Bases, Stretch, codon_number, genetic_code, strand_slice
from pasif_micro.errors import FormatError, log
from pasif_micro.formats.aligned_genomes import (
    ALPHABET,
    FRAMESHIFT,
    GAP,
    INSERTION,
    LETTER_BITS,
    A,
    AlignedGenomes,
    Cells,
    is_base,
    listed,
    opposite_strand,
)
from pasif_micro.formats.files import FilePath
from pasif_micro.genes import Region
from pasif_micro.sensors.scores import Signals

SIGNALS = (
    "aligned",
    "mismatch",
    "indel",
    "frameshift",
    "synonymous",
    "amino acid change",
    "stop gained",
    "motif lost",
)
GROUPS = 4  # of genomes, from near to far; pooling keeps the cost the same for any number
LEVELS = 3  # a signal is the share of its group that shows it, in thirds, rounded up
LONGEST_FRAMESHIFT = 30  # a longer gap says little about the reading frame

_MARGIN = LONGEST_FRAMESHIFT + 1
_INDEL, _SHIFT = (np.uint64(1 << 8 * SIGNALS.index(name)) for name in ("indel", "frameshift"))
_ENOUGH_BASES = 200  # to tell one sequence from another


class AlignmentSignals:
    """A source of `SIGNALS` for each group of genomes. Threads may share it."""

    def __init__(self, alignment: AlignedGenomes, genomes: Sequence[str]) -> None:
        self._alignment, self.genomes = alignment, list(genomes)
        groups = np.array_split(np.arange(len(genomes)), min(GROUPS, len(genomes)))
        self._group_sizes = np.array([len(group) for group in groups], np.int64)
        self._by_length = {length: seqid for seqid, length in alignment.lengths.items()}
        self._names_match = self._warned = False

    @classmethod
    def read(
        cls, path: FilePath, reference: str, genomes: Sequence[str] | None = None
    ) -> AlignmentSignals:
        """`genomes` are a trained model's; the default is all of the file's, nearest first."""
        if genomes and reference in genomes:
            raise FormatError(
                path, None, f"the model has {listed([reference])} as a relative, not as --reference"
            )
        alignment = AlignedGenomes(path, reference, genomes)
        if len(alignment.genomes) < 2:
            raise FormatError(path, None, f"it holds no genome but {listed([reference])}")
        return cls(alignment, genomes or _nearest_first(alignment))

    def digest(self) -> str:
        """A fingerprint of what was read."""
        state = hashlib.sha256(repr(self.genomes).encode())
        for region in self._alignment.regions():
            state.update(repr(region).encode() + self._alignment.cells(region).tobytes())
        return state.hexdigest()

    def check_names(self, seqids: Iterable[str]) -> None:
        """Refuse a genome that has no sequence in the alignment."""
        names = list(seqids)
        if self._alignment.lengths.keys().isdisjoint(names):
            raise name_mismatch(self._alignment.path, self._alignment.lengths, names)

    def __call__(self, stretch: Stretch) -> Signals:
        seqid, sequence, strand, start, end = stretch
        signals = np.zeros((end - start, len(self._group_sizes) * len(SIGNALS)), np.uint8)
        if not self._is_aligned(seqid, sequence):
            return signals
        low, high = (start, end) if strand == "+" else (len(sequence) - end, len(sequence) - start)
        region = Region(seqid, low - _MARGIN, high + _MARGIN)
        cells = self._alignment.cells(region, [self._alignment.reference, *self.genomes])
        if strand == "-":
            cells = opposite_strand(cells)
        bases = strand_slice(sequence, strand, min(start, len(sequence)), end)
        differing, compared = _differences(cells[0, _MARGIN:], bases)
        # A polished or masked copy of the assembly differs here and there; another one, widely.
        if differing > 3 + compared // 10:
            raise self._other_assembly(
                f"{differing} of {compared} bases near {seqid}:{max(low, 0) + 1} differ from "
                "the genome's"
            )
        _fill(cells, self._group_sizes, _signal_table(), signals)
        return signals

    def _is_aligned(self, seqid: str, sequence: Bases) -> bool:
        length = self._alignment.lengths.get(seqid)
        if length == len(sequence):
            self._names_match = True
            return True
        if length is not None:
            raise self._other_assembly(
                f"{seqid} has {length} bases here, and {len(sequence)} in the genome"
            )
        # Genomes stream past, so a missing name alone may just be a contig that did not align.
        if not self._names_match and self._is_renamed(sequence):
            self.check_names([seqid])
        if not self._warned:
            self._warned = True
            log.warning(
                f"sequences that the alignment lacks, such as {listed([seqid])}, are scored from "
                f"their DNA alone; it has {listed(self._alignment.lengths, 3)}"
            )
        return False

    def _is_renamed(self, sequence: Bases) -> bool:
        if (twin := self._by_length.get(len(sequence))) is None:
            return False
        for region in (region for region in self._alignment.regions() if region.seqid == twin):
            (letters,) = self._alignment.cells(region, [self._alignment.reference])
            differing, compared = _differences(letters, strand_slice(sequence, "+", *region[1:3]))
            if compared >= _ENOUGH_BASES:
                return not differing
        return False

    def _other_assembly(self, problem: str) -> FormatError:
        advice = "check --reference, and use files from one assembly"
        return FormatError(self._alignment.path, None, f"{problem}; {advice}")


def _differences(letters: Cells, bases: Bases) -> tuple[int, int]:
    """How many of the bases that both know differ, and how many those are."""
    theirs, ours = letters[: len(bases)], bases + np.uint8(A)
    known = is_base(theirs) & is_base(ours)
    return int(np.count_nonzero(known & (theirs != ours))), int(np.count_nonzero(known))


def _nearest_first(alignment: AlignedGenomes) -> list[str]:
    differing, compared = np.ones((2, len(alignment.genomes)))
    for region in alignment.regions():
        letters = alignment.cells(region) & np.uint8(LETTER_BITS)
        for row, other in enumerate(letters):
            known = is_base(other)
            compared[row] += np.count_nonzero(known)
            differing[row] += np.count_nonzero(known & (other != letters[0]))
    order = np.argsort((differing / compared)[1:], kind="stable")
    return [alignment.genomes[1 + index] for index in order]


@cache
def _signal_table() -> NDArray[np.uint64]:
    """For three letters of the reference and three of a relative, a byte for each signal."""
    amino_acids = genetic_code(1).amino_acids
    triples = ["".join(letters) for letters in product(ALPHABET + "?", repeat=3)]
    letters = np.array(list(product(range(LETTER_BITS + 1), repeat=3)), np.uint8)
    whole, first = is_base(letters).all(axis=1), letters[:, 0]
    meaning = np.zeros(len(triples), np.uint8)
    meaning[whole] = [amino_acids[codon_number(triples[at])] for at in np.flatnonzero(whole)]
    stop = meaning == ord("*")
    motifs = [stop] + [
        np.array([triple.startswith(starts) for triple in triples])
        for starts in ("ATG", "GT", ("GT", "GC"), "AG")
    ]
    outer = np.logical_and.outer
    lost = np.any([outer(motif, whole & ~motif) for motif in motifs], axis=0)
    changed = outer(whole, whole) & ~np.eye(len(triples), dtype=np.bool_)
    same_meaning, aligned = np.equal.outer(meaning, meaning), outer(is_base(first), is_base(first))
    signals = {
        "aligned": aligned,
        "mismatch": aligned & np.not_equal.outer(first, first),
        "indel": outer(is_base(first), first == GAP),
        "frameshift": np.zeros_like(aligned),  # it needs more than three letters
        "synonymous": changed & same_meaning,
        "amino acid change": changed & ~same_meaning,
        "stop gained": outer(whole & ~stop, stop),
        "motif lost": lost,
    }
    return np.stack([signals[name] for name in SIGNALS], axis=2).view("<u8")[:, :, 0].copy()


@compiled
def _fill(
    cells: Cells, group_sizes: NDArray[np.int64], table: NDArray[np.uint64], signals: Signals
) -> None:
    length, width = cells.shape[1], len(SIGNALS)
    ours = _triples(cells[0])
    first = 1
    for group, size in enumerate(group_sizes):
        counts = np.zeros(length, np.uint64)  # one addition counts all eight signals
        for row in cells[first : first + size]:
            theirs = _triples(row)
            gap = 0
            for at in range(length):
                shown = table[ours[at], theirs[at]]
                if row[at] & INSERTION:
                    shown |= _INDEL
                if row[at] & LETTER_BITS == GAP:
                    gap += 1
                else:
                    if row[at] & FRAMESHIFT:
                        shown |= _SHIFT
                    if gap and gap % 3 and gap <= LONGEST_FRAMESHIFT:
                        counts[at - gap : at] += _SHIFT
                    gap = 0
                counts[at] += shown
        first += size
        levels = ((np.arange(size + 1) * LEVELS + size - 1) // size).astype(np.uint8)
        by_signal = counts.view(np.uint8).reshape(length, width)[_MARGIN:]
        for at in range(len(signals)):
            for signal in range(width):
                signals[at, group * width + signal] = levels[by_signal[at, signal]]


@compiled
def _triples(row: Cells) -> NDArray[np.uint16]:
    triples = np.zeros(len(row), np.uint16)
    for at in range(len(row) - 2):
        first, second, third = row[at], row[at + 1], row[at + 2]
        triples[at] = (first & LETTER_BITS) << 6 | (second & LETTER_BITS) << 3 | third & LETTER_BITS
    return triples
