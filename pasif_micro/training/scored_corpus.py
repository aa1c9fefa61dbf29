"""A corpus beside its sensors' scores, in batches: what the graph and the ranker learn from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pasif_micro.adaptation.counting import intron_limits
from pasif_micro.dna import Stretch
from pasif_micro.errors import PasifError
from pasif_micro.evidence.on_track import with_evidence
from pasif_micro.evidence.strands import Evidence
from pasif_micro.genes import (
    STRANDS,
    Chain,
    Gene,
    Interval,
    by_sequence,
    clipped,
    oriented,
    shifted,
)
from pasif_micro.graph.genes_model import GenesModel
from pasif_micro.graph.sites import Floats, Integers, Pieces
from pasif_micro.graph.structures import Node, Structures, nodes_of
from pasif_micro.isoforms.loci import flank_for, limits_between, loci_around, loci_of_found
from pasif_micro.model.model import Model
from pasif_micro.prediction.inputs import batched
from pasif_micro.sensors.scores import Sensors
from pasif_micro.sensors.track import SignalSource, Track, score_stretches
from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.stored_scores import let_go, on_disk
from pasif_micro.training.training_set import Member, TrainingSet, gene_weights

_BATCH_BASES, _LONGEST_STRETCH = 1_000_000, 3_000_000
_BATCHES_IN_MEMORY = 4  # of each genome
_MOST_REFERENCES = 4


class PlacedGene(NamedTuple):
    """A gene with its distinct CDSs on the track."""

    gene: Gene
    chains: list[Chain]
    span: Interval

    def isoforms(self, begin: int, end: int) -> list[list[Node]]:
        """Those that can be written as nodes between two positions."""
        runs = [
            nodes_of(chain, t.phase, t.has_start, t.has_stop, begin, end)
            for t, chain in zip(self.gene.distinct_isoforms(), self.chains, strict=True)
        ]
        return [run for run in runs if run]


class ReferenceLoci(NamedTuple):
    """Loci, each with a reference transcript and the annotated genes that it touches."""

    pieces: Pieces
    references: Structures
    posterior: Floats | None
    genes: list[list[PlacedGene]]

    def answers(self) -> tuple[Structures, Integers]:
        """Every annotated isoform of each locus, and its locus."""
        runs = [
            (locus, run)
            for locus, (begin, end) in enumerate(
                zip(self.pieces.begin, self.pieces.end, strict=True)
            )
            for gene in self.genes[locus]
            for run in gene.isoforms(int(begin), int(end))
        ]
        return Structures.of(run for _, run in runs), np.array([n for n, _ in runs], np.int64)


class Batch(NamedTuple):
    track: Track
    regions: list[Interval]
    genes: list[list[PlacedGene]]  # for each region, in order
    stretches: list[Stretch]

    def with_evidence(self, evidence: Evidence) -> Batch:
        return self._replace(track=with_evidence(self.track, self.stretches, evidence))

    def given(self, model: GenesModel) -> ReferenceLoci:
        """Annotated transcripts as references: each gene's longest, and a few others."""
        runs, limits, owners = [], [], []
        for (begin, end), genes in zip(self.regions, self.genes, strict=True):
            spans = [(gene.span[0] - begin, gene.span[1] - begin) for gene in genes]
            inside = [(max(low, 0), min(high, end - begin)) for low, high in spans]
            for gene, (low, high) in zip(genes, limits_between(inside, end - begin), strict=True):
                whole = [
                    nodes_of(chain, 0, True, True, begin, end)
                    for t, chain in zip(gene.gene.distinct_isoforms(), gene.chains, strict=True)
                    if t.complete and begin <= chain[0][0] and chain[-1][1] <= end
                ]
                for run in whole[:: -(-len(whole) // _MOST_REFERENCES) or 1]:
                    runs.append(run)
                    limits.append((begin + low, begin + high))
                    owners.append([gene])
        references = Structures.of(runs)
        lows, highs = np.array(limits, np.int64).reshape(-1, 2).T
        flank = flank_for(model.max_intron)
        pieces = loci_around(references, lows, highs, flank, self.track.support)
        return ReferenceLoci(pieces, references, None, owners)

    def predicted(self, model: GenesModel) -> ReferenceLoci:
        """The genes that the model finds, as references."""
        pieces = Pieces.of([(begin, end, True, True) for begin, end in self.regions])
        found = model.find_genes(self.track, pieces)
        spans = zip(found.piece, found.structures.begins, found.structures.ends, strict=True)
        owners = [
            [gene for gene in self.genes[piece] if gene.span[0] < end and begin < gene.span[1]]
            for piece, begin, end in spans
        ]
        loci = loci_of_found(found, pieces, flank_for(model.max_intron), self.track.support)
        return ReferenceLoci(loci, found.structures, found.posterior, owners)


class ScoredGenome(NamedTuple):
    member: Member
    model: Model  # as it reads this genome
    weight: float  # of each gene
    batches: Sequence[Batch]

    def one_by_one(self) -> Iterator[Batch]:
        """The batches, without gathering their scores in memory."""
        for batch in self.batches:
            yield batch
            let_go(batch.track.scores)

    def completed_by(self, model: Model) -> Model:
        """A model with the same sensors and more parts, as it reads this genome."""
        if model.is_general:
            limits = intron_limits(self.member.corpus.transcripts())
            model = model.with_intron_limits(*limits).with_profile(self.model.profile)
        return model.with_code(self.model.code)


def for_member(model: Model, member: Member) -> Model:
    """A model of many genomes is told which one it reads."""
    if model.is_general:
        model = model.with_profile(member.profile)
    return model.with_code(member.corpus.code)


def scored_set(sensors: Model, members: TrainingSet) -> list[ScoredGenome]:
    if sensors.code not in {member.corpus.code for member in members}:
        raise PasifError("the sensors and the genes have different genetic codes")
    scored = []
    for member, weight in zip(members, gene_weights(members), strict=True):
        model = for_member(sensors, member)
        batches = scored_batches(member.corpus, model.sensors, member.signals)
        scored.append(ScoredGenome(member, model, weight, batches))
    return scored


def scored_batches(
    corpus: Corpus, sensors: Sensors, signals: SignalSource | None = None
) -> list[Batch]:
    genes_on: dict[tuple[str, str], list[Gene]] = defaultdict(list)
    for gene in corpus.genes:
        genes_on[gene.seqid, gene.strand].append(gene)
    batches: list[Batch] = []
    for stretches in batched(_stretches(corpus), lambda each: each.end - each.start, _BATCH_BASES):
        track = score_stretches(sensors, stretches, signals)
        if len(batches) >= _BATCHES_IN_MEMORY:
            track = track._replace(scores=on_disk(track.scores))
        batches.append(_batch(track, stretches, genes_on))
    return batches


def _stretches(corpus: Corpus) -> Iterator[Stretch]:
    for seqid, trusted in by_sequence(corpus.trusted).items():
        sequence = corpus.genome[seqid]
        for strand in STRANDS:
            for start, end in _bounded(oriented(trusted, strand, len(sequence))):
                yield Stretch(seqid, sequence, strand, start, end)


def _bounded(chain: Chain) -> Iterator[Interval]:
    for start, end in chain:
        for low in range(start, end, _LONGEST_STRETCH):
            yield low, min(low + _LONGEST_STRETCH, end)


def _batch(
    track: Track, stretches: list[Stretch], genes_on: dict[tuple[str, str], list[Gene]]
) -> Batch:
    regions, genes = [], []
    for (seqid, sequence, strand, start, end), shift in zip(
        stretches, track.shifts.tolist(), strict=True
    ):
        regions.append((start + shift, end + shift))
        placed = []
        forward = oriented([(start, end)], strand, len(sequence))
        for gene in genes_on[seqid, strand]:
            if gene.start < forward[0][1] and clipped(forward, *gene.coding_span):
                chains = [
                    shifted(oriented(t.cds, strand, len(sequence)), shift)
                    for t in gene.distinct_isoforms()
                ]
                span = (min(c[0][0] for c in chains), max(c[-1][1] for c in chains))
                placed.append(PlacedGene(gene, chains, span))
        genes.append(sorted(placed, key=lambda gene: gene.span))
    return Batch(track, regions, genes, stretches)
