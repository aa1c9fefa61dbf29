"""Fit what evidence counts for, from DATA/SPECIES/train.*.

    python recipes/evidence_weights.py DATA WORK

Run it last, with the WORK of the other recipes. Each genome is read by a network that has not seen
its genes. All models share the weights, and a species with real reads gets its own ranker.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from general_species import corpus_of, sample
from running import run_stages
from simulated_evidence import Simulator, joined, thinned
from unseen_halves import RELATIVES, halves, stranger, with_graph

from pasif_micro.evidence.placing import collect
from pasif_micro.evidence.strands import Evidence
from pasif_micro.formats import feature_table
from pasif_micro.formats.evidence.tally import Tally
from pasif_micro.formats.parts import Part, joined_parts
from pasif_micro.isoforms.candidates import Array, Candidates
from pasif_micro.isoforms.features import candidate_features
from pasif_micro.isoforms.ranker import candidate_probabilities, informed_features
from pasif_micro.model.model import BUNDLED, Model
from pasif_micro.species import GENERAL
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

WITH_REAL_READS = ("arabidopsis", "fly", "worm")
# Each bundled model, and the sets whose validation genes it reads.
READS = {
    **{name: (name,) for name in WITH_REAL_READS},
    "human": ("human", "homo_sapiens"),
}
MOST_GENES, MOST_BASES = 800, 10_000_000
UNSEEN_GENES = {"fly": 600, "oryza_sativa": 330, "ustilago_maydis": 200}
STRANGER_GENES = 1200  # of Arabidopsis, for the network that knows only other plants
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


class Reader(NamedTuple):
    model_name: str  # of the bundled model that it stands for
    model: Model
    name: str
    corpus: Corpus


class Case(NamedTuple):
    model_name: str
    model: Model
    genome: ScoredGenome
    evidence: Evidence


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
    yield 0.5, made.proteins(16, with_pieces=False)
    if proteins.exists():
        aligned = collect([proteins], sequences)
        yield 0.8, aligned
        yield 0.3, joined(aligned, reads)
    else:
        yield 0.1, made.proteins(1.5, with_pieces=True)
    yield 0.1, joined(made.proteins(8, with_pieces=True), thinned(reads, 0.3, made.random))


def readers(data: Path, work: Path) -> Iterator[Reader]:
    for species, names in READS.items():
        for name in names:
            genes = sample(split_for_validation(corpus_of(data, name))[1], MOST_GENES, MOST_BASES)
            yield Reader(species, Model.bundled(species), name, genes)
    left_out = Model.load(work / "left-out-model.pasif")
    for name, count in UNSEEN_GENES.items():
        yield Reader(GENERAL, left_out, name, sample(corpus_of(data, name), count, MOST_BASES))
    genes = sample(corpus_of(data, "arabidopsis"), STRANGER_GENES)
    net = stranger("arabidopsis", data, work).with_profile(Member(genes).profile)
    yield Reader(GENERAL, with_ranker_of(left_out, with_graph(net, genes)), "arabidopsis", genes)


def further_readers(data: Path, work: Path) -> Iterator[Reader]:
    """The ranker has far more weights than the graphs, and gets these genes as well."""
    for species in RELATIVES:
        for model, unseen in halves(species, data, work):
            yield Reader(species, with_ranker_of(Model.bundled(species), model), species, unseen)


def with_ranker_of(other: Model, model: Model) -> Model:
    return Model(model.parts | {"ranker": other.part("ranker")})


def cases(data: Path, each: Iterable[Reader], most: int | None = None) -> Iterator[Case]:
    """With the first `most` kinds of evidence."""
    for model_name, model, name, corpus in each:
        (genome,) = scored_set(model.with_code(corpus.code), [Member(corpus, name)])
        for number, (share, tally) in enumerate(islice(evidence_sets(data, name, corpus), most)):
            evidence = Evidence(tally, corpus.genome, corpus.code)
            some = some_regions(genome, share, number)
            if any(batch.with_evidence(evidence).track.support for batch in some.batches):
                yield Case(model_name, genome.completed_by(model), some, evidence)


def some_regions(genome: ScoredGenome, share: float, seed: int) -> ScoredGenome:
    random, batches = np.random.default_rng(seed), []
    for batch in genome.batches:
        if kept := np.flatnonzero(random.random(len(batch.regions)) < share).tolist():
            regions, genes, stretches = ([column[n] for n in kept] for column in batch[1:])
            track = batch.track._replace(shifts=batch.track.shifts[kept])
            batches.append(Batch(track, regions, genes, stretches))
    return genome._replace(batches=batches)


def informed(each: Iterable[Case], part: Part | None) -> Iterator[Informed]:
    for _, model, genome, evidence in each:
        own = Model(model.parts | {"evidence": part}) if part else model
        yield Informed.of(own, genome, evidence)


def fit_graphs(each: Callable[[], Iterable[Case]]) -> Part:
    """The genomes are scored again for each search, since their scores would take 10 GB."""
    genes = fit_gene_evidence(informed(each(), None), None)
    fewer = (case._replace(genome=some_regions(case.genome, 0.5, 100)) for case in each())
    variants = fit_variant_evidence(informed(fewer, genes))
    return joined_parts([genes, variants, fit_utr_evidence(informed(each(), None))])


def table_of(case: Case, part: Part, number: int) -> feature_table.FeatureTable:
    model = Model(case.model.parts | {"evidence": part})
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


def fit(data: Path, work: Path) -> None:
    all_readers = list(readers(data, work))

    def each() -> Iterator[Case]:
        return cases(data, all_readers)

    part, tables = fit_graphs(each), defaultdict(list)
    for number, case in enumerate(chain(each(), cases(data, further_readers(data, work), 1))):
        tables[case.model_name].append(table_of(case, part, number))
    own = {name: feature_table.joined(some) for name, some in tables.items()}
    pooled = fit_ranker(feature_table.joined([*own.values()]), *DESIGNS, None, 2, 0).model
    Model({"evidence": part, "evidence_ranker": pooled.part("ranker")}).save(
        BUNDLED / "evidence.pasif"
    )
    # Annotations differ in how many of the isoforms that reads show they hold.
    for species in WITH_REAL_READS:
        ranker = fit_ranker(own[species], *DESIGNS, pooled.ranker, 2, 0).model.part("ranker")
        parts = Model.bundled(species).parts | {"evidence_ranker": ranker}
        Model(parts).save(BUNDLED / f"{species}.pasif")


if __name__ == "__main__":
    run_stages(__doc__, {"evidence": fit})
