"""The genomes that the general model learns from, and the share of each."""

import csv
from collections.abc import Container, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.corpus.culling import load_corpus
from pasif_micro.training.corpus.junctions import with_junctions
from pasif_micro.training.corpus.splitting import split_for_validation
from pasif_micro.training.net.synthetic import synthetic_species
from pasif_micro.training.training_set import Member

# Each clade's share of the real windows, and the words of a lineage that mark it.
CLADES = {
    "vertebrates": (0.25, ("Vertebrata",)),
    "invertebrates": (0.23, ("Arthropoda", "Nematoda", "invertebrates")),
    "plants": (0.23, ("Embryophyta",)),
    "yeasts": (0.035, ("Saccharomycotina",)),
    "other fungi": (0.145, ("Fungi",)),
    "protists and algae": (0.11, ("",)),
}
# Lineages of the sets that lie outside DATA/species. All but the fungus are curated.
MODEL_SPECIES = {
    "arabidopsis": "Embryophyta",
    "fly": "Arthropoda",
    "worm": "Nematoda",
    "human": "Vertebrata",
    "mouse": "Vertebrata",
    "zymoseptoria": "Fungi",
}
# No network sees the validation parts of these, whose many isoforms the ranker needs.
PARTLY_SEEN = ("arabidopsis", "worm", "homo_sapiens")
# A model for one of these can start from the general network, and fit its graph honestly.
NEVER_WHOLLY_SEEN = (*PARTLY_SEEN, "fly", "human", "mouse")
MOST_COUNTED_GENES = 5000
PREDICTED_WEIGHT = 0.45  # of an annotation that a gene finder made, beside a curated one
SYNTHETIC_SHARE = 0.36


@cache
def catalogue(data: Path) -> dict[str, dict[str, str]]:
    """Each set's folder, lineage, genetic code and kind of annotation."""
    with open(data / "species" / "INDEX.tsv") as index:
        sets = {
            row["set"]: row | {"folder": f"species/{row['set']}"}
            for row in csv.DictReader(index, delimiter="\t")
        }
    for name, lineage in MODEL_SPECIES.items():
        kind = "predicted" if lineage == "Fungi" else "curated"
        sets[name] = {"folder": name, "lineage": lineage, "genetic_code": "1", "annotation": kind}
    return sets


@cache
def corpus_of(data: Path, name: str) -> Corpus:
    entry = catalogue(data)[name]
    folder = data / entry["folder"]
    corpus = load_corpus(
        folder / "train.fa.gz", folder / "train.gff3.gz", int(entry["genetic_code"])
    )
    hints = folder / "train.hints.gff.gz"
    return with_junctions(corpus, hints if hints.exists() else None)


def sample(corpus: Corpus, genes: float, bases: float = float("inf")) -> Corpus:
    share = min(genes / len(corpus.genes), bases / corpus.trusted_bases)
    return corpus if share > 0.9 else split_for_validation(corpus, share)[1]


def without_validation(members: list[Member], names: Container[str]) -> list[Member]:
    return [
        replace(member, corpus=split_for_validation(member.corpus)[0])
        if member.name in names
        else member
        for member in members
    ]


def quality_of(data: Path, name: str) -> float:
    annotation = catalogue(data).get(name, {}).get("annotation", "")
    return PREDICTED_WEIGHT if "predicted" in annotation.lower() else 1.0


def weighted(data: Path, names: Iterable[str]) -> list[Member]:
    """Within its clade, a set counts by the root of its size, and by its annotation's quality."""
    by_clade: dict[str, list[Member]] = {}
    for name in names:
        entry, corpus = catalogue(data)[name], corpus_of(data, name)
        clade = next(
            c for c, (_, words) in CLADES.items() if any(w in entry["lineage"] for w in words)
        )
        weight = quality_of(data, name) * min(len(corpus.genes), MOST_COUNTED_GENES) ** 0.6
        by_clade.setdefault(clade, []).append(Member(corpus, name, weight))
    return [
        replace(member, weight=CLADES[clade][0] * member.weight / sum(m.weight for m in members))
        for clade, members in by_clade.items()
        for member in members
    ]


def with_synthetic(members: list[Member], count: int, seed: int) -> list[Member]:
    """Genes of large genomes are drawn less often, as a window holds so few of them."""
    random = np.random.default_rng(seed)
    weights = np.array([member.weight for member in members])
    sizes = np.array([len(member.corpus.genes) for member in members])
    spacing = np.array([member.corpus.trusted_bases for member in members]) / sizes
    has_introns = np.array([member.profile.facts["introns"] >= 400 for member in members])
    for_genes = weights * (sizes >= 70) * np.where(spacing > 30_000, 0.3, 1)
    for_introns = for_genes * has_introns
    weight = weights.sum() * SYNTHETIC_SHARE / (1 - SYNTHETIC_SHARE) / count
    made = []
    for _ in range(count):
        source, other = (
            random.choice(len(members), p=p / p.sum()) for p in (for_genes, for_introns)
        )
        introns = source if has_introns[source] and random.random() < 0.7 else other
        corpus = synthetic_species(
            members[source].corpus, members[introns].corpus, int(random.integers(1 << 31))
        )
        if len(corpus.genes) >= 20:
            made.append(Member(corpus, "synthetic", weight))
    return members + made
