"""Centroid attachment: documents go to the nearest centroid among their neighbours' clusters."""

from typing import NamedTuple

import numpy as np

from ctc_ray.clustering.config import Config
from ctc_ray.clustering.ranking import Ranked
from ctc_ray.index.neighbours import dot
from ctc_ray.index.nodes import Nodes
from ctc_ray.index.views import Vectors
from labeling.arrays import Array, Lists, float32, group_by, int64, invert, kernel, uint32

_MAX_CHOICES, _VOTERS = 4, 20
_FAIR_VOTE = 0.1  # of the leading cluster's; a cluster with less is not considered


class _Rule(NamedTuple):
    everyone: bool
    floor: float
    dense_share: float
    loyalty: float


def attach(nodes: Nodes, ranked: Ranked, cluster: Array, config: Config) -> Array:
    for _ in range(config.attach_rounds):
        sizes = np.bincount(cluster, minlength=len(cluster))
        typical = float(sizes @ sizes) / len(cluster)  # the size of the average document's cluster
        cluster = attach_to(sizes >= max(2.0, config.small_cluster * typical), nodes, ranked, cluster, config)
    return cluster


def attach_to(large: Array, nodes: Nodes, ranked: Ranked, cluster: Array, config: Config) -> Array:
    """One round, in which only the clusters marked in `large` take documents."""
    share = config.dense_share if config.embedding_weight or config.topic_weight else 0.0
    dense = nodes.embeddings if config.embedding_weight else nodes.topics
    rule = _Rule(config.attach == "all", config.attach_floor * ranked.scale, share, config.loyalty)
    choices, votes = _choices(ranked, cluster, large, rule.everyone)
    return _attach(nodes.words, dense, cluster, choices, votes, rule)


@kernel
def _attach(words: Vectors, dense: Array, cluster: Array, choices: Lists, votes: Array, rule: _Rule) -> Array:
    members, askers = group_by(cluster, len(cluster)), invert(choices, len(cluster))
    closeness = np.zeros(len(askers.items))
    if rule.dense_share < 1:
        closeness += (1 - rule.dense_share) * word_closeness(words, cluster, members, askers)
    if rule.dense_share > 0:
        closeness += rule.dense_share * dense_closeness(dense, cluster, members, askers)
    moved, cursor = cluster.copy(), askers.starts.copy()
    for node in range(len(cluster)):
        best = 0.0
        for at in range(choices.starts[node], choices.starts[node + 1]):
            choice = choices.items[at]
            value = closeness[cursor[choice]]
            cursor[choice] += 1
            if value > rule.floor or choice == cluster[node]:
                value *= votes[at] ** rule.loyalty
                if value > best:
                    moved[node], best = choice, value
    return moved


@kernel
def _choices(ranked: Ranked, cluster: Array, large: Array, everyone: bool) -> tuple[Lists, Array]:
    """The large clusters that each movable node may join, and its neighbours' votes for them.

    A node whose own cluster is its only choice has none.
    """
    starts, items = np.zeros(len(cluster) + 1, np.int64), np.empty(len(cluster) * _MAX_CHOICES + 1, np.int32)
    votes, size = np.empty(len(items)), 0
    tally, touched = np.zeros(len(cluster), np.float32), np.empty(_VOTERS + 2, np.int32)
    say = (1 / np.arange(2, _VOTERS + 2)).astype(np.float32)
    for node in range(len(cluster)):
        begin, home = size, cluster[node]
        if everyone or not large[home]:
            touched[0], tally[home], found, most = home, 1e-3, 1, float32(0)
            for rank in range(min(ranked.found[node], _VOTERS)):
                there = uint32(cluster[uint32(ranked.nearest[node, rank])])
                touched[found] = there
                found += tally[there] == 0
                tally[there] += ranked.cosine[node, rank] * say[rank]
            for at in range(found):
                most = max(most, tally[touched[at]] * large[touched[at]])
            for at in range(found):
                there = touched[at]
                items[size], votes[size] = there, tally[there]
                size += large[there] & (size - begin < _MAX_CHOICES) & ((at == 0) | (tally[there] >= _FAIR_VOTE * most))
                tally[there] = 0
            size -= size == begin + 1 and large[home]
        starts[node + 1] = size
    return Lists(starts, items[:size]), votes


@kernel
def word_closeness(words: Vectors, cluster: Array, members: Lists, askers: Lists) -> Array:
    """The cosine of each asker with each cluster's centroid, leaving the asker out of its own."""
    closeness = np.zeros(len(askers.items))
    summed, touched = np.zeros(words.vocabulary, np.float32), np.empty(words.vocabulary + 1, np.int32)
    for number in range(len(members.starts) - 1):
        if askers.starts[number] == askers.starts[number + 1]:
            continue
        found, square = 0, 0.0
        for node in members.items[members.starts[number] : members.starts[number + 1]]:
            for at in range(np.uint64(words.starts[node]), np.uint64(words.starts[node + 1])):
                term = uint32(words.terms[at])
                touched[uint32(found)] = term
                found += summed[term] == 0
                summed[term] += words.weights[at]
        for term in touched[:found]:
            square += summed[term] ** 2
        for ask in range(askers.starts[number], askers.starts[number + 1]):
            node = askers.items[ask]
            own, product, removed = float32(cluster[node] == number), float32(0), float32(0)
            for at in range(np.uint64(words.starts[node]), np.uint64(words.starts[node + 1])):
                whole = summed[uint32(words.terms[at])]
                rest = whole - own * words.weights[at]
                product += words.weights[at] * rest
                removed += whole * whole - rest * rest
            closeness[ask] = product / np.sqrt(max(square - removed, 1e-3))
        for term in touched[:found]:
            summed[term] = 0
    return closeness


@kernel
def dense_closeness(vectors: Array, cluster: Array, members: Lists, askers: Lists) -> Array:
    """`word_closeness` for dense vectors."""
    closeness, centroid = np.zeros(len(askers.items)), np.empty((1, vectors.shape[1]), np.float32)
    for number in range(len(members.starts) - 1):
        if askers.starts[number] == askers.starts[number + 1]:
            continue
        centroid[:] = 0
        for node in members.items[members.starts[number] : members.starts[number + 1]]:
            for column in range(vectors.shape[1]):
                centroid[0, column] += vectors[node, column]
        length = 1e-9
        for column in range(vectors.shape[1]):
            length += centroid[0, column] ** 2
        length = np.sqrt(length)
        for column in range(vectors.shape[1]):  # as `quantise` does, so that `dot` is exact
            centroid[0, column] = np.rint(centroid[0, column] / length * 2048) / 2048
        for ask in range(askers.starts[number], askers.starts[number + 1]):
            node = int64(askers.items[ask])
            product, own = dot(vectors, node, centroid, 0) * length, cluster[node] == number
            closeness[ask] = (product - own) / np.sqrt(max(length * length - own * (2 * product - 1), 1e-3))
    return closeness
