"""The trained SVMs as a scorer of every GT and AG in an alignment."""

from collections.abc import Iterator

import numpy as np

from pasif_micro.errors import log
from pasif_micro.formats.aligned_genomes import AlignedGenomes, listed
from pasif_micro.formats.files import FilePath
from pasif_micro.formats.parts import Part
from pasif_micro.formats.site_files import SiteScores
from pasif_micro.formats.window_table import KINDS
from pasif_micro.genes import Region
from pasif_micro.running import in_order, progress
from pasif_micro.svm.quadratic_form import QuadraticForm
from pasif_micro.svm.windows import Span, candidates, windows_at


class SiteSvm:
    """The model of one kind of site."""

    def __init__(self, part: Part, kind: str) -> None:
        support, before = part.arrays[f"{kind}.support"], int(part.settings["before"][kind])
        self.span = Span(before, support.shape[2] - 1 - before)
        if kind not in KINDS or min(self.span) < 0:
            raise ValueError("impossible window")
        if support.shape[1] != len(set(part.settings["genomes"])):
            raise ValueError("wrong number of genomes")
        self.slope, self.offset = part.arrays[f"{kind}.calibration"].tolist()
        self.form = QuadraticForm(
            support, part.arrays[f"{kind}.coefficients"], part.arrays[f"{kind}.intercept"].item()
        )


class SvmSensor:
    def __init__(self, part: Part) -> None:
        self.genomes: list[str] = list(part.settings["genomes"])
        self.models = {kind: SiteSvm(part, kind) for kind in part.settings["before"]}

    def read(self, path: FilePath, reference: str) -> AlignedGenomes:
        """An alignment's rows for the genomes that the model was trained on."""
        trained_for, *others = self.genomes
        if reference != trained_for:
            log.warning(f"the model's reference is {listed([trained_for])}, not this one")
            others = [trained_for if name == reference else name for name in others]
        return AlignedGenomes(path, reference, others)

    def score_sites(
        self, alignment: AlignedGenomes, min_probability: float = 0.001, threads: int = 1
    ) -> Iterator[SiteScores]:
        """Blocks of sites in order, for each sequence as it first appears in the alignment."""

        def work(region: Region) -> SiteScores:
            return self._score(alignment, region, min_probability)

        regions = list(alignment.regions())
        with progress("scoring", "base", sum(r.end - r.start for r in regions)) as bar:
            for region, sites in zip(regions, in_order(work, regions, threads), strict=True):
                bar.update(region.end - region.start)
                yield sites

    def _score(self, alignment: AlignedGenomes, region: Region, least: float) -> SiteScores:
        columns = []
        for kind, model in self.models.items():
            sites = candidates(alignment, region, kind)
            windows = windows_at(alignment, region.seqid, sites, kind, model.span)
            log_odds = model.slope * model.form.decision_values(windows) + model.offset
            is_acceptor = np.full(len(sites), kind == "acceptor")
            columns.append((sites, is_acceptor, np.exp(-np.logaddexp(0, -log_odds))))
        sites, is_acceptor, probabilities = map(np.concatenate, zip(*columns, strict=True))
        kept = np.argsort(sites)
        kept = kept[probabilities[kept] >= least]
        starts, on_minus = np.divmod(sites[kept], 2)
        length = alignment.lengths[region.seqid]
        return SiteScores(
            region.seqid, length, starts, on_minus == 1, is_acceptor[kept], probabilities[kept]
        )
