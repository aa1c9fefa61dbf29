from pathlib import Path

from pasif_micro.interface.common import GENOME
from pasif_micro.interface.declaration import BED, Integer, Output
from pasif_micro.interface.microtool import microtool


@microtool(
    "genome-split",
    "Divide a genome into ranges of equal work",
    "genome-split genome.fa --pieces 50 -o ranges",
    GENOME,
    Output("output", "Folder of ranges, one file for each job", format=BED, numbered=True),
    Integer("pieces", "Number of pieces", default=10, minimum=1, maximum=10_000),
)
def tool(genome: Path, output: Path, pieces: int) -> None:
    """Writes one BED file for each job of a cluster run. Give each to isoform-search as --ranges,
    with the same genome, and join the results with gff-merge: that gives exactly the output of one
    search. Long chromosomes are cut, and short contigs are put together.
    """
    from pasif_micro.formats.bed import write_ranges
    from pasif_micro.formats.fasta import read_sequences
    from pasif_micro.prediction.scatter import split_genome

    for number, ranges in enumerate(split_genome(read_sequences(genome), pieces), 1):
        write_ranges(output / f"piece{number:05}.bed", ranges)
