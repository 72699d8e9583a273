"""How firmly each document belongs to each of its clusters, from 0 to 1."""

import numpy as np

from ctc_ray.clustering.base_clusters import BaseClusters
from ctc_ray.clustering.ranking import Ranked
from labeling.arrays import Array, Lists, kernel

_VOTERS = 10
WEAKEST = 0.01


@kernel
def neighbour_strengths(clusters: Lists, ranked: Ranked, node_of: Array) -> Array:
    """The share, by cosine, of a document's nearest neighbours that are in its cluster."""
    strengths, inside = np.empty(len(clusters.items)), np.full(len(ranked.found), -1, np.int32)
    for cluster in range(len(clusters.starts) - 1):
        nodes = 0
        for document in clusters.items[clusters.starts[cluster] : clusters.starts[cluster + 1]]:
            nodes += inside[node_of[document]] != cluster
            inside[node_of[document]] = cluster
        for at in range(clusters.starts[cluster], clusters.starts[cluster + 1]):
            node, within, total = node_of[clusters.items[at]], 0.0, 0.0
            for rank in range(min(ranked.found[node], nodes - 1, _VOTERS)):
                within += ranked.cosine[node, rank] * (inside[ranked.nearest[node, rank]] == cluster)
                total += ranked.cosine[node, rank]
            strengths[at] = max(within / total, WEAKEST) if total else 1.0
    return strengths


@kernel
def phrase_strengths(clusters: Lists, parts: Lists, base: BaseClusters, documents: int) -> Array:
    """The share, by score, of the cluster's base clusters that hold the document."""
    strengths, held = np.empty(len(clusters.items)), np.zeros(documents)
    for cluster in range(len(clusters.starts) - 1):
        total = 0.0
        for part in parts.items[parts.starts[cluster] : parts.starts[cluster + 1]]:
            members, weight = base.document_set[part], base.score[part] + 1e-9
            total += weight
            for at in range(base.sets.starts[members], base.sets.starts[members + 1]):
                held[base.sets.items[at]] += weight
        for at in range(clusters.starts[cluster], clusters.starts[cluster + 1]):
            strengths[at] = max(held[clusters.items[at]] / total, WEAKEST)
            held[clusters.items[at]] = 0
    return strengths


@kernel
def strongest(clusters: Lists, strengths: Array, documents: int) -> tuple[Array, Array]:
    """Each document's strongest cluster (−1 for none) and its strength there. The earlier cluster wins a tie."""
    main, strength = np.full(documents, -1), np.zeros(documents)
    for cluster in range(len(clusters.starts) - 1):
        for at in range(clusters.starts[cluster], clusters.starts[cluster + 1]):
            if strengths[at] > strength[clusters.items[at]]:
                main[clusters.items[at]], strength[clusters.items[at]] = cluster, strengths[at]
    return main, strength
