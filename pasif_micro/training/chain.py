"""All of the training in one call: exactly the chain of the microtools."""

from collections.abc import Mapping
from typing import NamedTuple

from pasif_micro.errors import UsageError, log
from pasif_micro.evaluation.metrics import Accuracy, evaluate
from pasif_micro.formats.annotation import read_annotation
from pasif_micro.formats.feature_table import FeatureTable
from pasif_micro.formats.files import FilePath
from pasif_micro.isoforms.ranker import Ranker
from pasif_micro.model.model import SENSOR_PARTS, Model, bundled_ranking
from pasif_micro.prediction.arguments import checks_arguments
from pasif_micro.prediction.genome_search import search_genome
from pasif_micro.prediction.inputs import GenomeSource, sequences_of
from pasif_micro.prediction.options import Options
from pasif_micro.sensors.track import SignalSource
from pasif_micro.training.classic.bssm import train_bssm
from pasif_micro.training.classic.imm import train_imm
from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.corpus.culling import cull
from pasif_micro.training.corpus.junctions import with_junctions
from pasif_micro.training.corpus.splitting import split_for_validation
from pasif_micro.training.graph.part import fit_graph, score_corpus
from pasif_micro.training.hill_climbing.decoys import make_decoys
from pasif_micro.training.hill_climbing.structure_table import structure_table
from pasif_micro.training.net.part import NetOptions, alignment_for, require_torch, train_network
from pasif_micro.training.ranker.candidate_table import candidate_table
from pasif_micro.training.ranker.fitting import fit_table

MIN_GENES = 40


class Trained(NamedTuple):
    model: Model
    accuracy: Mapping[str, Accuracy]  # on the validation genes


@checks_arguments()
def train(
    genome: GenomeSource,
    annotation: FilePath,
    *,
    sensors: str = "net",
    start_from: str | Model = "auto",
    junctions: FilePath | None = None,
    steps: int | None = None,
    genetic_code: int | None = None,
    completeness: str = "auto",
    alignment: FilePath | None = None,
    reference: str | None = None,
    seed: int = 0,
    threads: int = 1,
    checkpoint_folder: FilePath | None = None,
) -> Trained:
    """Train a model from a genome and its known genes. Keywords are `model-train`'s options."""
    if sensors not in SENSOR_PARTS:
        raise UsageError("the sensors must be net or classic")
    if sensors == "net":
        require_torch()
    elif alignment or junctions or steps or start_from != "auto":
        raise UsageError("--alignment, --junctions, --steps and --from are for --sensors net")
    sequences = dict(sequences_of(genome))
    corpus, fates = cull(sequences, read_annotation(annotation), genetic_code, completeness)
    log.info(fates.summary())
    corpus.require_genes("model-train", MIN_GENES)
    corpus.warn_if_small()
    training, validation = split_for_validation(with_junctions(corpus, junctions), seed=seed)
    signals = alignment_for(alignment, reference)
    network = []
    if sensors == "net":
        options = NetOptions(start_from, steps, seed, threads, checkpoint_folder)
        network = [train_network([training], validation, options, signals)]
    model = complete_model(network, training, validation, seed, signals)
    found = search_genome(
        model, sequences, Options(threads=threads), validation.trusted, None, signals
    )
    return Trained(model, evaluate(found, validation.genes))


def complete_model(
    network: list[Model],
    training: Corpus,
    validation: Corpus,
    seed: int = 0,
    signals: SignalSource | None = None,
    base: Ranker | None = None,
) -> Model:
    """Add every other part to a trained network, or to nothing.

    The ranker starts from `base`, or else from the bundled one.
    """

    def perceptron(table: FeatureTable) -> Model:
        fitted = fit_table(table, base or bundled_ranking().ranker, seed=seed)
        return Model({fitted.name: fitted.part})

    log.info("fitting the graph and the ranker")
    model = Model.pack([*network, train_bssm(training, seed=seed), train_imm(training)])
    batches = score_corpus(model, validation, signals)
    model = Model.pack([model, fit_graph(model, validation, batches)])
    parts = [model, perceptron(candidate_table(model.search, batches))]
    decoys = make_decoys(validation, seed)
    if len(decoys) >= 5:
        parts.append(
            perceptron(structure_table(model, validation.genome, validation.genes + decoys))
        )
    else:
        log.warning("too few spliced genes to fit the objective; this model cannot hill-climb")
    return Model(Model.pack(parts).parts)
