"""Set evidence files against a genome: check that they belong to it, and find missing strands."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import groupby

from pasif_micro.annotation.assembly import name_mismatch, respelt
from pasif_micro.dna import Bases, Genome, decode, spliced
from pasif_micro.errors import FormatError, log
from pasif_micro.formats.evidence.reading import read_tally
from pasif_micro.formats.evidence.tally import CHAINS, INTRONS, Finding, Kind, Tally
from pasif_micro.formats.files import FilePath
from pasif_micro.genes import STRANDS

SPLICE_MOTIFS = ("GTAG", "GCAG", "ATAC")  # an intron's first two bases, and its last two
_MOTIF_STRANDS = {
    **dict.fromkeys(SPLICE_MOTIFS, "+"),
    **dict.fromkeys(("CTAC", "CTGC", "GTAT"), "-"),
}
_CODONS = {Kind.START: ("ATG",), Kind.STOP: ("TAA", "TAG", "TGA")}
_LEAST_FITTING_SHARE = 0.25  # unfiltered files hold much noise
_LEAST_SHARE_IF_RESIZED = 0.9  # a sequence may have been cut or extended at its end, but no more
_NOUNS = {
    Kind.INTRON: "introns ({:,.0f} reads)",
    Kind.READ_CHAIN: "intron chains ({:,.0f} long reads)",
    Kind.TRANSCRIPT_CHAIN: "intron chains ({:,.0f} transcripts)",
    Kind.PROTEIN_INTRON: "introns of proteins",
    Kind.CODING: "coding pieces",
    Kind.START: "starts",
    Kind.STOP: "stops",
}


def collect(paths: Iterable[FilePath], genome: Genome) -> Tally:
    """The sum of the files, each checked and reported by itself."""
    total = Tally()
    for path in paths:
        tally = _placed(path, read_tally(path), genome)
        log.info(f"{path}: {_summary(tally)}")
        total.update(tally)
    return total


def _placed(path: FilePath, stated: Tally, genome: Genome) -> Tally:
    _check_names(path, dict.fromkeys(finding.seqid for finding in stated.counts), genome)
    shown: dict[Finding, str] = {}  # the strand that the DNA shows, for what lies within it
    for seqid, findings in groupby(sorted(stated.counts), lambda finding: finding.seqid):
        if (sequence := genome.get(seqid)) is not None:
            for finding in findings:
                start, end = stated.outer_ends.get(finding, (finding.start, finding.end))
                if start >= 0 and end <= len(sequence):
                    shown[finding] = _strand_shown(finding, sequence)
    _check_assembly(path, stated, shown, genome)
    tally = Tally()
    tally.left_out = stated.left_out
    for finding, count in stated.counts.items():
        if finding.seqid not in genome:
            tally.left_out["findings on sequences that the genome lacks"] += 1
        elif finding not in shown:
            tally.left_out["findings past the end of their sequence"] += 1
        elif finding.kind == Kind.START and shown[finding] == ".":
            tally.left_out["starts that are not ATG"] += 1
        else:
            placed = finding._replace(strand=shown[finding]) if finding.strand == "." else finding
            tally.add(placed, count, stated.outer_ends.get(finding))
    if not tally.counts:
        raise FormatError(path, None, f"nothing fits the genome; {_summary(tally)}")
    return tally


def _strand_shown(finding: Finding, sequence: Bases) -> str:
    span = (finding.start, finding.end)
    if finding.kind in _CODONS:
        codons = _CODONS[finding.kind]
        return next((s for s in STRANDS if decode(spliced(sequence, [span], s)) in codons), ".")
    if finding.kind == Kind.CODING:
        return "."
    votes = [
        _MOTIF_STRANDS.get(decode(sequence[start : start + 2]) + decode(sequence[end - 2 : end]))
        for start, end in (finding.introns if finding.kind in CHAINS else [span])
    ]
    lead = votes.count("+") - votes.count("-")
    return STRANDS[lead < 0] if lead else "."


def _check_names(path: FilePath, seqids: Mapping[str, None], genome: Genome) -> None:
    if not any(seqid in genome for seqid in seqids):
        raise name_mismatch(path, seqids, genome)
    # Two naming schemes often agree on the scaffolds alone.
    if pairs := respelt(seqids, genome):
        raise name_mismatch(path, *zip(*pairs, strict=True))


def _check_assembly(
    path: FilePath, stated: Tally, shown: Mapping[Finding, str], genome: Genome
) -> None:
    def fitting(findings: list[Finding]) -> int:
        strands = ((each.strand, shown.get(each, ".")) for each in findings)
        return sum(found != "." and given in (".", found) for given, found in strands)

    known = [finding for finding in stated.counts if finding.seqid in genome]
    introns = [finding for finding in known if finding.kind in INTRONS]
    lengths = {seqid: len(genome[seqid]) for seqid in stated.lengths if seqid in genome}
    resized = {seqid for seqid, length in lengths.items() if length != stated.lengths[seqid]}
    for seqid, group in groupby(sorted(i for i in introns if i.seqid in resized), lambda i: i[0]):
        if fitting(on_it := list(group)) < _LEAST_SHARE_IF_RESIZED * len(on_it):
            raise FormatError(
                path,
                None,
                f"its {seqid!r} has {stated.lengths[seqid]} bases and the genome's has "
                f"{lengths[seqid]}; the reads were aligned to another assembly",
            )
    signals = introns or [finding for finding in known if finding.kind in _CODONS]
    least = _LEAST_FITTING_SHARE * len(signals)
    if (count := fitting(signals)) < least:
        claim = "introns run from GT or GC to AG, or AT to AC" if introns else "codons are there"
        cause = "they are for another assembly, or their rows do not give each first and last base"
        if sum(shown.get(finding, ".") != "." for finding in signals) >= least:
            cause = "they are on the wrong strand; was the aligner told the right library type?"
        raise FormatError(path, None, f"only {count} of {len(signals)} {claim}; {cause}")


def _summary(tally: Tally) -> str:
    distinct = Counter(finding.kind for finding in tally.counts)
    totals = dict.fromkeys(Kind, 0.0)
    for finding, count in tally.counts.items():
        totals[finding.kind] += count
    found = [f"{distinct[k]:,} {_NOUNS[k].format(totals[k])}" for k in Kind if distinct[k]]
    left_out = [f"left out {count:,} {what}" for what, count in tally.left_out.items() if count]
    return "; ".join(found + left_out)
