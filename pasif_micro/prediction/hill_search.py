"""Find isoforms at given loci by hill-climbing."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from pasif_micro.dna import Stretch, strand_slice
from pasif_micro.errors import PasifError, log
from pasif_micro.genes import STRANDS, Gene, Region, Transcript, oriented
from pasif_micro.hill_climbing.climber import Climber, Settings
from pasif_micro.hill_climbing.features import LocusScorer
from pasif_micro.hill_climbing.seeds import GeneShapes, Lengths
from pasif_micro.isoforms.isoform import Isoform
from pasif_micro.model.model import Model
from pasif_micro.perceptron import Perceptron
from pasif_micro.prediction.inputs import GenomeSource, RequestedRegions, sequences_of
from pasif_micro.prediction.options import Options
from pasif_micro.prediction.transcripts import gene_id, transcript_of
from pasif_micro.running import in_order, progress

LONGEST_SEQUENCE = 100_000  # that is taken as one locus
LONGEST_LOCUS = 5_000_000
_CHANCE_STRENGTH = 4.0  # the log odds that sites on the wrong strand often reach


class HillSearch:
    def __init__(self, model: Model, options: Options) -> None:
        objective, markov = model.part("objective"), model.part("imm")
        self._scorer = model.build(lambda: LocusScorer(model.part("bssm"), markov))
        self._objective = model.build(
            lambda: Perceptron.from_arrays(objective.settings["unit"], objective.arrays, "unit")
        )
        lengths = (Lengths(*markov.settings[key]) for key in ("exon_lengths", "intron_lengths"))
        self._shapes = model.build(lambda: GeneShapes(markov.settings["exon_counts"], *lengths))
        self._code, self._options = None if options.unconstrained else model.code, options
        self._settings = Settings(
            options.footprint,
            options.maxiter,
            options.maxisoformct,
            options.max_children,
            options.threshold,
        )

    def __call__(self, stretch: Stretch) -> tuple[float, list[Isoform]]:
        """How much a strand looks like a gene, and its isoforms from the best down.

        They depend on the seed and the DNA alone.
        """
        if stretch.end - stretch.start > LONGEST_LOCUS:
            raise PasifError(f"a locus on {stretch.seqid} is over hill-climbing's limit of 5 Mb")
        bases = strand_slice(stretch.sequence, stretch.strand, stretch.start, stretch.end)
        random = np.random.default_rng([self._options.seed, zlib.crc32(bases.data)])
        locus = self._scorer(bases)
        found = Climber(
            locus, self._objective, self._shapes, self._code, self._settings, random
        ).isoforms()
        # The objective is a mean, so one chance intron would win the strand if it decided.
        donors, acceptors = ({at for ends in found for at in ends[k:-1:2]} for k in (1, 2))
        posteriors = np.append(locus.sites[0, sorted(donors)], locus.sites[1, sorted(acceptors)])
        support = np.maximum(-np.log(1.00001 - posteriors) - _CHANCE_STRENGTH, 0).sum()
        return support + len(found) / 1000, [
            Isoform(
                score, tuple(pairwise(stretch.start + end for end in ends))[::2], 0, True, True, []
            )
            for ends, score in sorted(found.items(), key=lambda item: -item[1])
        ]


def climb_loci(
    model: Model, genome: GenomeSource, options: Options, loci: Sequence[Region] | None
) -> Iterator[Gene]:
    """At most one gene for each locus. Where both strands are open, the one whose isoforms
    use more strong sites has it. Scores are the objective's, not probabilities."""
    search = HillSearch(model, options)

    def work(strands: list[Stretch]) -> Gene | None:
        results = [(stretch, search(stretch)) for stretch in strands]
        stretch, (_, isoforms) = max(results, key=lambda result: result[1][0])
        isoforms = isoforms[: 1 if options.preset == "primary" else options.max_isoforms]
        if not isoforms:
            return None
        name, beside = gene_id(options.id_prefix, stretch, isoforms[0].cds), isoforms[0].cds
        transcripts = [
            transcript_of(
                f"{name}.{number + 1}", isoform, stretch, model.code, beside if number else None
            )
            for number, isoform in enumerate(isoforms)
        ]
        return Gene(
            name, tuple(map(_without_frame, transcripts) if options.unconstrained else transcripts)
        )

    names: set[str] = set()
    with progress("climbing", "locus") as bar:
        for gene in in_order(work, _loci(genome, loci), options.threads):
            bar.update()
            if gene and gene.id not in names:  # overlapping loci may hold the same gene
                names.add(gene.id)
                yield gene
    log.info(f"found {len(names)} genes")


def _without_frame(transcript: Transcript) -> Transcript:
    attributes = {"tag": transcript.attributes["tag"]}
    return replace(
        transcript,
        cds=(),
        exons=transcript.cds,
        protein="",
        coding_sequence="",
        attributes=attributes,
    )


def _loci(genome: GenomeSource, loci: Sequence[Region] | None) -> Iterator[list[Stretch]]:
    selection = RequestedRegions(loci or (), "loci")
    loci_on: dict[str, list[Region]] = {}
    for locus in sorted(set(loci or ())):
        loci_on.setdefault(locus.seqid, []).append(locus)
    for seqid, sequence in sequences_of(genome):
        length = len(sequence)
        if loci is None and length > LONGEST_SEQUENCE:
            raise PasifError(
                f"{seqid} has {length} bases, too many for one locus; hill-climbing needs "
                f"--loci or --annotation for sequences over {LONGEST_SEQUENCE}"
            )
        for strand in STRANDS:
            selection.on(seqid, length, strand)
        for _, start, end, wanted in (
            [Region(seqid, 0, length)] if loci is None else loci_on.get(seqid, [])
        ):
            strands = [strand for strand in STRANDS if wanted in (strand, ".")]
            yield [
                Stretch(seqid, sequence, s, *oriented([(start, end)], s, length)[0])
                for s in strands
            ]
    selection.finish()
