"""The longest phrase that documents of one cluster share, which shows where text was reused."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from labeling.arrays import Array, kernel, mix, number_distinct
from labeling.language.tokens import SENTENCE, tokenise
from labeling.language.words import vocabulary

MAX_DOCUMENTS, MAX_CHARACTERS = 200, 30_000  # read per cluster, and per document


def longest_shared_phrases(clusters: Sequence[Sequence[str]]) -> list[str]:
    """For each cluster's texts, the longest run of words within a sentence that two of them hold. Case aside."""
    samples = [sorted(texts, key=lambda text: (-len(text), text))[:MAX_DOCUMENTS] for texts in clusters]
    tokens = tokenise([text[:MAX_CHARACTERS] for sample in samples for text in sample])
    words = vocabulary([spelling.lower() for spelling in tokens.spellings]).word_of_form[tokens.forms]
    gaps, bounds = np.append(tokens.spans.gaps, np.uint8(SENTENCE)), np.cumsum([0, *map(len, samples)]).tolist()
    found = [_longest(words, gaps, tokens.spans.text_starts[first : end + 1]) for first, end in pairwise(bounds)]
    return [tokens.quote(token, length) if length else "" for token, length in found]


@kernel
def _longest(words: Array, gaps: Array, starts: Array) -> tuple[int, int]:
    """Grow every phrase by a word at a time, keeping those that two documents still share."""
    tokens, owner = np.arange(starts[0], starts[-1]), np.empty(starts[-1] - starts[0], np.int32)
    for document in range(len(starts) - 1):
        owner[starts[document] - starts[0] : starts[document + 1] - starts[0]] = document
    hashes, size, best, length = np.zeros(len(tokens), np.uint64), len(tokens), 0, 0
    while size:
        for at in range(size):
            hashes[at] = mix(hashes[at], words[tokens[at] + length])
        numbers, firsts = number_distinct(hashes[:size])
        shared = np.zeros(len(firsts), np.bool_)
        for at in range(size):
            shared[numbers[at]] |= owner[at] != owner[firsts[numbers[at]]]
        if not shared.any():
            break
        best, length, kept = tokens[firsts[shared.argmax()]], length + 1, 0
        for at in range(size):
            if shared[numbers[at]] and gaps[tokens[at] + length] != SENTENCE:
                tokens[kept], owner[kept], hashes[kept] = tokens[at], owner[at], hashes[at]
                kept += 1
        size = kept
    return best, length
