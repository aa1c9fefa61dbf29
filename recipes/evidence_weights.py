"""Fit what evidence counts for, from DATA/SPECIES/train.*. All models share these weights.

    python recipes/evidence_weights.py DATA [LEFT_OUT_MODEL]

Each species is read by its bundled model, on the genes that its network has not seen. The general
recipe's left-out model adds the species that it has never seen.
"""

import argparse
import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from general_species import corpus_of, sample
from simulated_evidence import Simulator, joined, thinned

from pasif_micro.evidence.placing import collect
from pasif_micro.evidence.strands import Evidence
from pasif_micro.formats import feature_table
from pasif_micro.formats.evidence.tally import Tally
from pasif_micro.formats.parts import Part, joined_parts
from pasif_micro.isoforms.candidates import Array, Candidates
from pasif_micro.isoforms.features import candidate_features
from pasif_micro.isoforms.ranker import candidate_probabilities, informed_features
from pasif_micro.model.model import BUNDLED, Model
from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.corpus.splitting import split_for_validation
from pasif_micro.training.graph.evidence import (
    Informed,
    fit_gene_evidence,
    fit_utr_evidence,
    fit_variant_evidence,
)
from pasif_micro.training.perceptron import Design
from pasif_micro.training.ranker.candidate_table import candidate_table
from pasif_micro.training.ranker.fitting import fit_ranker
from pasif_micro.training.scored_corpus import Batch, ScoredGenome, scored_set
from pasif_micro.training.training_set import Member

BUNDLED_SPECIES = ("arabidopsis", "fly", "worm", "human")
MOST_GENES, MOST_BASES = 800, 6_000_000
UNSEEN_GENES = {"fly": 600, "oryza_sativa": 330, "ustilago_maydis": 200}
# The first ranker's opinion sums up its other features.
KEPT_FEATURES = (
    *("given", "existence", "posterior", "locus_posterior", "reference_locus_posterior"),
    *("variant_posterior", "behind_best_variant", "rank", "weakest_exon", "weakest_new_step"),
    *("length", "exons", "single_exon", "length_ratio", "longer", "coding", "partial"),
    *("new_exons", "new_introns", "lost_introns", "lost", "gained", "shifted", "lost_share"),
    *("three_bases", "first_change", "later_start", "inner_start", "new_starts", "new_stops"),
    *("weakest_site", "genome_long_introns"),
)
DESIGNS = (Design("sigmoid", "log", 8, 25.0), Design("sigmoid", "log", 24, 25.0))

Case = tuple[Model, ScoredGenome, Evidence]


def evidence_sets(data: Path, name: str, corpus: Corpus) -> Iterator[tuple[float, Tally]]:
    """Each with the share of the genes that it is for. Real reads also come thinned."""
    made, sequences = Simulator(corpus, len(corpus.genes)), corpus.genome
    hints, proteins = (data / name / f"train.{kind}.gff.gz" for kind in ("hints", "miniprot"))
    if hints.exists():
        reads = collect([hints], sequences)
        yield 1.0, reads
        yield 0.3, thinned(reads, 0.1, made.random)
        yield 0.3, thinned(reads, 0.01, made.random)
        yield 0.3, joined(reads, made.false_junctions(5 * len(corpus.genes)))
    else:
        reads = made.short_reads(60)
        yield 0.5, reads
        yield 0.3, made.short_reads(4)
    yield 0.2, made.long_reads(8)
    yield 0.1, made.long_reads(25, assembled=True)
    yield 0.25, made.proteins(12, with_pieces=False)
    if proteins.exists():
        aligned = collect([proteins], sequences)
        yield 0.8, aligned
        yield 0.3, joined(aligned, reads)
    else:
        yield 0.1, made.proteins(1.5, with_pieces=True)
    yield 0.1, joined(made.proteins(8, with_pieces=True), thinned(reads, 0.3, made.random))


def cases(data: Path, left_out: Model | None) -> Iterator[Case]:
    readers = [
        (
            name,
            Model.bundled(name),
            sample(split_for_validation(corpus_of(data, name))[1], MOST_GENES, MOST_BASES),
        )
        for name in BUNDLED_SPECIES
    ]
    if left_out:
        readers += [
            (n, left_out, sample(corpus_of(data, n), g, MOST_BASES))
            for n, g in UNSEEN_GENES.items()
        ]
    for name, model, corpus in readers:
        (genome,) = scored_set(model.with_code(corpus.code), [Member(corpus, name)])
        for number, (share, tally) in enumerate(evidence_sets(data, name, corpus)):
            evidence = Evidence(tally, corpus.genome, corpus.code)
            some = some_regions(genome, share, number)
            if any(batch.with_evidence(evidence).track.support for batch in some.batches):
                yield genome.completed_by(model), some, evidence


def some_regions(genome: ScoredGenome, share: float, seed: int) -> ScoredGenome:
    random, batches = np.random.default_rng(seed), []
    for batch in genome.batches:
        if kept := np.flatnonzero(random.random(len(batch.regions)) < share).tolist():
            regions, genes, stretches = ([column[n] for n in kept] for column in batch[1:])
            track = batch.track._replace(shifts=batch.track.shifts[kept])
            batches.append(Batch(track, regions, genes, stretches))
    return genome._replace(batches=batches)


def informed(each: list[Case], part: Part | None) -> Iterator[Informed]:
    for model, genome, evidence in each:
        own = Model(model.parts | {"evidence": part}) if part else model
        yield Informed.of(own, genome, evidence)


def fit_graphs(each: list[Case]) -> Part:
    genes = fit_gene_evidence(informed(each, None), None)
    variants = fit_variant_evidence(informed(each, genes))
    return joined_parts([genes, variants, fit_utr_evidence(informed(each, None))])


def table_of(case: Case, part: Part, number: int) -> feature_table.FeatureTable:
    model = Model(case[0].parts | {"evidence": part})
    ((_, genome),) = informed([case], part)

    def describe(candidates: Candidates) -> dict[str, Array]:
        assert candidates.support
        usual, first = (
            candidate_features(candidates),
            candidate_probabilities(candidates, model.ranker),
        )
        features = {name: usual[name] for name in KEPT_FEATURES}
        features |= informed_features(candidates, candidates.support, first)
        # The many hopeless candidates teach little, unless something speaks for them.
        is_likely = (first > 0.002) | (candidates.rank < 6) | (features["new_all_seen_reads"] > 0)
        is_likely |= features["new_all_seen_proteins"] + features["whole_reads"] > 0
        return features | {"kept": (candidates.is_informed & is_likely).astype(np.float32)}

    genome = genome._replace(batches=[b for b in genome.batches if b.track.support])
    table = candidate_table(model, [genome], describe)
    table = table.only(table.values[:, -1] > 0)
    groups = f"{genome.member.name}.{number}." + table.groups
    return replace(table, values=table.values[:, :-1], names=table.names[:-1], groups=groups)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("left_out", type=Path, nargs="?")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    each = list(cases(arguments.data, arguments.left_out and Model.load(arguments.left_out)))
    part = fit_graphs(each)
    table = feature_table.joined([table_of(case, part, n) for n, case in enumerate(each)])
    ranker = fit_ranker(table, *DESIGNS, None, folds=2, seed=0).model.part("ranker")
    Model({"evidence": part, "evidence_ranker": ranker}).save(BUNDLED / "evidence.pasif")


if __name__ == "__main__":
    main()
