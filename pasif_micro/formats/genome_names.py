"""Find the genome in an alignment's row name, "genome.sequence", where both may hold dots."""

import re
from collections.abc import Iterable

_ACCESSION = re.compile(r"GC[AF]_\d+\.\d+[^.]*")
_TREE_LABEL = re.compile(r"[(,)]([^():,;\s]+)")
# Such as chrUn, supercont1, tig00000001, or an accession and its version.
_SEQUENCE = r"(?i:chr(?:\w{1,2}\b|\w*\d)|\w*(?:scaf|cont|ctg|tig|node)[a-z]*_?\d|\w*\d{4}\.\d+$)"
_SPECIES = rf"[A-Z]\.(?!{_SEQUENCE})[a-z]{{3,}}(?:[_-][^.]*)?(?=\.)"
_USUAL_NAME = re.compile(rf"{_SPECIES}|[^.]*(?:\.\d\d?(?=\.))?")
_MORE_OF_THE_GENOME = re.compile(rf"(?!{_SEQUENCE})([^.]+)\.")
_ADVICE = (
    "if two, list both with --genomes; in either case, a first line like '# hal (A,B.1,C)' that "
    "names all genomes will do"
)


class RowNames:
    """Matches known names. Any other is a guess, which `doubt` tests against the other rows."""

    def __init__(self, known: Iterable[str]) -> None:
        self.known = set(known)
        self._from_tree: set[str] = set()
        self._stems = {name.partition(".")[0]: name for name in self.known if "." in name}
        self._first_longer_names: dict[str, str] = {}

    def add_tree(self, newick: str) -> None:
        self._from_tree.update(_TREE_LABEL.findall(newick))
        self.known |= self._from_tree

    def split(self, name: str) -> tuple[str, str]:
        """The longest known name or assembly accession wins. A bare name serves as both."""
        end = len(name)
        while end > 0 and name[:end] not in self.known and not _ACCESSION.fullmatch(name, 0, end):
            end = name.rfind(".", 0, end)
        if end <= 0:
            end = _USUAL_NAME.match(name).end()  # type: ignore[union-attr]
        return name[:end], name[end + 1 :] or name

    def doubt(self, block: Iterable[tuple[str, str]]) -> str:
        """Why a block's genomes and sequences suggest that two genomes were taken for one."""
        in_block: dict[str, str] = {}
        for genome, seqid in block:
            if genome in self._from_tree or _ACCESSION.fullmatch(genome):
                continue
            found = _MORE_OF_THE_GENOME.match(seqid) if seqid != genome else None
            longer = f"{genome}.{found[1]}" if found else genome
            other = in_block.setdefault(genome, longer)
            if other == longer and genome not in self.known:
                if genome in self._stems:
                    other, longer = self._stems[genome], f"{genome}.{seqid.partition('.')[0]}"
                elif found:
                    other = self._first_longer_names.setdefault(genome, longer)
            if other != longer:
                return f"{other[:60]!r} and {longer[:60]!r} may be one genome or two; {_ADVICE}"
        return ""
