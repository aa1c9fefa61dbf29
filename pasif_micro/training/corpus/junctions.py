"""Add RNA-seq junctions to a corpus."""

from collections import defaultdict
from dataclasses import replace

from pasif_micro.errors import FormatError
from pasif_micro.evidence.placing import collect
from pasif_micro.formats.evidence.tally import Kind, Tally
from pasif_micro.formats.files import FilePath
from pasif_micro.genes import Region
from pasif_micro.training.corpus.corpus import Corpus


def with_junctions(corpus: Corpus, path: FilePath | None) -> Corpus:
    if path is None:
        return corpus
    corpus = with_reads(corpus, collect([path], corpus.genome))
    if not corpus.junctions:
        raise FormatError(path, None, "it holds proteins alone, and junctions come from RNA-seq")
    return corpus


def with_reads(corpus: Corpus, tally: Tally) -> Corpus:
    reads: dict[Region, float] = defaultdict(float)
    for finding, count in tally.counts.items():
        if finding.kind == Kind.INTRON:
            for strand in finding.strands:
                reads[Region(finding.seqid, finding.start, finding.end, strand)] += count
    return replace(corpus, junctions=dict(reads))
