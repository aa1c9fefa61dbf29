"""Aligned reads: BAM, CRAM and SAM."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from pasif_micro.errors import FormatError
from pasif_micro.formats.evidence.tally import Finding, Kind, Tally, chain_finding
from pasif_micro.formats.files import FilePath, numbered_lines
from pasif_micro.genes import STRANDS, Chain

SAM_HEADER = re.compile(r"@(HD|SQ|RG|PG|CO)\t")
SAM_ROW = re.compile(
    r"[^\t]+\t(\d{1,5})\t([^\t]+)\t(\d{1,18})\t\d+\t(\*|(?:\d{1,18}[MIDNSHP=X])++)(?:\t[^\t]+){5}"
)
_SAM_TAG = re.compile(r"\t(XS|ts):A:([+-])")
_OPERATION = re.compile(r"(\d+)([MIDN=X])")
_PAIRED, _REVERSED, _SUPPLEMENTARY = 0x1, 0x10, 0x800
_UNUSED = 0x4 | 0x100 | 0x200  # unmapped, secondary, or failed by quality control
_LONGEST_SHORT_READ = 300
# Flag, sequence, position, CIGAR and tags. With no bases to decode, htslib seeks no reference.
_CRAM_OPTIONS = [b"required_fields=0x82E", b"decode_md=0"]
_MAYBE_SPLICED = b"filter=ncigar>2"  # htslib passes over the others far faster than Python
_CRAM_LAST_CONTAINER = 38  # bytes

# Sequence, start, flag, CIGAR, and the tags XS and ts.
_Alignment = tuple[str, int, int, str, Any, Any]


def read_bam(path: FilePath) -> Tally:
    """BAM or CRAM, in any order and with no index."""
    import pysam

    tally = Tally()
    verbosity = pysam.set_verbosity(0)
    # Given a name, htslib would take some for URLs.
    with open(path, "rb", buffering=0) as raw:
        is_cram = os.pread(raw.fileno(), 4, 0) == b"CRAM"
        tail = max(os.path.getsize(path) - _CRAM_LAST_CONTAINER, 0)
        try:
            if is_cram and b"EOF" not in os.pread(raw.fileno(), _CRAM_LAST_CONTAINER, tail):
                raise OSError("no EOF marker")
            options = [_MAYBE_SPLICED, *_CRAM_OPTIONS * is_cram]
            with pysam.AlignmentFile(raw, check_sq=False, format_options=options) as file:  # type: ignore[arg-type]
                tally.lengths = dict(zip(file.references, file.lengths, strict=True))
                _count(path, _binary_alignments(file.fetch(until_eof=True), file.references), tally)
        except (OSError, ValueError) as error:
            raise FormatError(
                path, None, "the alignments are cut short or damaged; copy them again"
            ) from error
        finally:
            pysam.set_verbosity(verbosity)
    return tally


def _binary_alignments(reads: Iterable, names: Sequence[str]) -> Iterator[_Alignment]:
    """Text costs pysam more than all the rest, so tags are named in bytes."""
    names = (*names, "*")  # an unplaced read's number is -1
    for read in reads:
        if (cigar := read.cigarstring) and "N" in cigar:
            xs = read.has_tag(b"XS") and read.get_tag(b"XS")
            ts = xs not in STRANDS and read.has_tag(b"ts") and read.get_tag(b"ts")
            yield names[read.reference_id], read.reference_start, read.flag, cigar, xs, ts


def read_sam(path: FilePath) -> Tally:
    """htslib would need a header, know only gzip, and name no line in its errors."""
    tally = Tally()
    _count(path, _text_alignments(path, tally.lengths), tally)
    return tally


def _text_alignments(path: FilePath, lengths: dict[str, int]) -> Iterator[_Alignment]:
    for number, text in numbered_lines(path):
        line = text.removeprefix("\ufeff")
        if SAM_HEADER.match(line):
            fields = {field[:2]: field[3:] for field in line.rstrip().split("\t")}
            if "SN" in fields and fields.get("LN", "").isdecimal():
                lengths[fields["SN"]] = int(fields["LN"][:18])
        elif not (row := SAM_ROW.match(line)):
            raise FormatError(path, number, "expected SAM's 11 columns; is the file cut short?")
        elif "N" in row[4]:
            tags = dict(_SAM_TAG.findall(line, row.end()))
            yield row[2], int(row[3]) - 1, int(row[1]), row[4], tags.get("XS"), tags.get("ts")


def _count(path: FilePath, spliced: Iterable[_Alignment], tally: Tally) -> None:
    reads: dict[tuple[str, int, int, str], int] = defaultdict(int)
    for seqid, start, flag, cigar, strand, ts in spliced:
        if flag & _UNUSED:
            continue
        if strand not in STRANDS:  # some aligners keep a score as XS; ts is relative to the read
            strand = STRANDS[(ts == "-") != bool(flag & _REVERSED)] if ts in STRANDS else "."
        gaps, span, read_length = _shape(cigar)
        for left, right in gaps:
            reads[seqid, start + left, start + right, strand] += 1
        if gaps and read_length > _LONGEST_SHORT_READ and not flag & (_PAIRED | _SUPPLEMENTARY):
            introns = tuple([(start + left, start + right) for left, right in gaps])
            chain = chain_finding(seqid, introns, strand, Kind.READ_CHAIN)
            tally.add(chain, 1, (start, start + span))
    if not reads:
        raise FormatError(
            path,
            None,
            "it has no spliced reads; align RNA-seq with a program that finds introns, such as "
            "HISAT2, STAR or minimap2 -x splice",
        )
    for intron, count in reads.items():
        tally.add(Finding(*intron, Kind.INTRON), count)


@lru_cache(maxsize=4096)
def _shape(cigar: str) -> tuple[Chain, int, int]:
    """The introns from the alignment's start, its span, and the bases of the read in it."""
    gaps, span, read_length = [], 0, 0
    for digits, operation in _OPERATION.findall(cigar):
        length = int(digits)
        if operation == "N" and length:
            gaps.append((span, span + length))
        span += length * (operation != "I")
        read_length += length * (operation not in "DN")
    return tuple(gaps), span, read_length
