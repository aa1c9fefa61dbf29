"""What a search says as it ends: its counts, and any sign that the model or the genome is amiss."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from pasif_micro.dna import Bases, N
from pasif_micro.errors import log
from pasif_micro.genes import Gene
from pasif_micro.model.model import Model

_ENOUGH_GENES = 10  # to judge a fit by
_FEW, _MANY = 0.4, 4.0  # times the genes that as much of the training genome holds
_DOUBTFUL_SHARE = 0.8  # of the probability that the model's own genes have
_DOUBTFUL_EXONS = 0.8
_MASKED_SHARE, _FEWEST_MASKS = 0.04, 10
_LONGEST_MASK = 10_000  # longer runs of N are gaps in the assembly


@dataclass
class Tally:
    bases: int = 0
    unknown_bases: int = 0
    masks: int = 0
    masked_bases: int = 0
    genes: int = 0
    alternatives: int = 0
    exons: int = 0
    gene_probability: float = 0.0  # summed, as is the next
    exon_probability: float = 0.0

    def add_bases(self, bases: Bases) -> None:
        self.bases += len(bases)
        unknown = (bases & N) > 0
        if unknown.any():
            runs = np.diff(np.flatnonzero(np.diff(unknown, prepend=False, append=False)))[::2]
            masks = runs[runs <= _LONGEST_MASK]
            self.unknown_bases += int(runs.sum())
            self.masks, self.masked_bases = self.masks + len(masks), self.masked_bases + masks.sum()

    def reported(self, genes: Iterable[Gene], model: Model) -> Iterator[Gene]:
        """Pass the genes on, and report once they end."""
        for gene in genes:
            self.genes += 1
            self.alternatives += len(gene.transcripts) - 1
            self.exons += len(gene.primary.cds)
            self.gene_probability += gene.primary.probability or 0
            self.exon_probability += sum(gene.primary.cds_probabilities)
            yield gene
        self._report(model)

    def _report(self, model: Model) -> None:
        is_hard_masked = (
            self.masks >= _FEWEST_MASKS and self.masked_bases > _MASKED_SHARE * self.bases
        )
        if is_hard_masked:
            log.warning(
                f"{self.masked_bases / self.bases:.0%} of the bases are N, in {self.masks} short "
                "runs; if the genome is hard-masked, genes are lost, so give a soft-masked or "
                "unmasked copy"
            )
        elif sign := self._sign_of_poor_fit(model):
            log.warning(
                f"{model.name} seems not to fit this DNA ({sign}); for any other species, run "
                "isoform-search without --species or --model"
            )
        log.info(
            f"found {self.genes} genes and {self.alternatives} alternative isoforms in "
            f"{self.bases:,} bases"
        )

    def _sign_of_poor_fit(self, model: Model) -> str:
        fitted_to = model.part("graph").provenance
        if "trusted_bases" not in fitted_to:  # it knows many genomes
            return ""
        expected = (
            fitted_to["genes"] * (self.bases - self.unknown_bases) / fitted_to["trusted_bases"]
        )
        if expected >= _ENOUGH_GENES and self.genes < _FEW * expected:
            return f"{self.genes} genes, where its own species has about {expected:.0f}"
        if self.genes < _ENOUGH_GENES or model.ranker is None:
            return ""
        usual = 2 * model.ranker.thresholds.gene  # that cut is half of the validation F1
        are_many = self.genes > _MANY * expected
        if self.gene_probability < _DOUBTFUL_SHARE * usual * self.genes or (
            are_many and self.exon_probability < _DOUBTFUL_EXONS * self.exons
        ):
            return f"its genes' mean probability is {self.gene_probability / self.genes:.2f}"
        return ""
