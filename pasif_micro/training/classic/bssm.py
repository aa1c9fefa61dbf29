"""Train the Bayesian splice site models."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from pasif_micro.dna import Bases
from pasif_micro.errors import PasifError
from pasif_micro.formats.bssm_file import WINDOW, SiteModel
from pasif_micro.formats.parts import Part
from pasif_micro.genes import bases_before
from pasif_micro.model.model import Model
from pasif_micro.sensors.classic import bssm
from pasif_micro.training.classic.windows import (
    distinct_windows,
    padded_span,
    pair_counts,
    windows_at,
)
from pasif_micro.training.corpus.corpus import Corpus

_FEWEST_SITES = 5  # of each phase
_FEWEST_GC_SITES = 20
_MOST_FALSE_A_GENE = 60  # of each class; this bounds memory where introns are long


def site_windows(corpus: Corpus, seed: int = 0) -> dict[str, list[Bases]]:
    """For each kind of site, the distinct windows of each of the seven hypotheses."""
    random = np.random.default_rng(seed)
    found: dict[tuple[str, int], list[Bases]] = defaultdict(list)
    for gene in corpus.genes:
        bases, exons = padded_span(corpus, gene.primary)
        read = np.array(bases_before(exons.tolist(), gene.primary.phase)[1:])
        classes = np.full(len(bases), -1)
        classes[exons[0, 0] : exons[-1, 1]] = 6
        for (start, end), total in zip(exons, read, strict=True):
            classes[start:end] = 3 + np.arange(total - (end - start), total) % 3
        for name in bssm.MOTIFS:
            sites = exons[1:, 0] - 2 if name == "ag_acceptor" else exons[:-1, 1]
            labels = classes.copy()
            labels[sites] = read[:-1] % 3
            places = bssm.motif_places(bases, name)
            for label in range(7):
                chosen = places[labels[places] == label]
                if label >= 3 and len(chosen) > _MOST_FALSE_A_GENE:
                    chosen = random.choice(chosen, _MOST_FALSE_A_GENE, replace=False)
                if len(chosen):
                    found[name, label].append(windows_at(bases, chosen))
    return {
        name: [distinct_windows(found[name, label]) for label in range(7)] for name in bssm.MOTIFS
    }


def train_bssm(corpus: Corpus, classes: int = 7, seed: int = 0) -> Model:
    """A GC donor model is made only where there are enough of them."""
    random, models = np.random.default_rng(seed), {}
    for name, sets in site_windows(corpus, seed).items():
        sizes = [len(windows) for windows in sets[:3]]
        if min(sizes) < (_FEWEST_GC_SITES if name == "gc_donor" else _FEWEST_SITES):
            if name == "gc_donor":
                continue
            raise PasifError(
                f"the splice site models need {_FEWEST_SITES} introns of each phase, and the genes "
                f"have {', '.join(map(str, sizes))}; give more spliced genes"
            )
        for label, size in enumerate([*sizes, max(sizes)], 3):
            sets[label] = random.permutation(sets[label])[:size]
        pooled = [np.concatenate(sets[:3]), np.concatenate(sets[3:])]
        models[name] = estimate(sets if classes == 7 else pooled)
    return Model({"bssm": bssm_part(models, corpus.summary() | {"seed": seed})}, "the BSSM")


def imported_bssm(models: Mapping[str, SiteModel]) -> Model:
    return Model({"bssm": bssm_part(models, {"from": "a .bssm file"})})


def estimate(window_sets: Sequence[Bases]) -> SiteModel:
    """Relative frequencies, smoothed as gthbssmbuild does: only in a row that holds a zero."""
    matrices = np.zeros((len(window_sets), WINDOW, 4, 4))
    for matrix, windows in zip(matrices, window_sets, strict=True):
        counts = pair_counts(windows)
        rows = counts / np.maximum(counts.sum(2, keepdims=True), 1)
        matrix[1:] = np.where((rows == 0).any(2, keepdims=True), 0.8 * rows + 0.05, rows)
        matrix[0] = counts[0].sum(1, keepdims=True) / max(len(windows), 1)
    return SiteModel(matrices.astype(np.float32))


def bssm_part(models: Mapping[str, SiteModel], provenance: Mapping[str, object]) -> Part:
    flanks = {name: [model.left, model.right] for name, model in models.items()}
    return Part({name: m.matrices for name, m in models.items()}, {"flanks": flanks}, provenance)
