"""The splice graph against a brute force that knows only the rules of gene structure."""

import math
from collections import defaultdict

import numpy as np
import pytest
from support import seeded

from pasif_micro.dna import encode, genetic_code
from pasif_micro.graph import gene_terms
from pasif_micro.graph.decoding import Paths, decode, paths_above
from pasif_micro.graph.edges import IS_EXON, IS_INTRON
from pasif_micro.graph.genes_model import GenesModel
from pasif_micro.graph.sites import Pieces
from pasif_micro.graph.structures import Structures, nodes_of
from pasif_micro.isoforms import locus_graph
from pasif_micro.isoforms.features import candidate_features
from pasif_micro.isoforms.locus_graph import Loci
from pasif_micro.isoforms.variants import VariantsModel
from pasif_micro.sensors import scores as column
from pasif_micro.sensors.track import Track

MIN_INTRON = 6
WORDS = ["ATG", "ATG", "GT", "GT", "GC", "AG", "AG", "TAA", "TGA", "TAG", "A", "C", "CC", "T", "TA"]


class World:
    """A short random sequence, random scores and weights, and every gene that they allow."""

    def __init__(self, seed, code_number=1):
        random = seeded(seed)
        self.dna = dna = "ATG" + "".join(random.choice(WORDS, 26)) + "TGA"
        self.code = genetic_code(code_number)
        self.stops = {1: {"TAA", "TAG", "TGA"}, 6: {"TGA"}, 2: {"TAA", "TAG", "AGA", "AGG"}}[
            code_number
        ]
        # Below zero no site is "strong", and above -3 no pair is pruned.
        table = random.integers(-700, -300, (len(dna), len(column.COLUMNS)))
        table[:, column.SITE_COLUMN_COUNT :] = random.integers(
            -500, 500, (len(dna), len(column.COLUMNS) - column.SITE_COLUMN_COUNT)
        )
        for at in range(len(dna)):
            motifs = [dna[at : at + 3] == "ATG", dna[at : at + 3] in self.stops]
            motifs += 3 * [dna[at : at + 2] in ("GT", "GC")] + 3 * [dna[at : at + 2] == "AG"]
            table[at, : column.SITE_COLUMN_COUNT][~np.array(motifs)] = column.NO_SITE
        self.scores = table / column.UNIT
        self.track = Track(encode(dna).copy(), table.astype(np.int16), np.zeros(1, np.int64))
        weights = {name: np.zeros(table.mean.shape) for name, table in gene_terms.TABLES.items()}
        weights["phase_logit"][:] = 0.4
        weights["state_sum"][IS_EXON | IS_INTRON] = 10.0
        weights["type"][IS_EXON | IS_INTRON] = self.bias = 1.5
        self.model = GenesModel(self.code, MIN_INTRON, 1000, weights)
        self.pieces = Pieces.of([(0, len(dna), False, False)])
        starts = [at for at in range(len(dna)) if dna[at : at + 3] == "ATG"]
        self.genes = {cds: self.score(cds) for at in starts for cds in self.extend((), at)}

    def extend(self, exons, start):
        dna = self.dna
        for end in range(start + 3, len(dna) + 1):
            cds = (*exons, (start, end))
            coding = "".join(dna[a:b] for a, b in cds)
            codons = [coding[at : at + 3] for at in range(0, len(coding) - 2, 3)]
            if set(codons) & self.stops:
                if len(coding) % 3 == 0 and not set(codons[:-1]) & self.stops:
                    yield cds
                return
            if dna[end : end + 2] in ("GT", "GC"):
                for acceptor in range(end + MIN_INTRON, len(dna)):
                    if dna[acceptor - 2 : acceptor] == "AG":
                        yield from self.extend(cds, acceptor)

    def score(self, cds):
        sites = (
            self.scores[cds[0][0], column.START_COLUMN]
            + self.scores[cds[-1][1] - 3, column.STOP_COLUMN]
        )
        states = read = 0
        for index, (start, end) in enumerate(cds):
            if index:
                donor = cds[index - 1][1]
                sites += self.scores[donor, column.DONOR_COLUMN + read % 3]
                sites += self.scores[start - 2, column.ACCEPTOR_COLUMN + read % 3]
                states += self.scores[donor:start, column.INTRON_COLUMN].sum()
            for at in range(start, end):
                states += self.scores[at, column.CODING_COLUMN + read % 3]
                read += 1
        return 0.4 * sites + 0.1 * states + self.bias * (2 * len(cds) - 1)

    def parses(self, after=0):
        """Every set of genes that do not overlap, with its score."""
        yield (), 0.0
        for cds, score in self.genes.items():
            if cds[0][0] >= after:
                for rest, more in self.parses(cds[-1][1]):
                    yield (cds, *rest), score + more

    def loci(self, reference):
        references = Structures.of([nodes_of(reference, 0, True, True, 0, len(self.dna))])
        return Loci(self.model, self.track, self.pieces, references), references

    def variants(self):
        """The longest gene, and the second search's candidates beside it."""
        reference = max(self.genes, key=lambda cds: sum(b - a for a, b in cds))
        weights = {name: table.mean for name, table in locus_graph.TABLES.items()}
        model = VariantsModel(self.model, weights)
        return reference, model.search(self.track, self.pieces, self.loci(reference)[1], None)


