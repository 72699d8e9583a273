"""Merges similar base clusters: the four similarity measures, and connected components by union-find."""

from typing import NamedTuple

import numpy as np

from ctc_ray.clustering.base_clusters import BaseClusters
from ctc_ray.clustering.config import Config
from ctc_ray.index.group import GroupIndex
from ctc_ray.index.stream import Stream
from labeling.arrays import Array, Lists, group_by, helper, int64, invert, kernel, ranking, take, uint32, unite

_ANY_LABELS, _SHARED_WORDS, _COSINE = range(3)
_ROUNDING = 1e-9  # equal label profiles have a cosine of 1, whatever floating point says


class Merged(NamedTuple):
    documents: Lists
    parts: Lists  # each cluster's base clusters


class _Labels(NamedTuple):
    """What sim2 and sim3 ask of two labels whose documents overlap enough."""

    test: int
    min_shared: int
    bound: float  # ω_freq or ω_cos
    words: Lists  # each label's distinct words that carry weight, rising
    values: Array  # beside each word: its corpus frequency, or its weight in the unit-length label profile


def merge(index: GroupIndex, base: BaseClusters, config: Config) -> Merged:
    jaccard = config.similarity == "sim4"
    threshold = config.jaccard_threshold if jaccard else config.overlap_threshold
    test = {"sim2": _SHARED_WORDS, "sim3": _COSINE}.get(config.similarity, _ANY_LABELS)
    bound = config.max_mean_frequency if test == _SHARED_WORDS else config.cosine_threshold
    if test == _COSINE and bound == 0:
        test = _ANY_LABELS  # weights of one word have one sign, so no cosine is negative
    labels, eligible = _describe_labels(index.stream, base, test, config.min_shared_words, float(bound))
    return _components(base, labels, eligible, float(threshold), jaccard, index.size)


@kernel
def _describe_labels(stream: Stream, base: BaseClusters, test: int, shared: int, bound: float) -> tuple[_Labels, Array]:
    """The labels' words and values, and which base clusters could pass the test at all."""
    count = len(base.position)
    starts = np.zeros(count + 1, np.int64)
    words = np.empty(0 if test == _ANY_LABELS else base.length.sum(), np.int32)
    eligible, size = np.ones(count, np.bool_), 0
    for node in range(0 if test == _ANY_LABELS else count):
        if test == _COSINE or base.length[node] >= shared:
            for word in stream.words[base.position[node] : base.position[node] + base.length[node]]:
                if not stream.weightless[word]:
                    size = _insert_distinct(words, starts[node], size, word)
        starts[node + 1] = size
        eligible[node] = size - starts[node] >= (shared if test == _SHARED_WORDS else 1)
    label_words = Lists(starts, words[:size])
    if test == _COSINE:
        return _Labels(test, shared, bound, label_words, _profiles(stream, base, label_words)), eligible
    values = np.empty(size, np.float64)
    for at in range(size):
        values[at] = stream.corpus_frequency[words[at]]
    if test == _SHARED_WORDS:
        # A mean of at most ω_freq needs the two labels' surpluses over it to cancel.
        surplus, deficit = np.zeros(count), 0.0
        for node in range(count):
            lacking = 0.0
            for at in range(starts[node], starts[node + 1]):
                surplus[node] += values[at] - bound
                lacking += max(0.0, bound - values[at])
            deficit = max(deficit, lacking if eligible[node] else 0.0)
        eligible &= surplus <= deficit
    return _Labels(test, shared, bound, label_words, values), eligible


@helper
def _insert_distinct(words: Array, begin: int, end: int, word: int) -> int:
    at = end
    while at > begin and words[at - 1] > word:
        at -= 1
    if at > begin and words[at - 1] == word:
        return end
    for move in range(end, at, -1):
        words[move] = words[move - 1]
    words[at] = word
    return end + 1


@kernel
def _profiles(stream: Stream, base: BaseClusters, words: Lists) -> Array:
    """Θ for every label word: its count in the base cluster's documents × its idf, scaled to unit length."""
    documents = len(stream.document_starts) - 1
    uses, node_of = group_by(words.items, len(stream.weightless)), np.empty(len(words.items), np.int32)
    for node in range(len(base.position)):
        node_of[words.starts[node] : words.starts[node + 1]] = node
    values, in_document = np.empty(len(words.items), np.float64), np.zeros(documents, np.int32)
    for word in range(len(stream.weightless)):
        if uses.starts[word] == uses.starts[word + 1]:
            continue
        mentions = stream.mentions.items[stream.mentions.starts[word] : stream.mentions.starts[word + 1]]
        for document in mentions:
            in_document[document] += 1
        idf = np.log(documents / (1 + stream.document_frequency[word]))
        for use in uses.items[uses.starts[word] : uses.starts[word + 1]]:
            members, total = base.document_set[node_of[use]], 0
            for at in range(base.sets.starts[members], base.sets.starts[members + 1]):
                total += in_document[base.sets.items[at]]
            values[use] = total * idf
        for document in mentions:
            in_document[document] = 0
    for node in range(len(base.position)):
        norm = 0.0
        for at in range(words.starts[node], words.starts[node + 1]):
            norm += values[at] ** 2
        for at in range(words.starts[node], words.starts[node + 1]):
            values[at] /= np.sqrt(norm) if norm else 1.0
    return values


