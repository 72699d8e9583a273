"""Kernels over a group's lemmatised phrases of one to four words."""

from typing import NamedTuple

import numpy as np

from labeling.arrays import Array, helper, int64, keep_best, kernel, mix, number_distinct
from labeling.language.tokens import JOINED, PAUSE, SENTENCE, SPACE

MAX_WORDS = 4
_KEY_PHRASES, _KEYWORDS = 32, 8
CONTENT, QUERY, NUMBER, STOP = range(4)  # the role of a lemma


class Text(NamedTuple):
    lemmas: Array  # per token
    forms: Array
    gaps: Array  # with a closing SENTENCE
    starts: Array  # each document's first token
    roles: Array  # per lemma


class Grams(NamedTuple):
    at: Array  # [token, words − 1]: the phrase that starts there, or −1 if its sentence ends first
    frequency: Array  # documents per phrase
    inside: Array  # scratch, zero between calls
    seen_in: Array  # scratch, −1 between calls


@kernel
def number_grams(text: Text) -> Grams:
    tokens = len(text.lemmas)
    at, total = np.full((tokens, MAX_WORDS), -1, np.int32), len(text.roles)
    hashes, places = np.empty(tokens, np.uint64), np.empty(tokens, np.int32)
    for token in range(tokens):
        at[token, 0] = text.lemmas[token]
    for extra in range(1, MAX_WORDS):
        size = 0
        for token in range(tokens - extra):
            if at[token, extra - 1] >= 0 and text.gaps[token + extra] != SENTENCE:
                pair = (int64(at[token, extra - 1]) << 32) | text.lemmas[token + extra]
                hashes[size], places[size] = mix(np.uint64(0), pair), token
                size += 1
        numbers, firsts = number_distinct(hashes[:size])
        for entry in range(size):
            at[places[entry], extra] = total + numbers[entry]
        total += len(firsts)
    frequency, seen_in = np.zeros(total, np.int32), np.full(total, -1, np.int32)
    for document in range(len(text.starts) - 1):
        for token in range(text.starts[document], text.starts[document + 1]):
            for gram in at[token]:
                if gram >= 0 and seen_in[gram] != document:
                    frequency[gram], seen_in[gram] = frequency[gram] + 1, document
    seen_in[:] = -1
    return Grams(at, frequency, np.zeros(total, np.int32), seen_in)


@helper
def _is_candidate(text: Text, token: int, words: int) -> bool:
    """A name has no stop word at an edge, crosses no punctuation, splits no hyphen, and says more than the query."""
    last = token + words - 1
    if text.roles[text.lemmas[token]] == STOP or text.roles[text.lemmas[last]] == STOP:
        return False
    says_something = text.roles[text.lemmas[token]] == CONTENT
    for inner in range(token + 1, last + 1):
        if text.gaps[inner] >= PAUSE or text.lemmas[inner] == text.lemmas[token]:
            return False
        says_something |= text.roles[text.lemmas[inner]] == CONTENT
        says_something |= text.roles[text.lemmas[inner]] == NUMBER and text.roles[text.lemmas[token]] == QUERY
    return says_something and text.gaps[token] != JOINED and text.gaps[last + 1] != JOINED


class Taste(NamedTuple):
    by_length: Array  # a factor for each number of words
    word_boost: float
    keyword_boost: float


class Survey(NamedTuple):
    phrases: Array  # the heaviest candidates, as token × 4 + words − 1
    weights: Array
    keywords: Array  # the lemmas that best set the cluster apart
    shares: Array  # of their weight
    distinct: int  # phrases of any kind
    mentions: int  # the sum of their document counts


@kernel
def survey(text: Text, grams: Grams, documents: Array, taste: Taste) -> Survey:
    """Count a cluster's phrases."""
    distinct = mentions = 0
    for document in documents:
        for token in range(text.starts[document], text.starts[document + 1]):
            for gram in grams.at[token]:
                if gram >= 0 and grams.seen_in[gram] != document:
                    distinct, mentions = distinct + (grams.inside[gram] == 0), mentions + 1
                    grams.inside[gram], grams.seen_in[gram] = grams.inside[gram] + 1, document
    keywords, shares = _keywords(text, grams, documents)
    best, weights, size = np.empty(_KEY_PHRASES, np.int64), np.empty(_KEY_PHRASES), 0
    for document in documents:
        for token in range(text.starts[document], text.starts[document + 1]):
            for extra, gram in enumerate(grams.at[token]):
                if gram < 0 or grams.seen_in[gram] < 0:
                    continue
                weight = term_weight(grams.inside[gram], len(documents), grams.frequency[gram], taste.word_boost)
                weight *= taste.by_length[extra + 1]
                if size == _KEY_PHRASES and weight < weights[-1]:
                    grams.seen_in[gram] = -1
                elif _is_candidate(text, token, extra + 1):
                    grams.seen_in[gram] = -1
                    said = keyness(keywords, shares, text.lemmas[token : token + extra + 1])
                    weight *= keyword_factor(said, grams.inside[gram] / len(documents), taste.keyword_boost)
                    size = keep_best(best, weights, size, token * MAX_WORDS + extra, weight)
    for document in documents:
        for token in range(text.starts[document], text.starts[document + 1]):
            for gram in grams.at[token]:
                if gram >= 0:
                    grams.inside[gram], grams.seen_in[gram] = 0, -1
    return Survey(best[:size], weights[:size], keywords, shares, distinct, mentions)


