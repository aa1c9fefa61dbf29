"""Train the bundled models from DATA/SPECIES/train.*, and from nothing else.

    python recipes/bundled_models.py DATA WORK

Networks and feature tables are kept in WORK, and not made again. All of it takes about two and a
half hours of one core. Name stages after WORK to run only those.
"""

import argparse
import logging
from dataclasses import replace
from functools import cache
from pathlib import Path

from general_species import sample

from pasif_micro.formats.feature_table import FeatureTable, joined, read_table, write_table
from pasif_micro.graph.terms import weights_part
from pasif_micro.isoforms import locus_graph
from pasif_micro.model.model import BUNDLED, Model, bundled_ranking
from pasif_micro.training.chain import complete_model, split_members
from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.corpus.culling import load_corpus
from pasif_micro.training.corpus.junctions import with_junctions
from pasif_micro.training.corpus.splitting import split_fold, split_for_validation
from pasif_micro.training.graph.part import fit_graph, variant_weights_of
from pasif_micro.training.graph.variants import fit_variant_weights
from pasif_micro.training.net.batches import Schedule
from pasif_micro.training.net.part import NetOptions, train_network
from pasif_micro.training.ranker.candidate_table import candidate_table
from pasif_micro.training.ranker.fitting import fit_table
from pasif_micro.training.scored_corpus import scored_set
from pasif_micro.training.stages import Stages
from pasif_micro.training.training_set import Member, digest

SPECIES = ("arabidopsis", "fly", "worm", "human")
# The two large annotations get twice the share of the small ones.
SHARES = {"arabidopsis": 2.0, "worm": 2.0, "fly": 1.0, "human": 1.0}
SHARED_SCHEDULE = Schedule(28_000, 0.008, weight_decay=0.04, windows=8, mutation_rate=0.02)
TUNING_STEPS = {"arabidopsis": 7000, "fly": 3500, "worm": 8000, "human": 4000}

# A ranker needs far more genes than a validation part holds, scored by a network that never saw
# them. So a network is trained on each half of the genes, and scores the other half.
HALVES = {"arabidopsis": (0, 1), "fly": (0, 1), "human": (0, 1), "worm": (0,)}
HALF_STARTS = {"fly": "arabidopsis", "human": "fly", "worm": "arabidopsis"}
FIRST_HALF_SCHEDULE = Schedule(7000, 0.008, mutation_rate=0.04)
HALF_SCHEDULE = Schedule(3000, 0.005, mutation_rate=0.04)
RANKER_GENES = 3000  # from a half, so that the worm does not outweigh the rest
GRAPH_GENES, GRAPH_BASES = 700, 30_000_000

RANKING = BUNDLED / "ranking.pasif"


@cache
def whole(data: Path, species: str) -> Corpus:
    folder = data / species
    junctions = folder / "train.rnaseq-introns.gff3.gz"
    corpus = load_corpus(folder / "train.fa.gz", folder / "train.gff3.gz")
    return with_junctions(corpus, junctions if species == "arabidopsis" else None)


def trained(path: Path, corpora: list[tuple[Corpus, float]], options: NetOptions) -> Model:
    if not path.exists():
        members = [Member(corpus, weight=weight) for corpus, weight in corpora]
        stages = Stages(path.parent, [digest(members), options.described()])
        train_network(members, members, options, stages).save(path)
        stages.clear()
    return Model.load(path)


def network(data: Path, work: Path, name: str) -> Model:
    """The network shared by all species, or that one tuned. Neither sees a validation part."""
    if name == "shared":
        shares, options = SHARES, NetOptions("none", schedule=SHARED_SCHEDULE)
    else:
        shares, options = {name: 1.0}, NetOptions(network(data, work, "shared"), TUNING_STEPS[name])
    corpora = [(split_for_validation(whole(data, each))[0], shares[each]) for each in shares]
    return trained(work / f"{name}.net.pasif", corpora, options)


def half_network(data: Path, work: Path, species: str, half: int) -> tuple[Model, Corpus]:
    """A network, and the half of the genes that it has not seen."""
    options = NetOptions("none", schedule=FIRST_HALF_SCHEDULE)
    if species in HALF_STARTS:
        start = half_network(data, work, HALF_STARTS[species], half)[0]
        options = NetOptions(start, schedule=HALF_SCHEDULE)
    seen, unseen = split_fold(whole(data, species), half, 2)
    return trained(work / f"{species}.{half}.net.pasif", [(seen, 1.0)], options), unseen


def pool_variants(data: Path, work: Path) -> None:
    """Weights of the second search for all species together. Every model takes these."""
    models, scored = [], []
    for species in SPECIES:
        net, unseen = half_network(data, work, species, 0)
        genes = sample(unseen, GRAPH_GENES, GRAPH_BASES)
        scored += scored_set(net, [Member(genes)])
        models.append(fit_graph(net, scored[-1:], variant_weights_of(None)).search.genes)
    weights = fit_variant_weights(models, scored)
    Model({"variants": weights_part("variants", weights, locus_graph.TABLES)}).save(RANKING)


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


def finish(data: Path, work: Path, species: str) -> None:
    table = out_of_fold_table(data, work, species)
    base = fit_table(table, bundled_ranking().ranker, folds=2).model
    training, validation = split_members([Member(whole(data, species))])
    model = complete_model(
        network(data, work, species), training, validation, base, 0, Stages(None)
    )
    model.save(BUNDLED / f"{species}.pasif")


def main() -> None:
    networks = [f"{name}.net" for name in ("shared", *SPECIES)]
    pooling = {"variants": pool_variants, "ranker": pool_ranker}
    stages = [*networks, *pooling, *SPECIES]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("stages", nargs="*", help=", ".join(stages))
    arguments = parser.parse_args()
    data, work = arguments.data, arguments.work
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    work.mkdir(parents=True, exist_ok=True)
    for stage in arguments.stages or stages:
        if stage in networks:
            network(data, work, stage.removesuffix(".net"))
        elif stage in pooling:
            pooling[stage](data, work)
        else:
            finish(data, work, stage)


if __name__ == "__main__":
    main()
