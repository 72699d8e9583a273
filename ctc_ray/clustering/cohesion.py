"""Better seeds: base clusters scored by size^a × length^b × cohesion^c."""

from typing import NamedTuple

import numpy as np

from ctc_ray.clustering.base_clusters import BaseClusters, gather, keep_highest
from ctc_ray.clustering.config import Config
from ctc_ray.clustering.trie import Trie
from ctc_ray.index.group import GroupIndex
from ctc_ray.index.nodes import Nodes
from ctc_ray.index.stream import Stream
from labeling.arrays import Array, kernel

_SAMPLE = 24  # documents per phrase, enough for a mean cosine
_TERMS = 40  # each document's heaviest


class Phrases(NamedTuple):
    """The trie's phrases that several documents share and that have no stop word at an edge."""

    trie: Trie
    arcs: Array
    logs: Array  # [(size, words that carry weight, cohesion), phrase]


def select_by_cohesion(index: GroupIndex, phrases: Phrases, config: Config) -> BaseClusters:
    logs, arcs = phrases.logs, phrases.arcs.copy()
    scores = logs[0] * config.size_exponent + logs[1] * config.length_exponent + logs[2] * config.cohesion_exponent
    limit = min(config.max_base_clusters, len(arcs))
    if limit < len(arcs):
        keep_highest(arcs, scores, limit)
    lengths = phrases.trie.longest[arcs[:limit]].astype(np.int64)
    return gather(phrases.trie, arcs[:limit], lengths, np.exp(scores[:limit]), index.size)


@kernel
def measure_phrases(trie: Trie, stream: Stream, nodes: Nodes) -> Phrases:
    """Cohesion is the documents' mean pairwise cosine: (|their sum|² − their own squares) / pairs."""
    words, documents = nodes.words, len(nodes.of_document)
    arcs, logs, count = np.empty(len(trie.size), np.int64), np.empty((3, len(trie.size))), 0
    summed, seen_in = np.zeros(words.vocabulary, np.float32), np.full(len(nodes.weight), -1, np.int32)
    sample = np.empty(_SAMPLE, np.int32)
    for arc in range(len(trie.size)):
        begin, end = trie.position[arc], trie.position[arc] + trie.longest[arc]
        if trie.size[arc] < 2 or (documents > 10 and trie.size[arc] > documents / 2):
            continue
        if stream.weightless[stream.words[begin]] or stream.weightless[stream.words[end - 1]]:
            continue
        taken, products = 0, 0.0
        for at in range(trie.left[arc], trie.right[arc], max(1, (trie.right[arc] - trie.left[arc]) // _SAMPLE)):
            node = nodes.of_document[trie.documents[at]]
            if seen_in[node] != arc and taken < _SAMPLE:
                sample[taken], seen_in[node] = node, arc
                taken += 1
                for term in range(words.starts[node], min(words.starts[node + 1], words.starts[node] + _TERMS)):
                    products += summed[words.terms[term]] * words.weights[term]
                    summed[words.terms[term]] += words.weights[term]
        for node in sample[:taken]:
            for term in range(words.starts[node], min(words.starts[node + 1], words.starts[node] + _TERMS)):
                summed[words.terms[term]] = 0
        if products > 0:
            weighty = 0
            for token in range(begin, end):
                weighty += not stream.weightless[stream.words[token]]
            arcs[count], logs[0, count], logs[1, count] = arc, np.log(trie.size[arc]), np.log(min(weighty, 7))
            logs[2, count] = np.log(products / (taken * (taken - 1) / 2))
            count += 1
    return Phrases(trie, arcs[:count].copy(), logs[:, :count].copy())
