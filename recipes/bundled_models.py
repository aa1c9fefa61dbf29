"""Train the bundled models from DATA/SPECIES/train.fa.gz and train.gff3.gz, and from nothing else.

    python recipes/bundled_models.py DATA WORK

Each stage keeps its result in WORK and is skipped if that exists. All of it takes about 70 minutes
of one core. Name stages after WORK to run only those.
"""

import argparse
import logging
from dataclasses import replace
from functools import cache
from pathlib import Path

from pasif_micro.corpus.corpus import Corpus
from pasif_micro.corpus.culling import load_corpus
from pasif_micro.corpus.splitting import split_for_validation
from pasif_micro.formats.feature_table import joined
from pasif_micro.formats.model_file import Part
from pasif_micro.model import BUNDLED, Model
from pasif_micro.ranking.fitting import fit_table
from pasif_micro.search.candidate_table import candidate_table
from pasif_micro.search.fitting import fit_genes_model, fit_variant_weights, intron_limits
from pasif_micro.search.variants import VariantsModel
from pasif_micro.sensors.net.training import Schedule
from pasif_micro.species import SPECIES
from pasif_micro.training.chain import complete_model
from pasif_micro.training.graph import score_corpus
from pasif_micro.training.network import NetOptions, train_network

# The two large annotations get twice the share of the small ones.
SHARED_TURNS = ("arabidopsis", "worm", "fly", "human", "arabidopsis", "worm")
SHARED_SCHEDULE = Schedule(28_000, 0.008, weight_decay=0.04, windows=8, mutation_rate=0.02)
TUNING_STEPS = {"arabidopsis": 5000, "fly": 3000, "worm": 9000, "human": 4000}


@cache
def parts(data: Path, species: str) -> tuple[Corpus, Corpus]:
    """The training and the validation part. No network ever trains on the second."""
    folder = data / species
    return split_for_validation(load_corpus(folder / "train.fa.gz", folder / "train.gff3.gz"))


def network(data: Path, work: Path, name: str) -> Model:
    """The network shared by all species, or that network tuned to one."""
    path = work / f"{name}.net.pasif"
    if not path.exists():
        if name == "shared":
            turns, options = SHARED_TURNS, NetOptions("none", schedule=SHARED_SCHEDULE)
        else:
            turns, options = (name,), NetOptions(network(data, work, "shared"), TUNING_STEPS[name])
        corpora = [parts(data, species)[0] for species in turns]
        train_network(corpora, corpora[0], replace(options, checkpoint_folder=work)).save(path)
    return Model.load(path)


def ranking(data: Path, work: Path) -> None:
    """Variant weights and a ranker for all species together, which each one's then start from."""
    scored = []
    for species in SPECIES:
        validation = parts(data, species)[1]
        batches = score_corpus(network(data, work, species), validation)
        scored.append((fit_genes_model(validation, batches, intron_limits(validation)), batches))
    weights = fit_variant_weights(scored, None)
    tables = [candidate_table(VariantsModel(genes, weights), batches) for genes, batches in scored]
    table = joined(
        [replace(t, groups=name + t.groups) for name, t in zip(SPECIES, tables, strict=True)]
    )
    variants = Part({f"variants.{name}": array for name, array in weights.items()})
    ranker = fit_table(table, None, folds=2).part
    Model({"variants": variants, "ranker": ranker}).save(BUNDLED / "ranking.pasif")


def main() -> None:
    networks, models = [f"{name}.net" for name in ("shared", *SPECIES)], list(SPECIES)
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("stages", nargs="*", help=", ".join([*networks, "ranking", *models]))
    arguments = parser.parse_args()
    data, work = arguments.data, arguments.work
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    work.mkdir(parents=True, exist_ok=True)
    for stage in arguments.stages or [*networks, "ranking", *models]:
        if stage in networks:
            network(data, work, stage.removesuffix(".net"))
        elif stage == "ranking":
            ranking(data, work)
        else:
            model = complete_model([network(data, work, stage)], *parts(data, stage))
            model.save(BUNDLED / f"{stage}.pasif")


if __name__ == "__main__":
    main()
