"""The stages, in order: trie, base clusters, merging, refinement, attachment."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from ctc_ray.clustering.attach import attach
from ctc_ray.clustering.base_clusters import BaseClusters, select_by_length
from ctc_ray.clustering.cache import Cache
from ctc_ray.clustering.cohesion import measure_phrases, select_by_cohesion
from ctc_ray.clustering.config import Config
from ctc_ray.clustering.graph import Ranked, build_graph, rank_neighbours, view_mix
from ctc_ray.clustering.merge import Merged, merge
from ctc_ray.clustering.refine import refine
from ctc_ray.clustering.trie import build_trie, trie_key
from ctc_ray.index.group import GroupIndex, Needs, neighbour_count
from labeling.arrays import Array, Lists, group_by, kernel, number_sets, owners, take


class Found(NamedTuple):
    clusters: Lists  # distinct sets of documents
    base: BaseClusters | None = None  # with `parts`, present when clusters are merged base clusters
    parts: Lists | None = None


def needs(config: Config) -> Needs:
    return Needs(trie=config.seeds != "none", neighbours=config.uses_neighbours)


def find_clusters(index: GroupIndex, config: Config, cache: Cache) -> Found:
    if not config.uses_neighbours:
        base, merged, _ = _merged_phrases(index, config, cache)
        return Found(merged.documents, base, merged.parts)
    nodes = index.nodes
    cluster = np.arange(len(nodes.weight), dtype=np.int32)
    if config.seeds != "none":
        _, merged, scores = _merged_phrases(index, config, cache)
        cluster = _start_in_best(merged.documents, scores, nodes.of_document, len(cluster))
    ranked = ranked_neighbours(index, config, cache)
    if config.refine:
        resolution = config.resolution * (1000 / len(cluster)) ** 0.5
        graph = build_graph(ranked, nodes.weight, config)
        cluster = refine(graph, cluster, resolution * config.first_resolution, resolution, config.polish)
    if config.attach != "none":
        cluster = attach(nodes, ranked, cluster, config)
    return Found(_documents_by_cluster(cluster, nodes.of_document, nodes.words.starts))


def shared_tables(index: GroupIndex, config: Config) -> Hashable:
    """Configurations that agree on this use the same cached tables."""
    trie = trie_key(index.layout, config) if config.seeds != "none" else ()
    return trie, view_mix(config) if config.uses_neighbours else ()


def ranked_neighbours(index: GroupIndex, config: Config, cache: Cache) -> Ranked:
    mix, nodes = view_mix(config), index.nodes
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
    for node, number in enumerate(chosen):
        if number >= 0 and first[number] < 0:
            first[number] = node
        chosen[node] = first[number] if number >= 0 else node
    return chosen


@kernel
def _documents_by_cluster(cluster: Array, node_of: Array, word_starts: Array) -> Lists:
    """Clusters of two or more documents. A document that is alone is in none."""
    sizes = np.zeros(len(cluster), np.int32)
    for node in node_of:
        sizes[cluster[node]] += 1
    numbers, count = np.empty(len(cluster), np.int32), 0
    for number, size in enumerate(sizes):
        numbers[number] = count if size > 1 else -1
        count += size > 1
    keys = np.empty(len(node_of), np.int32)
    for document, node in enumerate(node_of):
        keys[document] = numbers[cluster[node]]
    return group_by(keys, count)
