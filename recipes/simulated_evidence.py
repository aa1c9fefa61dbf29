"""Evidence of the kinds and depths that the training sets lack, made from their genes.

The rates of error are those of the real files beside their annotations: most false junctions share
a site with a true one or skip an exon, and have a small share of its reads.
"""

import re
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from pasif_micro.dna import decode, strand_slice
from pasif_micro.formats.evidence.tally import Finding, Kind, Tally, chain_finding
from pasif_micro.genes import Chain, Gene, Interval, Transcript, bases_before, introns_of, oriented
from pasif_micro.training.corpus.corpus import Corpus

_DONOR, _ACCEPTOR = re.compile("(?=GT[AG][AC]?[AG])"), re.compile("(?<=[CT].[CT]AG)")
_SHIFT = 90  # how far from a true site a false one is sought


def thinned(tally: Tally, share: float, random: Generator) -> Tally:
    result = Tally()
    for finding, count in tally.counts.items():
        result.add(finding, random.binomial(int(count), share), tally.outer_ends.get(finding))
    return result


def joined(*tallies: Tally) -> Tally:
    result = Tally()
    for tally in tallies:
        result.update(tally)
    return result


class Simulator:
    def __init__(self, corpus: Corpus, seed: int) -> None:
        self._corpus, self.random = corpus, np.random.default_rng(seed)

    def _along(self, transcript: Transcript, chain: Chain) -> Chain:
        length = len(self._corpus.genome[transcript.seqid])
        return oriented(chain, transcript.strand, length)

    def _finding(self, of: Transcript, span: Interval, kind: Kind, phase: int = 0) -> Finding:
        return Finding(of.seqid, *self._along(of, (span,))[0], of.strand, kind, phase)

    def _site_near(self, of: Transcript, motif: re.Pattern[str], at: int, reach: int) -> int:
        low = max(at - reach, 0)
        text = decode(strand_slice(self._corpus.genome[of.seqid], of.strand, low, at + reach))
        places = np.array([low + found.start() for found in motif.finditer(text)] + [at])
        chances = 1 / (abs(places - at) + reach / 6) * (places != at) + 1e-9
        return int(self.random.choice(places, p=chances / chances.sum()))

    def _miss_spliced(self, of: Transcript, introns: Chain, retains: bool = False) -> Chain:
        """With one error."""
        index, kind = int(self.random.integers(len(introns))), self.random.random()
        (start, end), before, after = introns[index], introns[:index], introns[index + 1 :]
        if retains and kind < 0.5:
            return before + after
        if kind > 0.85 and after:
            return (*before, (start, after[0][1]), *after[1:])
        reach = _SHIFT if self.random.random() < 0.7 else max((end - start) // 2, _SHIFT)
        if self.random.random() < 0.45:
            start = self._site_near(of, _DONOR, start, reach)
        else:
            end = self._site_near(of, _ACCEPTOR, end, reach)
        changed = (*before, (start, end), *after)
        return changed if (np.diff(np.ravel(changed)) > 10).all() else introns

    def _expressed(self, depth: float, silent: float) -> Iterator[tuple[Transcript, float]]:
        for gene in self._corpus.genes:
            if self.random.random() > silent:
                level = depth * np.exp(self.random.normal(0, 1.9))
                yield from zip(gene.transcripts, level * self._usage(gene), strict=True)

    def _usage(self, gene: Gene) -> np.ndarray:
        """Isoforms that share their CDS with others tend to be the main ones."""
        copies = [sum(t.cds == o.cds for o in gene.transcripts) for t in gene.transcripts]
        lengths = np.array([t.cds_length / gene.primary.cds_length for t in gene.transcripts])
        shares = np.exp(self.random.normal(0, 1.8, len(copies))) * copies * lengths.clip(max=1) ** 2
        return shares / shares.sum()

    def short_reads(self, depth: float, silent: float = 0.2) -> Tally:
        tally = Tally()
        for transcript, level in self._expressed(depth, silent):
            introns = introns_of(self._along(transcript, transcript.exons or transcript.cds))
            for intron in introns:
                reads = self.random.poisson(level * np.exp(self.random.normal(0, 0.6)))
                tally.add(self._finding(transcript, intron, Kind.INTRON), reads)
                reads = self.random.poisson(level * 10 ** self.random.uniform(-4.5, -1.2))
                for false in set(self._miss_spliced(transcript, introns) if reads else ()):
                    if false not in introns:
                        tally.add(self._finding(transcript, false, Kind.INTRON), reads)
        return tally

    def false_junctions(self, count: int) -> Tally:
        """At one read each; half of them lie anywhere, and half beside true ones."""
        tally, genes = Tally(), self._corpus.genes
        for index in self.random.integers(len(genes), size=count):
            transcript = genes[index].primary
            cds = self._along(transcript, transcript.cds)
            if len(cds) > 1 and self.random.random() < 0.5:
                false = set(self._miss_spliced(transcript, introns_of(cds))) - set(introns_of(cds))
            else:
                start = int(self.random.integers(cds[0][0] - 1000, cds[-1][1] + 1000))
                end = start + int(np.exp(self.random.uniform(4.5, 7.5)))
                length = len(self._corpus.genome[transcript.seqid])
                if start < 100 or end > length - 100:
                    continue
                start = self._site_near(transcript, re.compile("(?=GT)"), start, 30)
                false = {(start, self._site_near(transcript, re.compile("(?<=AG)"), end, 30))}
            for intron in false:
                tally.add(self._finding(transcript, intron, Kind.INTRON), 1)
        return tally

    def long_reads(self, depth: float, assembled: bool = False) -> Tally:
        """A third of them lack some of their 5' end. An assembly has the commoner chains, once."""
        tally = Tally()
        for transcript, level in self._expressed(depth, 0.25):
            exons = self._along(transcript, transcript.exons or transcript.cds)
            whole = introns_of(exons)
            errors = 10 ** self.random.uniform(-2.7, -0.9, min(len(whole), 4))
            forms = [
                (whole, 1.0),
                *((self._miss_spliced(transcript, whole, True), e) for e in errors),
            ]
            forms += [(whole[n:], 0.5 / len(whole)) for n in range(1, len(whole)) if not assembled]
            for introns, share in forms:
                reads = self.random.poisson(level * share)
                if not introns or reads < 1 + assembled or (assembled and share < 0.04):
                    continue
                is_cut = (
                    share != 1 and len(introns) < len(whole) and introns == whole[-len(introns) :]
                )
                first = exons[-len(introns) - 1][0] + 1 if is_cut else exons[0][0]
                if not first < introns[0][0] < introns[-1][1] < exons[-1][1]:
                    continue
                kind = Kind.TRANSCRIPT_CHAIN if assembled else Kind.READ_CHAIN
                chain = self._along(transcript, introns)
                ends = self._along(transcript, ((first, exons[-1][1]),))[0]
                finding = chain_finding(transcript.seqid, chain, transcript.strand, kind)
                tally.add(finding, 1 if assembled else reads, ends)
                for intron in introns:
                    tally.add(self._finding(transcript, intron, Kind.INTRON), reads)
        return tally

    def _bridge(self, of: Transcript, exon: Interval) -> Interval | None:
        """An intron of whole codons inside an exon, where a relative's protein is shorter."""
        text = decode(strand_slice(self._corpus.genome[of.seqid], of.strand, *exon))
        donors = [found.start() for found in _DONOR.finditer(text)]
        if not donors:
            return None
        start = int(self.random.choice(donors))
        ends = np.array([found.start() for found in _ACCEPTOR.finditer(text)], int)
        ends = ends[(ends >= start + 39) & ((ends - start) % 3 == 0)]
        if not len(ends):
            return None
        chances = 1.0 / (ends - start) ** 2
        return exon[0] + start, exon[0] + int(self.random.choice(ends, p=chances / chances.sum()))

    def proteins(self, depth: float, with_pieces: bool) -> Tally:
        """Alignments fray at a protein's ends, and relatives' gene models have their own errors."""
        tally, random = Tally(), self.random
        for transcript, level in self._expressed(depth, 0.15):
            cds = self._along(transcript, transcript.cds)
            introns, level = introns_of(cds), min(level, 1.5 * depth)

            def add(span: Interval, kind: Kind, chance: float, phase: int = 0) -> None:
                if random.random() < chance:
                    count = random.poisson(level * random.uniform(0.2, 1))  # noqa: B023
                    tally.add(self._finding(transcript, span, kind, phase), count)  # noqa: B023

            for index, intron in enumerate(introns):
                add(intron, Kind.PROTEIN_INTRON, 0.9 if 0 < index < len(introns) - 1 else 0.72)
            add((cds[0][0], cds[0][0] + 3), Kind.START, 0.55 * transcript.has_start)
            add((cds[-1][1] - 3, cds[-1][1]), Kind.STOP, 0.65 * transcript.has_stop)
            for piece, read in zip(cds, bases_before(cds, transcript.phase), strict=False):
                chance = 0.65 if piece in (cds[0], cds[-1]) else 0.9
                add(piece, Kind.CODING, chance * with_pieces, -read % 3)
            for span, kind in self._misaligned(transcript, cds, min(level / 10, 1.5) ** 0.5):
                count = min(random.zipf(3), level // 2 + 1)
                tally.add(self._finding(transcript, span, kind), count)
        return tally

    def _misaligned(
        self, of: Transcript, cds: Chain, rate: float
    ) -> Iterator[tuple[Interval, Kind]]:
        introns, random = introns_of(cds), self.random
        for _ in range(random.poisson(0.25 * rate * len(introns))):
            for false in set(self._miss_spliced(of, introns)) - set(introns):
                yield false, Kind.PROTEIN_INTRON
        for exon in cds:
            for _ in range(random.poisson(rate * (exon[1] - exon[0]) / 1800)):
                if bridge := self._bridge(of, exon):
                    yield bridge, Kind.PROTEIN_INTRON
        for _ in range(random.poisson(rate)):
            at = self._site_near(of, re.compile("(?=ATG)"), cds[0][0], 300)
            if at != cds[0][0] and (at - cds[0][0]) % 3 == 0:
                yield (at, at + 3), Kind.START
