"""Bring the parts of older model files up to the current format.

Each step spells out what its version left unsaid, so it must use no name from the living code.
"""

from collections.abc import Callable
from math import prod

from pasif_micro.formats.parts import Part

_TRAITS = ("minor", "optional", "covered", "untranslated", "seen", "usage")
_HEADS = {
    "start": ("start", *_TRAITS),
    "stop": ("stop", *_TRAITS),
    "donor": ("donor_0", "donor_1", "donor_2", *_TRAITS),
    "acceptor": ("acceptor_0", "acceptor_1", "acceptor_2", *_TRAITS),
    "states": ("intron", "coding_0", "coding_1", "coding_2", "variable"),
    "outside": ("utr5", "utr3", "utr_intron", "other_strand"),
}
_LAYERS = {"extra": "outside", "evidence": "alignment"}
_SITES = (
    *("source", "open_donor", "open_acceptor", "stop", "donor", "acceptor", "start"),
    *("cut_donor", "cut_acceptor", "sink"),
)
_EDGES = (
    *("pass", "gap", "intron", "long_intron", "open_intron"),
    *("first_exon", "inner_exon", "last_exon", "single_exon", "open_exon"),
)
_OTHER_ROWS = {
    "site_calibration": ("donor", "acceptor"),
    "variants.earlier_starts": ("first_in_exon", "later_in_exon"),
}


def _net_from_1(part: Part) -> Part:
    arrays = {}
    for name, array in part.arrays.items():
        layer, dot, rest = name.partition(".")
        arrays[_LAYERS.get(layer, layer) + dot + rest] = array
    rows = {f"{h}.output{end}": names for h, names in _HEADS.items() for end in ("", ".bias")}
    rows["input.numbers"] = ("stop_before", "stop_after")
    settings = {**part.settings, "margin": 6 * prod(part.settings["shape"]["factors"])}
    return part.in_another_form(arrays=arrays, settings=settings, rows=rows)


def _graph_from_1(part: Part) -> Part:
    def rows_of(name: str) -> tuple[str, ...]:
        by_site = ".site" in name or name.endswith("_logit")
        return _OTHER_ROWS.get(name, _SITES if by_site else _EDGES)

    return part.in_another_form(rows={name: rows_of(name) for name in part.arrays})


def _ranker_from_1(part: Part) -> Part:
    cuts = {name: None if cut > 1 else cut for name, cut in part.settings["thresholds"].items()}
    return part.in_another_form(settings={**part.settings, "thresholds": cuts})


_FROM_VERSION: dict[int, dict[str, Callable[[Part], Part]]] = {
    1: {
        "net": _net_from_1,
        "graph": _graph_from_1,
        "variants": _graph_from_1,
        "ranker": _ranker_from_1,
    }
}


def migrated(name: str, part: Part, version: int) -> Part:
    for older, steps in sorted(_FROM_VERSION.items()):
        if older >= version and name in steps:
            part = steps[name](part)
    return part
