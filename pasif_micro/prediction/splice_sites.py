"""The probability of every possible splice site."""

from collections.abc import Iterator

import numpy as np

from pasif_micro.dna import Stretch
from pasif_micro.formats.site_files import SiteScores
from pasif_micro.genes import STRANDS
from pasif_micro.graph.sites import IS_SPLICE, MOTIF_LENGTH_BEFORE, Floors, Pieces, find_sites
from pasif_micro.kinds import SPLICE_SITES, Site, names
from pasif_micro.model.model import Model
from pasif_micro.perceptron import sigmoid
from pasif_micro.prediction.arguments import checks_arguments
from pasif_micro.prediction.inputs import GenomeSource, batched, sequences_of
from pasif_micro.running import in_order, progress
from pasif_micro.sensors.track import TILE, SignalSource, score_stretches

_BLOCK = 30 * TILE
_REACH = 4  # a site needs the bases beside it


@checks_arguments()
def score_sites(
    model: Model,
    genome: GenomeSource,
    min_probability: float = 0.001,
    threads: int = 1,
    signals: SignalSource | None = None,
) -> Iterator[SiteScores]:
    """Blocks of sites in genome order, at least one for each sequence."""
    model.sensors  # noqa: B018  (built once, before threads share it)
    rows = names(SPLICE_SITES)
    calibration = model.build(lambda: model.part("graph").table("site_calibration", rows, [2]))
    least = np.clip(min_probability, 1e-12, 1 - 1e-12)
    logit = ((np.log(least / (1 - least)) - calibration[:, 1]) / calibration[:, 0]).min()
    floors = Floors(splice=max(logit - np.log(3), -31.0))

    def work(job: list[Stretch]) -> list[SiteScores]:
        return _score(model, job, floors, calibration, min_probability, signals)

    blocks = (
        Stretch(seqid, sequence, ".", start, min(start + _BLOCK, len(sequence)))
        for seqid, sequence in sequences_of(genome)
        for start in range(0, max(len(sequence), 1), _BLOCK)
    )
    jobs = batched(blocks, lambda block: block.end - block.start, _BLOCK // 4)
    with progress("scoring", "site") as bar:
        for results in in_order(work, jobs, threads):
            bar.update(sum(len(sites.starts) for sites in results))
            yield from results


def _score(
    model: Model,
    job: list[Stretch],
    floors: Floors,
    calibration: np.ndarray,
    least: float,
    signals: SignalSource | None,
) -> list[SiteScores]:
    length, start, end = np.array([(len(b.sequence), b.start, b.end) for b in job]).T
    columns = []
    for strand in STRANDS:
        low, high = (start, end) if strand == "+" else (length - end, length - start)
        low, high = np.maximum(low - _REACH, 0), np.minimum(high + _REACH, length)
        stretches = [
            block._replace(strand=strand, start=left, end=right)
            for block, left, right in zip(job, low.tolist(), high.tolist(), strict=True)
        ]
        track = score_stretches(model.sensors, stretches, signals)
        closed = np.zeros(len(job), np.bool_)
        sites = find_sites(
            track,
            Pieces(low + track.shifts, high + track.shifts, closed, closed),
            model.code,
            floors,
        )
        block, is_acceptor = sites.piece, sites.kind == Site.ACCEPTOR
        first = sites.position - track.shifts[block] - MOTIF_LENGTH_BEFORE[sites.kind]
        first = first if strand == "+" else length[block] - first - 2
        slope, offset = calibration[is_acceptor.astype(int)].T
        probability = sigmoid(slope * sites.total + offset)
        kept = IS_SPLICE[sites.kind] & (probability >= least)
        kept &= (first >= start[block]) & (first < end[block])
        on_minus = np.full(len(first), strand == "-")
        columns.append(
            [column[kept] for column in (block, first, on_minus, is_acceptor, probability)]
        )
    block, *rest = map(np.concatenate, zip(*columns, strict=True))
    order = np.lexsort((rest[1], rest[0], block))
    bounds = np.searchsorted(block[order], np.arange(len(job) + 1))
    return [
        SiteScores(each.seqid, len(each.sequence), *(column[order[low:high]] for column in rest))
        for each, low, high in zip(job, bounds, bounds[1:], strict=False)
    ]
