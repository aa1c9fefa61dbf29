from dataclasses import replace
from pathlib import Path
from typing import Any

from pasif_micro.interface.common import (
    ALIGNMENT,
    EVIDENCE_FILES,
    GENOME,
    MODEL_CHOICE,
    SEED,
    SPECIES_OR_MODEL,
    THREADS,
)
from pasif_micro.interface.declaration import (
    ANNOTATION,
    BED,
    FASTA,
    GFF3,
    GTF,
    XML,
    Choice,
    Condition,
    Flag,
    Input,
    Integer,
    Number,
    Output,
    Text,
)
from pasif_micro.interface.microtool import microtool

_HILL_CLIMB = Condition("strategy", "hill-climb")
_HILL_CLIMBING = (
    Integer(
        "footprint", "Positions that a site may move among", default=11, minimum=1, maximum=101
    ),
    Integer("maxiter", "Most seeds for a locus and strand", default=100, minimum=1),
    Integer("maxisoformct", "Most isoforms for a locus", default=10, minimum=1),
    Integer(
        "max-children", "Most children scored in a step", default=200, minimum=1, maximum=1_000_000
    ),
    Number("threshold", "Least score", "The default is the perceptron's class boundary."),
    Flag(
        "unconstrained", "Require no reading frame", "The paper's form; it gives exons and no CDS."
    ),
    SEED,
)


@microtool(
    "isoform-search",
    "Predict genes and their alternatively spliced isoforms",
    "isoform-search genome.fa -o genes.gff3 --proteins proteins.fa",
    GENOME,
    *MODEL_CHOICE,
    EVIDENCE_FILES,
    Output(
        "output", "Genes and isoforms", format=GFF3, formats={"gff3": GFF3, "gtf": GTF, "xml": XML}
    ),
    Output("proteins", "Proteins", format=FASTA),
    Output("cds", "Coding sequences", format=FASTA),
    Choice(
        "preset",
        "Isoforms to report",
        options={
            "primary": "one for each gene",
            "balanced": "also the alternatives that are likely enough to annotate",
            "sensitive": "also less likely ones, for discovery",
        },
        default="balanced",
    ),
    Input(
        "annotation",
        "Existing annotation",
        "Add isoforms to these genes and find no new ones. Every given row is kept.",
        format=ANNOTATION,
    ),
    Choice(
        "format",
        "Output format",
        "The default follows the output's extension, or else is GFF3.",
        options={"gff3": "GFF3", "gtf": "GTF", "xml": "PASIF XML"},
    ),
    Flag(
        "primary-sequences", "Write proteins and CDSs for primaries only", "BUSCO wants one a gene."
    ),
    Flag("no-utrs", "Leave out the UTRs", "The CDSs stay the same."),
    Number(
        "min-probability",
        "Least probability of an alternative",
        "It overrides the preset's.",
        minimum=0,
        maximum=1,
        advanced=True,
    ),
    Integer("max-isoforms", "Most isoforms for a gene", default=10, minimum=1, advanced=True),
    Flag(
        "keep-weak-genes",
        "Keep genes that are probably false",
        "Most have one exon, or lie in repeats.",
        advanced=True,
    ),
    Input("loci", "Loci", "Search only inside these regions.", format=BED, advanced=True),
    Input(
        "ranges",
        "Ranges from genome-split",
        "Report the genes that start in these.",
        format=BED,
        advanced=True,
    ),
    Text("id-prefix", "Prefix of gene ids", default="pasif", advanced=True),
    *ALIGNMENT,
    Choice(
        "strategy",
        "Search",
        options={
            "graph": "exact decoding of the splice graph",
            "hill-climb": "the PASIF paper's search, for short loci",
        },
        default="graph",
        advanced=True,
    ),
    *(replace(each, advanced=True, only_with=_HILL_CLIMB) for each in _HILL_CLIMBING),
    Integer(
        "window",
        "Bases that a core holds at once",
        "It changes memory use, never the result.",
        minimum=1,
        advanced=True,
    ),
    THREADS,
    one_of=SPECIES_OR_MODEL,
    memory_mb=4096,
)
def tool(
    genome: Path,
    species: str | None,
    model: Path | None,
    output: Path,
    proteins: Path | None,
    cds: Path | None,
    format: str | None,
    primary_sequences: bool,
    annotation: Path | None,
    **options: Any,
) -> None:
    """Finds protein-coding genes on both strands, in any eukaryote, from the DNA and any evidence.
    Each gene has a primary isoform, and may have alternatives that say how they differ from it. An
    mRNA's score is the probability that its CDS is exactly right.
    """
    from pasif_micro.api import search_into
    from pasif_micro.model.model import Model
    from pasif_micro.prediction.output import Destination

    destination = Destination(proteins, cds, output, format, primary_sequences)
    search_into(destination, genome, Model.choose(species, model), annotation, **options)
