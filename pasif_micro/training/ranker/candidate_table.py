"""The graph search's candidates on annotated genes, labelled for the ranker to learn from."""

from collections.abc import Iterable

import numpy as np

from pasif_micro.errors import PasifError
from pasif_micro.formats.feature_table import (
    ADDITION,
    ALTERNATIVE,
    GIVEN,
    PRIMARY,
    FeatureTable,
    joined,
)
from pasif_micro.graph.sites import Integers
from pasif_micro.graph.structures import Structures
from pasif_micro.isoforms.features import candidate_features
from pasif_micro.isoforms.variants import VariantsModel
from pasif_micro.training.scored_corpus import Batch, ReferenceLoci


def candidate_table(model: VariantsModel, batches: Iterable[Batch]) -> FeatureTable:
    """Candidates around the predicted genes, and around annotated transcripts taken as given."""
    tables = [
        _table(model, batch, around, f"locus{number}")
        for number, batch in enumerate(batches)
        for around in (batch.predicted(model.genes), batch.given(model.genes))
        if around.genes
    ]
    if not tables:
        raise PasifError("the search found no candidates; give more genes")
    return joined(tables)


def _identities(structures: Structures, loci: Integers) -> list[tuple[int, ...]]:
    nodes = (16 * structures.position + structures.kind).tolist()
    spans = zip(loci.tolist(), structures.bounds[:-1], structures.bounds[1:], strict=True)
    return [(locus, *nodes[low:high]) for locus, low, high in spans]


def _table(model: VariantsModel, batch: Batch, around: ReferenceLoci, name: str) -> FeatureTable:
    found = model.search(batch.track, around.pieces, around.references, around.posterior)
    answers = set(_identities(*around.answers()))
    labels = np.array(
        [each in answers for each in _identities(found.structures, found.locus)], bool
    )
    groups = np.array(
        [genes[0].gene.id if genes else f"{name}.{n}" for n, genes in enumerate(around.genes)],
        object,
    )
    isoforms = np.array([sum(len(gene.chains) for gene in genes) for genes in around.genes])
    rank, given = found.candidates.rank, around.posterior is None
    roles = np.array([GIVEN, ADDITION] if given else [PRIMARY, ALTERNATIVE], object)
    ids = [f"{name}.{'gp'[not given]}{n}.{r}" for n, r in zip(found.locus, rank, strict=True)]
    features = candidate_features(found.candidates)
    return FeatureTable(
        np.array(ids, object),
        groups[found.locus],
        roles[np.minimum(rank, 1)],
        labels,
        isoforms[found.locus] * (rank == 0),
        np.stack(list(features.values()), axis=1),
        tuple(features),
    )
