"""The windows of each training step, drawn from the genomes of a training set."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pasif_micro.dna import GeneticCode, Stretch
from pasif_micro.genes import oriented
from pasif_micro.sensors.profile import NO_PROFILE, Profile
from pasif_micro.sensors.scores import Signals, Trait
from pasif_micro.training.net.disturbing import disturb
from pasif_micro.training.net.labels import IGNORED, MAYBE_UTR, Example, LabelledGenome
from pasif_micro.training.training_set import TrainingSet

ISOFORM_TRAITS = [Trait.MINOR, Trait.OPTIONAL, Trait.COVERED]
_READ_TRAITS = [Trait.SEEN, Trait.USAGE]
_WITHOUT_ALIGNMENT = 0.15  # of windows, so that the sequence alone stays enough
_WITHOUT_PROFILE = 0.22  # as a new genome is at first
_CONSTANT_NOISE = 0.25  # those counted from predictions are only roughly right
_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float = 0.01
    weight_decay: float = 0.05
    windows: int = 6
    window_length: int = 6912
    site_weight: float = 200.0
    mutation_rate: float = 0.03
    utr_weight: float = 1.0  # of the splice sites of UTRs, and of the ends of transcripts


class Batch(NamedTuple):
    examples: Example  # stacked
    readers: list[tuple[GeneticCode, Profile]]
    constants: NDArray[np.float32]
    signals: Signals | None


class Batches:
    """Each step's data follows from the seed and the step's number alone."""

    def __init__(self, members: TrainingSet, schedule: Schedule, cell: int, seed: int) -> None:
        self._members, self._schedule, self._cell, self._seed = members, schedule, cell, seed
        self._genomes = [LabelledGenome(member.corpus) for member in members]
        weights = np.cumsum([member.weight for member in members])
        self._limits = weights / weights[-1]
        self._shows_isoforms = [member.corpus.shows_isoforms for member in members]
        self.show_isoforms = any(self._shows_isoforms)
        self._have_reads = any(member.corpus.junctions for member in members)

    def __getitem__(self, step: int) -> Batch:
        random = np.random.default_rng([self._seed, step])
        count, length = self._schedule.windows, self._schedule.window_length
        examples, readers, constants, signals = [], [], [], []
        for index in range(step * count, (step + 1) * count):
            # Steps of the golden ratio spread every batch evenly over the genomes.
            number = int(np.searchsorted(self._limits, index * _GOLDEN % 1))
            member, genome = self._members[number], self._genomes[number]
            window = genome.draw(random, length, on_site=index % 2 == 0)
            sequence, end = member.corpus.genome[window.seqid], window.start + length
            ((low, high),) = oriented([(window.start, end)], window.strand, len(sequence))
            profile = member.profile_without(window.seqid, (low + high) // 2)
            code, noise = member.corpus.code, 0.0
            examples.append(genome.example(window, length))
            disturb(examples[-1], code, self._schedule.mutation_rate, self._cell, random)
            self._hide_unknown(examples[-1], number)
            if len(self._members) > 1:
                is_blind = random.random() < _WITHOUT_PROFILE
                profile, noise = (NO_PROFILE, 0.0) if is_blind else (profile, _CONSTANT_NOISE)
            readers.append((code, profile))
            constants.append(profile.constants + random.normal(0, noise, len(profile.constants)))
            if member.signals:
                aligned = member.signals(
                    Stretch(window.seqid, sequence, window.strand, window.start, end)
                )
                signals.append(aligned * np.uint8(random.random() > _WITHOUT_ALIGNMENT))
        return Batch(
            Example(*map(np.stack, zip(*examples, strict=True))),
            readers,
            np.array(constants, np.float32),
            np.stack(signals) if signals else None,
        )

    def _hide_unknown(self, example: Example, number: int) -> None:
        """What one annotation leaves out is learnt from those that have it."""
        ignored, unsure = (np.flatnonzero(example.states == s) for s in (IGNORED, MAYBE_UTR))
        example.sites[ignored] = IGNORED
        example.variable[ignored] = example.transcript_ends[ignored] = np.nan
        example.transcript_ends[unsure] = example.traits[unsure, Trait.UNTRANSLATED] = np.nan
        if self.show_isoforms and not self._shows_isoforms[number]:
            example.variable[:] = example.traits[:, ISOFORM_TRAITS] = np.nan
        if self._have_reads and not self._members[number].corpus.junctions:
            example.traits[:, _READ_TRAITS] = np.nan
