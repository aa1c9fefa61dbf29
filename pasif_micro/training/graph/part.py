"""Fit the graph part of a model."""

from collections.abc import Sequence

from pasif_micro.errors import PasifError
from pasif_micro.formats.model_file import Part
from pasif_micro.isoforms import locus_graph
from pasif_micro.isoforms.variants import VariantsModel, stored_weights
from pasif_micro.model.model import SENSOR_PARTS, Model, bundled_ranking
from pasif_micro.sensors.track import SignalSource
from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.graph.fitting import fit_genes_model, fit_site_calibration, intron_limits
from pasif_micro.training.scored_corpus import Batch, scored_batches


def score_corpus(
    sensors: Model, corpus: Corpus, signals: SignalSource | None = None
) -> list[Batch]:
    if corpus.code.number != sensors.code.number:
        raise PasifError("the sensors and the genes have different genetic codes")
    return list(scored_batches(corpus, sensors.sensors, signals))


def fit_graph(
    sensors: Model, corpus: Corpus, batches: Sequence[Batch], max_intron: int | None = None
) -> Model:
    """The second search keeps the bundled weights.

    Refitted, they do no better on new genes, and make the ranker too sure of itself.
    """
    shortest, longest = intron_limits(corpus)
    genes = fit_genes_model(corpus, batches, (shortest, max_intron or longest))
    weights = stored_weights(bundled_ranking().part("variants"), "variants", locus_graph.PRIORS)
    arrays = VariantsModel(genes, weights).arrays()
    arrays["site_calibration"] = fit_site_calibration(corpus, batches)
    settings = {
        "genetic_code": corpus.code.number,
        "min_intron": genes.min_intron,
        "max_intron": genes.max_intron,
        "sensor_digests": {
            name: sensors.part(name).digest() for name in SENSOR_PARTS[sensors.sensor_kind]
        },
    }
    return Model({"graph": Part(arrays, settings, corpus.summary())}, "the graph")
