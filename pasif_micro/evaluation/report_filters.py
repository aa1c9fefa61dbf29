"""What the report's genes can be filtered by. The page's script knows none of it by name."""

from collections.abc import Callable, Iterable, Sequence

from pasif_micro.evaluation.report_genes import (
    AGREEMENTS,
    EVENT_MEANINGS,
    SUPPORT_LEVELS,
    Entry,
    in_words,
    support_level,
)
from pasif_micro.evaluation.report_sizes import SIZES

PROBABILITY = "Probability"
_WITH_ALTERNATIVES, _SUPPORTED_ALTERNATIVE = "with alternatives", "a fully supported alternative"
_SPLICING, _ENDS = ("spliced", "single-exon"), ("partial", "complete")
_REPEATS = ("mostly outside repeats", "mostly in repeats")
# No option stands in two menus, so a gene's traits are one list.
_MENUS = {
    "Isoforms": (_WITH_ALTERNATIVES, *map(in_words, EVENT_MEANINGS)),
    "Splicing": _SPLICING,
    "Ends": _ENDS,
    "Repeats": _REPEATS,
    "Support": (*SUPPORT_LEVELS, _SUPPORTED_ALTERNATIVE),
    "Reference": AGREEMENTS,
}
_RANGES: dict[str, Callable[[Entry], Sequence[float]]] = {
    PROBABILITY: lambda entry: [] if entry.probability is None else [entry.probability],
    **{size.filter_label: lambda entry, size=size: size.of(entry.gene) for size in SIZES},  # type: ignore[misc]
}


def traits(entry: Entry) -> list[str]:
    found = [
        *map(in_words, sorted(entry.events)),
        _SPLICING[entry.is_single_exon],
        _ENDS[entry.gene.primary.complete],
        support_level([intron for isoform in entry.isoforms for intron in isoform.support]),
        entry.agreement,
    ]
    if entry.alternatives:
        found.append(_WITH_ALTERNATIVES)
    if entry.repeat_overlap is not None:
        found.append(_REPEATS[entry.lies_in_repeats])
    if any(support_level(isoform.support) == SUPPORT_LEVELS[0] for isoform in entry.alternatives):
        found.append(_SUPPORTED_ALTERNATIVE)
    return [trait for trait in found if trait]


def menus(every_trait: Iterable[str]) -> dict[str, list[str]]:
    """The options that some gene has."""
    present = set(every_trait)
    options = {label: [each for each in menu if each in present] for label, menu in _MENUS.items()}
    return {label: each for label, each in options.items() if each}


def measures(entry: Entry) -> list[Sequence[float]]:
    """In the order of `ranges`. A gene passes a range if any of its values lies in it."""
    return [values_of(entry) for values_of in _RANGES.values()]


def ranges(entries: Sequence[Entry]) -> dict[str, int]:
    """The label of each range that some gene has a value for, and its place in `measures`."""
    return {
        label: place
        for place, (label, values_of) in enumerate(_RANGES.items())
        if any(map(values_of, entries))
    }
