"""DNA like a mammal's is better read by the mammals' network than by the general one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pasif_micro.dna import Bases, C, G, N
from pasif_micro.model.model import Model
from pasif_micro.sensors.profile import Profile
from pasif_micro.species import GENERAL

# The training sets of mammals have at most 0.35, and at least 580. Outside the vertebrates none
# has a median over 270, and only a ciliate has so few CpGs.
_MOST_CPG, _LEAST_MEDIAN_INTRON = 0.45, 450
# Large plants and molluscs can have both of those too, but their genes are richer in A and T.
_LEAST_CODING_GC = 0.47


def is_like_a_mammal(chunks: Sequence[Bases], profile: Profile) -> bool:
    return (
        profile.facts["median_intron"] >= _LEAST_MEDIAN_INTRON
        and profile.facts["coding_gc"] >= _LEAST_CODING_GC
        and _cpg_against_chance(chunks) <= _MOST_CPG
    )


def for_mammals(model: Model) -> Model:
    """The counterpart of the bundled general model. Any other is its user's choice, and stays."""
    general = Model.bundled(GENERAL)
    if model.part("net").digest() != general.part("net").digest():
        return model
    human = Model.bundled("human")
    # Without its provenance, a search does not expect as many genes as humans have.
    graph = replace(human.part("graph"), provenance={})
    parts = {name: human.part(name) for name in general.parts} | {"graph": graph}
    return Model(parts, "the model for mammals")


def _cpg_against_chance(chunks: Sequence[Bases]) -> float:
    counts = sum(np.bincount(chunk, minlength=N)[:N] for chunk in chunks) + np.ones(N)
    pairs = sum(np.count_nonzero((chunk[:-1] == C) & (chunk[1:] == G)) for chunk in chunks)
    return float(pairs * counts.sum() / (counts[C] * counts[G]))
