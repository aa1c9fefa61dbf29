"""Cut transcripts at the gaps in their exons, since NCBI takes no exon in or across a gap."""

import re
from dataclasses import replace

from pasif_micro.dna import GAP_LENGTH, Bases, Genome, N
from pasif_micro.errors import PasifError, log
from pasif_micro.export.loci import Locus, Member
from pasif_micro.formats.gff import Row
from pasif_micro.genes import Chain, Transcript, clipped, subtracted, total_length

_GAP = re.compile(re.escape(bytes([N])) + b"{%d,}" % GAP_LENGTH)
_NOTE = "gap found within coding sequence"


def cut_at_gaps(loci: list[Locus], genome: Genome) -> list[Locus]:
    result, changed = [], []
    for locus in loci:
        pieces = [_pieces(member, genome[locus.row.seqid]) for member in locus.members]
        cut = [old for old, new in zip(locus.members, pieces, strict=True) if new != [old]]
        if cut:
            changed += cut
            locus = locus.fitted_to([piece for each in pieces for piece in each])
            if any(len(each) > 1 and each[0].is_coding for each in pieces):
                locus = replace(locus, row=_noted(locus.row, _NOTE))
        result.append(locus)
    if changed:
        log.warning(f"transcripts cut at gaps: {len(changed)}, such as {changed[0].old_id}")
    return result


def _pieces(member: Member, sequence: Bases) -> list[Member]:
    model = member.model
    if member.problem or not (gaps := _gaps(model.exons or model.cds, sequence)):
        return [member]
    between = subtracted([(model.start, model.end)], gaps)[:: -1 if model.strand == "-" else 1]
    models = [piece for start, end in between if (piece := _clipped(model, start, end))]
    if not models:
        raise PasifError(f"{member.old_id} lies in a gap, which NCBI does not allow; remove it")
    if len(models) == 1:
        return [replace(member, model=models[0])]
    models = [replace(each, id=f"{model.id}.{n}") for n, each in enumerate(models, 1)]
    pieces = []
    for each in models:
        others = " and ".join(other.id for other in models if other is not each)
        notes = [_NOTE] * bool(model.cds) + [f"the rest is in {others}"]
        pieces.append(replace(member, model=each, row=_noted(member.row, *notes)))
    return pieces


def _gaps(exons: Chain, sequence: Bases) -> Chain:
    """The runs of N that touch an exon, as far as they lie near it."""
    first = max(exons[0][0] - GAP_LENGTH, 0)
    unknown = sequence[first : exons[-1][1] + GAP_LENGTH] & N
    if not unknown.any():
        return ()
    runs = ((first + run.start(), first + run.end()) for run in _GAP.finditer(unknown.tobytes()))
    return tuple(run for run in runs if clipped(exons, *run))


def _clipped(model: Transcript, start: int, end: int) -> Transcript | None:
    """None if no exon lies between `start` and `end`, or no amino acid of a coding transcript."""
    exons, cds = clipped(model.exons or model.cds, start, end), clipped(model.cds, start, end)
    left = total_length(clipped(model.cds, 0, start))
    right = model.cds_length - left - total_length(cds)
    lost_before, lost_after = (right, left) if model.strand == "-" else (left, right)
    phase, has_stop = (model.phase - lost_before) % 3, model.has_stop and not lost_after
    if not exons or (model.cds and total_length(cds) - phase < 3 + 3 * has_stop):
        return None
    return replace(
        model,
        exons=exons,
        cds=cds,
        phase=phase,
        has_start=model.has_start and not lost_before,
        has_stop=has_stop,
        recoded=tuple(codon for codon in model.recoded if start <= codon[0] < end),
    )


def _noted(row: Row, *notes: str) -> Row:
    all_notes = [*row.attributes.get("Note", ()), *notes]
    return replace(row, attributes={**row.attributes, "Note": all_notes})
