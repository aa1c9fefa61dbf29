"""Labelled samples of an alignment's windows around GT and AG."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from pasif_micro.annotation.assembly import check_assembly
from pasif_micro.annotation.settling import report_unused, require_models
from pasif_micro.errors import FormatError, log
from pasif_micro.formats.aligned_genomes import (
    AlignedGenomes,
)
from pasif_micro.formats.annotation import Annotation
from pasif_micro.formats.window_table import Windows, WindowTable
from pasif_micro.genes import STRANDS, Gene, Region, by_sequence, clipped, introns_of
from pasif_micro.svm.windows import Sites, Span, candidates, windows_at
from pasif_micro.training.corpus.culling import MIN_INTRON


def labelled_windows(
    alignment: AlignedGenomes,
    annotation: Annotation,
    spans: Mapping[str, Span],
    decoy_ratio: float,
    seed: int,
) -> WindowTable:
    """Every annotated GT and AG, and a uniform sample of the others."""
    genes = _spliced_genes(annotation)
    if not genes:
        require_models(annotation)
    report_unused(annotation.path, ((why, gene.primary.id) for why, gene in annotation.rejected))
    if len({gene.seqid for gene in genes}) == 1:
        alignment.name_sequence(genes[0].seqid)
    check_assembly(annotation.path, genes, alignment.lengths)
    random = np.random.default_rng(seed)
    by_kind = {}
    for kind, span in spans.items():
        pools = _Pools(alignment, annotation, kind)
        site_count, decoy_count = pools.checked_counts()
        wanted = min(max(round(site_count * decoy_ratio), 1), decoy_count)
        drawn = np.sort(random.choice(decoy_count, wanted, replace=False))
        places, labels, letters = [], [], []
        passed = 0
        for seqid, true, decoys in pools:
            low, high = np.searchsorted(drawn, [passed, passed + len(decoys)])
            sites = np.union1d(true, decoys[drawn[low:high] - passed])
            passed += len(decoys)
            places += [(seqid, str(site // 2), "+-"[site % 2]) for site in sites.tolist()]
            labels.append(np.isin(sites, true))
            letters.append(windows_at(alignment, seqid, sites, kind, span))
        is_site = np.concatenate(labels)
        weights = np.where(is_site, 1.0, decoy_count / wanted)
        by_kind[kind] = Windows(span.before, places, is_site, weights, np.concatenate(letters))
        log.info(f"{site_count} {kind}s, and {wanted} of {decoy_count} decoys")
    return WindowTable(alignment.genomes, by_kind)


def _spliced_genes(annotation: Annotation) -> list[Gene]:
    """A splice site is one whether or not its transcript codes."""
    return annotation.models + [gene for gene in annotation.non_coding if gene.strand in STRANDS]


class _Pools:
    """The true sites and the possible decoys of one kind, a region at a time."""

    def __init__(self, alignment: AlignedGenomes, annotation: Annotation, kind: str) -> None:
        self._alignment, self._path, self._kind = alignment, annotation.path, kind
        self._trusted = by_sequence(annotation.trusted)
        ends: dict[str, set[int]] = defaultdict(set)
        for gene in _spliced_genes(annotation):
            minus, sites = gene.strand == "-", ends[gene.seqid]
            for transcript in gene.transcripts:
                for start, end in introns_of(transcript.exons or transcript.cds):
                    if end - start >= MIN_INTRON:
                        sites.add(2 * (start if (kind == "donor") != minus else end - 2) + minus)
        self._annotated = {name: np.array(sorted(each), np.int64) for name, each in ends.items()}
        # A sequence with no gene at all was probably not annotated, so it gives no decoys.
        self._regions = [region for region in alignment.regions() if region.seqid in ends]

    def __iter__(self) -> Iterator[tuple[str, Sites, Sites]]:
        for region in self._regions:
            sites = candidates(self._alignment, region, self._kind)
            is_true = np.isin(sites, self._annotated_in(region))
            decoys = sites[~is_true]
            if self._trusted:
                chain = clipped(self._trusted.get(region.seqid, ()), region.start, region.end)
                decoys = decoys[np.searchsorted(np.ravel(chain), decoys // 2, "right") % 2 == 1]
            yield region.seqid, sites[is_true], decoys

    def _annotated_in(self, region: Region) -> Sites:
        sites = self._annotated[region.seqid]
        return sites[slice(*np.searchsorted(sites, [2 * region.start, 2 * region.end]))]

    def checked_counts(self) -> tuple[int, int]:
        site_count = decoy_count = aligned = 0
        for region, (_, true, decoys) in zip(self._regions, self, strict=True):
            site_count, decoy_count = site_count + len(true), decoy_count + len(decoys)
            (bases,) = self._alignment.cells(region, [self._alignment.reference])
            aligned += int(np.count_nonzero(bases[self._annotated_in(region) // 2 - region.start]))
        if not aligned:
            problem = "none of its introns lies in the alignment"
        elif 2 * site_count < aligned:
            problem = (
                f"only {site_count} of its {aligned} aligned {self._kind}s read GT or AG; "
                "is it for another assembly, or for another genome than --reference?"
            )
        elif not decoy_count:
            problem = f"the alignment has no {self._kind} decoys beside its sites"
        else:
            return site_count, decoy_count
        raise FormatError(self._path, None, problem)
