"""A training set: any number of genomes, each with its weight, genetic code and evidence."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pasif_micro.adaptation.counting import count_profile
from pasif_micro.dna import Bases, GeneticCode
from pasif_micro.evidence.strands import Evidence
from pasif_micro.genes import Gene
from pasif_micro.sensors.profile import Profile
from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.corpus.other_genes import ProfilesOfOtherGenes

if TYPE_CHECKING:
    from pasif_micro.evidence.alignment import AlignmentSignals


@dataclass(frozen=True)
class Member:
    """`weight` sets its share of the training, whatever its size."""

    corpus: Corpus
    name: str = ""
    weight: float = 1.0
    signals: AlignmentSignals | None = None
    evidence: Evidence | None = None
    given_profile: Profile | None = None  # in place of the one that its genes give

    @cached_property
    def profile(self) -> Profile:
        corpus = self.corpus
        primaries = [gene.primary for gene in corpus.genes]
        return self.given_profile or count_profile(corpus.genome, primaries, corpus.code)

    def profile_without(self, seqid: str, position: int) -> Profile:
        """For training on the genes at that place."""
        return self.given_profile or self._other_genes.at(seqid, position)

    @cached_property
    def _other_genes(self) -> ProfilesOfOtherGenes:
        return ProfilesOfOtherGenes(self.corpus)


TrainingSet = Sequence[Member]


def main_code(members: TrainingSet) -> GeneticCode:
    """The genetic code that has most weight. A model of many genomes starts with this one."""
    weights: dict[GeneticCode, float] = {}
    for member in members:
        weights[member.corpus.code] = weights.get(member.corpus.code, 0) + member.weight
    return max(weights, key=weights.__getitem__)


def gene_weights(members: TrainingSet) -> list[float]:
    """What a gene of each member counts for, so that the members have their shares. On average
    that is 1."""
    genes = sum(len(member.corpus.genes) for member in members)
    total = sum(member.weight for member in members)
    return [member.weight / total * (genes / len(member.corpus.genes)) for member in members]


def pooled(members: TrainingSet) -> Corpus:
    """One corpus for the fitters that only count: the members with the main code, their genes
    thinned to their shares."""
    if len(members) == 1:
        return members[0].corpus
    code = main_code(members)
    members = [member for member in members if member.corpus.code is code]
    weights = gene_weights(members)
    genome: dict[str, Bases] = {}
    genes, trusted = [], []
    for number, (member, weight) in enumerate(zip(members, weights, strict=True)):
        corpus, prefix = member.corpus, f"{number}."
        genome |= {prefix + seqid: bases for seqid, bases in corpus.genome.items()}
        trusted += [region._replace(seqid=prefix + region.seqid) for region in corpus.trusted]
        for gene in corpus.genes[:: max(round(max(weights) / weight), 1)]:
            moved = (replace(t, seqid=prefix + t.seqid) for t in gene.transcripts)
            genes.append(Gene(prefix + gene.id, tuple(moved)))
    return Corpus(genome, genes, trusted, code)


def summary(members: TrainingSet) -> dict[str, Any]:
    """What a trained part records about its data."""
    if len(members) == 1:
        return members[0].corpus.summary()
    genes: Counter[str] = Counter()
    for member in members:
        genes[member.name] += len(member.corpus.genes)
    return {"genes": genes.total(), "genomes": dict(genes)}


def digest(members: TrainingSet) -> str:
    """A fingerprint of everything that training may read."""
    state = hashlib.sha256()
    for member in members:
        corpus = member.corpus
        for seqid in dict.fromkeys(region.seqid for region in corpus.trusted):
            state.update(corpus.genome[seqid].tobytes())
        structures = [
            [(t.seqid, t.strand, t.cds, t.exons, t.phase, t.has_start, t.has_stop) for t in gene]
            for gene in (each.transcripts for each in corpus.genes)
        ]
        facts = (member.weight, corpus.code.number, corpus.trusted, corpus.junctions, structures)
        evidence = member.evidence and sorted(member.evidence.tally.counts.items())
        state.update(repr((facts, evidence, member.signals and member.signals.digest())).encode())
    return state.hexdigest()
