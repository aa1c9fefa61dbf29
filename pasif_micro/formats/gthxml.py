"""The gthXML of GenomeThreader and GeneSeqer: consensus structures, joined to their evidence."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pasif_micro.errors import FormatError
from pasif_micro.formats.files import FilePath
from pasif_micro.formats.xml import Element, exon_chain, local_name, records
from pasif_micro.genes import Chain

_ROOTS = {
    "GTH_output": "",
    "SplicedAlignment": "this is gth's -intermediate output, which has no consensus structures; "
    "run 'gthconsensus -xmlout -o final.xml' on it, and give final.xml",
}
_STRUCTURE = "{*}predicted_gene_structure/"


class Alignment(NamedTuple):
    seqid: str
    score: float
    coverage: float  # of the EST
    scored_length: int


class Structure(NamedTuple):
    exons: Chain
    evidence: list[Alignment | None]  # None for a line that joins no alignment


class Locus(NamedTuple):
    seqid: str
    strand: str
    structures: list[Structure]


def read_loci(path: FilePath) -> Iterator[Locus]:
    """Alignments come first in the file, and only a few numbers of each are kept."""
    alignments: dict[int, tuple[Alignment, ...]] = {}
    names: dict[str, str] = {}
    for element in records(path, ["spliced_alignment", "predicted_gene_location"], _ROOTS):
        try:
            if local_name(element) == "spliced_alignment":
                keys, alignment = _alignment(path, element, names)
                for key in keys:
                    if alignment not in (known := alignments.get(key, ())):
                        alignments[key] = (*known, alignment)
            else:
                yield _locus(path, element, alignments)
        except AttributeError, TypeError, ValueError, IndexError, ZeroDivisionError:
            problem = f"this {local_name(element)} lacks a part that gthXML requires"
            raise FormatError(path, element.sourceline, problem) from None


def _alignment(
    path: FilePath, element: Element, names: dict[str, str]
) -> tuple[set[int], Alignment]:
    match = element.find(_STRUCTURE + "{*}MATCH_line")
    length = int(match.findtext("{*}cumulative_length_of_scored_exons"))
    coverage = match.find("{*}coverage")
    share = float(coverage.get("percentage"))
    if coverage.get("high_type") == "G":  # then it is the share of the genomic segment
        is_protein = element.find(_STRUCTURE + "{*}alignment/{*}queryProt") is not None
        letters = "".join(element.findtext("{*}reference/{*}seq").split())
        share = length / (len(letters) * (3 if is_protein else 1))
    chains = [exon_chain(path, element, _STRUCTURE + "{*}PGS_line//{*}exon", "e_start", "e_stop")]
    # GeneSeqer's evidence lines quote the trimmed alignment.
    if (trimmed := element.find(_STRUCTURE + "{*}hqPGS_line")) is not None:
        chains.append(exon_chain(path, trimmed, ".//{*}hqexon", "e_start", "e_stop"))
    seqid = names.setdefault(match.get("gen_id").split()[0], match.get("gen_id").split()[0])
    alignment = Alignment(seqid, float(match.findtext("{*}total_alignment_score")), share, length)
    return {hash((match.get("ref_id"), chain)) for _, chain in chains}, alignment


def _locus(path: FilePath, element: Element, alignments: dict[int, tuple[Alignment, ...]]) -> Locus:
    forms, votes = [], Counter[str]()
    for form in element.iterfind("{*}AGS_information"):
        joined = []
        for line in form.iterfind("{*}supporting_evidence/{*}PGS_line"):
            source = next(child for child in line if local_name(child).startswith("reference"))
            chain = exon_chain(path, line, ".//{*}exon", "start", "stop")[1]
            joined.append(alignments.get(hash((source.get("id"), chain)), ()))
            votes.update(alignment.seqid for alignment in joined[-1])
        forms.append(
            (exon_chain(path, form, "{*}AGS_line//{*}exon", "e_start", "e_stop")[1], joined)
        )
    # A locus does not name its sequence, but its reading frames do.
    stated = element.xpath(
        ".//*[local-name()='probable_ORFs']//@*[name()='gDNA_id' or name()='id'][1]"
    )
    seqid = str(stated[0]).split()[0] if stated else votes.most_common(1)[0][0]
    structures = [
        Structure(exons, [next((a for a in each if a.seqid == seqid), None) for each in joined])
        for exons, joined in forms
    ]
    strand = element.find("{*}PGL_line").get("PGL_strand")
    if strand not in ("+", "-") or not structures:
        raise ValueError(strand)
    return Locus(seqid, strand, structures)
