from dataclasses import replace
from pathlib import Path
from typing import Any

from pasif_micro.interface.common import GENETIC_CODE, GENOME
from pasif_micro.interface.declaration import (
    ANNOTATION,
    BED,
    FASTA,
    GFF3,
    GTF,
    TSV,
    Choice,
    Flag,
    Input,
    Number,
    Output,
    Text,
)
from pasif_micro.interface.microtool import microtool


@microtool(
    "gff-export",
    "Write genes for browsers, read counting, BUSCO and NCBI",
    "gff-export genome.fa genes.gff3 --locus-tag ABC --proteins final.faa -o final.gff3.gz",
    GENOME,
    Input(
        "genes", "Genes", "From isoform-search or gff-merge.", format=ANNOTATION, positional=True
    ),
    Output(
        "output",
        "Exported genes",
        format=GFF3,
        formats={"gff3": GFF3, "gtf": GTF, "ncbi": GFF3, "bed": BED},
    ),
    Output("proteins", "Proteins", format=FASTA),
    Output("cds", "Coding sequences", format=FASTA),
    Output("transcripts", "Transcripts", format=FASTA),
    Output("id-table", "Old and new ids", format=TSV),
    Text(
        "locus-tag",
        "Locus tag prefix",
        "Genes are numbered along the genome, as PREFIX_000001. Without it, they keep their ids.",
    ),
    Choice(
        "format",
        "Output format",
        "The default follows the output's extension, or else is GFF3.",
        options={"gff3": "GFF3", "gtf": "GTF", "ncbi": "GFF3 for NCBI's table2asn", "bed": "BED12"},
    ),
    Flag("primary-sequences", "Write sequences for primaries only", "BUSCO wants one a gene."),
    Number("min-probability", "Least probability of a predicted isoform", minimum=0, maximum=1),
    Text(
        "exclude-events",
        "Events to leave out",
        "Alternatives with any of these are dropped, as in retained_intron,nmd_target.",
    ),
    Number(
        "max-repeat-overlap",
        "Greatest share of a predicted gene's CDS in repeats",
        minimum=0,
        maximum=1,
    ),
    Number(
        "min-support",
        "Least share of a predicted isoform's introns that evidence supports",
        "For genes from a search with evidence. Single-exon genes are kept.",
        minimum=0,
        maximum=1,
    ),
    replace(
        GENETIC_CODE,
        help="The default is the one that the genes' file states, or else the standard code, 1.",
        advanced=True,
    ),
    memory_mb=4096,
)
def tool(genome: Path, genes: Path, output: Path, **options: Any) -> None:
    """Checks each gene against the genome, and writes the genes in its order. Nothing is filtered
    unless asked, and genes from a given annotation are always kept, non-coding ones too.

    On the command line, an output whose name ends in .gz is BGZF, and is sorted for tabix.
    """
    from pasif_micro import export_genes

    export_genes(genome, genes, output, **options)
