"""Prediction for Python callers. Keywords are `isoform-search`'s options, with underscores."""

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from pasif_micro.errors import UsageError
from pasif_micro.formats.annotation import Annotation, read_annotation
from pasif_micro.formats.bed import read_regions
from pasif_micro.formats.files import FilePath
from pasif_micro.genes import Gene, Region
from pasif_micro.model.model import Model
from pasif_micro.prediction.genome_search import search_genome
from pasif_micro.prediction.inputs import GenomeSource
from pasif_micro.prediction.options import Options

if TYPE_CHECKING:
    from pasif_micro.prediction.annotation_search import Extended

Regions = FilePath | Sequence[tuple[Any, ...]] | None


def predict(
    model: Model,
    genome: GenomeSource,
    *,
    loci: Regions = None,
    ranges: Regions = None,
    alignment: FilePath | None = None,
    reference: str | None = None,
    **options: Any,
) -> Iterator[Gene]:
    """The genes of a FASTA file, or of a mapping from names to DNA, in order.

    `loci` and `ranges` are BED files, or tuples of sequence, start, end and optionally strand.
    """
    chosen = _options(options, alignment)
    if chosen.strategy == "hill-climb":
        from pasif_micro.prediction.hill_search import climb_loci

        if ranges is not None:
            raise UsageError("--ranges is for the graph search; give hill-climbing --loci")
        return climb_loci(model, genome, chosen, _regions(loci))
    signals = model.alignment_signals(alignment, reference)
    return search_genome(model, genome, chosen, _regions(loci), _regions(ranges), signals)


def add_isoforms(
    model: Model,
    genome: GenomeSource,
    annotation: FilePath | Annotation,
    *,
    alignment: FilePath | None = None,
    reference: str | None = None,
    **options: Any,
) -> "list[Extended]":
    """Each coding gene of a GFF3 or GTF file, paired with the new isoforms found for it."""
    from pasif_micro.prediction.annotation_search import search_annotation

    if options.pop("loci", None) or options.pop("ranges", None):
        raise UsageError("--annotation gives the loci itself; leave out --loci and --ranges")
    chosen = _options(options, alignment)
    if chosen.unconstrained:
        raise UsageError(
            "--unconstrained gives no CDS to add to a gene; use --loci, not --annotation"
        )
    given = annotation if isinstance(annotation, Annotation) else read_annotation(annotation, True)
    signals = model.alignment_signals(alignment, reference) if chosen.strategy == "graph" else None
    return search_annotation(model, genome, given, chosen, signals)


def _options(keywords: dict[str, Any], alignment: FilePath | None) -> Options:
    options = Options(**{name: value for name, value in keywords.items() if value is not None})
    if alignment and options.strategy != "graph":
        raise UsageError("hill-climbing cannot use --alignment")
    return options


def _regions(regions: Regions) -> list[Region] | None:
    if isinstance(regions, str | os.PathLike):
        return read_regions(regions)
    return None if regions is None else [Region(*region) for region in regions]
