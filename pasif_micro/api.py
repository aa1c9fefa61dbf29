"""Prediction for Python callers. Keywords are `isoform-search`'s options, with underscores."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

from pasif_micro.adaptation.choosing import model_for, reading_code
from pasif_micro.adaptation.rounds import adapted
from pasif_micro.errors import UsageError
from pasif_micro.formats.annotation import Annotation, read_annotation
from pasif_micro.formats.files import FilePath
from pasif_micro.genes import Gene
from pasif_micro.model.model import Model
from pasif_micro.prediction.arguments import checks_arguments
from pasif_micro.prediction.genome_search import search_genome
from pasif_micro.prediction.inputs import GenomeSource, Regions, regions_of
from pasif_micro.prediction.options import OPTION_NAMES, Options
from pasif_micro.prediction.tally import Tally
from pasif_micro.species import GENERAL

if TYPE_CHECKING:
    from pasif_micro.prediction.annotation_search import Extended


@checks_arguments()
def adapt(
    genome: GenomeSource,
    *,
    start_from: str | Model = GENERAL,
    genetic_code: int | None = None,
    threads: int = 1,
) -> Model:
    """A model for a genome, from its DNA alone."""
    start = Model.bundled(start_from) if isinstance(start_from, str) else start_from
    return adapted(reading_code(start, genetic_code), genome, threads)


def predict(
    model: Model | GenomeSource | None = None, genome: GenomeSource | None = None, **options: Any
) -> Iterator[Gene]:
    """The genes of a FASTA file, or of a mapping from names to DNA, in order.

    `predict(genome)` adapts the general model first, and `predict(model, genome)` uses that model.
    `loci` and `ranges` are BED files, or tuples of sequence, start, end and optionally strand.
    """
    if genome is None and not isinstance(model, Model):
        model, genome = None, model
    return _predict(cast(GenomeSource, genome), cast(Model | None, model), **options)


@checks_arguments(*OPTION_NAMES)
def _predict(
    genome: GenomeSource,
    model: Model | None = None,
    *,
    genetic_code: int | None = None,
    loci: Regions = None,
    ranges: Regions = None,
    alignment: FilePath | None = None,
    reference: str | None = None,
    **options: Any,
) -> Iterator[Gene]:
    chosen = _options(options, alignment)
    in_loci, in_ranges = regions_of(loci, "loci"), regions_of(ranges, "ranges")
    model, genome = model_for(genome, model, genetic_code, chosen.threads)
    if chosen.strategy == "hill-climb":
        from pasif_micro.prediction.hill_search import climb_loci

        if ranges is not None:
            raise UsageError("--ranges is for the graph search; give hill-climbing --loci")
        return climb_loci(model, genome, chosen, in_loci)
    signals = model.alignment_signals(alignment, reference)
    tally = Tally()
    genes = search_genome(model, genome, chosen, in_loci, in_ranges, signals, tally)
    return tally.reported(genes, model)


@checks_arguments(*OPTION_NAMES, "loci", "ranges")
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
