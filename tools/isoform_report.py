from dataclasses import replace
from pathlib import Path

from pasif_micro.interface.common import GENETIC_CODE
from pasif_micro.interface.declaration import ANNOTATION, FASTA, GENES, HTML, Input, Output, Text
from pasif_micro.interface.microtool import microtool


@microtool(
    "isoform-report",
    "Summarise and draw genes and their isoforms on one web page",
    "isoform-report genes.gff3 --reference known.gtf -o report.html",
    Input(
        "predicted",
        "Predicted genes",
        "From isoform-search, or any other annotation.",
        format=GENES,
        positional=True,
    ),
    Output("output", "Report", format=HTML),
    Input(
        "reference",
        "Reference genes",
        "Draws its transcripts beside the predicted ones, and adds accuracy and calibration.",
        format=ANNOTATION,
    ),
    Text("title", "Title of the page", default="Genes and isoforms"),
    Input(
        "genome",
        "Genome",
        "With it, a CDS that leaves out its stop codon still matches the reference.",
        format=FASTA,
        advanced=True,
    ),
    replace(GENETIC_CODE, advanced=True),
    memory_mb=4096,
)
def tool(
    predicted: Path,
    output: Path,
    reference: Path | None,
    title: str,
    genome: Path | None,
    genetic_code: int | None,
) -> None:
    """Charts the sizes of genes, exons and introns, counts isoforms and splicing events, and draws
    every gene with its UTRs, the evidence for its introns and the differences between its isoforms.
    Genes can be found by id or place, and filtered by any of these. The page is one file and needs
    no network.
    """
    from pasif_micro.evaluation.inputs import check_comparable, read_genes
    from pasif_micro.evaluation.report import report_page
    from pasif_micro.formats.fasta import read_genome
    from pasif_micro.formats.files import write_text

    sequences = read_genome(genome) if genome else None
    ours, known = read_genes(predicted, sequences, genetic_code), None
    if reference:
        known = read_genes(reference, sequences, genetic_code)
        check_comparable(ours, known, bool(genome))
    page = report_page(ours.genes, known.genes if known else None, title, ours.support())
    write_text(output, page)
