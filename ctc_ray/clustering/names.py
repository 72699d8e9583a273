"""Names taken from the trie: a cluster's best base-cluster phrases, and the paper's label of frequent words."""

from collections import Counter
from itertools import islice

import numpy as np

from ctc_ray.clustering.base_clusters import BaseClusters
from ctc_ray.index.group import Group
from ctc_ray.index.stream import Stream
from labeling.arrays import Array, Lists, int64, keep_best, kernel

_CANDIDATES = 16
_MAX_NAME_WORDS, _MAX_LABEL_WORDS = 8, 20
_PHRASE_OVERLAP = 0.6  # Table 1 of the labels paper


def phrase_names(group: Group, base: BaseClusters, parts: Lists, most: int) -> list[tuple[str, ...]]:
    chosen = _choose(group.index.stream, base, parts, most)
    used = chosen[:, :, 1] > 0
    phrases = iter(group.tokens.quotes(*chosen[used].T))
    return [tuple(islice(phrases, count)) for count in used.sum(1).tolist()]


@kernel
def _choose(stream: Stream, base: BaseClusters, parts: Lists, most: int) -> Array:
    """[cluster, phrase, (first token, words)]: by falling score, without stop words at the edges or repeats."""
    chosen = np.zeros((len(parts.starts) - 1, most, 2), np.int64)
    said_in = np.full(len(stream.weightless), -1, np.int32)
    best, scores = np.empty(_CANDIDATES, np.int32), np.empty(_CANDIDATES)
    for cluster in range(len(chosen)):
        size = phrases = 0
        for part in parts.items[parts.starts[cluster] : parts.starts[cluster + 1]]:
            size = keep_best(best, scores, size, part, base.score[part] + 1e-3 * base.length[part])
        for part in best[:size]:
            first, end = int64(base.position[part]), base.position[part] + base.length[part]
            while first < end and stream.weightless[stream.words[first]]:
                first += 1
            end = min(end, first + _MAX_NAME_WORDS)
            while first < end and stream.weightless[stream.words[end - 1]]:
                end -= 1
            words = repeats = 0
            for word in stream.words[first:end]:
                words += not stream.weightless[word]
                repeats += said_in[word] == cluster and not stream.weightless[word]
            if words and repeats <= _PHRASE_OVERLAP * words and phrases < most:
                chosen[cluster, phrases, 0], chosen[cluster, phrases, 1] = first, end - first
                phrases += 1
                for word in stream.words[first:end]:
                    said_in[word] = cluster
        if not phrases:  # nothing but stop words
            chosen[cluster, 0, 0], chosen[cluster, 0, 1] = (
                base.position[best[0]],
                min(base.length[best[0]], _MAX_NAME_WORDS),
            )
    return chosen


def frequent_words(group: Group, base: BaseClusters, parts: Array) -> list[str]:
    """The paper's label: the words of the base clusters' labels, most frequent first."""
    stream, counts, token_of = group.index.stream, Counter[int](), dict[int, int]()
    for first, length in zip(base.position[parts].tolist(), base.length[parts].tolist(), strict=True):
        for token, word in enumerate(stream.words[first : first + length].tolist(), first):
            if not stream.weightless[word]:
                counts[word] += 1
                token_of.setdefault(word, token)
    spellings, forms = group.tokens.spellings, group.tokens.forms
    return [spellings[forms[token_of[word]]] for word, _ in counts.most_common(_MAX_LABEL_WORDS)]
