"""A corpus: checked genes, and the regions where the absence of a gene can be believed."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from pasif_micro.dna import MASKED, Bases, GeneticCode, Genome
from pasif_micro.errors import PasifError, log
from pasif_micro.formats.fasta import write_record
from pasif_micro.formats.files import FilePath, create_text
from pasif_micro.formats.gene_writer import FeatureWriter, gene_rows, trusted_row
from pasif_micro.genes import Chain, Gene, Region, Transcript, oriented

MIN_GENES = 10
FEW_GENES = 200
_LEAST_VARIED_SHARE = 0.02


@dataclass(frozen=True)
class Corpus:
    genome: Genome
    genes: list[Gene]
    trusted: list[Region]
    code: GeneticCode
    junctions: Mapping[Region, float] = field(default_factory=dict)  # reads of each RNA-seq intron

    @property
    def trusted_bases(self) -> int:
        return sum(region.end - region.start for region in self.trusted)

    @property
    def shows_isoforms(self) -> bool:
        varied = sum(len(gene.distinct_isoforms()) > 1 for gene in self.genes)
        return varied >= _LEAST_VARIED_SHARE * len(self.genes)

    def transcripts(self) -> Iterator[Transcript]:
        """Each distinct CDS once."""
        for gene in self.genes:
            yield from gene.distinct_isoforms()

    def along_strand(self, transcript: Transcript) -> tuple[Bases, Chain]:
        """A transcript's sequence, and its CDS counted from its own strand's 5' end."""
        sequence = self.genome[transcript.seqid]
        return sequence, oriented(transcript.cds, transcript.strand, len(sequence))

    def require_genes(self, purpose: str, least: int = MIN_GENES) -> None:
        if len(self.genes) < least:
            raise PasifError(
                f"{purpose} needs at least {least} usable genes and has {len(self.genes)}; "
                f"give a larger annotation ({FEW_GENES} genes or more work well)"
            )

    def warn_if_small(self) -> None:
        if len(self.genes) < FEW_GENES:
            log.warning(f"only {len(self.genes)} genes; expect poor accuracy below {FEW_GENES}")

    def summary(self) -> dict[str, Any]:
        """What a trained part records about its data."""
        size = self.trusted_bases
        masked = sum(
            int((self.genome[r.seqid][r.start : r.end] >= MASKED).sum()) for r in self.trusted
        )
        return {
            "genes": len(self.genes),
            "isoforms": sum(1 for _ in self.transcripts()),
            "trusted_bases": size,
            "masked_fraction": round(masked / max(size, 1), 4),
        }

    def save(self, path: FilePath, non_coding: Iterable[Gene] = ()) -> None:
        """Write the GFF3 that every trainer reads."""
        with create_text(path) as out:
            writer = FeatureWriter(out)
            writer.write([trusted_row(region, self.code.number) for region in self.trusted])
            for gene in [*self.genes, *non_coding]:
                writer.write(gene_rows(gene))

    def save_proteins(self, path: FilePath) -> None:
        with create_text(path) as out:
            for gene in self.genes:
                for transcript in gene.transcripts:
                    write_record(
                        out, transcript.id, self.code.protein(transcript, self.genome[gene.seqid])
                    )
