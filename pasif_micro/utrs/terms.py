"""What the search for UTRs scores an edge by."""

import numpy as np

from pasif_micro.compiled import compiled
from pasif_micro.graph.edges import Edge, Graph
from pasif_micro.graph.sites import IS_SPLICE, Integers
from pasif_micro.graph.terms import Term, by_kind
from pasif_micro.kinds import Site
from pasif_micro.sensors.length_bins import LengthBins
from pasif_micro.sensors.scores import (
    ACCEPTOR_COLUMN,
    COLUMNS,
    DONOR_COLUMN,
    INTRON_COLUMN,
    UNIT,
    UTR_COLUMN,
    Scores,
)
from pasif_micro.sensors.track import Track
from pasif_micro.utrs.flanks import END_COLUMN, Flanks, motif_places

_BINS = LengthBins(per_octave=2, longest=1 << 16)
_STRIDE = 8  # neighbouring bases say the same
_SUMS = ("chance", "odds", "coding_span")
_SEEN = COLUMNS.index("seen")
TABLES = {
    "type": by_kind(Edge, 0, 3.0),
    "length": by_kind(Edge, 0, 1.5, _BINS.count, steps=0.4),
    **{f"{name}_{form}": by_kind(Edge, 0, 1.0) for name in _SUMS for form in ("sum", "mean")},
    "logit": by_kind(Site, 0.5, 0.5),
    "coding_logit": by_kind(Site, 0, 0.3),
    "seen_logit": by_kind(Site, 0, 0.3),
    "no_room": by_kind(Site, 0, 2.0),
}


def utr_terms(track: Track, flanks: Flanks, graph: Graph) -> list[Term]:
    sites, is_genic = graph.sites, graph.is_genic
    length = graph.length * is_genic
    terms = [
        Term("type", graph.type),
        Term("length", graph.type * _BINS.count + _BINS(length), is_genic.astype(np.float64)),
    ]
    sums = np.empty((len(sites.kind), 2 * len(_SUMS)), np.int64)
    _sum_states(track.scores, sites.position, sites.kind == Site.SOURCE, int(flanks.side), sums)
    for number, name in enumerate(_SUMS):
        total = graph.across(sums, 2 * number + graph.is_intron) * (is_genic * _STRIDE / UNIT)
        terms.append(Term(f"{name}_sum", graph.type, total / 100))
        terms.append(Term(f"{name}_mean", graph.type, total / (length + 20)))

    is_splice, is_outer = IS_SPLICE[sites.kind], sites.kind == flanks.outer_kind
    places = motif_places(sites) - (sites.kind == Site.STOP)
    rows = track.scores[places.clip(max=len(track.bases) - 1)]
    phases = np.where(sites.kind == Site.DONOR, DONOR_COLUMN, ACCEPTOR_COLUMN)[:, None] + [0, 1, 2]
    coding = np.take_along_axis(rows, phases, 1).max(1).clip(min=-10 * UNIT)
    limit = (flanks.begin, flanks.end)[flanks.side][sites.piece]
    by_site = {
        "logit": np.where(is_outer, rows[:, END_COLUMN + flanks.side] / UNIT, sites.total),
        "coding_logit": is_splice * (coding / UNIT + 10),
        "seen_logit": is_splice * rows[:, _SEEN] / UNIT,
        "no_room": is_outer * (sites.position == limit) * 1.0,
    }
    kind = np.repeat(sites.kind, 3)
    return terms + [Term(n, kind, np.repeat(v, 3), on_nodes=True) for n, v in by_site.items()]


@compiled
def _sum_states(
    scores: Scores, position: Integers, is_source: Integers, side: int, sums: Integers
) -> None:
    """Running totals of each of `_SUMS`, for an exon and then for an intron."""
    running, at, unit = np.zeros(sums.shape[1], np.int64), 0, np.float32(UNIT)
    for site in range(len(position)):
        if is_source[site]:
            at = position[site] + _STRIDE // 2
        while at < position[site]:
            exon, intron = scores[at, UTR_COLUMN + side] / unit, scores[at, UTR_COLUMN + 2] / unit
            rest = np.exp(scores[at, UTR_COLUMN + 1 - side] / unit) + np.float32(1)
            rest += np.exp(scores[at, UTR_COLUMN + 3] / unit)
            exon_odds, intron_odds, log_rest = np.exp(exon), np.exp(intron), np.log(rest)
            scale = unit / (exon_odds + intron_odds + rest)
            running[0] += int(exon_odds * scale)
            running[1] += int(intron_odds * scale)
            running[2] += int((exon - log_rest) * unit) // 4
            running[3] += int((intron - log_rest) * unit) // 4
            running[4] += scores[at, INTRON_COLUMN] // 4
            running[5] = running[4]
            at += _STRIDE
        for column in range(len(running)):
            sums[site, column] = running[column]
