"""Each bundled model is whole, and finds real genes from start codon to stop codon."""

import pytest
from support import DATA, SMALL_GENES, SMALL_GENOME

import pasif_micro
from pasif_micro.evaluation.inputs import read_genes
from pasif_micro.formats.fasta import read_genome
from pasif_micro.genes import clipped
from pasif_micro.model.model import BUNDLED
from pasif_micro.species import SPECIES

PLANT = SMALL_GENOME, SMALL_GENES
FLY = DATA / "fly-genome.fa.gz", DATA / "derived" / "fly-genes.gff3.gz"
HUMAN = DATA / "human.fa.gz", DATA / "human.gff3.gz"
# The sample data hold no worm, so its model is held to the simplest genes of a plant.
KNOWN = {"arabidopsis": (PLANT, 21), "fly": (FLY, 15), "worm": (PLANT, 4), "human": (HUMAN, 2)}
KNOWN |= {"mouse": (HUMAN, 2), "general": (PLANT, 15)}


def agrees(predicted, known):
    """Exactly; but the fly's genes come from ESTs, and most stop short of an end."""
    low, high = known.cds[0][0], known.cds[-1][1]
    seen = clipped(predicted.cds, low, high) if not known.complete else predicted.cds
    return (predicted.strand, seen) == (known.strand, known.cds)


@pytest.mark.parametrize("species", SPECIES)
def test_known_genes_are_found_exactly(species):
    (genome, genes), least = KNOWN[species]
    sequences = read_genome(genome)
    known = [t for gene in read_genes(genes, sequences).genes for t in gene.transcripts]
    found = pasif_micro.predict(pasif_micro.Model.bundled(species), sequences)
    assert sum(any(agrees(gene.primary, t) for t in known) for gene in found) >= least


@pytest.mark.parametrize("species", SPECIES)
def test_models_are_whole_and_small(species):
    model = pasif_micro.Model.bundled(species)
    climbing = set() if model.is_general else {"bssm", "imm", "objective"}
    from_reads = {"evidence_ranker"} if species in ("arabidopsis", "fly", "worm") else set()
    usual = {"net", "graph", "utrs", "ranker"}
    assert set(model.parts) - {"profile"} == usual | climbing | from_reads
    assert (BUNDLED / f"{species}.pasif").stat().st_size < 4_000_000
