"""The one description of a microtool, from which its command line and its wrappers are made.

This module is imported by `--help`, so it must stay free of heavy imports.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field


@dataclass(frozen=True)
class Format:
    """A kind of file, as each workflow engine names it. The first datatype is used for outputs."""

    label: str
    extension: str
    datatypes: tuple[str, ...]
    edam: tuple[str, ...]


FASTA = Format("FASTA", "fa", ("fasta", "fasta.gz"), ("format_1929",))
GFF3 = Format("GFF3", "gff3", ("gff3", "gff3.gz"), ("format_1975",))
GTF = Format("GTF", "gtf", ("gtf", "gtf.gz"), ("format_2306",))
ANNOTATION = Format(
    "GFF3 or GTF",
    "gff3",
    (*GFF3.datatypes, *GTF.datatypes, "gff"),
    (*GFF3.edam, *GTF.edam, "format_2305"),
)
XML = Format("XML", "xml", ("xml",), ("format_2332",))
GENES = Format(
    "GFF3, GTF or PASIF XML",
    "gff3",
    ANNOTATION.datatypes + XML.datatypes,
    ANNOTATION.edam + XML.edam,
)
BED = Format("BED", "bed", ("bed",), ("format_3003",))
BIGWIG = Format("bigWig", "bw", ("bigwig",), ("format_3006",))
TSV = Format("TSV", "tsv", ("tabular",), ("format_3475",))
JSON = Format("JSON", "json", ("json",), ("format_3464",))
HTML = Format("HTML", "html", ("html",), ("format_2331",))
TEXT = Format("text", "txt", ("txt",), ("format_2330",))
MAF = Format(
    "MAF or aligned FASTA", "maf", ("maf", "maf.gz", *FASTA.datatypes), ("format_3008", *FASTA.edam)
)
EVIDENCE = Format(
    "BAM, CRAM, SAM, BED, GFF3, GTF or TSV",
    "tsv",
    (
        *("bam", "unsorted.bam", "qname_sorted.bam", "qname_input_sorted.bam", "cram", "sam"),
        *(*BED.datatypes, "interval", *ANNOTATION.datatypes, *TSV.datatypes),
    ),
    ("format_2572", "format_3462", "format_2573", *BED.edam, *ANNOTATION.edam, *TSV.edam),
)
MODEL = Format("pasif-micro model", "pasif", ("safetensors",), ("format_2333",))
BINARY = (MODEL, BIGWIG)


@dataclass(frozen=True)
class Condition:
    """One value of a tool's choice."""

    choice: str
    value: str

    def __str__(self) -> str:
        return f"--{self.choice} {self.value}"


@dataclass(frozen=True)
class Parameter:
    """`name` is the option without its dashes; `label` is a few words for a form."""

    name: str
    label: str
    help: str = ""
    _: KW_ONLY
    required: bool = False
    advanced: bool = False
    only_with: Condition | None = None  # it has no effect otherwise
    shell_only: bool = False  # engines do not offer it

    @property
    def keyword(self) -> str:
        """The name of the argument that the tool's function receives."""
        return "start_from" if self.name == "from" else self.name.replace("-", "_")


@dataclass(frozen=True, kw_only=True)
class Input(Parameter):
    format: Format
    positional: bool = False  # and so required, unless the tool takes a manifest in its place
    multiple: bool = False


@dataclass(frozen=True, kw_only=True)
class Output(Parameter):
    """The output named "output" is `-o`, and is always written. Others are written on request.

    `formats` gives the format for each value of the tool's "format" choice, where it has one. A
    `numbered` output is a folder that receives any number of files.
    """

    format: Format
    formats: Mapping[str, Format] = field(default_factory=dict)
    numbered: bool = False

    @property
    def is_main(self) -> bool:
        return self.name == "output"

    @property
    def needs_name(self) -> bool:
        return self.required or (self.is_main and (self.numbered or self.format in BINARY))


@dataclass(frozen=True, kw_only=True)
class Choice(Parameter):
    options: Mapping[str, str]  # value: what it means
    default: str | None = None


@dataclass(frozen=True, kw_only=True)
class Integer(Parameter):
    default: int | None = None
    minimum: int | None = None
    maximum: int | None = None


@dataclass(frozen=True, kw_only=True)
class Number(Parameter):
    default: float | None = None
    minimum: float | None = None
    maximum: float | None = None


@dataclass(frozen=True, kw_only=True)
class Text(Parameter):
    default: str | None = None


@dataclass(frozen=True)
class Flag(Parameter):
    pass


@dataclass(frozen=True)
class Threads(Parameter):
    """The number of cores; an engine fills it in."""

    name: str = "threads"
    label: str = "Cores to use"
    help: str = "The default is every core that the process may use, within its CPU quota."


@dataclass(frozen=True, kw_only=True)
class Tool:
    """`run` takes each parameter by keyword. Outputs are scratch paths, kept only on success."""

    name: str
    summary: str
    description: str
    example: str
    parameters: Sequence[Parameter]
    run: Callable[..., None]
    one_of: Sequence[str] = ()  # at most one of these parameters may be given
    memory_mb: int = 2048
    needs_torch: bool = False
