"""DNA as arrays of small integers, and the genetic codes that read it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pasif_micro.errors import UsageError
from pasif_micro.genes import Interval, Transcript, clipped, total_length

Bases = NDArray[np.uint8]
Genome = Mapping[str, Bases]

A, C, G, T, N = range(5)
MASKED = 8  # added to a base that was in lower case
INVALID = 255
GAP_LENGTH = 10  # NCBI counts a run of this many N as a gap
CODON_COUNT = 125  # codons are numbered in base five, so that N needs no special case
LETTERS = "ACGTN"
DNA_LETTERS = "ACGTUNRYSWKMBDHVX"


def _encoding() -> bytes:
    table = bytearray([INVALID]) * 256
    for letter in DNA_LETTERS:
        code = {"A": A, "C": C, "G": G, "T": T, "U": T}.get(letter, N)
        table[ord(letter)], table[ord(letter.lower())] = code, code + MASKED
    return bytes(table)


ENCODING = _encoding()
_COMPLEMENT = bytes([T, G, C, A, N, N, N, N] * 32)
_DECODING = b"ACGTNNNN" * 32


def encode(text: str) -> Bases:
    return np.frombuffer(text.encode("ascii", "replace").translate(ENCODING), np.uint8)


def decode(bases: Bases) -> str:
    return bases.tobytes().translate(_DECODING).decode()


def reverse_complement(bases: Bases) -> Bases:
    return np.frombuffer(bases.tobytes()[::-1].translate(_COMPLEMENT), np.uint8)


def strand_slice(sequence: Bases, strand: str, start: int = 0, end: int | None = None) -> Bases:
    """Unmasked bases of one strand, with `start` and `end` counted from its 5' end."""
    length = len(sequence)
    end = length if end is None else min(end, length)
    if strand == "-":
        return reverse_complement(sequence[length - end : length - start])
    return sequence[start:end] & np.uint8(MASKED - 1)


def spliced(sequence: Bases, chain: Sequence[Interval], strand: str) -> Bases:
    """Join the forward-strand intervals of `chain`, and read them along `strand`."""
    return strand_slice(np.concatenate([sequence[start:end] for start, end in chain]), strand)


def codon_number(codon: str) -> int:
    first, second, third = (LETTERS.index(letter) for letter in codon)
    return 25 * first + 5 * second + third


START_CODON = codon_number("ATG")
GAP_CODON = codon_number("NNN")


def codons_at(bases: Bases) -> Bases:
    """The codon that starts at each base of the last axis, reading N past the end."""
    codons = bases * np.uint8(25)
    codons[..., :-1] += bases[..., 1:] * np.uint8(5)
    codons[..., :-2] += bases[..., 2:]
    codons[..., -1:] += np.uint8(5 * N)
    codons[..., -2:] += np.uint8(N)
    return codons


@dataclass(frozen=True, eq=False)
class GeneticCode:
    """An NCBI translation table, as look-ups by codon number.

    Tables 27, 28 and 31 have codons that may end a gene or code for an amino acid: these are in
    `stops` but not in `certain_stops`.
    """

    number: int
    amino_acids: Bases
    stops: NDArray[np.bool_]
    certain_stops: NDArray[np.bool_]

    def translate(self, bases: Bases) -> str:
        return self.amino_acids[codons_at(bases)[: len(bases) // 3 * 3 : 3]].tobytes().decode()

    def protein(self, transcript: Transcript, sequence: Bases) -> str:
        bases = spliced(sequence, transcript.cds, transcript.strand)
        protein = self.translate(bases[transcript.phase : len(bases) - 3 * transcript.has_stop])
        for position, residue in transcript.recoded:
            offset = total_length(clipped(transcript.cds, 0, position))
            offset = len(bases) - 1 - offset if transcript.strand == "-" else offset
            at = (offset - transcript.phase) // 3
            if at >= 0 and protein[at : at + 1] == "*":
                protein = protein[:at] + residue + protein[at + 1 :]
        return protein


def genetic_code_numbers() -> list[int]:
    from Bio.Data import CodonTable

    return sorted(CodonTable.unambiguous_dna_by_id)


@cache
def genetic_code(number: int = 1) -> GeneticCode:
    from Bio.Data import CodonTable

    if number not in CodonTable.unambiguous_dna_by_id:
        known = ", ".join(map(str, genetic_code_numbers()))
        raise UsageError(f"NCBI has no genetic code {number}; choose one of {known}")
    table = CodonTable.unambiguous_dna_by_id[number]
    codons = ["".join(letters) for letters in product(LETTERS, repeat=3)]
    letters = "".join("X" if "N" in c else table.forward_table.get(c, "*") for c in codons)
    amino_acids = np.frombuffer(letters.encode(), np.uint8)
    stops = np.array([codon in table.stop_codons for codon in codons])
    return GeneticCode(number, amino_acids, stops, amino_acids == ord("*"))


class Stretch(NamedTuple):
    """Part of one strand, counted from its 5' end."""

    seqid: str
    sequence: Bases
    strand: str
    start: int
    end: int
