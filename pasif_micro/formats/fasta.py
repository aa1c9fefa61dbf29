"""FASTA files."""

import io
import re
from collections.abc import Iterator
from typing import TextIO

import numpy as np
from Bio.SeqIO.FastaIO import SimpleFastaParser

from pasif_micro.dna import DNA_LETTERS, ENCODING, INVALID, Bases, Genome
from pasif_micro.errors import FormatError
from pasif_micro.formats.files import MAX_LINE_LENGTH, NOT_TEXT, FilePath, open_text
from pasif_micro.formats.stored_genome import stored

_BLOCK_SIZE = 1 << 20
_LINE_WIDTH = 60
_NOT_DNA = re.compile(f"[^{DNA_LETTERS}{DNA_LETTERS.lower()} \t]")


def read_genome(path: FilePath) -> Genome:
    """All sequences of a file by name, which is the header's first word."""
    return stored(read_sequences(path))


def read_sequences(path: FilePath) -> Iterator[tuple[str, Bases]]:
    """Stream the sequences of a file, at one byte of memory a base."""
    seen: set[str] = set()
    name, bases = None, bytearray()
    for first_line, block in _blocks(path):
        # The parser sees a block at a time; the added header stands for the open sequence.
        for index, (title, letters) in enumerate(SimpleFastaParser(io.StringIO(">\n" + block))):
            if index:
                if name is not None:
                    yield name, np.frombuffer(bases, np.uint8)
                name, bases = next(iter(title.split()), ""), bytearray()
                if not name or name in seen:
                    raise _name_error(path, first_line, block, index, name)
                seen.add(name)
            elif name is None and letters:
                raise _no_header_error(path, first_line, block)
            codes = letters.encode("ascii", "replace").translate(ENCODING, b"\t")
            if INVALID in codes:
                raise _letter_error(path, first_line, block)
            bases += codes
    if name is None:
        raise FormatError(path, None, "the file is empty; give a genome in FASTA format")
    yield name, np.frombuffer(bases, np.uint8)


def _blocks(path: FilePath) -> Iterator[tuple[int, str]]:
    """Pieces of the text, each with its first line's number. None ends inside a header."""
    line = 1
    with open_text(path) as text:
        while block := text.read(_BLOCK_SIZE):
            if block.startswith(">", block.rfind("\n") + 1) or block.endswith("\n"):
                rest = text.readline(MAX_LINE_LENGTH)
                if len(rest) == MAX_LINE_LENGTH and not block.endswith("\n"):
                    raise FormatError(path, line + block.count("\n"), "the header is over 16 MB")
                block += rest
            # Files joined with cat keep a byte order mark before each first header.
            yield line, block.replace("\ufeff", "")
            line += block.count("\n")


def _name_error(path: FilePath, first_line: int, block: str, index: int, name: str) -> FormatError:
    headers = [n for n, line in enumerate(block.split("\n"), first_line) if line.startswith(">")]
    problem = f"a second sequence is named {name!r}" if name else "the header has no name"
    return FormatError(path, headers[index - 1], f"{problem}; give each sequence its own name")


def _no_header_error(path: FilePath, first_line: int, block: str) -> FormatError:
    text = block.lstrip()
    line = first_line + block[: len(block) - len(text)].count("\n")
    if "\0" in text:
        problem = NOT_TEXT
    elif text.startswith("@"):
        problem = "this looks like FASTQ reads; give an assembled genome in FASTA format"
    elif text.startswith("##gff") or "\t" in text[:10_000]:
        problem = "this looks like an annotation, not a FASTA genome; are the arguments swapped?"
    else:
        problem = "expected a FASTA header, which starts with '>'"
    return FormatError(path, line, problem)


def _letter_error(path: FilePath, first_line: int, block: str) -> FormatError:
    for number, line in enumerate(block.split("\n"), first_line):
        if not line.startswith(">") and (found := _NOT_DNA.search(line)):
            advice = "remove it, or write N for an unknown base"
            if found[0] in "EFILPQefilpq*":
                advice = "give a genome, not proteins"
            return FormatError(path, number, f"{found[0]!r} is not a DNA letter; {advice}")
    return FormatError(path, first_line, "a sequence holds characters that are not DNA")


def one_word(name: str) -> str:
    return re.sub(r"\s", lambda space: f"%{ord(space[0]):02X}", name)


def write_record(out: TextIO, name: str, letters: str) -> None:
    """Write one sequence. White space in `name` is escaped, so that it stays one word."""
    lines = [letters[at : at + _LINE_WIDTH] for at in range(0, len(letters), _LINE_WIDTH)]
    out.write("\n".join([f">{one_word(name)}", *lines, ""]))
