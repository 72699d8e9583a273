"""One group's documents as a stream of word numbers, cut into sentences."""

from typing import NamedTuple

import numpy as np

from labeling.arrays import Array, Lists, invert, kernel
from labeling.language.tokens import SENTENCE, Spans


class Stream(NamedTuple):
    words: Array  # each token's word
    document_starts: Array  # document d holds the tokens document_starts[d]:document_starts[d + 1]
    unit_starts: Array  # the same for sentences, the paper's units
    unit_document: Array
    unit_field: Array
    unit_share: Array  # how far into its field the sentence starts, from 0 to 1
    weightless: Array  # per word: a stop word, or part of the query
    document_frequency: Array
    corpus_frequency: Array
    mentions: Lists  # per word: the document of each of its tokens


@kernel
def build_stream(spans: Spans, words: Array, weightless: Array, fields: int) -> Stream:
    """`spans` covers every field of the first document, then every field of the second, and so on."""
    units = (spans.gaps == SENTENCE).sum()
    starts, document = np.full(units + 1, len(words), np.int32), np.empty(units, np.int32)
    field, share = np.empty(units, np.int32), np.empty(units, np.float64)
    document_frequency, corpus_frequency = np.zeros(len(weightless), np.int32), np.zeros(len(weightless), np.int32)
    last_seen = np.full(len(weightless), -1, np.int32)
    unit = 0
    for text in range(len(spans.text_starts) - 1):
        begin, end, owner = spans.text_starts[text], spans.text_starts[text + 1], text // fields
        for token in range(begin, end):
            if spans.gaps[token] == SENTENCE:
                starts[unit], document[unit], field[unit] = token, owner, text % fields
                share[unit] = (token - begin) / (end - begin)
                unit += 1
            word = words[token]
            corpus_frequency[word] += 1
            document_frequency[word] += last_seen[word] != owner
            last_seen[word] = owner
    documents = spans.text_starts[::fields].copy()
    mentions = invert(Lists(documents, words), len(weightless))
    return Stream(
        words, documents, starts, document, field, share, weightless, document_frequency, corpus_frequency, mentions
    )