def chains(structures):
    for low, high in zip(structures.bounds, structures.bounds[1:], strict=False):
        ends = structures.position[low:high].tolist()
        yield tuple(zip(ends[::2], ends[1::2], strict=True))


WORLDS = [(seed, (1, 1, 6, 2)[seed % 4]) for seed in range(24)]


@pytest.mark.parametrize(("seed", "code"), WORLDS)
def test_best_genes_and_their_posteriors(seed, code):
    world = World(seed, code)
    parses = dict(world.parses())
    total = sum(map(math.exp, parses.values()))
    posterior = defaultdict(float)
    for genes, score in parses.items():
        for cds in genes:
            posterior[cds] += math.exp(score) / total

    found = world.model.find_genes(world.track, world.pieces)
    best = max(parses, key=parses.get)
    assert tuple(chains(found.structures)) == best
    assert found.posterior == pytest.approx([posterior[cds] for cds in best])


@pytest.mark.parametrize(("seed", "code"), WORLDS)
def test_list_of_best_transcripts(seed, code):
    world = World(seed, code)
    loci, _ = world.loci(max(world.genes, key=world.genes.get))
    graph, decoding = loci.graph, decode(loci.graph, loci.gene_scores)
    total = sum(map(math.exp, world.genes.values()))
    for cutoff in (1e-30, 0.01):
        paths = paths_above(graph, loci.gene_scores, decoding, cutoff)
        posteriors = np.exp(paths.total(loci.gene_scores) - decoding.forward[graph.sinks])
        inner = Paths(
            np.delete(paths.edges, paths.bounds[1:] - 1),
            paths.bounds - np.arange(len(paths.bounds)),
        )
        listed = dict(zip(chains(Structures.along(graph, inner)), posteriors, strict=True))
        expected = {cds: math.exp(score) / total for cds, score in world.genes.items()}
        assert listed == pytest.approx({cds: p for cds, p in expected.items() if p >= cutoff})


@pytest.mark.parametrize("seed", range(8))
def test_variants_count_the_bases_that_they_lose_gain_and_shift(seed):
    world = World(seed)
    reference, found = world.variants()

    def places(cds):
        return {at: n % 3 for n, at in enumerate(at for a, b in cds for at in range(a, b))}

    steps, firsts = found.candidates.steps, found.candidates.bounds[:-1]
    counted = np.add.reduceat(np.stack([steps.lost, steps.gained, steps.shifted], 1), firsts)
    listed, ours = list(chains(found.structures)), places(reference)
    assert listed[0] == reference
    assert len(set(listed)) == len(listed)
    for cds, counts in zip(listed, counted.tolist(), strict=True):
        theirs = places(cds)
        shifted = sum(ours[at] != theirs[at] for at in ours.keys() & theirs)
        assert counts == [len(ours.keys() - theirs), len(theirs.keys() - ours), shifted]


@pytest.mark.parametrize("seed", range(8))
def test_features_read_the_traits_of_the_sites_that_differ(seed):
    world = World(seed)
    reference, found = world.variants()
    features = candidate_features(found.candidates)

    def motifs(cds):
        return {
            "start": {cds[0][0]},
            "donor": {end for _, end in cds[:-1]},
            "acceptor": {start - 2 for start, _ in cds[1:]},
            "stop": {cds[-1][1] - 3},
        }

    def trait(at, name):
        return 0 if at is None else world.scores[at, column.TRAIT_COLUMN + column.Trait[name]]

    for row, cds in enumerate(chains(found.structures)):
        for kind, ours in motifs(reference).items():
            new, lost = motifs(cds)[kind] - ours, ours - motifs(cds)[kind]
            first, last = min(lost, default=None), max(lost, default=None)
            expected = {
                f"new_{kind}s": min(len(new), 3),
                f"new_{kind}_minor": min((trait(at, "MINOR") + 5 for at in new), default=0),
            }
            if kind in ("start", "stop"):
                expected[f"lost_{kind}_optional"] = trait(first, "OPTIONAL")
            else:
                distances = (min((abs(at - o) for o in ours), default=10_000) for at in new)
                expected[f"new_{kind}_distance"] = math.log1p(max(distances, default=0))
                expected[f"first_lost_{kind}_covered"] = trait(first, "COVERED")
                expected[f"last_lost_{kind}_usage"] = trait(last, "USAGE")
            assert {k: features[k][row] for k in expected} == pytest.approx(expected, abs=1e-5)
