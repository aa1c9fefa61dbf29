"""Reading frames: check a CDS against the genome, or find one in a chain of exons."""

from dataclasses import replace

import numpy as np

from pasif_micro.dna import START_CODON, Bases, GeneticCode, N, codons_at, spliced
from pasif_micro.genes import Chain, Transcript, clipped, merged, oriented, total_length

MIN_PEPTIDE = 50


def with_checked_ends(transcript: Transcript, sequence: Bases, code: GeneticCode) -> Transcript:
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
    return oriented(merged([*cds, *_stretch(onward, 0, 3)]), transcript.strand, length)


def _stretch(exons: Chain, start: int, end: int) -> Chain:
    """The genomic pieces of bases `start` to `end` of a spliced transcript."""
    pieces, passed = [], 0
    for left, right in exons:
        low, high = max(start - passed, 0), min(end - passed, right - left)
        if low < high:
            pieces.append((left + low, left + high))
        passed += right - left
    return tuple(pieces)


def has_inner_stop(transcript: Transcript, sequence: Bases, code: GeneticCode) -> bool:
    return "*" in code.protein(transcript, sequence)


def with_reading_frame(
    transcript: Transcript, sequence: Bases, code: GeneticCode
) -> Transcript | None:
    """Give spliced exons their longest open reading frame, if it has `MIN_PEPTIDE` codons.

    A frame with a stop upstream begins at its first ATG. One that is open to the 5' end may begin
    anywhere upstream, so it is left partial.
    """
    bases = spliced(sequence, transcript.exons, transcript.strand)
    codons = codons_at(bases)[: max(len(bases) - 2, 0)]
    frames = []
    for frame in range(3):
        in_frame = codons[frame::3]
        stops = (frame + 3 * np.flatnonzero(code.certain_stops[in_frame])).tolist()
        starts = frame + 3 * np.flatnonzero(in_frame == START_CODON)
        for before, stop in zip([None, *stops], [*stops, None], strict=True):
            end = len(bases) if stop is None else stop + 3
            if before is None:
                frames.append((end - frame, 0, end, frame, False, stop is not None))
            elif len(later := starts[(starts > before) & (starts < end)]):
                frames.append((end - int(later[0]), int(later[0]), end, 0, True, stop is not None))
    size, start, end, phase, has_start, has_stop = max(frames)
    if size < 3 * MIN_PEPTIDE:
        return None
    exons = oriented(transcript.exons, transcript.strand, len(sequence))
    cds = oriented(_stretch(exons, start, end), transcript.strand, len(sequence))
    return replace(transcript, cds=cds, phase=phase, has_start=has_start, has_stop=has_stop)
