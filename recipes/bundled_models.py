"""Train the models of single species from DATA/**/train.*, and from nothing else.

    python recipes/bundled_models.py DATA WORK [STAGE ...]

Run it in a clone of the repository, after the general recipe and with the same WORK. The networks
are kept there, and resume where they were stopped.
"""

import subprocess
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from general_species import NEVER_WHOLLY_SEEN, corpus_of, sample, without_validation
from running import run_stages, trained
from unseen_halves import RELATIVES, halves, with_graph

from pasif_micro.formats.feature_table import FeatureTable, joined
from pasif_micro.formats.parts import Part
from pasif_micro.graph.terms import weights_part
from pasif_micro.isoforms import locus_graph
from pasif_micro.model.model import BUNDLED, Model, bundled_ranking
from pasif_micro.training.chain import complete_model, markov_sensors, split_members
from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.corpus.splitting import split_for_validation
from pasif_micro.training.graph.part import fit_graph, variant_weights_of
from pasif_micro.training.graph.variants import fit_variant_weights
from pasif_micro.training.net.batches import Schedule
from pasif_micro.training.net.part import NetOptions
from pasif_micro.training.ranker.candidate_table import candidate_table
from pasif_micro.training.ranker.fitting import fit_table
from pasif_micro.training.scored_corpus import scored_set
from pasif_micro.training.stages import Stages
from pasif_micro.training.training_set import Member, TrainingSet

FIRST_RELEASE = "9001f28"  # its Arabidopsis network is the small one
# Relatives keep a network from learning one species' genes by rote.
SHARES = {
    "arabidopsis": {
        **{"arabidopsis": 0.76, "brassica_napus": 0.11, "oryza_sativa": 0.06},
        **{"fraxinus_excelsior": 0.04, "cannabis_sativa": 0.03},
    },
    "fly": {"fly": 0.8, "worm": 0.08, "bactrocera_dorsalis": 0.06, "neodiprion_lecontei": 0.06},
    "worm": {"worm": 1.0},
    "mammals": {
        **{"homo_sapiens": 0.42, "homo_sapiens_lrg": 0.17, "human": 0.16, "mouse": 0.22},
        "mixed_vertebrates_burset": 0.03,
    },
}
SCHEDULES = {
    "arabidopsis": Schedule(12_000, 0.004, 0.05, windows=8, mutation_rate=0.045),
    "fly": Schedule(7000, 0.003, 0.06, windows=8, mutation_rate=0.05, utr_weight=5.0),
    "worm": Schedule(8000, 0.003, 0.04, windows=8, mutation_rate=0.02),
    "mammals": Schedule(31_000, 0.003, 0.05, windows=4, window_length=13_824, mutation_rate=0.06),
}
VARIANT_GENES, VARIANT_BASES = 1200, 15_000_000
CLASSIC_SHARE = 0.2
OWN_WEIGHT = 2.0  # of a species' own genes, in the ranker that it starts from
NETWORK_OF = {"human": "mammals", "mouse": "mammals"}
SPECIES = ("arabidopsis", "fly", "worm", "human", "mouse")


def released(species: str, work: Path) -> Model:
    path = work / f"{species}.released.pasif"
    if not path.exists():
        name = f"{FIRST_RELEASE}:pasif_micro/models/{species}.pasif"
        path.write_bytes(subprocess.check_output(["git", "show", name]))
    return Model.load(path)


def network(name: str, data: Path, work: Path) -> Model:
    members = [Member(corpus_of(data, each), each, share) for each, share in SHARES[name].items()]
    is_small = name == "arabidopsis"
    start = released(name, work) if is_small else Model.load(work / "whole-network.pasif")
    options = NetOptions(start, seed=2, schedule=SCHEDULES[name])
    members = without_validation(members, NEVER_WHOLLY_SEEN)
    return trained(work / f"{name}.net.pasif", members, options)


def sensors(species: str, data: Path, work: Path) -> tuple[Model, TrainingSet, TrainingSet]:
    """With the genes that they were trained on, and the others."""
    training, validation = split_members([Member(corpus_of(data, species))])
    net = network(NETWORK_OF.get(species, species), data, work)
    return net.with_profile(training[0].profile), training, validation


def pool_variants(data: Path, work: Path) -> None:
    """Weights of the second search, for all species together. Every new model takes these."""
    models, scored = [], []
    for species in SPECIES[:-1]:
        net, _, (member,) = sensors(species, data, work)
        scored += scored_set(net, [Member(sample(member.corpus, VARIANT_GENES, VARIANT_BASES))])
        models.append(fit_graph(net, scored[-1:], variant_weights_of(None)).search.genes)
    part = weights_part("variants", fit_variant_weights(models, scored), locus_graph.TABLES)
    Model(bundled_ranking().parts | {"variants": part}).save(BUNDLED / "ranking.pasif")


def with_unseen_genes(name: str, data: Path, work: Path) -> Iterator[tuple[Model, Corpus]]:
    """Networks of that kind with their graphs, each beside genes that it has not seen."""
    if name in RELATIVES:
        yield from halves(name, data, work)
        return
    for each in (each for each in SHARES[name] if each in NEVER_WHOLLY_SEEN):
        training, validation = split_for_validation(corpus_of(data, each))
        net = network(name, data, work).with_profile(Member(training).profile)
        yield with_graph(net, validation), validation


def table_of(model: Model, corpus: Corpus, name: str) -> FeatureTable:
    table = candidate_table(model, scored_set(model, [Member(corpus)]))
    return replace(table, groups=f"{name}." + table.groups)


@cache
def candidates(name: str, data: Path, work: Path) -> FeatureTable:
    readers = enumerate(with_unseen_genes(name, data, work))
    return joined([table_of(*reader, f"{name}.{number}") for number, reader in readers])


def classic_candidates(data: Path) -> FeatureTable:
    """Those sensors give no traits, and a ranker that has not met that takes it for bad news."""
    training, others = split_for_validation(corpus_of(data, "arabidopsis"), CLASSIC_SHARE)
    return table_of(with_graph(markov_sensors(training, 0), others), others, "classic.0")


def pool_ranker(data: Path, work: Path) -> None:
    """The one that every new model starts from."""
    table = joined([*(candidates(name, data, work) for name in SHARES), classic_candidates(data)])
    ranker = fit_table(table, None, folds=2).model
    Model(bundled_ranking().parts | ranker.parts).save(BUNDLED / "ranking.pasif")


def ranker_without_validation(data: Path, work: Path, species: str) -> Part:
    """One that had met the validation genes would seem surer on them than it is on others."""
    held = {gene.id for gene in split_for_validation(corpus_of(data, species))[1].genes}
    tables = []
    for name in SHARES:
        table = candidates(name, data, work)
        if name == NETWORK_OF.get(species, species):
            table = table.only(np.array([g.split(".", 2)[2] not in held for g in table.groups]))
            table = replace(table, weights=OWN_WEIGHT * table.weights)
        tables.append(table)
    return fit_table(joined(tables), None, folds=2).model.part("ranker")


def finish(species: str, data: Path, work: Path) -> None:
    net, training, validation = sensors(species, data, work)
    start = Model({"ranker": ranker_without_validation(data, work, species)})
    complete_model(net, training, validation, start, 0, Stages(None)).save(
        BUNDLED / f"{species}.pasif"
    )


if __name__ == "__main__":
    networks = {f"{name}.net": partial(network, name) for name in SHARES}
    models = {species: partial(finish, species) for species in SPECIES}
    run_stages(__doc__, networks | {"variants": pool_variants, "ranker": pool_ranker} | models)
