"""Tell a FASTA file that this suite wrote from one that a user cannot make again.

Headers carry no mark, since other programs match them whole against the ids of the genes.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from pasif_micro.errors import FormatError
from pasif_micro.formats.files import numbered_lines

_OUR_LINE = re.compile(r">\S+|[A-Z*]{0,59}[A-Z]")
_PREDICTED_NAME = re.compile(r".*_\d+[fr]\.\d+|.*_\d{6,}\.t\d+(\.\d+)?")  # or by a locus tag
_BETWEEN_WORDS = re.compile(r'[;=,"]')


def is_own_fasta(path: Path, annotations: Iterable[Path]) -> bool:
    """Whether it has our layout, and only names that a search coins or that `annotations` hold."""
    # An isoform that is added to a gene has the gene's name, a dot and more.
    # A repeated id has a hyphen and a number.
    unexplained: dict[str, set[str]] = {}
    try:
        for number, line in numbered_lines(path):
            if not _OUR_LINE.fullmatch(line) or (number == 1 and line[0] != ">"):
                return False
            if line[0] == ">" and not _PREDICTED_NAME.fullmatch(line):
                name = unquote(line[1:])
                stems = {name, name.rpartition(".")[0] or name}
                unexplained[name] = stems | {re.sub(r"-\d+$", "", stem) for stem in stems}
        wanted = set().union(*unexplained.values())
        for annotation in annotations:
            if unexplained and annotation.is_file():  # a pipe can be read just once
                found = wanted.intersection(_words(annotation))
                unexplained = {name: its for name, its in unexplained.items() if not its & found}
    except FormatError:
        return False
    return not unexplained


def _words(annotation: Path) -> Iterable[str]:
    for _, line in numbered_lines(annotation):
        for word in _BETWEEN_WORDS.split(line.rpartition("\t")[2]):
            yield unquote(word.strip())
