"""The graph search's candidates on annotated genes, labelled for the ranker to learn from."""

from collections.abc import Callable, Sequence
from dataclasses import replace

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
from pasif_micro.isoforms.candidates import Array, Candidates
from pasif_micro.isoforms.features import candidate_features
from pasif_micro.isoforms.variants import VariantsModel
from pasif_micro.model.model import Model
from pasif_micro.training.scored_corpus import Batch, ReferenceLoci, ScoredGenome

Describe = Callable[[Candidates], dict[str, Array]]


def candidate_table(
    model: Model, scored: Sequence[ScoredGenome], describe: Describe = candidate_features
) -> FeatureTable:
    """Candidates around the predicted genes, and around annotated transcripts taken as given."""
    tables = []
    for index, genome in enumerate(scored):
        search = genome.completed_by(model).search
        prefix = f"{index}." * (len(scored) > 1)  # genomes may share their genes' ids
        for number, batch in enumerate(genome.one_by_one()):
            for around in (batch.predicted(search.genes), batch.given(search.genes)):
                if around.genes:
                    table = _table(search, batch, around, f"locus{number}", describe)
                    weights = np.full(len(table.ids), genome.weight, np.float32)
                    tables.append(replace(table, groups=prefix + table.groups, weights=weights))
    if not tables:
        raise PasifError("the search found no candidates; give more genes")
    return joined(tables)


def _identities(structures: Structures, loci: Integers) -> list[tuple[int, ...]]:
    nodes = (16 * structures.position + structures.kind).tolist()
    spans = zip(loci.tolist(), structures.bounds[:-1], structures.bounds[1:], strict=True)
    return [(locus, *nodes[low:high]) for locus, low, high in spans]


def _table(
    model: VariantsModel, batch: Batch, around: ReferenceLoci, name: str, describe: Describe
) -> FeatureTable:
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
    features = describe(found.candidates)
    return FeatureTable(
        np.array(ids, object),
        groups[found.locus],
        roles[np.minimum(rank, 1)],
        labels,
        isoforms[found.locus] * (rank == 0),
        np.ones(len(ids), np.float32),
        np.stack(list(features.values()), axis=1),
        tuple(features),
    )
