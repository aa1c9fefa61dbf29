"""Labels for the traits of sites: how the isoforms of a gene, and RNA-seq reads, use each one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from pasif_micro.genes import Gene, Interval, Transcript, clipped, introns_of, merged, oriented
from pasif_micro.sensors.scores import Trait

# NaN stands for "not known", and is left out of the loss.
_UNUSED_SITE = np.zeros(len(Trait), np.float32)
_UNUSED_SITE[[Trait.OPTIONAL, Trait.COVERED]] = np.nan
_MOST_READS = 10_000  # a usage of 1
_ANNOTATED_USAGE = 0.8  # about that of a typical intron

_Rows = dict[int, NDArray[np.float32]]


class TraitLabels:
    """The labels of one strand, by the place of each site's motif.

    Without `junctions`, the annotated introns stand in for those seen in RNA.
    """

    def __init__(
        self, genes: Iterable[Gene], length: int, junctions: Mapping[Interval, float] | None
    ) -> None:
        rows: _Rows = defaultdict(_UNUSED_SITE.copy)
        for gene in genes:
            for at in _label_introns(rows, gene, length):
                if junctions is None:
                    rows[at][[Trait.SEEN, Trait.USAGE]] = 1, _ANNOTATED_USAGE
            _label_coding_sites(rows, gene, length)
        reads: dict[int, float] = defaultdict(float)
        for intron, count in (junctions or {}).items():
            for at in _motifs([intron]):
                reads[at] += count
        for at, count in reads.items():
            rows[at][[Trait.SEEN, Trait.USAGE]] = 1, min(np.log1p(count) / np.log(_MOST_READS), 1)
        self._places = np.array(sorted(rows), np.int64)
        self._rows = np.array([rows[at] for at in sorted(rows)]).reshape(-1, len(Trait))

    def between(self, start: int, end: int) -> NDArray[np.float32]:
        """A row for each base."""
        traits = _unused_sites(end - start).copy()
        low, high = np.searchsorted(self._places, [start, end])
        traits[self._places[low:high] - start] = self._rows[low:high]
        return traits


@lru_cache(maxsize=1)
def _unused_sites(count: int) -> NDArray[np.float32]:
    return np.tile(_UNUSED_SITE, (count, 1))


def _motifs(introns: Iterable[Interval]) -> set[int]:
    return {at for start, end in introns for at in (start, end - 2)}


def _label_introns(rows: _Rows, gene: Gene, length: int) -> set[int]:
    """Label the splice sites of whole mRNAs, and return them."""
    mrnas = [oriented(t.exons or t.cds, t.strand, length) for t in gene.transcripts]
    exonic = merged(exon for mrna in mrnas for exon in mrna)
    places = _motifs(intron for mrna in mrnas for intron in introns_of(mrna))
    for at in places:
        rows[at][[Trait.UNTRANSLATED, Trait.COVERED]] = 1, bool(clipped(exonic, at, at + 2))
    return places


def _label_coding_sites(rows: _Rows, gene: Gene, length: int) -> None:
    isoforms = gene.distinct_isoforms()
    used = [_coding_sites(transcript, length) for transcript in isoforms]
    whole = [sites for transcript, sites in zip(isoforms, used, strict=True) if transcript.complete]
    for at in set[int]().union(*used):
        rows[at][Trait.MINOR] = np.nan if at in used[0] else 1
        rows[at][Trait.UNTRANSLATED] = np.nan
        rows[at][Trait.OPTIONAL] = any(at not in sites for sites in whole)


def _coding_sites(transcript: Transcript, length: int) -> set[int]:
    cds = oriented(transcript.cds, transcript.strand, length)
    ends = [cds[0][0]] * transcript.has_start + [cds[-1][1] - 3] * transcript.has_stop
    return _motifs(introns_of(cds)).union(ends)
