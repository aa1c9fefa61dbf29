"""Train the models of single species from DATA/**/train.*, and from nothing else.

    python recipes/bundled_models.py DATA WORK [STAGE ...]

Run it in a clone of the repository, after the general recipe. The networks are kept in WORK, and
resume where they were stopped.
"""

import subprocess
from functools import partial
from pathlib import Path

from general_species import NEVER_WHOLLY_SEEN, corpus_of, sample, without_validation
from running import run_stages, trained

from pasif_micro.graph.terms import weights_part
from pasif_micro.isoforms import locus_graph
from pasif_micro.model.model import BUNDLED, Model, bundled_ranking
from pasif_micro.species import GENERAL
from pasif_micro.training.chain import complete_model, split_members
from pasif_micro.training.graph.part import fit_graph, variant_weights_of
from pasif_micro.training.graph.variants import fit_variant_weights
from pasif_micro.training.net.batches import Schedule
from pasif_micro.training.net.part import NetOptions
from pasif_micro.training.scored_corpus import scored_set
from pasif_micro.training.stages import Stages
from pasif_micro.training.training_set import Member, TrainingSet

# Its rankers were fitted to thousands of genes, each scored by a network that had not seen it, and
# its Arabidopsis network is the small one.
FIRST_RELEASE = "9001f28"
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
    "mammals": Schedule(16_000, 0.004, 0.05, windows=4, window_length=13_824, mutation_rate=0.05),
}
VARIANT_GENES, VARIANT_BASES = 1200, 15_000_000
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
    start = released(name, work) if name == "arabidopsis" else Model.bundled(GENERAL)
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


def finish(species: str, data: Path, work: Path) -> None:
    net, training, validation = sensors(species, data, work)
    earlier = released("human" if species == "mouse" else species, work)
    start = Model({"ranker": earlier.part("ranker")})
    complete_model(net, training, validation, start, 0, Stages(None)).save(
        BUNDLED / f"{species}.pasif"
    )


if __name__ == "__main__":
    networks = {f"{name}.net": partial(network, name) for name in SHARES}
    models = {species: partial(finish, species) for species in SPECIES}
    run_stages(__doc__, networks | {"variants": pool_variants} | models)
