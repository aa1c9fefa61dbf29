"""The original PASIF's XML: a locus for each sequence, holding isoforms as chains of exons.

The grammar has no strand. As in gthXML, an exon on the minus strand has its start above its stop.
"""

from collections.abc import Iterable
from itertools import groupby
from urllib.parse import quote, unquote

from pasif_micro.errors import FormatError
from pasif_micro.formats.files import FilePath, create_text
from pasif_micro.formats.xml import exon_chain, records
from pasif_micro.genes import Gene, Transcript

_HEAD = (
    '<?xml version="1.0" encoding="ISO-8859-1"?>\n'
    '<PASIF_output xmlns="http://www.pasif.org/PASIF_output/" PASIF_XML_version="1.0">\n'
)


def write_pasif_xml(path: FilePath, genes: Iterable[Gene]) -> None:
    """A locus's id is its sequence's name, and then its gene's id."""
    with create_text(path) as out:
        out.write(_HEAD)
        empty = True
        for gene in genes:
            empty = False
            words = (quote(word, "+|:", errors="surrogateescape") for word in (gene.seqid, gene.id))
            out.write(f'  <locus id="{" ".join(words)}">\n')
            for serial, transcript in enumerate(gene.transcripts, 1):
                out.write(f'    <isoform serial="{serial}" score="{transcript.probability:.4e}">\n')
                exons = [(start + 1, end) for start, end in transcript.cds or transcript.exons]
                if gene.strand == "-":
                    exons = [(high, low) for low, high in reversed(exons)]
                out.writelines(f'      <exon start="{a}" stop="{b}"/>\n' for a, b in exons)
                out.write("    </isoform>\n")
            out.write("  </locus>\n")
        out.write('  <locus id="none">\n    <none/>\n  </locus>\n' * empty + "</PASIF_output>\n")


def read_pasif_xml(path: FilePath) -> list[Gene]:
    genes = []
    for number, locus in enumerate(records(path, ["locus"], {"PASIF_output": ""}), 1):
        words = locus.get("id", "").split()
        if not words:
            raise FormatError(path, locus.sourceline, "the locus has no id")
        seqid, transcripts = unquote(words[0], errors="surrogateescape"), []
        for serial, isoform in enumerate(locus.iterfind("{*}isoform"), 1):
            strand, exons = exon_chain(path, isoform, "{*}exon", "start", "stop")
            transcripts.append(Transcript(f"locus{number}.{serial}", seqid, strand, (), exons))
        for _, alike in groupby(transcripts, key=lambda transcript: transcript.strand):
            genes.append(Gene(f"locus{number}", tuple(alike)))
    return genes
