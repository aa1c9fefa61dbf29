"""Turn the search's candidates into transcripts on the genome."""

import re
from dataclasses import replace

import numpy as np

from pasif_micro.dna import GAP_LENGTH, Bases, GeneticCode, N, Stretch, decode, spliced
from pasif_micro.events import differences, is_decay_target
from pasif_micro.genes import Chain, Transcript, oriented
from pasif_micro.isoforms.isoform import Isoform

_UNSAFE_IN_ID = re.compile(r"[^A-Za-z0-9_.:|+-]")


def transcript_of(
    name: str,
    isoform: Isoform,
    stretch: Stretch,
    code: GeneticCode,
    beside: Chain | None,
) -> Transcript:
    """`beside` is the CDS that an alternative is compared with."""
    seqid, sequence, strand, _, _ = stretch
    cds = oriented(isoform.cds, strand, len(sequence))
    step = -1 if strand == "-" else 1
    attributes: dict[str, list[str]] = {"tag": ["primary" if beside is None else "alternative"]}
    if beside:
        attributes["events"] = differences(beside, isoform.cds) or ["alternative_stop"]
    if isoform.has_stop and is_decay_target(isoform.exons or beside or isoform.cds, isoform.cds):
        attributes["nmd_target"] = ["true"]
    if len(cds) > 1:
        if introns := isoform.part_probabilities[1::2][::step]:
            attributes["intron_probabilities"] = [f"{probability:.3f}" for probability in introns]
        if np.count_nonzero(sequence[cds[0][0] : cds[-1][1]] & N) >= GAP_LENGTH:
            attributes["spans_gap"] = ["true"]
    transcript = Transcript(
        name,
        seqid,
        strand,
        cds,
        oriented(isoform.exons, strand, len(sequence)),
        phase=isoform.phase,
        has_start=isoform.has_start,
        has_stop=isoform.has_stop,
        probability=isoform.probability,
        cds_probabilities=tuple(isoform.part_probabilities[::2][::step]),
        attributes=attributes,
    )
    return with_sequences(transcript, sequence, code)


def with_sequences(transcript: Transcript, sequence: Bases, code: GeneticCode) -> Transcript:
    bases = spliced(sequence, transcript.cds, transcript.strand)[transcript.phase :]
    protein = code.protein(transcript, sequence)
    return replace(transcript, coding_sequence=decode(bases), protein=protein)


def id_word(text: str) -> str:
    """Text that every reader of GFF3, GTF and FASTA takes as one and the same word."""
    return _UNSAFE_IN_ID.sub(lambda found: f"~{ord(found[0]):02X}", text)


def gene_id(prefix: str, stretch: Stretch, cds: Chain) -> str:
    start = oriented(cds, stretch.strand, len(stretch.sequence))[0][0]
    return id_word(f"{prefix}_{stretch.seqid}_{start + 1}{'f' if stretch.strand == '+' else 'r'}")
