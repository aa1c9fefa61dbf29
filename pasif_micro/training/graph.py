"""Fit the graph part of a model."""

from collections.abc import Sequence

from pasif_micro.corpus.corpus import Corpus
from pasif_micro.errors import PasifError
from pasif_micro.formats.model_file import Part
from pasif_micro.model import SENSOR_PARTS, Model, bundled_ranking
from pasif_micro.ranking.fitting import FEW_ALTERNATIVES
from pasif_micro.search import variants
from pasif_micro.search.fitting import (
    fit_genes_model,
    fit_site_calibration,
    fit_variant_weights,
    intron_limits,
)
from pasif_micro.search.scored_corpus import Batch, scored_batches
from pasif_micro.search.variants import VariantsModel, stored_weights
from pasif_micro.sensors.track import EvidenceSource


def score_corpus(
    sensors: Model, corpus: Corpus, evidence: EvidenceSource | None = None
) -> list[Batch]:
    if corpus.code.number != sensors.code.number:
        raise PasifError("the sensors and the genes have different genetic codes")
    return list(scored_batches(corpus, sensors.sensors, evidence))


def fit_graph(
    sensors: Model, corpus: Corpus, batches: Sequence[Batch], max_intron: int | None = None
) -> Model:
    """An annotation that shows few alternatives keeps the bundled weights for them."""
    shortest, longest = intron_limits(corpus)
    genes = fit_genes_model(corpus, batches, (shortest, max_intron or longest))
    weights = stored_weights(bundled_ranking().part("variants"), "variants", variants.PRIORS)
    summary = corpus.summary()
    if summary["isoforms"] - summary["genes"] >= FEW_ALTERNATIVES / 2:
        weights = fit_variant_weights([(genes, batches)], weights)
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
    return Model({"graph": Part(arrays, settings, summary)}, "the graph")
