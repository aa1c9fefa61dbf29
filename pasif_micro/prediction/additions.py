"""New isoforms around given transcripts, from the splice graph."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from pasif_micro.annotation.isoforms import placed
from pasif_micro.dna import GeneticCode, Stretch
from pasif_micro.formats.linking.linker import COMPARED_WITH
from pasif_micro.genes import Chain, Gene, Transcript, oriented
from pasif_micro.graph.structures import Structures, nodes_of
from pasif_micro.isoforms.isoform import Isoform, likely_isoforms
from pasif_micro.isoforms.loci import flank_for, loci_around
from pasif_micro.isoforms.longer_isoforms import chance_of_longer
from pasif_micro.isoforms.ranker import candidate_probabilities
from pasif_micro.isoforms.selection import Proposal
from pasif_micro.model.model import Model
from pasif_micro.prediction.informants import Informants
from pasif_micro.prediction.options import Options
from pasif_micro.prediction.transcripts import transcript_of


class GivenGene(NamedTuple):
    gene: Gene
    stretch: Stretch  # where its other isoforms may lie
    references: list[Transcript]  # whole ones, the longest first
    cost: int  # bases to score


def propose(
    model: Model, job: list[GivenGene], options: Options, informants: Informants
) -> list[tuple[GivenGene, Proposal]]:
    track = informants.track(model.sensors, [given.stretch for given in job])
    owner = np.repeat(np.arange(len(job)), [len(given.references) for given in job])
    transcripts = [transcript for given in job for transcript in given.references]
    runs = []
    for transcript, index in zip(transcripts, owner.tolist(), strict=True):
        cds = _on_strand(transcript.cds, job[index].stretch)
        runs.append(nodes_of(cds, 0, True, True, cds[0][0], cds[-1][1]))
    shifts = track.shifts[owner]
    references = Structures.of(runs).shifted(shifts)
    low, high = np.array([(g.stretch.start, g.stretch.end) for g in job])[owner].T + shifts
    flank = flank_for(model.search.genes.max_intron)
    pieces = loci_around(references, low, high, flank, track.support)
    variants = model.search.search(track, pieces, references, None)

    candidates, gene = variants.candidates, owner[variants.locus]
    probability = candidate_probabilities(candidates, model.ranker, model.evidence_ranker)
    is_longer = candidates.length > np.array([g.references[0].cds_length for g in job])[gene]
    counted = is_longer & (np.diff(owner, prepend=-1) > 0)[variants.locus]
    chances = chance_of_longer(probability[counted], gene[counted], len(job))
    possible = options.selector(model).possible_additions(probability, is_longer)

    proposals = [
        Proposal(given.references[0].cds_length, chance, {})
        for given, chance in zip(job, chances.tolist(), strict=True)
    ]
    numbers = (np.arange(len(owner)) - np.searchsorted(owner, owner)).tolist()
    for locus, isoforms in likely_isoforms(variants, probability, possible, shifts):
        proposals[owner[locus]].loci[numbers[locus]] = isoforms
    return list(zip(job, proposals, strict=True))


def choose(
    model: Model, proposals: Iterable[tuple[GivenGene, Proposal]], options: Options
) -> Iterator[tuple[Gene, list[Transcript]]]:
    """Each gene's new isoforms, the likeliest first.

    Only the genes of one sequence are weighed together, so a genome may be split by sequence.
    """
    selector = options.selector(model)
    for _, group in groupby(proposals, lambda pair: pair[0].gene.seqid):
        genes, together = zip(*group, strict=True)
        for given, additions in zip(genes, selector.of_given_genes(together), strict=True):
            added = [added_transcript(isoform, given, model.code) for isoform, _ in additions]
            yield given.gene, added


def _on_strand(chain: Chain, stretch: Stretch) -> Chain:
    return oriented(chain, stretch.strand, len(stretch.sequence))


def added_transcript(isoform: Isoform, given: GivenGene, code: GeneticCode) -> Transcript:
    """A whole transcript, which says how it differs from the closest of the given ones."""
    stretch = given.stretch
    whole = [transcript for transcript in given.gene.transcripts if transcript.complete]
    beside, exons, events = placed(isoform.cds, whole, len(stretch.sequence))
    isoform = isoform._replace(exons=exons)
    transcript = transcript_of("", isoform, stretch, code, _on_strand(beside.cds, stretch))
    attributes = {**transcript.attributes, "events": events, COMPARED_WITH: [beside.id]}
    return replace(transcript, attributes=attributes)
