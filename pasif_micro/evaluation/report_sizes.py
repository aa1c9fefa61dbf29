"""The sizes of a gene that the report charts and filters by, all taken from its primary."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pasif_micro.genes import Chain, Gene, introns_of


class Size(NamedTuple):
    title: str
    unit: str
    counted: str
    filter_label: str
    bin_starts: Sequence[int]
    of_exons: Callable[[Chain], list[int]]

    def of(self, gene: Gene) -> list[int]:
        return self.of_exons(gene.primary.exons or gene.primary.cds)


def _lengths(chain: Chain) -> list[int]:
    return [end - start for start, end in chain]


SIZES = (
    Size(
        "Gene length",
        "Bases",
        "Genes",
        "Gene length",
        (0, 500, 1000, 2000, 5000, 10_000, 20_000, 100_000),
        lambda exons: [exons[-1][1] - exons[0][0]],
    ),
    Size(
        "Exons a gene",
        "Exons",
        "Genes",
        "Exons",
        (1, 2, 3, 4, 5, 7, 10, 20),
        lambda exons: [len(exons)],
    ),
    Size(
        "Exon length",
        "Bases",
        "Exons",
        "An exon's length",
        (0, 20, 50, 100, 200, 500, 1000, 2000),
        _lengths,
    ),
    Size(
        "Intron length",
        "Bases",
        "Introns",
        "An intron's length",
        (0, 50, 100, 200, 500, 1000, 5000, 20_000),
        lambda exons: _lengths(introns_of(exons)),
    ),
)
