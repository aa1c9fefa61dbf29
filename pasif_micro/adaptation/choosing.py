"""The model that a search uses: the caller's, or else the general one, adapted to the genome."""

import os
from pathlib import Path
from typing import NamedTuple

from pasif_micro.adaptation.rounds import adapted
from pasif_micro.dna import genetic_code
from pasif_micro.errors import UsageError
from pasif_micro.evidence.strands import Evidence
from pasif_micro.formats.fasta import read_genome
from pasif_micro.formats.staging import is_stream
from pasif_micro.model.model import Model
from pasif_micro.prediction.informants import EvidenceFiles, evidence_for
from pasif_micro.prediction.inputs import GenomeSource
from pasif_micro.species import GENERAL


class Setting(NamedTuple):
    model: Model
    genome: GenomeSource  # one from a pipe is in a form that can be read again
    evidence: Evidence | None


def setting_for(
    genome: GenomeSource,
    model: Model | None,
    code_number: int | None,
    evidence_files: EvidenceFiles,
    threads: int,
) -> Setting:
    chosen = starting_model(model or GENERAL, code_number)
    if evidence := evidence_for(genome, evidence_files, chosen.code):
        genome = evidence.genome
    if model is None:
        if isinstance(genome, str | os.PathLike) and is_stream(Path(genome)):
            genome = read_genome(genome)
        chosen = adapted(chosen, genome, threads, evidence)
    return Setting(chosen, genome, evidence)


def starting_model(given: str | Model, number: int | None) -> Model:
    """A model, or a bundled one, reading the genetic code of that number."""
    model = Model.bundled(given) if isinstance(given, str) else given
    if number is None or number == model.code.number:
        return model
    if not model.is_general:
        raise UsageError(
            f"{model.name} was made for genetic code {model.code.number}; for code {number}, "
            "give no species or model"
        )
    return model.with_code(genetic_code(number))
