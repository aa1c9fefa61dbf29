from pathlib import Path

from pasif_micro.interface.common import COMPLETENESS, GENETIC_CODE, GENOME
from pasif_micro.interface.declaration import ANNOTATION, FASTA, GFF3, TSV, Input, Output
from pasif_micro.interface.microtool import microtool


@microtool(
    "gff-culler",
    "Select training genes from an annotation",
    "gff-culler genome.fa annotation.gtf -o genes.gff3",
    GENOME,
    Input("annotation", "Annotation", "It may be incomplete.", format=ANNOTATION, positional=True),
    Output("output", "Training genes", format=GFF3),
    Output("proteins", "Proteins of the kept transcripts", format=FASTA),
    Output("report", "Genes kept and dropped, by reason", format=TSV),
    GENETIC_CODE,
    COMPLETENESS,
    Input(
        "aliases",
        "Sequence name table",
        "Two columns: the annotation's name, then the genome's.",
        format=TSV,
        advanced=True,
    ),
    memory_mb=4096,
)
def tool(
    genome: Path,
    annotation: Path,
    output: Path,
    proteins: Path | None,
    report: Path | None,
    genetic_code: int | None,
    completeness: str,
    aliases: Path | None,
) -> None:
    """Checks each gene model against the genome, and keeps those that can be read from end to end.
    Stop codons are put inside the CDS, and partial genes are kept and marked.

    The result also lists the regions where unannotated DNA can be trusted to hold no gene. The
    trainers learn what is not a gene from those regions alone.
    """
    from pasif_micro.annotation.assembly import renamed
    from pasif_micro.errors import log
    from pasif_micro.formats.annotation import read_annotation
    from pasif_micro.formats.bed import read_aliases
    from pasif_micro.formats.fasta import read_genome
    from pasif_micro.formats.files import write_text
    from pasif_micro.training.corpus.culling import cull

    sequences, models = read_genome(genome), read_annotation(annotation)
    if aliases:
        models = renamed(models, read_aliases(aliases))
    corpus, fates = cull(sequences, models, genetic_code, completeness)
    corpus.save(output)
    if proteins:
        corpus.save_proteins(proteins)
    if report:
        write_text(report, fates.table())
    log.info(fates.summary())
