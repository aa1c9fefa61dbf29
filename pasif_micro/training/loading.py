"""Read a training set: one genome with its genes, or all that a manifest lists."""

from dataclasses import replace

from pasif_micro.annotation.settling import report_unused
from pasif_micro.errors import UsageError, log
from pasif_micro.formats.annotation import read_annotation
from pasif_micro.formats.files import FilePath
from pasif_micro.formats.manifest import read_manifest
from pasif_micro.model.model import Model, read_signals
from pasif_micro.prediction.informants import EvidenceFiles, evidence_for
from pasif_micro.prediction.inputs import GenomeSource, whole
from pasif_micro.training.corpus.culling import cull
from pasif_micro.training.corpus.junctions import with_junctions, with_reads
from pasif_micro.training.training_set import Member


def load_training_set(
    genome: GenomeSource | None,
    annotation: FilePath | None,
    manifest: FilePath | None,
    *,
    junctions: FilePath | None = None,
    evidence: EvidenceFiles = None,
    genetic_code: int | None = None,
    usual_code: int | None = None,
    completeness: str = "auto",
    shows_fates: bool = False,
) -> list[Member]:
    """`usual_code` is for genomes whose code neither the caller nor their files state."""

    def member(
        source: GenomeSource,
        genes: FilePath,
        code: int | None,
        reads: FilePath | None,
        files: EvidenceFiles,
        name: str,
    ) -> Member:
        sequences, models = whole(source), read_annotation(genes)
        code = code or genetic_code or models.genetic_code or usual_code
        corpus, fates = cull(sequences, models, code, completeness)
        if shows_fates:
            log.info(f"{name and name + ': '}{fates.summary()}")
        else:
            report_unused(genes, fates.dropped)
        read = evidence_for(sequences, files, corpus.code)
        corpus = (
            with_reads(corpus, read.tally) if read and not reads else with_junctions(corpus, reads)
        )
        return Member(corpus, name, evidence=read)

    if manifest is None and genome is not None and annotation is not None:
        return [member(genome, annotation, None, junctions, evidence, "")]
    if manifest is None or genome is not None or annotation is not None:
        raise UsageError("give a genome and its genes, or else --manifest")
    if junctions or evidence:
        raise UsageError("with --manifest, name each genome's junctions and evidence there")
    return [
        replace(
            member(
                entry.genome,
                entry.annotation,
                entry.genetic_code,
                entry.junctions,
                entry.evidence,
                entry.name,
            ),
            weight=entry.weight or 1.0,
        )
        for entry in read_manifest(manifest)
    ]


def with_alignment(
    members: list[Member],
    alignment: FilePath | None,
    reference: str | None,
    trained: Model | None = None,
) -> list[Member]:
    """The alignment is read as a trained network needs it, or else whole."""
    if alignment and len(members) > 1:
        raise UsageError("--alignment is for one genome, not for a manifest of several")
    read = trained.alignment_signals if trained else read_signals
    signals = read(alignment, reference)
    return [replace(member, signals=signals) for member in members]
