"""An annotation's models as the genome reads them, and an account of those that it cannot."""

from collections import defaultdict
from collections.abc import Iterable

from pasif_micro.annotation.assembly import check_assembly
from pasif_micro.annotation.frames import Settled, settled
from pasif_micro.dna import GeneticCode, Genome
from pasif_micro.errors import FormatError, log
from pasif_micro.formats.annotation import Annotation
from pasif_micro.formats.files import FilePath
from pasif_micro.genes import Gene

NO_CDS = "no CDS"


def require_models(annotation: Annotation) -> None:
    if not annotation.models:
        why = described(set_aside(annotation))
        problem = f"it has no usable gene ({why})" if why else "found no gene with CDS or exon rows"
        raise FormatError(annotation.path, None, problem)


def settle(
    annotation: Annotation, genome: Genome, code: GeneticCode
) -> list[tuple[Gene, list[Settled]]]:
    """Each given gene, with what the genome makes of each of its transcripts."""
    require_models(annotation)
    if not annotation.genes and not code.certain_stops.any():
        raise FormatError(
            annotation.path,
            None,
            f"it has no CDS, and none can be found: in genetic code {code.number} every stop "
            "codon may also be an amino acid; give an annotation with CDS rows",
        )
    models = annotation.models
    check_assembly(annotation.path, models, {name: len(genome[name]) for name in genome})
    if annotation.orphans:
        log.warning(f"{annotation.orphans} transcripts have a Parent that no row defines")
    return [(gene, [settled(t, genome, code) for t in gene.transcripts]) for gene in models]


def ruled_out(annotation: Annotation) -> list[tuple[str, Gene]]:
    """The models that the file itself rules out, each with the reason."""
    return [*annotation.rejected, *((NO_CDS, gene) for gene in annotation.non_coding)]


def set_aside(annotation: Annotation) -> list[tuple[str, str]]:
    """The reason and the id of each transcript that is `ruled_out`."""
    return [(reason, t.id) for reason, gene in ruled_out(annotation) for t in gene.transcripts]


def described(unused: Iterable[tuple[str, str]]) -> str:
    """Reasons and ids, as a count and an example for each reason."""
    names: dict[str, list[str]] = defaultdict(list)
    for reason, name in unused:
        names[reason].append(name)
    return "; ".join(f"{reason}: {len(each)}, such as {each[0]}" for reason, each in names.items())


def report_unused(
    path: FilePath, unused: Iterable[tuple[str, str]], fate: str = "left out"
) -> None:
    if unused := list(unused):
        count = "1 transcript is" if len(unused) == 1 else f"{len(unused)} transcripts are"
        log.warning(f"{path}: {count} {fate} ({described(unused)})")
