"""Train the general model from DATA/**/train.*, and from nothing else.

    python recipes/general_model.py DATA WORK [STAGE ...]

Each stage keeps its result in WORK, and the networks resume where they were stopped.
"""

import shutil
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from general_species import (
    NEVER_WHOLLY_SEEN,
    PARTLY_SEEN,
    catalogue,
    corpus_of,
    quality_of,
    sample,
    weighted,
    with_synthetic,
    without_validation,
)
from running import run_stages, trained

from pasif_micro.adaptation.rounds import adapted
from pasif_micro.formats.model_file import read_parts, write_parts
from pasif_micro.formats.parts import Part
from pasif_micro.graph.edges import IS_INTRON, Edge
from pasif_micro.graph.sites import one_of
from pasif_micro.model.model import BUNDLED, Model, bundled_ranking
from pasif_micro.sensors.net.architecture import Shape
from pasif_micro.sensors.profile import NO_PROFILE, Profile
from pasif_micro.training.corpus.splitting import split_for_validation
from pasif_micro.training.graph.part import fit_graph, variant_weights_of
from pasif_micro.training.net.batches import Schedule
from pasif_micro.training.net.part import NetOptions
from pasif_micro.training.net.synthetic import synthetic_species
from pasif_micro.training.ranker.candidate_table import candidate_table
from pasif_micro.training.ranker.fitting import fit_table
from pasif_micro.training.scored_corpus import ScoredGenome, scored_batches
from pasif_micro.training.training_set import Member, gene_weights

# The first network never sees these, so they show how it does on a new genome. Every choice is made
# on them, and the graph and the ranker are fitted to them.
LEFT_OUT = (
    *("fly", "bactrocera_dorsalis", "mixed_invertebrates_g3po", "mouse"),
    *("oryza_sativa", "triticum_aestivum", "fraxinus_excelsior"),
    *("ustilago_maydis", "agaricomycetes_spp", "zymoseptoria", "candidozyma_auris"),
    *("dictyostelium_discoideum", "paramecium_tetraurelia", "plasmodium_knowlesi"),
    "ostreococcus_tauri",
)
SHALLOW_SCHEDULE = Schedule(22_000, 0.007, weight_decay=0.04, windows=8, mutation_rate=0.02)
FIRST_SCHEDULE = Schedule(45_000, 0.005, weight_decay=0.03, windows=8, mutation_rate=0.03)
WHOLE_SCHEDULE = replace(FIRST_SCHEDULE, steps=22_000, learning_rate=0.003)
LONG_SCHEDULE = Schedule(37_000, 0.004, 0.03, windows=6, window_length=10_368, mutation_rate=0.035)
DEEP = Shape(
    dilations_down=((1, 2, 4), (1, 2, 4, 1), (1, 2, 4, 8, 12, 1, 3)),
    dilations_up=((3, 1, 2), (4, 1, 2, 1), ()),
)
CATCHING_UP = 1.5  # the weight of the left-out species when they first join the training
SYNTHETIC_SPECIES = 320
FITTING_GENES, FITTING_BASES, ROUGH_SHARE, BLIND_SHARE = 300, 16_000_000, 0.3, 0.2
# Each gives its genes, and the introns that they may gain.
FITTING_SYNTHETIC = [
    (source, introns)
    for source in ("fly", "ustilago_maydis", "plasmodium_knowlesi", "oryza_sativa")
    for introns in ("fly", "oryza_sativa")
]
GENE_BONUS, INTRON_BONUS = 1.0, 0.5
# Below the pooled one, which costs the hard genomes more than it gains the easy ones.
GENE_CUT = 0.22
COMPACT_CUT = 0.5  # cuts of 0.3 to 0.4 cost transcript F1 in the left-out fungi and protists


@cache
def fitting_set(data: Path, share: float = 1.0) -> list[Member]:
    """Samples of the genes that the first network has not seen, and species made from those."""
    members = []
    for name in (*LEFT_OUT, *PARTLY_SEEN):
        corpus = corpus_of(data, name)
        corpus = split_for_validation(corpus)[1] if name in PARTLY_SEEN else corpus
        genes = FITTING_GENES * (2 if corpus.shows_isoforms else 1)
        if len(corpus.genes) >= 50:
            members.append(Member(sample(corpus, genes * share, FITTING_BASES * share), name))
    for number, (source, introns) in enumerate(FITTING_SYNTHETIC):
        corpus = synthetic_species(corpus_of(data, source), corpus_of(data, introns), number)
        members.append(Member(sample(corpus, FITTING_GENES * share / 2), f"synthetic{number}"))
    # A gene finder's annotation has its own errors, which would make our probabilities too low.
    return [
        replace(member, weight=quality_of(data, member.name) * len(member.corpus.genes) ** 0.5)
        for member in members
    ]


def scored_beside(
    net: Model, members: list[Member], profile_of: Callable[[Member], Profile]
) -> list[ScoredGenome]:
    """A part of each genome is scored a second time with no profile, as adapting begins."""
    blind = [
        Member(sample(m.corpus, BLIND_SHARE * len(m.corpus.genes)), m.name, BLIND_SHARE * m.weight)
        for m in members
        if len(m.corpus.genes) >= 100
    ]
    profiles = [*map(profile_of, members), *[NO_PROFILE] * len(blind)]
    scored = []
    for member, profile, weight in zip(
        members + blind, profiles, gene_weights(members + blind), strict=True
    ):
        model = net.with_code(member.corpus.code).with_profile(profile)
        batches = scored_batches(member.corpus, model.sensors)
        scored.append(ScoredGenome(member, model, weight, batches))
    return scored


