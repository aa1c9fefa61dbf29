"""New isoforms around given transcripts, from the splice graph."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from pasif_micro.dna import GeneticCode
from pasif_micro.genes import Chain, Gene, Transcript, clipped, merged, oriented, total_length
from pasif_micro.model import Model
from pasif_micro.prediction.genome_search import MIN_CDS
from pasif_micro.prediction.isoforms import (
    Isoform,
    likely_isoforms,
    transcript_of,
    with_shared_parts,
)
from pasif_micro.prediction.options import Options
from pasif_micro.ranking.longer_isoforms import MOST_RATIO, adapted, chance_of_longer
from pasif_micro.ranking.ranker import candidate_probabilities
from pasif_micro.search.loci import flank_for, loci_around
from pasif_micro.search.structures import Structures, nodes_of
from pasif_micro.sensors.track import EvidenceSource, Stretch, score_stretches


class GivenGene(NamedTuple):
    gene: Gene
    stretch: Stretch  # where its other isoforms may lie
    references: list[Transcript]  # whole ones, the longest first
    cost: int  # bases to score


class Proposal(NamedTuple):
    """What the search suggests for one gene, before the other genes have had their say."""

    given: GivenGene
    chance_of_longer: float
    loci: list[tuple[Transcript, list[Isoform]]]  # each reference, as itself and then its variants


def propose(
    model: Model, job: list[GivenGene], options: Options, evidence: EvidenceSource | None
) -> list[Proposal]:
    track = score_stretches(model.sensors, [given.stretch for given in job], evidence)
    owner = np.repeat(np.arange(len(job)), [len(given.references) for given in job])
    transcripts = [transcript for given in job for transcript in given.references]
    runs = []
    for transcript, index in zip(transcripts, owner.tolist(), strict=True):
        cds = _on_strand(transcript.cds, job[index].stretch)
        shift = int(track.shifts[index])
        nodes = nodes_of(cds, 0, True, True, cds[0][0], cds[-1][1])
        runs.append([(position + shift, kind, phase) for position, kind, phase in nodes])
    references, shifts = Structures.of(runs), track.shifts[owner]
    low, high = np.array([given.stretch[3:] for given in job])[owner].T + shifts
    pieces = loci_around(references, low, high, flank_for(model.search.genes.max_intron))
    variants = model.search.search(track, pieces, references, None)

    candidates, gene = variants.candidates, owner[variants.locus]
    probability = candidate_probabilities(candidates, model.ranker)
    is_longer = candidates.length > np.array([g.references[0].cds_length for g in job])[gene]
    counted = is_longer & (np.diff(owner, prepend=-1) > 0)[variants.locus]
    chances = chance_of_longer(probability[counted], gene[counted], len(job))
    least = min(_least_probability(model, options, ratio) for ratio in (0, MOST_RATIO))
    has_hope = probability * np.where(is_longer, MOST_RATIO, 1) >= least

    proposals = [Proposal(*each, []) for each in zip(job, chances.tolist(), strict=True)]
    for locus, isoforms in likely_isoforms(variants, probability, has_hope, shifts):
        proposals[owner[locus]].loci.append((transcripts[locus], isoforms))
    return proposals


def choose(
    model: Model, proposals: Iterable[Proposal], options: Options
) -> Iterator[tuple[Gene, list[Transcript]]]:
    """Each gene's new isoforms, the likeliest first.

    Only the genes of one sequence are weighed together, so a genome may be split by sequence.
    """
    usual_share = model.ranker.longer_share if model.ranker else 0.0
    for _, group in groupby(proposals, lambda proposal: proposal.given.gene.seqid):
        together = list(group)
        ratio, factors = adapted(np.array([p.chance_of_longer for p in together]), usual_share)
        least = _least_probability(model, options, ratio)
        for proposal, factor in zip(together, factors.tolist(), strict=True):
            yield proposal.given.gene, _likely(proposal, factor, least, model.code)


def _least_probability(model: Model, options: Options, longer_ratio: float) -> float:
    thresholds = model.thresholds
    return options.least_probability(thresholds.added(longer_ratio), thresholds.sensitive)


def _likely(
    proposal: Proposal, longer_factor: float, least: float, code: GeneticCode
) -> list[Transcript]:
    longest = proposal.given.references[0].cds_length

    def adjusted(isoform: Isoform) -> Isoform:
        factor = longer_factor if total_length(isoform.cds) > longest else 1.0
        return isoform._replace(probability=min(isoform.probability * factor, 1.0))

    # An isoform that several given transcripts suggest goes with the one that suggests it most.
    best: dict[Chain, tuple[Isoform, Transcript]] = {}
    for reference, (own, *others) in proposal.loci:
        likely = [isoform for isoform in map(adjusted, others) if isoform.probability >= least]
        for isoform in with_shared_parts([own._replace(probability=1.0), *likely])[1:]:
            rival = best.get(isoform.cds)
            if total_length(isoform.cds) >= MIN_CDS and (
                not rival or isoform.probability > rival[0].probability
            ):
                best[isoform.cds] = (isoform, reference)
    ranked = sorted(best.values(), key=lambda pair: -pair[0].probability)
    return [added_transcript(*pair, proposal.given, code) for pair in ranked]


def _on_strand(chain: Chain, stretch: Stretch) -> Chain:
    return oriented(chain, stretch.strand, len(stretch.sequence))


def added_transcript(
    isoform: Isoform, reference: Transcript, given: GivenGene, code: GeneticCode
) -> Transcript:
    """With the UTRs of any given transcript that shares that end of its CDS."""
    stretch = given.stretch
    beside = (
        _on_strand(reference.cds, stretch),
        _on_strand(reference.exons or reference.cds, stretch),
    )
    transcript = transcript_of("", isoform, stretch, code, beside)
    left, right = transcript.cds[0][0], transcript.cds[-1][1]
    donors = [reference, *given.gene.transcripts]
    before = next(
        (clipped(t.exons, 0, left) for t in donors if t.cds[0][0] == left and t.complete), ()
    )
    after = next(
        (clipped(t.exons, right, t.end) for t in donors if t.cds[-1][1] == right and t.complete), ()
    )
    attributes = {**transcript.attributes, "compared_with": [reference.id]}
    return replace(
        transcript, exons=merged([*before, *transcript.cds, *after]), attributes=attributes
    )
