from pathlib import Path

from pasif_micro.interface.common import GENOME
from pasif_micro.interface.declaration import EVIDENCE, TSV, Input, Output
from pasif_micro.interface.microtool import microtool


@microtool(
    "evidence-collect",
    "Reduce aligned RNA-seq and proteins to one small table",
    "evidence-collect genome.fa leaf.bam root.bam miniprot.gff -o evidence.tsv",
    GENOME,
    Input(
        "files",
        "Evidence",
        "Spliced reads, junctions, hints, assembled transcripts, aligned proteins, or earlier "
        "tables, in any mixture.",
        format=EVIDENCE,
        positional=True,
        multiple=True,
    ),
    Output("output", "Evidence table", format=TSV),
    memory_mb=4096,
)
def tool(genome: Path, files: tuple[Path, ...], output: Path) -> None:
    """Counts the reads of each intron, the intron chains of long reads and assembled transcripts,
    and the introns, coding pieces, starts and stops of proteins. Proteins never count as reads.
    Give the table to --evidence.

    It reports what it found in each file. A file from another assembly, with other sequence names,
    or with no spliced read is refused. Alignments need no sorting and no index.
    """
    from pasif_micro.evidence.placing import collect
    from pasif_micro.formats.evidence.table import write_table
    from pasif_micro.formats.fasta import read_genome

    sequences = read_genome(genome)
    write_table(output, collect(files, sequences), sequences)
