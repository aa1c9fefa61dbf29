"""Which of the reference's genes stand where each predicted gene does."""

from collections import defaultdict
from collections.abc import Sequence

from pasif_micro.genes import Chain, Gene, clipped, merged, overlap_groups


def overlapping(genes: Sequence[Gene], reference: Sequence[Gene]) -> list[list[Gene]]:
    """For each gene, those of the reference that share a coding base with it, on its strand."""
    both = [*genes, *reference]
    coding = list(map(_coding_bases, both))
    strands: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, gene in enumerate(both):
        strands[gene.seqid, gene.strand].append(number)
    found: list[list[Gene]] = [[] for _ in genes]
    for numbers in strands.values():
        for group in overlap_groups([(coding[n][0][0], coding[n][-1][1]) for n in numbers]):
            together = [numbers[index] for index in group]
            theirs = [number for number in together if number >= len(genes)]
            for ours in (number for number in together if number < len(genes)):
                found[ours] = [
                    both[other]
                    for other in theirs
                    if any(clipped(coding[other], *piece) for piece in coding[ours])
                ]
    return found


def _coding_bases(gene: Gene) -> Chain:
    return merged(piece for each in gene.transcripts for piece in each.cds or each.exons)
