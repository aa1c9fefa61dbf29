"""Split a corpus by place, so that neighbours and tandem copies stay on one side."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pasif_micro.dna import genetic_code
from pasif_micro.errors import FormatError, PasifError
from pasif_micro.formats.annotation import read_annotation
from pasif_micro.formats.files import FilePath
from pasif_micro.genes import Gene, Region, by_sequence, clipped, overlap_groups
from pasif_micro.training.corpus.corpus import Corpus

_BLOCKS = 200  # enough that every part samples the whole genome
_MIN_BLOCK_GENES = 3
_MOST_VALIDATION_BASES = 30_000_000  # their scores are kept, and take 2.3 GB
_FAR = 1 << 62


def read_culled(path: FilePath) -> Corpus:
    """A culler's genes and trusted regions, without their genome."""
    annotation = read_annotation(path)
    if not annotation.trusted:
        raise FormatError(path, None, "it lists no trusted regions; run gff-culler on it first")
    return Corpus(
        {}, annotation.genes, annotation.trusted, genetic_code(annotation.genetic_code or 1)
    )


def default_validation_share(corpus: Corpus) -> float:
    """A fifth of a small annotation and an eighth of a large one, within limits."""
    count = max(len(corpus.genes), 1)
    bases = max(corpus.trusted_bases, 1)
    affordable = max(count * _MOST_VALIDATION_BASES / bases, 100)
    return min(count / 5, max(300, count / 8), 2000, affordable) / count


def split_for_validation(
    corpus: Corpus, share: float | None = None, seed: int = 0
) -> tuple[Corpus, Corpus]:
    """The training part, and the validation part."""
    share = share or default_validation_share(corpus)
    return split_off(corpus, 0, share, seed)


def split_fold(corpus: Corpus, fold: int, folds: int, seed: int = 0) -> tuple[Corpus, Corpus]:
    """Everything but one of `folds` disjoint folds, counted from 0, and that fold."""
    return split_off(corpus, fold / folds, (fold + 1) / folds, seed)


def split_off(corpus: Corpus, low: float, high: float, seed: int) -> tuple[Corpus, Corpus]:
    """Shuffle blocks of genes, and hold out those between two quantiles of the gene count."""
    blocks = _blocks(corpus.genes)
    order = np.random.default_rng(seed).permutation(len(blocks))
    sizes = np.array([len(blocks[index][1]) for index in order])
    quantiles = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
    held = set(order[(quantiles >= low) & (quantiles < high)].tolist())
    if not 0 < len(held) < len(blocks):
        raise PasifError(
            f"{len(corpus.genes)} genes are too few to split; give a larger annotation"
        )
    return (
        _part(corpus, [block for index, block in enumerate(blocks) if index not in held]),
        _part(corpus, [block for index, block in enumerate(blocks) if index in held]),
    )


def _blocks(genes: Sequence[Gene]) -> list[tuple[Region, list[Gene]]]:
    """Runs of neighbouring genes, with borders halfway between genes."""
    size = max(len(genes) // _BLOCKS, _MIN_BLOCK_GENES)
    on: dict[str, list[Gene]] = defaultdict(list)
    for gene in genes:
        on[gene.seqid].append(gene)
    blocks = []
    for seqid, neighbours in on.items():
        runs: list[list[Gene]] = []
        for group in overlap_groups([gene.coding_span for gene in neighbours]):
            if not runs or len(runs[-1]) >= size:
                runs.append([])
            runs[-1] += [neighbours[index] for index in sorted(group)]
        start = 0
        for run, following in zip(runs, [*runs[1:], None], strict=True):
            end = _FAR
            if following:
                last = max(gene.coding_span[1] for gene in run)
                end = (last + min(gene.coding_span[0] for gene in following)) // 2
            blocks.append((Region(seqid, start, end), run))
            start = end
    return blocks


def _part(corpus: Corpus, blocks: list[tuple[Region, list[Gene]]]) -> Corpus:
    trusted, land = by_sequence(corpus.trusted), by_sequence(region for region, _ in blocks)
    regions = [
        Region(seqid, *piece)
        for seqid in list(land)
        for start, end in land[seqid]
        for piece in clipped(trusted[seqid], start, end)
    ]
    return replace(corpus, genes=[g for _, run in blocks for g in run], trusted=regions)