def with_bonuses(model: Model) -> Model:
    """Where the network is unsure, a gene's chance is spread over many paths, and each of them
    loses to no gene at all."""
    graph = model.part("graph")
    types = (
        graph.arrays["genes.type"] + GENE_BONUS * one_of(Edge, Edge.GAP) + INTRON_BONUS * IS_INTRON
    )
    raised = replace(graph, arrays={**graph.arrays, "genes.type": types})
    return Model(model.parts | {"graph": raised})


def with_more_species(path: Path, members: list[Member], options: NetOptions) -> None:
    trained(path, with_synthetic(members, SYNTHETIC_SPECIES, options.seed), options)


def not_left_out(data: Path) -> list[Member]:
    members = weighted(data, [name for name in catalogue(data) if name not in LEFT_OUT])
    return without_validation(members, PARTLY_SEEN)


def shallow_network(data: Path, path: Path) -> None:
    """The early steps are cheaper with fewer layers."""
    with_more_species(path, not_left_out(data), NetOptions("none", schedule=SHALLOW_SCHEDULE))


def deepened(net: Part) -> Part:
    """Each new block starts by adding nothing."""
    zeros = {
        f"level{level}.{way}{index}.mix": np.zeros((width, width), np.float16)
        for way, levels in (("down", DEEP.dilations_down), ("up", DEEP.dilations_up))
        for level, width in enumerate(DEEP.widths)
        for index in range(len(levels[level]))
    }
    return replace(
        net, arrays={**zeros, **net.arrays}, settings={**net.settings, "shape": asdict(DEEP)}
    )


def first_network(data: Path, path: Path) -> None:
    start = deepened(Model.load(path.with_name("shallow-network.pasif")).part("net"))
    options = NetOptions(Model({"net": start}), seed=3, schedule=FIRST_SCHEDULE)
    with_more_species(path, not_left_out(data), options)


def whole_network(data: Path, path: Path) -> None:
    members = [
        replace(member, weight=member.weight * (CATCHING_UP if member.name in LEFT_OUT else 1))
        for member in without_validation(weighted(data, catalogue(data)), NEVER_WHOLLY_SEEN)
    ]
    with_more_species(
        path, members, NetOptions(first_network_of(path), seed=1, schedule=WHOLE_SCHEDULE)
    )


def long_network(data: Path, path: Path) -> None:
    members = without_validation(weighted(data, catalogue(data)), NEVER_WHOLLY_SEEN)
    start = Model.load(path.with_name("whole-network.pasif"))
    with_more_species(path, members, NetOptions(start, seed=4, schedule=LONG_SCHEDULE))


def first_network_of(path: Path) -> Model:
    return Model.load(path.with_name("first-network.pasif"))


def rough_graph(data: Path, path: Path) -> None:
    """One that is good enough to adapt with, fitted beside profiles of the true genes."""
    net = first_network_of(path)
    scored = scored_beside(net, fitting_set(data, ROUGH_SHARE), lambda member: member.profile)
    with_bonuses(fit_graph(net, scored, variant_weights_of(None), afresh=True)).save(path)


def profiles(data: Path, path: Path) -> None:
    """What adapting makes of each genome, since that is what the graph will be given."""
    model = Model.pack([first_network_of(path), Model.load(path.with_name("rough-graph.pasif"))])
    parts = {}
    for member in fitting_set(data):
        own = adapted(model.with_code(member.corpus.code), member.corpus.genome)
        parts[member.name] = own.profile.part()
    write_parts(path, parts)


def left_out_model(data: Path, path: Path) -> None:
    """The first network with its graph and ranker."""
    net, kept = first_network_of(path), read_parts(path.with_name("profiles.pasif"))
    scored = scored_beside(net, fitting_set(data), lambda m: Profile.from_part(kept[m.name]))
    model = Model.pack(
        [net, with_bonuses(fit_graph(net, scored, variant_weights_of(None), afresh=True))]
    )
    table = candidate_table(model, scored)
    part = fit_table(table, bundled_ranking().ranker, folds=2).model.part("ranker")
    cuts = {**part.settings["thresholds"], "gene": GENE_CUT, "balanced_if_compact": COMPACT_CUT}
    ranker = replace(part, settings={**part.settings, "thresholds": cuts})
    Model(model.parts | {"ranker": ranker}).save(path)


def general(data: Path, path: Path) -> None:
    """The last network has seen every genome, so it takes the graph and ranker of the first."""
    model, net = (
        Model.load(path.with_name(f"{n}.pasif")) for n in ("left-out-model", "long-network")
    )
    # Its guess at which sites RNA-seq would show is too poor in a new genome to filter by.
    settings = {k: v for k, v in net.part("net").settings.items() if k != "junctions"}
    net = Model({"net": replace(net.part("net"), settings=settings)})
    graph = model.part("graph")
    tied = replace(
        graph, settings={**graph.settings, "sensor_digests": {"net": net.part("net").identity()}}
    )
    Model(model.parts | net.parts | {"graph": tied}).save(path)
    shutil.copyfile(path, BUNDLED / path.name)


STAGES = {
    "shallow-network": shallow_network,
    "first-network": first_network,
    "rough-graph": rough_graph,
    "profiles": profiles,
    "left-out-model": left_out_model,
    "whole-network": whole_network,
    "long-network": long_network,
    "general": general,
}


def unless_done(name: str, data: Path, work: Path) -> None:
    if not (path := work / f"{name}.pasif").exists():
        STAGES[name](data, path)


if __name__ == "__main__":
    run_stages(__doc__, {name: partial(unless_done, name) for name in STAGES})
