"""Sparse TF-IDF vectors of the distinct documents, under three views of their text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ctc_ray.index.stream import Stream
from labeling.arrays import Array, Lists, float32, keep_best, kernel, mix, number_distinct
from labeling.language.tokens import Tokens

LEAD_WORDS = 80  # letters and phrases describe a document's opening; words describe all of it
MAX_TERMS = 160  # a document keeps its heaviest terms, which bounds every later cost
LONE_TERM_WEIGHT = 0.25  # a typing error or a rare name should not push a short text away from all others
_MAX_READ = 5000  # of a neighbour's terms
_GRAM_LETTERS = 4
_MAX_WORD_LETTERS = 24


class Vectors(NamedTuple):
    """Row r has weights[starts[r]:starts[r + 1]] on those terms, heaviest first."""

    starts: Array
    terms: Array
    weights: Array
    vocabulary: int  # terms are numbered below this


def letter_terms(stream: Stream, documents: Array, tokens: Tokens, query: Sequence[int]) -> Lists:
    """Runs of four letters within words, which match across compounds, inflections and typing errors."""
    padded = [f" {spelling[:_MAX_WORD_LETTERS].lower()}  " for spelling in tokens.spellings]
    codes = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32)
    ends = np.fromiter(map(len, padded), np.int64, len(padded)).cumsum()
    skipped = np.zeros(len(stream.weightless), np.bool_)
    skipped[list(query)] = True
    return _letters(stream, documents, tokens.forms, _letter_grams(codes, ends), skipped)


@kernel
def word_terms(stream: Stream, documents: Array) -> Lists:
    """Stems that carry weight."""
    starts, terms, size = np.zeros(len(documents) + 1, np.int64), np.empty(len(stream.words), np.int32), 0
    for row, document in enumerate(documents):
        for word in stream.words[stream.document_starts[document] : stream.document_starts[document + 1]]:
            if not stream.weightless[word]:
                terms[size] = word
                size += 1
        starts[row + 1] = size
    return Lists(starts, terms[:size])


@kernel
def phrase_terms(stream: Stream, documents: Array) -> Lists:
    """Single words and pairs of words, stop words included: "how to" and "not working" say much in a short text."""
    starts, hashes, size = np.zeros(len(documents) + 1, np.int64), np.empty(2 * len(stream.words), np.uint64), 0
    for row, document in enumerate(documents):
        begin, previous = stream.document_starts[document], np.uint64(1)
        for word in stream.words[begin : min(stream.document_starts[document + 1], begin + LEAD_WORDS)]:
            hashes[size], hashes[size + 1] = mix(np.uint64(0), word), mix(previous, word)
            previous = hashes[size]
            size += 2
        starts[row + 1] = size
    return Lists(starts, number_distinct(hashes[:size])[0])


@kernel
def _letter_grams(codes: Array, ends: Array) -> Lists:
    starts, hashes = np.zeros(len(ends) + 1, np.int64), np.empty(len(codes), np.uint64)
    size = begin = 0
    for form, end in enumerate(ends):
        for at in range(begin, max(begin + 1, end - _GRAM_LETTERS)):
            hashes[size] = 0
            for code in codes[at : at + _GRAM_LETTERS]:
                hashes[size] = mix(hashes[size], code)
            size += 1
        starts[form + 1], begin = size, end
    return Lists(starts, number_distinct(hashes[:size])[0])


@kernel
def _letters(stream: Stream, documents: Array, forms: Array, grams: Lists, skipped: Array) -> Lists:
    room = 0
    for form in forms:
        room += grams.starts[form + 1] - grams.starts[form]
    starts, terms, size = np.zeros(len(documents) + 1, np.int64), np.empty(room, np.int32), 0
    for row, document in enumerate(documents):
        begin = stream.document_starts[document]
        for token in range(begin, min(stream.document_starts[document + 1], begin + LEAD_WORDS)):
            if not skipped[stream.words[token]]:
                for at in range(grams.starts[forms[token]], grams.starts[forms[token] + 1]):
                    terms[size] = grams.items[at]
                    size += 1
        starts[row + 1] = size
    return Lists(starts, terms[:size])


@kernel
def rarity(found: Lists, known: int) -> tuple[Array, Array]:
    """Each term's idf, and its number of rows, among the first `known` rows."""
    terms = found.items.max() + 1 if len(found.items) else 0
    frequency, seen_in = np.zeros(terms, np.int32), np.full(terms, -1, np.int32)
    for row in range(known):
        for term in found.items[found.starts[row] : found.starts[row + 1]]:
            frequency[term] += seen_in[term] != row
            seen_in[term] = row
    return np.log(1 + known / np.maximum(frequency, 1)), frequency


@kernel
def topicality(found: Lists, frequency: Array, near: Array, closeness: Array) -> Array:
    """For each term, how often a document that holds it has neighbours that hold it too.

    The name of a topic is shared between neighbours; a word such as "using" or "new" is not, however rare.
    """
    kept, held_by = np.zeros(len(frequency)), np.full(len(frequency), -1, np.int32)
    counted, link = np.full(len(frequency), -1, np.int64), 0
    for row in range(len(near)):
        for term in found.items[found.starts[row] : found.starts[row + 1]]:
            held_by[term] = row
        total = (closeness[row] ** 2).sum()
        for rank, other in enumerate(near[row]):
            if other >= 0:
                link, share = link + 1, closeness[row, rank] ** 2 / total
                for at in range(found.starts[other], min(found.starts[other + 1], found.starts[other] + _MAX_READ)):
                    term = found.items[at]
                    if held_by[term] == row and counted[term] != link:
                        kept[term], counted[term] = kept[term] + share, link
    return (kept + 0.1) / (frequency + 1)


@kernel
def weigh(found: Lists, term_weights: Array, matchable: Array) -> Vectors:
    """Unit-length rows of (1 + log tf) × weight. A term that can match nothing only counts in its row's length."""
    rows, vocabulary = len(found.starts) - 1, len(term_weights)
    starts = np.zeros(rows + 1, np.int64)
    terms, weights = np.empty(len(found.items), np.int32), np.empty(len(found.items), np.float32)
    counts, size = np.zeros(vocabulary, np.int32), 0
    heaviest, values = np.empty(MAX_TERMS, np.int32), np.empty(MAX_TERMS, np.float32)
    for row in range(rows):
        mentioned = found.items[found.starts[row] : found.starts[row + 1]]
        for term in mentioned:
            counts[term] += 1
        kept, norm = 0, 0.0
        for term in mentioned:
            if counts[term]:
                value = float32(term_weights[term] * (1 + np.log(counts[term]) if counts[term] > 1 else 1))
                counts[term] = 0
                if matchable[term]:
                    kept = keep_best(heaviest, values, kept, term, value)
                else:
                    norm += LONE_TERM_WEIGHT * value * value
        for at in range(kept):
            norm += values[at] ** 2
        for at in range(kept):
            terms[size], weights[size] = heaviest[at], values[at] / np.sqrt(norm)
            size += 1
        starts[row + 1] = size
    return Vectors(starts, terms[:size].copy(), weights[:size].copy(), vocabulary)
