"""Sparse TF-IDF vectors of the distinct documents, under three views of their text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ctc_ray.index.stream import Stream
from labeling.arrays import Array, Lists, kernel, mix, number_distinct, ranking
from labeling.language.tokens import Tokens

LEAD_WORDS = 80  # letters and phrases describe a document's opening; words describe all of it
MAX_TERMS = 160  # a document keeps its heaviest terms, which bounds every later cost
LONE_TERM_WEIGHT = 0.25  # a typing error or a rare name should not push a short text away from all others
_GRAM_LETTERS = 4
_MAX_WORD_LETTERS = 24


class Vectors(NamedTuple):
    """Row r has weights[starts[r]:starts[r + 1]] on those terms, heaviest first."""

    starts: Array
    terms: Array
    weights: Array
    totals: Array  # each term's weight in all rows


def word_terms(stream: Stream, documents: Array) -> Lists:
    """Stems that carry weight."""
    return _words(stream, documents)


def phrase_terms(stream: Stream, documents: Array) -> Lists:
    """Single words and pairs of words, stop words included: "how to" and "not working" say much in a short text."""
    return _phrases(stream, documents)


def letter_terms(stream: Stream, documents: Array, tokens: Tokens, query: Sequence[int]) -> Lists:
    """Runs of four letters within words, which match across compounds, inflections and typing errors."""
    padded = [f" {spelling[:_MAX_WORD_LETTERS].lower()}  " for spelling in tokens.spellings]
    codes = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32)
    ends = np.fromiter(map(len, padded), np.int64, len(padded)).cumsum()
    skipped = np.zeros(len(stream.weightless), np.bool_)
    skipped[list(query)] = True
    return _letters(stream, documents, tokens.forms, _letter_grams(codes, ends), skipped)


@kernel
def _words(stream: Stream, documents: Array) -> Lists:
    starts, terms, size = np.zeros(len(documents) + 1, np.int64), np.empty(len(stream.words), np.int32), 0
    for row, document in enumerate(documents):
        for word in stream.words[stream.document_starts[document] : stream.document_starts[document + 1]]:
            if not stream.weightless[word]:
                terms[size] = word
                size += 1
        starts[row + 1] = size
    return Lists(starts, terms[:size])


@kernel
def _phrases(stream: Stream, documents: Array) -> Lists:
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
def weigh(found: Lists, known: int) -> Vectors:
    """Unit-length rows of (1 + log tf) × idf. Only the first `known` rows count towards idf.

    A term that is in one row only counts in that row's length, and is then dropped: it can match nothing.
    """
    rows, vocabulary = len(found.starts) - 1, found.items.max() + 1 if len(found.items) else 0
    frequency, seen_in = np.zeros(vocabulary, np.int32), np.full(vocabulary, -1, np.int32)
    for row in range(known):
        for term in found.items[found.starts[row] : found.starts[row + 1]]:
            frequency[term] += seen_in[term] != row
            seen_in[term] = row
    fewest = 2 if known == rows else 1
    starts, totals = np.zeros(rows + 1, np.int64), np.zeros(vocabulary, np.float32)
    terms, weights = np.empty(len(found.items), np.int32), np.empty(len(found.items), np.float32)
    counts, distinct, values = np.zeros(vocabulary, np.int32), np.empty(vocabulary, np.int32), np.empty(vocabulary)
    size = 0
    for row in range(rows):
        mentioned = found.items[found.starts[row] : found.starts[row + 1]]
        for term in mentioned:
            counts[term] += 1
        shared, norm = 0, 0.0
        for term in mentioned:
            if counts[term]:
                value = (1 + np.log(counts[term])) * np.log(1 + known / max(frequency[term], 1))
                counts[term] = 0
                if frequency[term] >= fewest:
                    distinct[shared], values[shared] = term, value
                    shared += 1
                else:
                    norm += LONE_TERM_WEIGHT * value * value
        heaviest = ranking(values[:shared])[:MAX_TERMS]
        for at in heaviest:
            norm += values[at] ** 2
        for at in heaviest:
            terms[size], weights[size] = distinct[at], values[at] / np.sqrt(norm)
            totals[distinct[at]] += weights[size]
            size += 1
        starts[row + 1] = size
    return Vectors(starts, terms[:size].copy(), weights[:size].copy(), totals)
