"""Fit the ranker that every new model starts from.

    python recipes/ranking.py DATA WORK

It reads DATA/SPECIES/train.* alone. Networks and feature tables are kept in WORK.
"""

from dataclasses import replace
from pathlib import Path

from general_species import corpus_of, sample
from running import run_stages, trained

from pasif_micro.formats.feature_table import FeatureTable, joined, read_table, write_table
from pasif_micro.model.model import BUNDLED, Model, bundled_ranking
from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.corpus.splitting import split_fold
from pasif_micro.training.graph.part import fit_graph, variant_weights_of
from pasif_micro.training.net.batches import Schedule
from pasif_micro.training.net.part import NetOptions
from pasif_micro.training.ranker.candidate_table import candidate_table
from pasif_micro.training.ranker.fitting import fit_table
from pasif_micro.training.scored_corpus import scored_set
from pasif_micro.training.training_set import Member

SPECIES = ("arabidopsis", "fly", "worm", "human")

# A ranker needs far more genes than a validation part holds, scored by a network that never saw
# them. So a network is trained on each half of the genes, and scores the other half.
HALVES = {"arabidopsis": (0, 1), "fly": (0, 1), "human": (0, 1), "worm": (0,)}
HALF_STARTS = {"fly": "arabidopsis", "human": "fly", "worm": "arabidopsis"}
FIRST_HALF_SCHEDULE = Schedule(7000, 0.008, mutation_rate=0.04)
HALF_SCHEDULE = Schedule(3000, 0.005, mutation_rate=0.04)
RANKER_GENES = 3000  # from a half, so that the worm does not outweigh the rest
GRAPH_GENES, GRAPH_BASES = 700, 30_000_000

RANKING = BUNDLED / "ranking.pasif"


def half_network(data: Path, work: Path, species: str, half: int) -> tuple[Model, Corpus]:
    """A network, and the half of the genes that it has not seen."""
    options = NetOptions("none", schedule=FIRST_HALF_SCHEDULE)
    if species in HALF_STARTS:
        start = half_network(data, work, HALF_STARTS[species], half)[0]
        options = NetOptions(start, schedule=HALF_SCHEDULE)
    seen, unseen = split_fold(corpus_of(data, species), half, 2)
    return trained(work / f"{species}.{half}.net.pasif", [Member(seen)], options), unseen


def out_of_fold_table(data: Path, work: Path, species: str) -> FeatureTable:
    paths = [work / f"{species}.{half}.tsv" for half in HALVES[species]]
    for half, path in enumerate(paths):
        if not path.exists():
            net, unseen = half_network(data, work, species, half)
            genes = sample(unseen, GRAPH_GENES, GRAPH_BASES)
            graph = fit_graph(net, scored_set(net, [Member(genes)]), variant_weights_of(None))
            scored = scored_set(net, [Member(sample(unseen, RANKER_GENES))])
            table = candidate_table(Model.pack([net, graph]), scored)
            write_table(path, replace(table, groups=f"{species}.{half}." + table.groups))
    return joined([read_table(path) for path in paths])


def pool_ranker(data: Path, work: Path) -> None:
    table = joined([out_of_fold_table(data, work, species) for species in SPECIES])
    ranker = fit_table(table, None, folds=2).model
    Model(bundled_ranking().parts | ranker.parts).save(RANKING)


if __name__ == "__main__":
    run_stages(__doc__, {"ranker": pool_ranker})
