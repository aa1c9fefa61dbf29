"""Which unannotated DNA may be taken as intergenic.

A quick scan finds stretches that read like the annotated CDSs. When the annotation explains most
of them it is complete, and the rest (transposons, pseudogenes) are good negative examples. When it
does not, the neighbourhood of each unexplained stretch is left out of training.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from pasif_micro.adaptation.counting import codon_pair_log_odds, gene_sample
from pasif_micro.compiled import compiled
from pasif_micro.dna import codons_at, strand_slice
from pasif_micro.errors import log
from pasif_micro.genes import (
    STRANDS,
    Gene,
    Interval,
    Region,
    Transcript,
    by_sequence,
    clipped,
    merged,
    oriented,
    subtracted,
)
from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.corpus.stretch_words import StretchWords

COMPLETE_SHARE = 0.6
_WEAK_SCORE, _STRONG_SCORE = 6.0, 12.0
_SURE_FLANK = 150  # DNA this near a complete end belongs to that gene
_REACH = 20_000  # an incomplete annotation says nothing about DNA further from its genes
_BLOCK = 1 << 22


def trusted_regions(
    corpus: Corpus, doubtful: list[Transcript], not_genes: list[Gene], completeness: str
) -> list[Region]:
    spans = sorted(gene.coding_span[1] - gene.coding_span[0] for gene in corpus.genes)
    margin = min(max(spans[len(spans) // 2] // 2, 500), 10_000)
    holes = [Region(t.seqid, t.start - _SURE_FLANK, t.end + _SURE_FLANK) for t in doubtful]
    for gene in corpus.genes:
        holes += _beyond_open_ends(gene.primary, 2 * margin)
    # A sequence with no gene at all was probably never annotated.
    land = [Region(s, 0, len(corpus.genome[s])) for s in {gene.seqid for gene in corpus.genes}]

    if completeness != "complete":
        others = [*doubtful, *(gene.primary for gene in not_genes)]
        unexplained, share = _unexplained(corpus, others, margin)
        if completeness == "incomplete" or share < COMPLETE_SHARE:
            log.info(
                f"the annotation explains {share:.0%} of the gene-like DNA; "
                "what it leaves out will not be taken as intergenic"
            )
            holes += unexplained
            land = _near_genes(corpus)

    sure = by_sequence(_own_span(gene) for gene in corpus.genes)
    holes_on, land_on = by_sequence(holes), by_sequence(land)
    return [
        Region(seqid, start, end)
        for seqid, sequence in corpus.genome.items()
        for start, end in clipped(
            subtracted(land_on[seqid], subtracted(holes_on[seqid], sure[seqid])), 0, len(sequence)
        )
    ]


def _closed_sides(transcript: Transcript) -> tuple[bool, bool]:
    ends = (transcript.has_start, transcript.has_stop)
    return ends[::-1] if transcript.strand == "-" else ends


def _own_span(gene: Gene) -> Region:
    left, right = _closed_sides(gene.primary)
    start, end = gene.coding_span
    return Region(gene.seqid, start - left * _SURE_FLANK, end + right * _SURE_FLANK)


def _beyond_open_ends(transcript: Transcript, size: int) -> Iterator[Region]:
    left, right = _closed_sides(transcript)
    start, end = transcript.cds[0][0], transcript.cds[-1][1]
    if not left:
        yield Region(transcript.seqid, start - size, start)
    if not right:
        yield Region(transcript.seqid, end, end + size)


def _near_genes(corpus: Corpus) -> list[Region]:
    return [Region(gene.seqid, gene.start - _REACH, gene.end + _REACH) for gene in corpus.genes]


def _unexplained(
    corpus: Corpus, others: list[Transcript], margin: int
) -> tuple[list[Region], float]:
    """Gene-like stretches near genes but outside every model, each with its margins, and the share
    of all clear stretches that lie inside a model."""
    weights = _codon_pair_weights(corpus)
    models = by_sequence(Region(t.seqid, t.start, t.end) for t in [*corpus.transcripts(), *others])
    coding = by_sequence(Region(t.seqid, *piece) for t in corpus.transcripts() for piece in t.cds)
    near = by_sequence(_near_genes(corpus))
    unexplained: list[Region] = []
    clear = StretchWords()
    for seqid in {gene.seqid: None for gene in corpus.genes}:
        sequence = corpus.genome[seqid]
        holes: list[Interval] = []
        for strand in STRANDS:
            for offset in range(0, len(sequence), _BLOCK):
                codons = codons_at(strand_slice(sequence, strand, offset, offset + _BLOCK))
                for low, high, score in _coding_stretches(codons, weights).tolist():
                    ((start, end),) = oriented(
                        [(offset + low, offset + high)], strand, len(sequence)
                    )
                    inside = bool(clipped(models[seqid], start, end))
                    if not inside:
                        holes += clipped(near[seqid], start - margin, end + margin)
                    if score >= _STRONG_SCORE and (
                        not inside or clipped(coding[seqid], start, end)
                    ):
                        clear.add(inside, codons[low:high:3])
        unexplained += [Region(seqid, *hole) for hole in merged(holes)]
    return unexplained, clear.share_inside()


def _codon_pair_weights(corpus: Corpus) -> NDArray[np.floating]:
    weights = codon_pair_log_odds(gene_sample(corpus.genome, [g.primary for g in corpus.genes]))
    unreadable = corpus.code.certain_stops | (corpus.code.amino_acids == ord("X"))
    weights[:, :, unreadable] = -1e6
    return weights


@compiled
def _coding_stretches(
    codons: NDArray[np.uint8], weights: NDArray[np.floating]
) -> NDArray[np.int64]:
    """Start, end and score of each high-scoring run in each frame."""
    found = np.empty((len(codons) // 10 + 3, 3), np.int64)
    count = 0
    for frame in range(3):
        start = end = frame
        against_genome = against_shifted = best = 0.0
        for at in range(frame + 3, len(codons), 3):
            against_genome += weights[0, codons[at - 3], codons[at]]
            against_shifted += weights[1, codons[at - 3], codons[at]]
            # The second background has the composition of CDSs, which rules out GC-rich DNA.
            score = min(against_genome, 2 * against_shifted)
            if score > best:
                best, end = score, at + 3
            if score <= 0 or at + 3 >= len(codons):
                if best >= _WEAK_SCORE and count < len(found):
                    found[count, 0], found[count, 1], found[count, 2] = start, end, best
                    count += 1
                start = at
                against_genome = against_shifted = best = 0.0
    return found[:count]
