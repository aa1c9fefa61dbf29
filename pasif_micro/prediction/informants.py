"""What a search is told beside the DNA."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from pasif_micro.dna import GeneticCode, Stretch
from pasif_micro.evidence.on_track import with_evidence
from pasif_micro.evidence.placing import collect
from pasif_micro.evidence.strands import Evidence
from pasif_micro.formats.files import FilePath
from pasif_micro.formats.intron_support import INTRON_PROTEINS, INTRON_READS
from pasif_micro.genes import Interval, Transcript, introns_of, oriented
from pasif_micro.prediction.arguments import files_of
from pasif_micro.prediction.inputs import GenomeSource, whole
from pasif_micro.sensors.scores import Sensors
from pasif_micro.sensors.track import SignalSource, Track, score_stretches

EvidenceFiles = FilePath | Sequence[FilePath] | None


class Informants(NamedTuple):
    signals: SignalSource | None = None  # of a whole-genome alignment
    evidence: Evidence | None = None

    def track(self, sensors: Sensors, stretches: Sequence[Stretch]) -> Track:
        track = score_stretches(sensors, stretches, self.signals)
        return with_evidence(track, stretches, self.evidence)

    def is_in_intron(self, seqid: str, strand: str, interval: Interval) -> bool:
        own = self.evidence.strands.get((seqid, strand)) if self.evidence else None
        return own is not None and own.spans(interval)

    def with_support(self, transcript: Transcript, length: int) -> Transcript:
        """With the reads and the proteins of each intron, on a sequence of `length`."""
        introns = introns_of(transcript.exons or transcript.cds)
        if self.evidence is None or not introns:
            return transcript
        own = self.evidence.strands.get((transcript.seqid, transcript.strand))
        counts = own.intron_counts if own else {}
        found = [counts.get(oriented([i], transcript.strand, length)[0], (0, 0)) for i in introns]
        reads, proteins = ([*map(str, column)] for column in zip(*found, strict=True))
        attributes = {**transcript.attributes}
        if self.evidence.has_reads:
            attributes[INTRON_READS] = reads
        if self.evidence.has_proteins:
            attributes[INTRON_PROTEINS] = proteins
        return replace(transcript, attributes=attributes)


DNA_ALONE = Informants()


def evidence_for(genome: GenomeSource, files: EvidenceFiles, code: GeneticCode) -> Evidence | None:
    """It holds the genome that it was checked against, which need not be read again."""
    if not (paths := files_of(files)):
        return None
    sequences = whole(genome)
    return Evidence(collect(paths, sequences), sequences, code)
