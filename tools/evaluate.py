from dataclasses import replace
from pathlib import Path

from pasif_micro.interface.common import GENETIC_CODE
from pasif_micro.interface.declaration import (
    ANNOTATION,
    FASTA,
    GENES,
    JSON,
    TSV,
    Choice,
    Input,
    Output,
)
from pasif_micro.interface.microtool import microtool


@microtool(
    "evaluate",
    "Measure predicted genes against a reference annotation",
    "evaluate genes.gff3 reference.gtf --genome genome.fa",
    Input("predicted", "Predicted genes", format=GENES, positional=True),
    Input("reference", "Reference genes", format=ANNOTATION, positional=True),
    Output("output", "Accuracy", format=TSV, formats={"tsv": TSV, "json": JSON}),
    Input(
        "genome",
        "Genome",
        "With it, a CDS that leaves out its stop codon still matches, and exons alone get a CDS.",
        format=FASTA,
    ),
    Input(
        "given",
        "Annotation that the predictor was given",
        "Also measure the isoforms added to it.",
        format=ANNOTATION,
    ),
    Choice(
        "format",
        "Output format",
        "The default follows the output's extension, or else is TSV.",
        options={"tsv": "a table", "json": "JSON"},
    ),
    replace(GENETIC_CODE, advanced=True),
    memory_mb=4096,
)
def tool(
    predicted: Path,
    reference: Path,
    output: Path,
    genome: Path | None,
    given: Path | None,
    format: str | None,
    genetic_code: int | None,
) -> None:
    """Gives precision, recall and F1 in percent for bases, splice sites, exons, introns,
    transcripts, genes and alternative isoforms. Matches are exact, on CDS coordinates and strand.
    Each row states its rule.

    Where both files have UTRs, three more rows measure those of the primaries whose CDS is right.
    For transcript ends, the three figures are one: the share within 100 bases of the reference's.
    """
    import json

    from pasif_micro.evaluation.inputs import check_comparable, read_genes
    from pasif_micro.evaluation.metrics import RULES, accuracy_table, evaluate
    from pasif_micro.evaluation.utrs import utr_levels
    from pasif_micro.formats.extensions import named_format
    from pasif_micro.formats.fasta import read_genome
    from pasif_micro.formats.files import write_text

    sequences = read_genome(genome) if genome else None
    ours, theirs = (read_genes(path, sequences, genetic_code) for path in (predicted, reference))
    check_comparable(ours, theirs, bool(genome))
    known = None
    if given:
        known = read_genes(given, sequences, genetic_code)
        check_comparable(ours, known, bool(genome))
    levels = evaluate(ours.genes, theirs.genes, known.genes if known else None) | utr_levels(
        ours.genes, theirs.genes
    )
    if (format or named_format(output)) == "json":
        figures = {level: {**a.figures(), "rule": RULES[level]} for level, a in levels.items()}
        write_text(output, json.dumps(figures, indent=2) + "\n")
    else:
        write_text(output, accuracy_table(levels))