@helper
def _root(parent: Array, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel
def _join(labels: _Labels, signatures: Array, parent: Array, members: Lists, one: int, other: int) -> None:
    """Unite the base clusters of two similar document sets, where their labels pass the test."""
    words, starts, values = labels.words.items, labels.words.starts, labels.values
    needs_shared = labels.test == _COSINE or labels.min_shared > 0
    for first in range(members.starts[one], members.starts[one + 1]):
        a = members.items[first]
        for second in range(members.starts[other], first if one == other else members.starts[other + 1]):
            b = members.items[second]
            if (needs_shared and not signatures[a] & signatures[b]) or parent[a] == parent[b]:
                continue
            root_a, root_b = _root(parent, int64(a)), _root(parent, int64(b))
            if root_a == root_b:
                continue
            i, j, shared, product, twice = starts[a], starts[b], 0, 0.0, 0.0
            while i < starts[a + 1] and j < starts[b + 1]:
                word_a, word_b = words[i], words[j]
                if word_a == word_b:
                    shared, product, twice = shared + 1, product + values[i] * values[j], twice + values[i]
                i, j = i + (word_a <= word_b), j + (word_b <= word_a)
            if labels.test == _COSINE:
                similar = product >= labels.bound - _ROUNDING and product > 0
            elif shared < labels.min_shared:
                similar = False
            else:
                total = values[starts[a] : starts[a + 1]].sum() + values[starts[b] : starts[b + 1]].sum() - twice
                similar = total <= labels.bound * (starts[a + 1] - starts[a] + starts[b + 1] - starts[b] - shared)
            if similar:
                parent[max(root_a, root_b)] = min(root_a, root_b)


@kernel
def _components(
    base: BaseClusters, labels: _Labels, eligible: Array, threshold: float, jaccard: bool, documents: int
) -> Merged:
    """Sets go from large to small, and each counts its overlap with the earlier sets that are not too large."""
    count, sizes = len(base.position), base.sets.starts[1:] - base.sets.starts[:-1]
    parent, signatures = np.arange(count), np.zeros(count, np.int64)
    order = ranking(sizes.astype(np.float64))
    rank_of, keys = np.empty(len(order), np.int32), np.empty(count, np.int32)
    for rank, members in enumerate(order):
        rank_of[members] = rank
    for node in range(count):
        keys[node] = rank_of[base.document_set[node]] if eligible[node] and threshold < 1 else -1
        for at in range(labels.words.starts[node], labels.words.starts[node + 1]):
            signatures[node] |= 1 << (labels.words.items[at] % 63)
    members, sets = group_by(keys, len(order)), take(base.sets, order)
    holders = invert(sets, documents)
    oldest, newest = holders.starts[:-1].copy(), holders.starts[:-1].copy()
    overlap, touched = np.zeros(len(order), np.int32), np.empty(len(order) + 1, np.int32)
    too_large = 0
    for one in range(len(order)):
        if members.starts[one] == members.starts[one + 1]:
            continue
        size, found = sizes[order[one]], 0
        while size / sizes[order[too_large]] <= threshold:
            too_large += 1
        for document in sets.items[sets.starts[one] : sets.starts[one + 1]]:
            while oldest[document] < newest[document] and holders.items[oldest[document]] < too_large:
                oldest[document] += 1
            for at in range(oldest[document], newest[document]):
                other = uint32(holders.items[at])
                touched[found] = other
                found += overlap[other] == 0
                overlap[other] += 1
            holders.items[newest[document]] = one
            newest[document] += 1
        first = int64(members.items[members.starts[one]])
        if labels.test == _ANY_LABELS:
            for at in range(members.starts[one], members.starts[one + 1]):
                parent[members.items[at]] = first
        else:
            _join(labels, signatures, parent, members, one, one)
        for at in range(found):
            other = int64(touched[at])
            both, larger = overlap[other], sets.starts[other + 1] - sets.starts[other]
            overlap[other] = 0
            if both / (larger + size - both if jaccard else larger) <= threshold:
                continue
            if labels.test == _ANY_LABELS:
                root_a, root_b = _root(parent, first), _root(parent, int64(members.items[members.starts[other]]))
                parent[max(root_a, root_b)] = min(root_a, root_b)
            else:
                _join(labels, signatures, parent, members, one, other)
    clusters = 0
    for node in range(count):  # a root is its component's first node
        root = _root(parent, node)
        keys[node] = clusters if root == node else keys[root]
        clusters += root == node
    parts = group_by(keys, clusters)
    distinct_sets = unite(Lists(np.arange(count + 1), base.document_set), parts, len(order))
    return Merged(unite(base.sets, distinct_sets, documents), parts)
