"""Train the PASIF paper's sensors, and describe structures with them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from pasif_micro.corpus.corpus import Corpus, by_sequence
from pasif_micro.corpus.decoys import DECOY_OF
from pasif_micro.dna import START_CODON, Bases, Genome, N, codons_at, spliced, strand_slice
from pasif_micro.errors import PasifError
from pasif_micro.formats.bssm_file import WINDOW, SiteModel
from pasif_micro.formats.feature_table import STRUCTURE, FeatureTable
from pasif_micro.formats.model_file import Part
from pasif_micro.genes import STRANDS, Gene, Region, Transcript, introns_of, oriented, subtracted
from pasif_micro.model import Model
from pasif_micro.ranking.structure_features import CONTEXT, FEATURES, LocusScorer
from pasif_micro.sensors import bssm, imm, rho
from pasif_micro.sensors.bssm import FLANK

_FEWEST_SITES = 5  # of each phase
_FEWEST_GC_SITES = 20
_MOST_FALSE_A_GENE = 60  # of each class; this bounds memory where introns are long
_MOST_BASES = 30_000_000
_MOST_EXONS = 40
_STRINGENCY = {"donor": 0.3, "acceptor": 0.3, "coding": 0.5}
_PSEUDO_WINDOWS = 150


def _padded(corpus: Corpus, transcript: Transcript) -> tuple[Bases, NDArray[np.int64]]:
    """A CDS span with a window's room on each side, and its exons' ends on that."""
    sequence, cds = corpus.along_strand(transcript)
    start, end = cds[0][0] - WINDOW, cds[-1][1] + WINDOW
    real = strand_slice(sequence, transcript.strand, max(start, 0), end)
    padding = (max(-start, 0), max(end - len(sequence), 0))
    return np.pad(real, padding, constant_values=N), np.array(cds) - start


def _windows(bases: Bases, places: NDArray[np.int64]) -> Bases:
    windows = bases[places[:, None] + np.arange(-FLANK, WINDOW - FLANK)]
    return windows[(windows != N).all(1)]


def _distinct(pieces: list[Bases]) -> Bases:
    rows = np.concatenate([np.empty((0, WINDOW), np.uint8), *pieces])
    return np.unique(rows.view(f"V{WINDOW}")).view(np.uint8).reshape(-1, WINDOW)


def site_windows(corpus: Corpus, seed: int = 0) -> dict[str, list[Bases]]:
    """For each kind of site, the distinct windows of each of the seven hypotheses."""
    random = np.random.default_rng(seed)
    found: dict[tuple[str, int], list[Bases]] = defaultdict(list)
    for gene in corpus.genes:
        bases, exons = _padded(corpus, gene.primary)
        lengths = exons[:, 1] - exons[:, 0]
        read = np.cumsum(lengths) - gene.primary.phase
        classes = np.full(len(bases), -1)
        classes[exons[0, 0] : exons[-1, 1]] = 6
        for (start, end), total in zip(exons, read, strict=True):
            classes[start:end] = 3 + np.arange(total - (end - start), total) % 3
        for name in bssm.MOTIFS:
            sites = exons[1:, 0] - 2 if name == "ag_acceptor" else exons[:-1, 1]
            labels = classes.copy()
            labels[sites] = read[:-1] % 3
            places = bssm.motif_places(bases, name)
            for label in range(7):
                chosen = places[labels[places] == label]
                if label >= 3 and len(chosen) > _MOST_FALSE_A_GENE:
                    chosen = random.choice(chosen, _MOST_FALSE_A_GENE, replace=False)
                if len(chosen):
                    found[name, label].append(_windows(bases, chosen))
    return {name: [_distinct(found[name, label]) for label in range(7)] for name in bssm.MOTIFS}


def train_bssm(corpus: Corpus, classes: int = 7, seed: int = 0) -> Model:
    """A GC donor model is made only where there are enough of them."""
    random, models = np.random.default_rng(seed), {}
    for name, sets in site_windows(corpus, seed).items():
        sizes = [len(windows) for windows in sets[:3]]
        if min(sizes) < (_FEWEST_GC_SITES if name == "gc_donor" else _FEWEST_SITES):
            if name == "gc_donor":
                continue
            raise PasifError(
                f"the splice site models need {_FEWEST_SITES} introns of each phase, and the genes "
                f"have {', '.join(map(str, sizes))}; give more spliced genes"
            )
        for label, size in enumerate([*sizes, max(sizes)], 3):
            sets[label] = random.permutation(sets[label])[:size]
        pooled = [np.concatenate(sets[:3]), np.concatenate(sets[3:])]
        models[name] = bssm.estimate(sets if classes == 7 else pooled)
    return Model({"bssm": bssm.bssm_part(models, corpus.summary() | {"seed": seed})}, "the BSSM")


def imported_bssm(models: Mapping[str, SiteModel]) -> Model:
    return Model({"bssm": bssm.bssm_part(models, {"from": "a .bssm file"})})


def _sample(pieces: Iterable[Bases]) -> Bases:
    """Pieces joined by N, up to a limit."""
    joined, size = [np.full(WINDOW, N, np.uint8)], 0
    for piece in pieces:
        joined += [piece[:_MOST_BASES], joined[0][:3]]
        if (size := size + len(piece)) > _MOST_BASES:
            break
    return np.concatenate([*joined, joined[0]])


def _intergenic(corpus: Corpus) -> Iterator[Bases]:
    genic = by_sequence(Region(gene.seqid, *gene.coding_span) for gene in corpus.genes)
    for seqid, trusted in by_sequence(corpus.trusted).items():
        for span in subtracted(trusted, genic[seqid]):
            yield from (spliced(corpus.genome[seqid], [span], strand) for strand in STRANDS)


def train_imm(corpus: Corpus) -> Model:
    """The Markov chains, the contexts of start and stop codons, and the shapes of genes."""
    corpus.require_genes("imm-train")
    genome, primaries = corpus.genome, [gene.primary for gene in corpus.genes]
    in_frame = (spliced(genome[t.seqid], t.cds, t.strand)[t.phase :] for t in primaries)
    introns = [(t, intron) for t in primaries for intron in introns_of(t.cds)]
    between = _sample(_intergenic(corpus))
    counts = [
        *imm.hexamer_counts(_sample(bases[: len(bases) // 3 * 3] for bases in in_frame), 3),
        *imm.hexamer_counts(_sample(spliced(genome[t.seqid], [i], t.strand) for t, i in introns)),
        *imm.hexamer_counts(between),
    ]
    arrays = {"chains": np.stack([imm.interpolate(each) for each in counts]).astype(np.float32)}
    arrays |= _codon_contexts(corpus, primaries, between)

    exon_counts = np.bincount([min(len(t.cds), _MOST_EXONS) for t in primaries], minlength=2)
    exon_lengths = [end - start for t in primaries for start, end in t.cds]
    intron_lengths = [end - start for _, (start, end) in introns] or [rho.MIN_INTRON]
    short, usual, long = np.quantile(intron_lengths, [0.01, 0.95, 0.995]).astype(int).tolist()
    settings = {
        "genetic_code": corpus.code.number,
        "exon_counts": exon_counts.tolist(),
        "exon_lengths": np.quantile(exon_lengths, [0.005, 0.5, 0.995]).astype(int).tolist(),
        "intron_lengths": [short * 9 // 10, int(np.median(intron_lengths)), long],
        "rho_intron_limits": [
            min(short, rho.MIN_INTRON),
            int(np.clip(usual, rho.MAX_INTRON, CONTEXT)),
        ],
    }
    return Model({"imm": Part(arrays, settings, corpus.summary())}, "the IMM")


def _codon_contexts(
    corpus: Corpus, primaries: list[Transcript], between: Bases
) -> dict[str, NDArray]:
    """Two-class chains around true codons and intergenic ones. On the coding side, where the Markov
    chains already speak, both classes are alike."""
    true: dict[str, list[Bases]] = {"start": [], "stop": []}
    for transcript in primaries:
        bases, exons = _padded(corpus, transcript)
        true["start"].append(_windows(bases, exons[:1, 0])[: transcript.has_start])
        true["stop"].append(_windows(bases, exons[-1:, 1] - 3)[: transcript.has_stop])
    codons = codons_at(between[: 3_000_000 + WINDOW])[:-WINDOW]
    motifs = {"start": codons == START_CODON, "stop": corpus.code.stops[codons]}
    contexts = {}
    for name, silent in (("start", slice(FLANK + 30, None)), ("stop", slice(1, FLANK - 3))):
        counts = bssm.pair_counts(_windows(between, np.flatnonzero(motifs[name]))) + 1
        matrices = np.full((2, WINDOW, 4, 4), 0.25)
        matrices[1, 1:] = counts / counts.sum(2, keepdims=True)
        counts = bssm.pair_counts(_distinct(true[name])) + _PSEUDO_WINDOWS * matrices[1, 1:]
        matrices[0, 1:] = counts / counts.sum(2, keepdims=True)
        matrices[0, silent] = matrices[1, silent]
        contexts[name] = matrices.astype(np.float32)
    return contexts


def structure_table(
    model: Model, genome: Genome, structures: Sequence[Gene], stringent: bool = False
) -> FeatureTable:
    """The six features of each spliced gene's primary, and of each decoy."""
    scorer = model.build(lambda: LocusScorer(model.part("bssm"), model.part("imm")))
    genes = [gene for gene in structures if len(gene.primary.cds) > 1]
    if not genes:
        raise PasifError("none of the genes has an intron, so there is nothing to describe")
    values = np.empty((len(genes), len(FEATURES)), np.float32)
    for row, gene in zip(values, genes, strict=True):
        sequence = genome[gene.seqid]
        ends = np.ravel(oriented(gene.primary.cds, gene.strand, len(sequence)))
        start = max(ends[0] - CONTEXT, 0)
        locus = scorer(strand_slice(sequence, gene.strand, start, ends[-1] + CONTEXT))
        row[:] = locus.features(ends[None] - start)
    labels = np.array([DECOY_OF not in gene.attributes for gene in genes])
    table = FeatureTable(
        np.array([gene.primary.id for gene in genes], object),
        np.array([(gene.attributes.get(DECOY_OF) or [gene.id])[0] for gene in genes], object),
        np.full(len(genes), STRUCTURE, object),
        labels,
        np.zeros(len(genes), np.int64),
        values,
        FEATURES,
    )
    if not stringent:
        return table
    clear = np.all(
        [values[:, FEATURES.index(name)] >= least for name, least in _STRINGENCY.items()], 0
    )
    failed = set(table.groups[labels & ~clear])
    return table.only(np.array([group not in failed for group in table.groups]))
