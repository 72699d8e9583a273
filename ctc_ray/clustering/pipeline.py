"""The stages, in order: trie, base clusters, merging, refinement, attachment."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ctc_ray.clustering.attach import attach
from ctc_ray.clustering.base_clusters import BaseClusters, select_by_length
from ctc_ray.clustering.cache import Cache
from ctc_ray.clustering.cohesion import measure_phrases, select_by_cohesion
from ctc_ray.clustering.config import Config
from ctc_ray.clustering.consensus import consensus
from ctc_ray.clustering.graph import build_graph
from ctc_ray.clustering.merge import Merged, merge
from ctc_ray.clustering.ranking import Ranked, describe_links, rank_neighbours
from ctc_ray.clustering.refine import refine
from ctc_ray.clustering.trie import build_trie, trie_key
from ctc_ray.index.group import GroupIndex, Needs
from ctc_ray.index.nodes import VIEWS, neighbour_count
from labeling.arrays import Array, Lists, group_by, kernel, number_sets, owners, take


class Found(NamedTuple):
    clusters: Lists  # distinct sets of documents
    base: BaseClusters | None = None  # with `parts`, present when clusters are merged base clusters
    parts: Lists | None = None


def needs(configs: Sequence[Config]) -> Needs:
    mixes = [config.view_mix for config in configs if config.uses_neighbours]
    views = frozenset(view for mix in mixes for view, share in zip(VIEWS, mix, strict=True) if share)
    return Needs(any(config.seeds != "none" for config in configs), views)


def find_clusters(index: GroupIndex, configs: Sequence[Config], cache: Cache) -> Found:
    """The clusters of one configuration, or the consensus of several."""
    if not configs[0].uses_neighbours:
        base, merged, _ = _merged_phrases(index, configs[0], cache)
        return Found(merged.documents, base, merged.parts)
    return Found(documents_by_cluster(index, agreed_partition(index, configs, cache)))


def agreed_partition(index: GroupIndex, configs: Sequence[Config], cache: Cache) -> Array:
    if len(configs) == 1:
        return partition(index, configs[0], cache)
    votes = [cache.get((id(index), config), partial(partition, index, config, cache)) for config in configs]
    return consensus(votes, index.nodes.weight)


def documents_by_cluster(index: GroupIndex, cluster: Array) -> Lists:
    """Clusters of two or more documents. One that is alone, has no words or is in cluster −1 is in none."""
    return _documents_by_cluster(cluster, index.nodes.of_document, index.stream.document_starts)


def partition(index: GroupIndex, config: Config, cache: Cache) -> Array:
    """Each node's cluster."""
    nodes = index.nodes
    cluster = np.arange(len(nodes.weight), dtype=np.int32)
    if config.seeds != "none":
        _, merged, scores = _merged_phrases(index, config, cache)
        cluster = _start_in_best(merged.documents, scores, nodes.of_document, len(cluster))
    ranked = ranked_neighbours(index, config, cache)
    if config.refine:
        resolution = config.resolution * (1000 / len(cluster)) ** 0.5 * config.story_boost**nodes.story_likeness
        links = cache.get((id(index), "links", config.view_mix), lambda: describe_links(ranked))
        graph = build_graph(ranked, links, nodes.weight, config)
        cluster = refine(graph, cluster, resolution * config.first_resolution, resolution)
    if config.attach != "none":
        cluster = attach(nodes, ranked, cluster, config)
    return cluster


def shared_tables(index: GroupIndex, config: Config) -> Hashable:
    """Configurations that agree on this use the same cached tables."""
    trie = trie_key(index.layout, config) if config.seeds != "none" else ()
    return trie, config.view_mix if config.uses_neighbours else ()


def ranked_neighbours(index: GroupIndex, config: Config, cache: Cache) -> Ranked:
    mix, nodes = config.view_mix, index.nodes
    width = neighbour_count(len(nodes.weight))
    return cache.get((id(index), mix), lambda: rank_neighbours(nodes.neighbours, np.array(mix, np.float32), width))


def _merged_phrases(index: GroupIndex, config: Config, cache: Cache) -> tuple[BaseClusters, Merged, Array]:
    """Section 2 of the tuning paper. Also gives each merged cluster's score."""
    key = id(index), config.seeds, trie_key(index.layout, config)
    if config.seeds == "paper":
        base = select_by_length(index, cache.get(key, lambda: build_trie(index, config)), config)
    else:
        phrases = cache.get(key, lambda: measure_phrases(build_trie(index, config), index.stream, index.nodes))
        base = select_by_cohesion(index, phrases, config)
    merged = merge(index, base, config)
    scores = np.bincount(owners(merged.parts.starts), base.score[merged.parts.items], merged.parts.size)
    kept = number_sets(merged.documents)[1]  # clusters are sets, so equal ones count once
    if config.max_clusters:
        kept = kept[np.argsort(-scores[kept], kind="stable")[: config.max_clusters]]
    return base, Merged(take(merged.documents, kept), take(merged.parts, kept)), scores[kept]


@kernel
def _start_in_best(clusters: Lists, scores: Array, node_of: Array, nodes: int) -> Array:
    """Each node's best-scored cluster, under the number of that cluster's first node. Other nodes are alone."""
    chosen, best = np.full(nodes, -1, np.int32), np.full(nodes, -1.0)
    for number, score in enumerate(scores):
        for document in clusters.items[clusters.starts[number] : clusters.starts[number + 1]]:
            if score > best[node_of[document]]:
                chosen[node_of[document]], best[node_of[document]] = number, score
    first = np.full(len(scores), -1, np.int32)
    for node, start in enumerate(chosen):
        if start >= 0 and first[start] < 0:
            first[start] = node
        chosen[node] = first[start] if start >= 0 else node
    return chosen


@kernel
def _documents_by_cluster(cluster: Array, node_of: Array, document_starts: Array) -> Lists:
    keys, sizes = np.full(len(node_of), -1, np.int32), np.zeros(len(cluster), np.int32)
    for document, node in enumerate(node_of):
        if cluster[node] >= 0 and document_starts[document + 1] > document_starts[document]:
            keys[document] = cluster[node]
            sizes[cluster[node]] += 1
    numbers, count = np.empty(len(cluster), np.int32), 0
    for number in range(len(sizes)):
        numbers[number] = count if sizes[number] > 1 else -1
        count += sizes[number] > 1
    for document, key in enumerate(keys):
        keys[document] = numbers[key] if key >= 0 else -1
    return group_by(keys, count)
