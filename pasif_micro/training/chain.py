"""All of the training in one call: exactly the chain of the microtools."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pasif_micro.errors import PasifError, UsageError, log
from pasif_micro.evaluation.metrics import Accuracy, evaluate
from pasif_micro.formats.files import FilePath
from pasif_micro.model.model import SENSOR_PARTS, Model
from pasif_micro.prediction.arguments import checks_arguments
from pasif_micro.prediction.genome_search import search_genome
from pasif_micro.prediction.informants import EvidenceFiles, Informants
from pasif_micro.prediction.inputs import GenomeSource
from pasif_micro.prediction.options import Options
from pasif_micro.training.classic.bssm import train_bssm
from pasif_micro.training.classic.imm import train_imm
from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.corpus.splitting import split_for_validation
from pasif_micro.training.graph.part import fit_graph, variant_weights_of
from pasif_micro.training.hill_climbing.decoys import make_decoys
from pasif_micro.training.hill_climbing.structure_table import structure_table
from pasif_micro.training.loading import load_training_set, with_alignment
from pasif_micro.training.net.part import NetOptions, require_torch, train_network
from pasif_micro.training.ranker.candidate_table import candidate_table
from pasif_micro.training.ranker.fitting import fit_table, starting_ranker
from pasif_micro.training.scored_corpus import ScoredGenome, for_member, scored_set
from pasif_micro.training.stages import Stages
from pasif_micro.training.training_set import TrainingSet, digest, pooled

MIN_GENES = 40
_FEWEST_DECOYS = 5


class Trained(NamedTuple):
    model: Model
    accuracy: Mapping[str, Accuracy]  # on the validation genes


@checks_arguments()
def train(
    genome: GenomeSource | None = None,
    annotation: FilePath | None = None,
    *,
    manifest: FilePath | None = None,
    sensors: str = "net",
    start_from: str | Model = "auto",
    junctions: FilePath | None = None,
    evidence: EvidenceFiles = None,
    steps: int | None = None,
    genetic_code: int | None = None,
    completeness: str = "auto",
    alignment: FilePath | None = None,
    reference: str | None = None,
    seed: int = 0,
    threads: int = 1,
    output: FilePath | None = None,
) -> Trained:
    """Train a model from known genes. Keywords are `model-train`'s options.

    With `output`, the model is saved there, and each finished stage is kept beside it until then.
    """
    if sensors not in SENSOR_PARTS:
        raise UsageError("the sensors must be net or classic")
    if sensors == "net":
        require_torch()
    elif alignment or junctions or steps or start_from != "auto":
        raise UsageError("--alignment, --junctions, --steps and --from are for --sensors net")
    members = load_training_set(
        *(genome, annotation, manifest),
        junctions=junctions,
        evidence=evidence,
        genetic_code=genetic_code,
        completeness=completeness,
        shows_fates=True,
    )
    for member in members:
        member.corpus.require_genes(member.name or "model-train", MIN_GENES)
    pooled(members).warn_if_small()
    members = with_alignment(members, alignment, reference)
    training, validation = split_members(members, seed)
    options = NetOptions(start_from, steps, seed, threads)
    stages = Stages(output and Path(output).parent, [digest(members), sensors, options.described()])

    if sensors == "net":
        model = stages.run("network", lambda: train_network(training, validation, options, stages))
    else:
        model = stages.run("sensors", lambda: markov_sensors(pooled(training), seed))
    start = start_from if isinstance(start_from, Model) else None
    model = complete_model(model, training, validation, start, seed, stages)
    trained = Trained(model, validation_accuracy(model, validation, threads))
    if output:
        model.save(output)
    stages.clear()
    return trained


def split_members(members: TrainingSet, seed: int = 0) -> tuple[TrainingSet, TrainingSet]:
    """The training parts, and the validation parts."""
    parts = [
        [replace(member, corpus=part) for part in split_for_validation(member.corpus, seed=seed)]
        for member in members
    ]
    return [training for training, _ in parts], [validation for _, validation in parts]


def complete_model(
    sensors: Model,
    training: TrainingSet,
    validation: TrainingSet,
    start: Model | None,
    seed: int,
    stages: Stages,
) -> Model:
    """Add every other part to trained sensors. The second search and the ranker begin as those of
    `start`, or else as the bundled ones."""

    @cache
    def scored() -> Sequence[ScoredGenome]:
        return scored_set(sensors, validation)

    def fit_ranker() -> Model:
        table = candidate_table(Model.pack([sensors, graph]), scored())
        return fit_table(table, starting_ranker(start), seed=seed).model

    log.info("fitting the graph and the ranker")
    graph = stages.run("graph", lambda: fit_graph(sensors, scored(), variant_weights_of(start)))
    parts = [sensors, graph, stages.run("ranker", fit_ranker)]
    if len(training) == 1:
        corpora = (training[0].corpus, validation[0].corpus)
        parts.append(stages.run("hill-climbing", lambda: _climbing_parts(sensors, *corpora, seed)))
    return Model(Model.pack(parts).parts)


def validation_accuracy(model: Model, validation: TrainingSet, threads: int) -> dict[str, Accuracy]:
    """Counted over all genomes together."""
    totals: dict[str, Accuracy] = {}
    for member in validation:
        corpus, options = member.corpus, Options(threads=threads)
        own = for_member(model, member)
        found = search_genome(
            own, corpus.genome, options, corpus.trusted, None, Informants(member.signals)
        )
        for level, accuracy in evaluate(found, corpus.genes).items():
            before = totals.get(level, Accuracy(0, 0, 0))
            totals[level] = Accuracy(*map(sum, zip(before, accuracy, strict=True)))
    return totals


def markov_sensors(corpus: Corpus, seed: int) -> Model:
    return Model.pack([train_bssm(corpus, seed=seed), train_imm(corpus)])


def _climbing_parts(sensors: Model, training: Corpus, validation: Corpus, seed: int) -> Model:
    """The graph search needs none of these, so genes that cannot train them are no failure."""
    try:
        markov = sensors if "bssm" in sensors.parts else markov_sensors(training, seed)
        decoys = make_decoys(validation, seed)
        if len(decoys) < _FEWEST_DECOYS:
            raise PasifError("too few spliced genes to fit the objective")
        table = structure_table(markov, validation.genome, validation.genes + decoys)
        return Model.pack([markov, fit_table(table, None, seed=seed).model])
    except PasifError as error:
        log.warning(f"this model cannot hill-climb: {error}")
        return Model({})
