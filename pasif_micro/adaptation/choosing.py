"""The model that a search uses: the caller's, or else the general one, adapted to the genome."""

from collections.abc import Mapping
from pathlib import Path

from pasif_micro.adaptation.rounds import adapted
from pasif_micro.dna import genetic_code
from pasif_micro.errors import UsageError
from pasif_micro.formats.fasta import read_genome
from pasif_micro.formats.staging import is_stream
from pasif_micro.model.model import Model
from pasif_micro.prediction.inputs import GenomeSource
from pasif_micro.species import GENERAL


def model_for(
    genome: GenomeSource, model: Model | None, code_number: int | None, threads: int
) -> tuple[Model, GenomeSource]:
    """Adapting reads the genome, so one from a pipe is handed back in a form that can be reread."""
    if model is not None:
        return reading_code(model, code_number), genome
    if not isinstance(genome, Mapping) and is_stream(Path(genome)):
        genome = read_genome(genome)
    return adapted(reading_code(Model.bundled(GENERAL), code_number), genome, threads), genome


def reading_code(model: Model, number: int | None) -> Model:
    if number is None or number == model.code.number:
        return model
    if not model.is_general:
        raise UsageError(
            f"{model.name} was made for genetic code {model.code.number}; for code {number}, "
            "give no species or model"
        )
    return model.with_code(genetic_code(number))