@kernel
def _keywords(text: Text, grams: Grams, documents: Array) -> tuple[Array, Array]:
    keywords, shares, size, met = np.empty(_KEYWORDS, np.int64), np.zeros(_KEYWORDS), 0, len(text.starts)
    for document in documents:
        for lemma in text.lemmas[text.starts[document] : text.starts[document + 1]]:
            if text.roles[lemma] == CONTENT and grams.seen_in[lemma] != met:
                grams.seen_in[lemma] = met
                weight = (grams.inside[lemma] - 0.5) * np.log(len(text.starts) / grams.frequency[lemma])
                size = keep_best(keywords, shares, size, int64(lemma), weight)
    return keywords[:size], shares[:size] / max(shares.sum(), 1e-9)


@helper
def keyness(keywords: Array, shares: Array, lemmas: Array) -> float:
    """Up to 1: how much of the keywords' weight the phrase says."""
    said = 0.0
    for at, keyword in enumerate(keywords):
        for lemma in lemmas:
            if lemma == keyword:
                said += shares[at]
                break
    return 0.05 + 0.95 * said


@kernel
def keyword_factor(keyness: float, coverage: float, boost: float) -> float:
    """A long phrase says more keywords, but must not win by that when few of the documents hold it."""
    return (keyness * coverage**0.2) ** boost


@kernel
def term_weight(inside: int, size: int, anywhere: int, rarity: float) -> float:
    """High for a phrase that many of the cluster's documents hold, and few others. One mention proves little."""
    if inside == anywhere:  # the usual case, which needs no power
        return np.sqrt(inside / size) * (1 - 0.9 / inside)
    return np.sqrt(inside / size) * (1 - 0.9 / inside) * (inside / anywhere) ** rarity if inside else 0.0


@helper
def _starts_phrase(text: Text, token: int, phrase: Array) -> bool:
    for offset, lemma in enumerate(phrase):
        if (offset and text.gaps[token + offset] == SENTENCE) or text.lemmas[token + offset] != lemma:
            return False
    return True


@kernel
def occurrences(text: Text, documents: Array, phrase: Array) -> tuple[Array, int]:
    """Where the phrase starts in these documents, and how many of them hold it."""
    places, holders = [0][:0], 0
    for document in documents:
        before = len(places)
        for token in range(text.starts[document], text.starts[document + 1]):
            if text.lemmas[token] == phrase[0] and _starts_phrase(text, token, phrase):
                places.append(token)
        holders += len(places) > before
    return np.array(places), holders


@kernel
def holders_among(text: Text, tokens: Array, offset: int, phrase: Array) -> Array:
    """The documents that hold the phrase, given the rising `tokens` of its word number `offset`."""
    found, size = np.empty(len(tokens), np.int32), 0
    for token in tokens:
        if token >= offset and _starts_phrase(text, token - offset, phrase):
            document = np.searchsorted(text.starts, token, side="right") - 1
            if not size or found[size - 1] != document:
                found[size] = document
                size += 1
    return found[:size]


@kernel
def usual_spelling(text: Text, places: Array, words: int) -> tuple[int, bool]:
    """The place with the commonest spelling, and whether the phrase is nearly always cut out of a longer one."""
    spellings, sides = np.zeros(len(places), np.uint64), np.zeros((2, len(places)), np.uint64)
    for at, place in enumerate(places):
        for token in range(place, place + words):
            spellings[at] = mix(spellings[at], text.forms[token] * 2 + (token > place and text.gaps[token] != SPACE))
        for side, (gap, token) in enumerate(((place, place - 1), (place + words, place + words))):
            attached = text.gaps[gap] < PAUSE and text.roles[text.lemmas[token]] != STOP
            sides[side, at] = mix(np.uint64(attached), text.lemmas[token] if attached else at)
    longer = max(np.bincount(number_distinct(sides[0])[0]).max(), np.bincount(number_distinct(sides[1])[0]).max())
    best, count = -1, 0
    numbers, firsts = number_distinct(spellings)
    for number, uses in enumerate(np.bincount(numbers)):
        if uses > count and _is_candidate(text, places[firsts[number]], words):
            best, count = firsts[number], int(uses)
    return places[max(best, 0)], bool(longer > 1 and longer >= 0.8 * len(places))
