from pathlib import Path

from pasif_micro.interface.declaration import FASTA, GFF3, Input, Output
from pasif_micro.interface.microtool import microtool


@microtool(
    "gff-merge",
    "Join the genes predicted in separate ranges",
    "gff-merge results/*.gff3 --genome genome.fa -o genes.gff3",
    Input("pieces", "Genes from isoform-search", format=GFF3, positional=True, multiple=True),
    Output("output", "All genes", format=GFF3),
    Input(
        "genome",
        "Genome",
        "It sets the order of sequences, which pieces of a genome-split know without it.",
        format=FASTA,
    ),
)
def tool(pieces: tuple[Path, ...], output: Path, genome: Path | None) -> None:
    """Sorts the genes of all pieces by place. Ids come from coordinates, so they stay as they are.
    A gene that is in several pieces is written once; two different genes with one id are refused.

    Pieces of a genome-split must all be there, whole, and searched with one model and the same
    options. Other results of isoform-search are joined as they are given.
    """
    from pasif_micro.formats.fasta import read_sequences
    from pasif_micro.prediction.gather import merge_pieces

    merge_pieces(pieces, output, [name for name, _ in read_sequences(genome)] if genome else [])
