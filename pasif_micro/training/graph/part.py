"""Fit the graph part of a model."""

from collections.abc import Sequence
from dataclasses import replace

from pasif_micro.adaptation.counting import intron_limits
from pasif_micro.formats.parts import Part, joined_parts
from pasif_micro.graph import gene_terms
from pasif_micro.graph.genes_model import OWNERS, GenesModel, factors_of
from pasif_micro.graph.terms import Weights, combined, stored_weights, weights_part
from pasif_micro.isoforms import locus_graph
from pasif_micro.kinds import SPLICE_SITES, names
from pasif_micro.model.model import SENSOR_PARTS, Model, bundled_ranking
from pasif_micro.sensors.net.description import has_utr_heads
from pasif_micro.species import GENERAL
from pasif_micro.training.graph.evidence import Informed, fit_gene_evidence
from pasif_micro.training.graph.genes import fit_gene_weights
from pasif_micro.training.graph.site_calibration import fit_site_calibration
from pasif_micro.training.graph.utrs import fit_utrs
from pasif_micro.training.graph.variants import fit_variant_weights
from pasif_micro.training.scored_corpus import ScoredGenome
from pasif_micro.training.training_set import summary


def variant_weights_of(start: Model | None) -> Weights:
    """Those of a model that has them, or else the bundled ones."""
    has_own = start is not None and "graph" in start.parts
    part = start.part("graph") if start and has_own else bundled_ranking().part("variants")
    return stored_weights(part, "variants", locus_graph.TABLES)


def fit_graph(
    sensors: Model,
    scored: Sequence[ScoredGenome],
    variant_weights: Weights | None,
    max_intron: int | None = None,
    *,
    afresh: bool = False,
) -> Model:
    """A network's weights stay near the general model's, unless they are fitted `afresh`.

    Without `variant_weights`, the second search is fitted too. That takes thousands of genes with
    isoforms, and a ranker that is fitted to others.
    """
    has_net = sensors.sensor_kind == "net"
    usual = Model.bundled(GENERAL).parts if has_net and not afresh else {}
    limits = [intron_limits(each.member.corpus.transcripts()) for each in scored]
    models = [
        GenesModel(each.model.code, shortest, max_intron or longest, {}, each.model.profile)
        for each, (shortest, longest) in zip(scored, limits, strict=True)
    ]
    weights = fit_gene_weights(models, scored, usual.get("graph"))
    models = [
        replace(model, weights=combined(weights, factors_of(model.profile))) for model in models
    ]
    if variant_weights is None:
        variant_weights = fit_variant_weights(models, scored)
    tables = [weights_part(*each, gene_terms.TABLES) for each in zip(OWNERS, weights, strict=False)]
    tables.append(weights_part("variants", variant_weights, locus_graph.TABLES))
    lines = {"site_calibration": fit_site_calibration(scored)}
    tables.append(Part(lines, rows=dict.fromkeys(lines, names(SPLICE_SITES))))
    settings = {
        "genetic_code": sensors.code.number,
        "min_intron": min(model.min_intron for model in models),
        "max_intron": max(model.max_intron for model in models),
        "sensor_digests": {
            name: sensors.part(name).identity() for name in SENSOR_PARTS[sensors.sensor_kind]
        },
    }
    provenance = summary([each.member for each in scored])
    parts = {"graph": replace(joined_parts(tables, settings), provenance=provenance)}
    has_heads = has_net and has_utr_heads(sensors.part("net"))
    if utrs := has_heads and fit_utrs(models, scored, usual.get("utrs")):
        parts["utrs"] = utrs
    parts |= _evidence_part(Model.pack([sensors, Model(parts)]), scored)
    return Model(parts, "the graph")


def _evidence_part(model: Model, scored: Sequence[ScoredGenome]) -> dict[str, Part]:
    """The bundled weights, with those of the search for genes moved to suit this evidence."""
    informed = [
        Informed.of(each.completed_by(model), each, evidence)
        for each in scored
        if (evidence := each.member.evidence)
    ]
    if not informed:
        return {}
    usual = model.for_evidence.part("evidence")
    own = fit_gene_evidence(informed, usual)
    return {"evidence": replace(usual, arrays={**usual.arrays, **own.arrays}, provenance={})}
