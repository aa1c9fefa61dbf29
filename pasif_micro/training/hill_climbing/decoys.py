"""False structures: true ones with a few splice sites moved."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from pasif_micro.annotation.assembly import check_assembly
from pasif_micro.dna import Genome
from pasif_micro.formats.annotation import read_annotation
from pasif_micro.formats.fasta import read_genome
from pasif_micro.formats.files import FilePath
from pasif_micro.genes import Gene
from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.corpus.culling import culled

DECOY_OF = "decoy_of"
MOST_MOVED = 5
FURTHEST_MOVE = 5
_ATTEMPTS = 50


def make_decoys(corpus: Corpus, seed: int = 0) -> list[Gene]:
    """A decoy of each spliced gene's primary. None equals a true isoform."""
    random, decoys = np.random.default_rng(seed), []
    moves = np.setdiff1d(np.arange(-FURTHEST_MOVE, FURTHEST_MOVE + 1), [0])
    for gene in corpus.genes:
        real = np.ravel(gene.primary.cds)
        sites = np.arange(1, len(real) - 1)
        for _ in range(_ATTEMPTS if len(sites) else 0):
            count = random.integers(1, min(MOST_MOVED, len(sites)) + 1)
            ends = real.copy()
            ends[random.choice(sites, count, replace=False)] += random.choice(moves, count)
            cds = tuple(pairwise(ends.tolist()))[::2]
            if (np.diff(ends) > 0).all() and all(cds != t.cds for t in gene.transcripts):
                decoy = replace(gene.primary, id=f"{gene.primary.id}.decoy", cds=cds, exons=())
                decoys.append(Gene(f"{gene.id}.decoy", (decoy,), {DECOY_OF: [gene.id]}))
                break
    return decoys


def load_structures(
    genome_path: FilePath, paths: Sequence[FilePath], code_number: int
) -> tuple[Genome, list[Gene]]:
    """Culled genes, and decoys as they are."""
    genome, structures = read_genome(genome_path), []
    lengths = {name: len(sequence) for name, sequence in genome.items()}
    for path in paths:
        annotation = read_annotation(path)
        decoys = [gene for gene in annotation.genes if DECOY_OF in gene.attributes]
        annotation.genes = [gene for gene in annotation.genes if DECOY_OF not in gene.attributes]
        if annotation.genes or not decoys:
            structures += culled(genome, annotation, code_number, "complete").genes
        check_assembly(path, decoys, lengths)
        structures += [gene for gene in decoys if gene.end <= lengths.get(gene.seqid, 0)]
    return genome, structures
