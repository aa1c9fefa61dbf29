"""Prediction for Python callers. Keywords are `isoform-search`'s options, with underscores."""

import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from pasif_micro.adaptation.choosing import Setting, setting_for, starting_model
from pasif_micro.adaptation.rounds import adapted
from pasif_micro.errors import UsageError, file_faults
from pasif_micro.formats.annotation import Annotation, read_annotation
from pasif_micro.formats.files import FilePath
from pasif_micro.formats.staging import Staging, refuse_overwriting
from pasif_micro.genes import Gene, Region
from pasif_micro.model.model import Model
from pasif_micro.prediction.arguments import checks_arguments, files_of
from pasif_micro.prediction.genome_search import search_genome
from pasif_micro.prediction.informants import EvidenceFiles, Informants, evidence_for
from pasif_micro.prediction.inputs import GenomeSource, Regions, measured, regions_of
from pasif_micro.prediction.options import OPTION_NAMES, Options
from pasif_micro.prediction.output import Destination, write_extended, write_predicted
from pasif_micro.prediction.provenance import header_of
from pasif_micro.prediction.tally import Tally
from pasif_micro.species import GENERAL

if TYPE_CHECKING:
    from pasif_micro.prediction.annotation_search import Extended

_KEYWORDS = (*OPTION_NAMES, "genetic_code", "evidence", "loci", "ranges", "alignment", "reference")


@checks_arguments()
def adapt(
    genome: GenomeSource,
    *,
    start_from: str | Model = GENERAL,
    genetic_code: int | None = None,
    evidence: EvidenceFiles = None,
    threads: int = 1,
) -> Model:
    """A model for a genome, from its DNA and any evidence."""
    start = starting_model(start_from, genetic_code)
    read = evidence_for(genome, evidence, start.code)
    return adapted(start, read.genome if read else genome, threads, read)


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


@checks_arguments(*_KEYWORDS)
def _predict(genome: GenomeSource, model: Model | None = None, **options: Any) -> Iterator[Gene]:
    request = _request(None, **options)
    return request.genes(request.setting(genome, model))


@checks_arguments(*_KEYWORDS)
def add_isoforms(
    model: Model, genome: GenomeSource, annotation: FilePath | Annotation, **options: Any
) -> "list[Extended]":
    """Each coding gene of a GFF3 or GTF file, paired with the new isoforms found for it."""
    request = _request(annotation, **options)
    return request.additions(request.setting(genome, model))


@checks_arguments(*_KEYWORDS)
def annotate(
    genome: GenomeSource,
    output: FilePath,
    *,
    model: Model | None = None,
    annotation: FilePath | None = None,
    format: str | None = None,
    proteins: FilePath | None = None,
    cds: FilePath | None = None,
    primary_sequences: bool = False,
    **options: Any,
) -> None:
    """Write the files that `isoform-search` writes."""
    inputs = [genome, annotation, *files_of(options.get("evidence"))]
    with file_faults(), Staging() as staging:
        refuse_overwriting(
            [Path(each) for each in inputs if isinstance(each, str | os.PathLike)],
            [Path(each) for each in (output, proteins, cds) if each],
        )
        faa, fna = (staging.file(path) if path else None for path in (proteins, cds))
        destination = Destination(faa, fna, staging.file(output), format, primary_sequences)
        search_into(destination, genome, model, annotation, **options)
        staging.publish()


def search_into(
    destination: Destination,
    genome: GenomeSource,
    model: Model | None,
    annotation: FilePath | None,
    **options: Any,
) -> None:
    if options.get("unconstrained") and (destination.proteins or destination.cds):
        raise UsageError("--unconstrained gives no reading frames, and so no proteins or CDSs")
    if annotation and destination.dialect == "xml":
        raise UsageError("PASIF XML cannot hold the rows of --annotation; write GFF3 or GTF")
    request = _request(annotation, **options)
    setting = request.setting(genome, model)
    if request.given:
        write_extended(request.given, request.additions(setting), destination)
    else:
        lengths: dict[str, int] = {}
        genes = request.genes(setting._replace(genome=measured(setting.genome, lengths)))
        write_predicted(genes, destination, header_of(setting.model, request.described()), lengths)


@dataclass(frozen=True)
class _Request:
    """What a caller asks for, with its small files read. A fault there does not wait for the
    adapting."""

    options: Options
    genetic_code: int | None
    evidence: list[FilePath]
    loci: list[Region] | None
    ranges: list[Region] | None
    alignment: FilePath | None
    reference: str | None
    given: Annotation | None

    def setting(self, genome: GenomeSource, model: Model | None) -> Setting:
        if self.options.strategy != "graph" and model is None:
            raise UsageError("hill-climbing needs --species or --model")
        return setting_for(genome, model, self.genetic_code, self.evidence, self.options.threads)

    def genes(self, setting: Setting) -> Iterator[Gene]:
        model, genome, _ = setting
        if self.options.strategy == "hill-climb":
            from pasif_micro.prediction.hill_search import climb_loci

            return climb_loci(model, genome, self.options, self.loci)
        tally, informants = Tally(), self._informants(setting)
        genes = search_genome(
            model, genome, self.options, self.loci, self.ranges, informants, tally
        )
        return tally.reported(genes, model)

    def additions(self, setting: Setting) -> "list[Extended]":
        from pasif_micro.prediction.annotation_search import search_annotation

        assert self.given
        model, genome, _ = setting
        return search_annotation(model, genome, self.given, self.options, self._informants(setting))

    def _informants(self, setting: Setting) -> Informants:
        if self.options.strategy != "graph":
            return Informants()
        signals = setting.model.alignment_signals(self.alignment, self.reference)
        return Informants(signals, setting.evidence)

    def described(self) -> dict[str, Any]:
        return asdict(self.options) | {
            "evidence": tuple(map(Path, self.evidence)),
            "loci": self.loci,
            "ranges": self.ranges,
            "alignment": self.alignment and Path(self.alignment),
            "reference": self.reference,
        }


def _request(
    annotation: FilePath | Annotation | None,
    *,
    genetic_code: int | None = None,
    evidence: EvidenceFiles = None,
    loci: Regions = None,
    ranges: Regions = None,
    alignment: FilePath | None = None,
    reference: str | None = None,
    **keywords: Any,
) -> _Request:
    options = Options(**{name: value for name, value in keywords.items() if value is not None})
    if options.strategy != "graph":
        for name, value in (("alignment", alignment), ("evidence", evidence)):
            if value:
                raise UsageError(f"hill-climbing cannot use --{name}")
    if annotation is not None and (loci or ranges):
        raise UsageError("--annotation gives the loci itself; leave out --loci and --ranges")
    if annotation is not None and options.unconstrained:
        raise UsageError(
            "--unconstrained gives no CDS to add to a gene; use --loci, not --annotation"
        )
    if ranges is not None and options.strategy != "graph":
        raise UsageError("--ranges is for the graph search; give hill-climbing --loci")
    if annotation is not None and not isinstance(annotation, Annotation):
        annotation = read_annotation(annotation, keep_rows=True)
    regions = regions_of(loci, "loci"), regions_of(ranges, "ranges")
    return _Request(
        options, genetic_code, files_of(evidence), *regions, alignment, reference, annotation
    )
