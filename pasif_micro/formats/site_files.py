"""Splice site scores as BED, as bigWig, and as the table that minimap2 and miniprot read."""

import os
from collections.abc import Iterable
from typing import NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray

from pasif_micro.formats.bigwig import Track, write_bigwig
from pasif_micro.formats.files import FilePath, create_text

_KINDS = ("donor", "acceptor")
_BACKGROUND_ODDS = 0.005  # about the odds that a GT or an AG is a splice site


class SiteScores(NamedTuple):
    """Sites of one sequence in order. A start is the lower base of the intron's end pair."""

    seqid: str
    sequence_length: int
    starts: NDArray[np.int64]
    on_minus: NDArray[np.bool_]
    is_acceptor: NDArray[np.bool_]
    probabilities: NDArray[np.float64]


def write_sites(
    blocks: Iterable[SiteScores],
    bed: FilePath,
    spsc: FilePath | None = None,
    bigwig: FilePath | None = None,
) -> None:
    kept = []
    with create_text(bed) as out, create_text(spsc or os.devnull) as table:
        for sites in blocks:
            _write_bed(out, sites)
            if spsc:
                _write_splice_scores(table, sites)
            if bigwig:
                kept.append(sites)
    if bigwig:
        _write_bigwig(bigwig, kept)


def _write_bed(out: TextIO, sites: SiteScores) -> None:
    rows = zip(*(column.tolist() for column in sites[2:]), strict=True)  # type: ignore[attr-defined]
    out.writelines(
        f"{sites.seqid}\t{start}\t{start + 2}\t{_KINDS[acceptor]}\t{round(1000 * probability)}\t"
        f"{'+-'[minus]}\t{probability:.6g}\n"
        for start, minus, acceptor, probability in rows
    )


def _write_splice_scores(out: TextIO, sites: SiteScores) -> None:
    """For `--spsc`: the junction's offset, and twice the base-2 log odds over the background."""
    probability = sites.probabilities.clip(1e-9, 1 - 1e-6)
    scores = np.rint(2 * np.log2(probability / (1 - probability) / _BACKGROUND_ODDS)).astype(int)
    offsets = sites.starts + 2 * (sites.is_acceptor != sites.on_minus)
    columns = (offsets, sites.on_minus, sites.is_acceptor, scores.clip(-7, 30))
    out.writelines(
        f"{sites.seqid}\t{offset}\t{'+-'[minus]}\t{'DA'[acceptor]}\t{score}\n"
        for offset, minus, acceptor, score in zip(*(c.tolist() for c in columns), strict=True)
    )


def _write_bigwig(path: FilePath, blocks: Iterable[SiteScores]) -> None:
    """One track: the probability at the intron's outermost base, negative on the minus strand."""
    by_sequence: dict[tuple[str, int], list[tuple[NDArray[np.int64], NDArray[np.float32]]]] = {}
    for sites in blocks:
        outermost = sites.starts + (sites.is_acceptor != sites.on_minus)
        signed = np.where(sites.on_minus, -1, 1) * sites.probabilities
        by_sequence.setdefault(sites[:2], []).append((outermost, signed.astype(np.float32)))
    tracks = {}
    for (seqid, length), parts in by_sequence.items():
        places, values = map(np.concatenate, zip(*parts, strict=True))
        order = np.lexsort((-np.abs(values), places))
        order = order[np.diff(places[order], prepend=-1) > 0]
        tracks[seqid] = Track(length, places[order], values[order])
    write_bigwig(path, tracks)
