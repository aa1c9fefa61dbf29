from dataclasses import replace
from pathlib import Path
from typing import Any

from pasif_micro.interface.common import GENETIC_CODE
from pasif_micro.interface.declaration import (
    FASTA,
    GFF3,
    TSV,
    XML,
    Choice,
    Input,
    Integer,
    Number,
    Output,
)
from pasif_micro.interface.microtool import microtool


@microtool(
    "gthxml-culler",
    "Select training genes from spliced EST alignments",
    "gthxml-culler alignments.xml --genome genome.fa -o genes.gff3",
    Input(
        "xml",
        "Spliced alignments",
        "gthXML from GenomeThreader (gth -xmlout) or GeneSeqer.",
        format=XML,
        positional=True,
    ),
    Input(
        "genome",
        "Genome",
        "The one that the ESTs were aligned to. Without it, the result has exons but no CDS.",
        format=FASTA,
    ),
    Output("output", "Training genes", format=GFF3),
    Output("report", "Loci kept and dropped, by reason", format=TSV),
    Choice(
        "loci",
        "Loci to keep",
        options={
            "constitutive": "those with one consensus structure",
            "alternative": "those with several",
            "all": "both kinds",
        },
        default="constitutive",
    ),
    Integer("min-exons", "Fewest exons", default=2, minimum=1),
    Number(
        "min-score",
        "Least alignment score of a good EST",
        default=0.8,
        minimum=0,
        maximum=1,
        advanced=True,
    ),
    Number(
        "min-coverage",
        "Least aligned share of a good EST",
        default=0.8,
        minimum=0,
        maximum=1,
        advanced=True,
    ),
    Integer(
        "min-scored-length",
        "Fewest scored bases of a good EST",
        default=100,
        minimum=0,
        advanced=True,
    ),
    Number(
        "min-good-share",
        "Least share of good ESTs in the evidence",
        default=0.5,
        minimum=0,
        maximum=1,
        advanced=True,
    ),
    replace(GENETIC_CODE, help="The default is the standard code, 1.", advanced=True),
)
def tool(
    xml: Path,
    genome: Path | None,
    output: Path,
    report: Path | None,
    genetic_code: int | None,
    **query: Any,
) -> None:
    """Keeps the consensus structures that enough good ESTs support; the defaults are the PASIF
    paper's cull. Each gets its longest reading frame, and is marked partial where that runs off an
    end. One with no frame of 50 codons is written without a CDS, and trains nothing.
    """
    from pasif_micro.errors import log
    from pasif_micro.formats.fasta import read_genome
    from pasif_micro.formats.files import write_text
    from pasif_micro.formats.gene_writer import write_genes
    from pasif_micro.training.hill_climbing.est_loci import Query, corpus_of_alignments, select_loci

    genes, fates = select_loci(xml, Query(**query))
    log.info(fates.summary())
    if genome:
        corpus, frameless = corpus_of_alignments(xml, genes, read_genome(genome), genetic_code)
        corpus.save(output, frameless)
        log.info(f"{len(corpus.genes)} of the {len(genes)} loci have a reading frame")
    else:
        write_genes(output, genes)
    if report:
        write_text(report, fates.table())
