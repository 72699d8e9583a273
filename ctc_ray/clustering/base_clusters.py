"""Scores the trie's nodes and keeps the ω_top best as base clusters."""

from typing import NamedTuple

import numpy as np

from ctc_ray.clustering.config import Config
from ctc_ray.clustering.trie import Trie
from ctc_ray.index.group import GroupIndex
from labeling.arrays import Array, Lists, int64, kernel, number_sets, take
from labeling.language.tokens import MAX_SENTENCE_WORDS


class BaseClusters(NamedTuple):
    """In the trie's order. Many base clusters have the same documents, so each set is held once."""

    position: Array  # the label's first token
    length: Array
    score: Array
    document_set: Array
    sets: Lists


def select_by_length(index: GroupIndex, trie: Trie, config: Config) -> BaseClusters:
    """The paper's score: documents × f(effective length)."""
    stream, frequency = index.stream, index.stream.document_frequency
    counts = ~stream.weightless & (frequency >= config.min_documents) & (frequency / index.size <= config.max_share)
    lengths = np.arange(MAX_SENTENCE_WORDS + 1.0)
    f = np.where(lengths < config.score_min, config.short_phrase_weight, np.minimum(lengths, config.score_max))
    f[0] = 0
    sign = 1.0 if config.score_order == "highest" else -1.0
    shortest = 1 if config.keep_single_words else 2
    arcs, length, score = _best_nodes(
        trie, stream.words, counts, sign * f, shortest, 0 if config.keep_zero_scores else 1, config.max_base_clusters
    )
    return gather(trie, arcs, length, np.abs(score), index.size)


@kernel
def _best_nodes(
    trie: Trie, words: Array, counts: Array, f: Array, shortest: int, least_effective: int, limit: int
) -> tuple[Array, Array, Array]:
    """The `limit` nodes of highest size × f[effective length]. The earlier node wins a tie."""
    counted = np.zeros(len(words) + 1, np.uint8)  # a running count; it may wrap, since labels are shorter than 256
    running = 0
    for token, word in enumerate(words):
        running += counts[word]
        counted[token + 1] = running & 255
    best_f = f.copy()
    for length in range(1, len(f)):
        best_f[length] = max(f[length], best_f[length - 1])
    limit = min(limit, len(words) * MAX_SENTENCE_WORDS + 1)
    room = 2 * limit + 1024
    nodes, scores = np.empty(room, np.int64), np.empty(room, np.float64)
    size, bar = 0, -np.inf
    for arc in range(len(trie.size)):
        if trie.size[arc] * best_f[trie.longest[arc]] <= bar:
            continue
        start = trie.position[arc]
        for length in range(int64(trie.longest[arc]), max(int64(trie.shortest[arc]), shortest) - 1, -1):
            effective = (int64(counted[start + length]) - int64(counted[start])) & 255
            score = trie.size[arc] * f[effective]
            if score > bar and effective >= least_effective:
                nodes[size], scores[size] = (arc << 8) | length, score
                size += 1
                if size == room:
                    size, bar = limit, keep_highest(nodes, scores, limit)
            elif trie.size[arc] * best_f[effective] <= bar:
                break
        if bar >= 0 and best_f[-1] <= 0:  # lowest first, and nothing is below a score of 0
            break
    if size > limit:
        keep_highest(nodes[:size], scores[:size], limit)
        size = limit
    return nodes[:size] >> 8, nodes[:size] & 255, scores[:size]


@kernel
def keep_highest(items: Array, scores: Array, limit: int) -> float:
    """Move the `limit` highest to the front, in their order, and return the lowest score among them."""
    pool, size, wanted = scores.copy(), len(scores), limit
    while True:  # quickselect, three ways because scores are full of ties
        bar = pool[(size * 2654435761 >> 7) % size]
        above = equal = 0
        for at in range(size):
            above += pool[at] > bar
            equal += pool[at] == bar
        if above < wanted <= above + equal:
            break
        sign, kept = 1.0 if wanted <= above else -1.0, 0
        for at in range(size):
            pool[kept] = pool[at]
            kept += sign * pool[at] > sign * bar
        size, wanted = kept, wanted if wanted <= above else wanted - above - equal
    ties, kept = wanted - above, 0
    for at in range(len(scores)):
        score = scores[at]
        items[kept], scores[kept] = items[at], score
        kept += (score > bar) | ((score == bar) & (ties > 0))
        ties -= score == bar
    return bar


@kernel
def gather(trie: Trie, arcs: Array, lengths: Array, scores: Array, documents: int) -> BaseClusters:
    """Collect the chosen nodes' documents. Nodes of one arc are next to each other."""
    starts, row_of = np.zeros(len(arcs) + 1, np.int64), np.empty(len(arcs), np.int32)
    rows = 0
    for node, arc in enumerate(arcs):
        if node == 0 or arc != arcs[node - 1]:
            starts[rows + 1] = starts[rows] + trie.size[arc]
            rows += 1
        row_of[node] = rows - 1
    items, seen_in = np.empty(starts[rows] + 1, np.int32), np.full(documents, -1, np.int32)
    position, size = np.empty(len(arcs), np.int32), 0
    for node, arc in enumerate(arcs):
        position[node] = trie.position[arc]
        if node == 0 or arc != arcs[node - 1]:
            for at in range(trie.left[arc], trie.right[arc]):
                document = trie.documents[at]
                items[size] = document
                size += seen_in[document] != node
                seen_in[document] = node
    found = Lists(starts[: rows + 1], items[:size])
    set_of_row, firsts = number_sets(found)
    for node in range(len(arcs)):
        row_of[node] = set_of_row[row_of[node]]
    return BaseClusters(position, lengths, scores, row_of, take(found, firsts))
