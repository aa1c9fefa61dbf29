"""The ninth column of GFF3 and GTF."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

Attributes = Mapping[str, Sequence[str]]

BARE_ID = ""  # the key of AUGUSTUS's unnamed ninth column
COMMENT = "comment"  # the key of the comment that may end a GTF row

_IS_GFF3 = re.compile(r'\s*(?:[^\s;="]*;\s*)*+[^\s;="#][^;="#]*=|\s*\.?\s*$')
_GFF3_SEPARATOR = re.compile(r'(="[^"=]*"(?=\s*(?:;|$)))|\s*;[\s;]*')
_GFF3_DIALECT = {
    "fmt": "gff3",
    "keyval separator": "=",
    "quoted GFF2 values": False,
    "trailing semicolon": False,
    "leading semicolon": False,
    "semicolon in quotes": False,
    "field separator": "\n",
}
# gffutils' reading of GTF knows neither trailing comments nor quotes inside values.
_GTF_ATTRIBUTE = re.compile(
    r"""\#\s*(?P<comment>.*)
    | (?P<key>[^\s;"]+) \s*
      (?: "(?P<quoted>(?:[^"\\]++|\\.)*+)" (?=\s*(?:[;\#]|$)|\s+\w+\s+")
        | "(?P<with_quotes_inside>.*?)" (?=\s*(?:[;\#]|$))
        | (?P<unquoted>(?:[^;\#]|(?<=\S)\#)*) )""",
    re.VERBOSE,
)
_CLOSED_QUOTES = re.compile(r'(?:[^"#]|"(?:[^"\\]|\\.)*+"|(?<=\w)#)*+(?:#.*)?')
_GFF3_RESERVED = re.compile(r"[\x00-\x1f\x7f%;=&,]")
_GTF_RESERVED = re.compile(r'[\x00-\x1f\x7f"]')
_GTF_KEY_RESERVED = re.compile(r'[\x00-\x20\x7f";#]')


class Written(Attributes):
    """Attributes that are kept as their text: it is small, and goes out as it came in."""

    __slots__ = ("is_gtf", "text")

    def __init__(self, text: str) -> None:
        self.text, self.is_gtf = text, not _IS_GFF3.match(text)

    def _parsed(self) -> Attributes:
        return _parse_gtf(self.text) if self.is_gtf else _parse_gff3(self.text)

    def get(self, key: str, default: Any = None) -> Any:
        if key not in self.text:
            return default
        # Most look-ups are for a plain id, which is found ten times faster than a row is parsed.
        if not self.is_gtf and (plain := _plain_value(key).fullmatch(self.text)):
            return [plain[1]]
        return self._parsed().get(key, default)

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and self.get(key) is not None

    def __getitem__(self, key: str) -> Sequence[str]:
        return self._parsed()[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._parsed())

    def __len__(self) -> int:
        return len(self._parsed())

    def __repr__(self) -> str:
        return repr(self._parsed())

    def has_open_quote(self) -> bool:
        return self.text.count('"') % 2 == 1 and not _CLOSED_QUOTES.fullmatch(self.text)


written = lru_cache(maxsize=1024)(Written)  # neighbouring rows often have the same text


@cache
def _plain_value(key: str) -> re.Pattern[str]:
    """Matches GFF3 attributes that have `key` once, with one value that needs no decoding."""
    name = re.escape(key)
    return re.compile(rf'(?:(?!{name}=)[^;" ][^;"]*+;)*+{name}=([^;,%" ]++)(?:;(?!.*{name}=).*)?')


@lru_cache(maxsize=1024)
def _parse_gff3(text: str) -> Attributes:
    from gffutils.parser import _split_keyvals

    # gffutils guesses one separator for a line, and files mix ";" with "; ".
    if " " in text or '"' in text or ";;" in text:
        lines = _GFF3_SEPARATOR.sub(lambda found: found[1] or "\n", text)
    else:
        lines = text.replace(";", "\n")
    lines = lines.strip()
    return {} if lines in ("", ".") else dict(_split_keyvals(lines, _GFF3_DIALECT)[0].items())


@lru_cache(maxsize=1024)
def _parse_gtf(text: str) -> Attributes:
    attributes: dict[str, list[str]] = {}
    for comment, key, quoted, with_quotes_inside, unquoted in _GTF_ATTRIBUTE.findall(text):
        value = quoted.replace('\\"', '"') or with_quotes_inside or unquoted.rstrip() or comment
        values = attributes.setdefault(key or COMMENT, [])
        if value:
            values.append(value)
    if len(words := text.split(" #")[0].strip("; \t").split()) == 1 and '"' not in words[0]:
        attributes.pop(words[0], None)
        attributes[BARE_ID] = words
    return attributes


def percent(found: re.Match[str]) -> str:
    return f"%{ord(found[0]):02X}"


def gff3_text(attributes: Attributes) -> str:
    if isinstance(attributes, Written) and not attributes.is_gtf:
        return attributes.text
    escape = _GFF3_RESERVED.sub
    # GFF3 has no attribute without a value.
    pairs = [
        f"{escape(percent, key)}={','.join([escape(percent, v) for v in values]) or '.'}"
        for key, values in attributes.items()
    ]
    return ";".join(pairs) or "."


def gtf_text(attributes: Attributes) -> str:
    if isinstance(attributes, Written) and attributes.is_gtf:
        return attributes.text
    return " ".join(
        [
            f'{_GTF_KEY_RESERVED.sub("_", key)} "{_GTF_RESERVED.sub(percent, value)}";'
            for key, values in attributes.items()
            for value in values or [""]
        ]
    )
