"""Describe genes and decoys by the PASIF paper's six features."""

from collections.abc import Sequence

import numpy as np

from pasif_micro.dna import Genome, strand_slice
from pasif_micro.errors import PasifError
from pasif_micro.formats.feature_table import STRUCTURE, FeatureTable
from pasif_micro.genes import Gene, oriented
from pasif_micro.hill_climbing.features import CONTEXT, FEATURES, LocusScorer
from pasif_micro.model.model import Model
from pasif_micro.training.hill_climbing.decoys import DECOY_OF

_STRINGENCY = {"donor": 0.3, "acceptor": 0.3, "coding": 0.5}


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
        np.ones(len(genes), np.float32),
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
