"""Reading frames: check a CDS against the genome, or find one in a chain of exons."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pasif_micro.dna import START_CODON, Bases, GeneticCode, Genome, N, codons_at, spliced
from pasif_micro.genes import (
    Chain,
    Transcript,
    clipped,
    merged,
    oriented,
    spliced_part,
    total_length,
)

MIN_PEPTIDE = 50
NO_SEQUENCE = "sequence not in the genome"
PAST_THE_END = "past the end of the sequence"
INNER_STOP = "stop codon inside the CDS"
UNKNOWN_PHASE = "no phase, and several frames fit"
NO_FRAME = "no long reading frame"
NO_CERTAIN_STOP = "no CDS, and the genetic code has no certain stop"


class Settled(NamedTuple):
    """A transcript as the genome reads it, as far as it can be read, and why it cannot be."""

    transcript: Transcript
    problem: str = ""


def settled(transcript: Transcript, genome: Genome, code: GeneticCode) -> Settled:
    """Find what the file left out: the CDS, its phase or its stop codon. Confirm its ends."""
    if transcript.seqid not in genome:
        return Settled(transcript, NO_SEQUENCE)
    sequence = genome[transcript.seqid]
    if transcript.end > len(sequence):
        return Settled(transcript, PAST_THE_END)
    if transcript.cds:
        return _with_phase(transcript, sequence, code)
    if not code.certain_stops.any():
        return Settled(transcript, NO_CERTAIN_STOP)
    framed = with_reading_frame(transcript, sequence, code)
    return Settled(framed) if framed else Settled(transcript, NO_FRAME)


def _with_phase(transcript: Transcript, sequence: Bases, code: GeneticCode) -> Settled:
    first = _with_checked_ends(transcript, sequence, code)
    is_open = "*" not in code.protein(first, sequence)
    if transcript.has_phase or (first.has_start and is_open):
        return Settled(first, "" if is_open else INNER_STOP)
    others = [_with_checked_ends(replace(transcript, phase=p), sequence, code) for p in (1, 2)]
    fitting = [first] * is_open + [t for t in others if "*" not in code.protein(t, sequence)]
    fitting = [t for t in fitting if t.has_stop] or fitting
    if len(fitting) == 1:
        return Settled(replace(fitting[0], has_phase=True))
    return Settled(first, UNKNOWN_PHASE if fitting else INNER_STOP)


def _with_checked_ends(transcript: Transcript, sequence: Bases, code: GeneticCode) -> Transcript:
    """Put the stop codon inside the CDS, and note which ends the genome confirms."""
    bases = spliced(sequence, transcript.cds, transcript.strand)[transcript.phase :]
    in_frame = len(bases) % 3 == 0 and len(bases) >= 3
    has_start = transcript.has_start and transcript.phase == 0 and _codon(bases) == START_CODON
    has_stop = in_frame and bool(code.stops[_codon(bases[-3:])])
    cds, exons = transcript.cds, transcript.exons
    if in_frame and not has_stop and transcript.has_stop:
        longer = _extended(transcript, len(sequence))
        if total_length(longer) == total_length(cds) + 3:
            has_stop = bool(code.stops[_codon(spliced(sequence, longer, transcript.strand)[-3:])])
        if has_stop:
            cds, exons = longer, exons and merged([*exons, *longer])
    return replace(transcript, cds=cds, exons=exons, has_start=has_start, has_stop=has_stop)


def _codon(bases: Bases) -> int:
    first, second, third = [*bases[:3].tolist(), N, N, N][:3]
    return int(25 * first + 5 * second + third)


def _extended(transcript: Transcript, length: int) -> Chain:
    """The CDS with the next three bases of the mRNA, which may lie past an intron."""
    cds = oriented(transcript.cds, transcript.strand, length)
    exons = oriented(transcript.exons or transcript.cds, transcript.strand, length)
    onward = clipped([*exons[:-1], (exons[-1][0], length)], cds[-1][1], length)
    return oriented(merged([*cds, *spliced_part(onward, 0, 3)]), transcript.strand, length)


def with_reading_frame(
    transcript: Transcript, sequence: Bases, code: GeneticCode, is_whole: bool = False
) -> Transcript | None:
    """Give spliced exons their longest open reading frame, if it has `MIN_PEPTIDE` codons.

    A frame with a stop upstream begins at its first ATG. One that is open to the 5' end may begin
    anywhere upstream, so it is left partial, unless the transcript begins with ATG or `is_whole`.
    """
    bases = spliced(sequence, transcript.exons, transcript.strand)
    codons = codons_at(bases)[: max(len(bases) - 2, 0)]
    frames = []
    for frame in range(3):
        in_frame = codons[frame::3]
        stops = (frame + 3 * np.flatnonzero(code.certain_stops[in_frame])).tolist()
        starts = frame + 3 * np.flatnonzero(in_frame == START_CODON)
        for before, stop in zip([-1 if is_whole else None, *stops], [*stops, None], strict=True):
            end = len(bases) if stop is None else stop + 3
            if before is None:
                has_start = frame == 0 and starts[:1].tolist() == [0]
                frames.append((end - frame, 0, end, frame, has_start, stop is not None))
            elif len(later := starts[(starts > before) & (starts < end)]):
                frames.append((end - int(later[0]), int(later[0]), end, 0, True, stop is not None))
    size, start, end, phase, has_start, has_stop = max(frames, default=(0, 0, 0, 0, False, False))
    if size < 3 * MIN_PEPTIDE:
        return None
    exons = oriented(transcript.exons, transcript.strand, len(sequence))
    cds = oriented(spliced_part(exons, start, end), transcript.strand, len(sequence))
    return replace(transcript, cds=cds, phase=phase, has_start=has_start, has_stop=has_stop)
