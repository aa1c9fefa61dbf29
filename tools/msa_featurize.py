from pathlib import Path

from pasif_micro.interface.common import SEED
from pasif_micro.interface.declaration import (
    ANNOTATION,
    MAF,
    TSV,
    Input,
    Integer,
    Number,
    Output,
    Text,
)
from pasif_micro.interface.microtool import microtool

ALIGNED_GENOMES = (
    Input("alignment", "Multiple alignment", format=MAF, positional=True),
    Text("reference", "The reference genome's name in the alignment", required=True),
)
GENOMES = Text(
    "genomes",
    "Genomes to use beside the reference",
    "Names with commas between them; the default is all.",
)


def genome_names(text: str | None) -> list[str] | None:
    return [name.strip() for name in text.split(",") if name.strip()] if text else None


def _reach(kind: str, side: str, default: int) -> Integer:
    label = f"Positions {side} the G of {'a donor' if kind == 'donor' else 'an acceptor'}"
    return Integer(f"{kind}-{side}", label, default=default, minimum=0, maximum=250, advanced=True)


@microtool(
    "msa-featurize",
    "Cut labelled windows around splice sites and decoys from a multiple alignment",
    "msa-featurize alignment.maf --reference hg38 --annotation genes.gtf -o windows.tsv",
    *ALIGNED_GENOMES,
    Input("annotation", "The reference's known genes", format=ANNOTATION, required=True),
    Output("output", "Windows", format=TSV),
    GENOMES,
    Number("decoy-ratio", "Decoys for each true site", default=2.0, minimum=0.01, maximum=1000),
    _reach("donor", "before", 3),
    _reach("donor", "after", 37),
    _reach("acceptor", "before", 6),
    _reach("acceptor", "after", 3),
    SEED,
)
def tool(
    alignment: Path,
    reference: str,
    annotation: Path,
    output: Path,
    genomes: str | None,
    decoy_ratio: float,
    donor_before: int,
    donor_after: int,
    acceptor_before: int,
    acceptor_after: int,
    seed: int,
) -> None:
    """Writes a row for each annotated GT donor and AG acceptor, and for GTs and AGs drawn at random
    from the rest. Each genome's window is spelt in seven letters: A, C, G, T, - for a gap, N for
    no information and . for unaligned. Give the table to svm-train.
    """
    from pasif_micro.formats.aligned_genomes import AlignedGenomes
    from pasif_micro.formats.annotation import read_annotation
    from pasif_micro.formats.window_table import write_windows
    from pasif_micro.svm.windows import Span
    from pasif_micro.training.svm.labelled_windows import labelled_windows

    genes = read_annotation(annotation)
    aligned = AlignedGenomes(alignment, reference, genome_names(genomes))
    spans = {
        "donor": Span(donor_before, donor_after),
        "acceptor": Span(acceptor_before, acceptor_after),
    }
    write_windows(output, labelled_windows(aligned, genes, spans, decoy_ratio, seed))
