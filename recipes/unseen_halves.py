"""Models that have not seen half of a species' genes, from DATA/**/train.*.

    python recipes/unseen_halves.py DATA WORK [STAGE ...]

Rankers and the weights of evidence need far more genes than a validation part holds, each scored
by a network that never saw it. Run the general recipe first, with the same WORK.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from general_species import NEVER_WHOLLY_SEEN, corpus_of, sample, without_validation
from running import run_stages, trained

from pasif_micro.model.model import Model
from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.corpus.splitting import split_fold
from pasif_micro.training.graph.part import fit_graph, variant_weights_of
from pasif_micro.training.net.batches import Schedule
from pasif_micro.training.net.part import NetOptions
from pasif_micro.training.scored_corpus import scored_set
from pasif_micro.training.training_set import Member

OTHER_PLANTS = {
    **{"brassica_napus": 0.4, "oryza_sativa": 0.15, "fraxinus_excelsior": 0.1},
    **{"cannabis_sativa": 0.15, "bidens_pilosa": 0.12, "neodiprion_lecontei": 0.03, "fly": 0.05},
}
RELATIVES = {
    "fly": {"worm": 0.08, "bactrocera_dorsalis": 0.06, "neodiprion_lecontei": 0.06},
    "arabidopsis": {"brassica_napus": 0.12, "oryza_sativa": 0.05, "fraxinus_excelsior": 0.03},
}
PLANT_SCHEDULE = Schedule(5000, 0.008, 0.05, windows=8, mutation_rate=0.05)
HALF_SCHEDULE = Schedule(4500, 0.004, 0.06, windows=8, mutation_rate=0.06, utr_weight=3.0)
GRAPH_GENES = 500


def members_of(data: Path, shares: dict[str, float]) -> list[Member]:
    members = [Member(corpus_of(data, name), name, share) for name, share in shares.items()]
    return without_validation(members, NEVER_WHOLLY_SEEN)


def stranger(species: str, data: Path, work: Path) -> Model:
    """A network that has seen none of the species' genes."""
    if species == "fly":
        return Model.load(work / "shallow-network.pasif")
    options = NetOptions("none", schedule=PLANT_SCHEDULE)
    return trained(work / "other-plants.net.pasif", members_of(data, OTHER_PLANTS), options)


def with_graph(sensors: Model, corpus: Corpus) -> Model:
    scored = scored_set(sensors, [Member(sample(corpus, GRAPH_GENES))])
    return Model.pack([sensors, fit_graph(sensors, scored, variant_weights_of(None))])


def halves(species: str, data: Path, work: Path) -> Iterator[tuple[Model, Corpus]]:
    """Each model, with the genes that its network has not seen."""
    for half in (0, 1):
        seen, unseen = split_fold(corpus_of(data, species), half, 2)
        own = Member(seen, species, 1 - sum(RELATIVES[species].values()))
        options = NetOptions(stranger(species, data, work), schedule=HALF_SCHEDULE)
        members = [own, *members_of(data, RELATIVES[species])]
        net = trained(work / f"{species}.{half}.net.pasif", members, options)
        yield with_graph(net.with_profile(own.profile), unseen), unseen


def train_halves(species: str, data: Path, work: Path) -> None:
    list(halves(species, data, work))


if __name__ == "__main__":
    run_stages(__doc__, {species: partial(train_halves, species) for species in RELATIVES})
