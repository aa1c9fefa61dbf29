"""Add RNA-seq junctions to a corpus."""

from dataclasses import replace

from pasif_micro.annotation.assembly import name_mismatch
from pasif_micro.dna import decode, spliced
from pasif_micro.errors import FormatError, log
from pasif_micro.formats.files import FilePath
from pasif_micro.formats.junctions import read_junctions
from pasif_micro.genes import Region
from pasif_micro.training.corpus.corpus import Corpus

# Unfiltered files hold much noise, and an intron with no strand is wrong on one of the two.
_LEAST_SPLICED_SHARE = 0.25


def with_junctions(corpus: Corpus, path: FilePath | None) -> Corpus:
    if path is None:
        return corpus
    reads = read_junctions(path)
    placed = [intron for intron in reads if intron.seqid in corpus.genome]
    if not placed:
        raise name_mismatch(path, (intron.seqid for intron in reads), corpus.genome)

    def is_spliced(intron: Region) -> bool:
        seqid, start, end, strand = intron
        if not start + 4 <= end <= len(corpus.genome[seqid]):
            return False
        ends = spliced(corpus.genome[seqid], ((start, start + 2), (end - 2, end)), strand)
        return decode(ends) in ("GTAG", "GCAG")

    spliced_count = sum(map(is_spliced, placed))
    if spliced_count < _LEAST_SPLICED_SHARE * len(placed):
        raise FormatError(
            path,
            None,
            f"only {spliced_count} of {len(placed)} introns run from GT or GC to AG; they are for "
            "another assembly, or their rows do not give each intron's first and last base",
        )
    log.info(f"learning from {len(placed)} RNA-seq junctions")
    return replace(corpus, junctions={intron: reads[intron] for intron in placed})
