"""A group's distinct documents under each view, with their neighbours."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from ctc_ray.index.neighbours import Neighbours, View, find_neighbours, nearest, quantise, unit_rows
from ctc_ray.index.stream import Stream
from ctc_ray.index.topics import topic_vectors
from ctc_ray.index.views import Vectors, letter_terms, phrase_terms, rarity, topicality, weigh, word_terms
from labeling.arrays import Array, Lists, frozen
from labeling.language.tokens import Tokens

VIEWS = ("words", "letters", "phrases", "topics", "embeddings")
_NEIGHBOURS, _NEIGHBOURS_AT_SCALE, _LARGE = 40, 16, 50_000
_FIRST_NEIGHBOURS = 10
# The powers of idf and of topicality in a term's weight. Full idf favours chance matches between short texts.
_POWERS = {"words": (0.9, 0.45), "letters": (0.5, 0.0), "phrases": (0.5, 0.45)}


class Text(NamedTuple):
    tokens: Tokens
    stream: Stream
    query_words: list[int]


class Nodes(NamedTuple):
    """Identical texts are one node."""

    of_document: Array
    weight: Array
    words: Vectors
    topics: Array  # unit rows; no columns when the view is not built
    embeddings: Array
    neighbours: Neighbours  # under VIEWS, in that order
    story_likeness: float


def build_nodes(text: Text, fingerprints: Array, wanted: Collection[str], vectors: Array | None) -> Nodes:
    _, firsts, of_document, copies = np.unique(fingerprints, return_index=True, return_inverse=True, return_counts=True)
    count = len(firsts)
    vectors = vectors if "embeddings" in wanted else None
    if vectors is not None:
        given, vectors = vectors, vectors[firsts]
        for node in np.flatnonzero(copies > 1).tolist():  # copies may differ in vector; the maximum ignores their order
            vectors[node] = given[firsts[node] : firsts[node] + copies[node]].max(0)
    views, story_likeness = build_views(text, firsts, count, wanted, vectors)
    searched = [views.get(name) if name in wanted else None for name in VIEWS]
    neighbours = find_neighbours(searched, count, neighbour_count(count))
    weight = (1 + np.log(copies)).astype(np.float32)  # a thousand copies must not outweigh everything else
    topics, embeddings = (views.get(name, np.empty((count, 0), np.float32)) for name in ("topics", "embeddings"))
    node_of = of_document.astype(np.int32)
    return frozen(Nodes(node_of, weight, views["words"], topics, embeddings, neighbours, story_likeness))


def build_views(
    text: Text, documents: Array, known: int, wanted: Collection[str], vectors: Array | None
) -> tuple[dict[str, Any], float]:
    """The words view and the wanted ones. Weights, topics and centring are learnt from the first `known` documents."""
    words = word_terms(text.stream, documents)
    idf, frequency = rarity(words, known)
    fewest = 2 if known == len(documents) else 1
    plain = frozen(weigh(Lists(words.starts[: known + 1], words.items), idf, frequency >= 2))
    near = nearest(plain, _FIRST_NEIGHBOURS)

    def weighted(name: str, terms: Lists) -> Vectors:
        idf, frequency = rarity(terms, known)
        weights = idf ** _POWERS[name][0]
        if _POWERS[name][1]:
            weights *= topicality(terms, frequency, *near) ** _POWERS[name][1]
        return frozen(weigh(terms, weights, frequency >= fewest))

    sparse = {"words": weighted("words", words)}
    if "letters" in wanted or "topics" in wanted:
        sparse["letters"] = weighted("letters", letter_terms(text.stream, documents, text.tokens, text.query_words))
    if "phrases" in wanted or "topics" in wanted:
        sparse["phrases"] = weighted("phrases", phrase_terms(text.stream, documents))
    views: dict[str, View] = {**sparse}
    if "topics" in wanted:
        views["topics"] = _centred(topic_vectors(list(sparse.values()), known), known)
    if vectors is not None:
        views["embeddings"] = _centred(vectors, known)
    return views, _story_likeness(plain, near[1])


def _story_likeness(words: Vectors, closeness: Array) -> float:
    """From 0 to 1: the texts are long, and each has a few close matches and then none, as reports of one event do.

    Short texts match by chance, so for them a steep fall says nothing.
    """
    length = len(words.terms) / len(closeness)
    fall = 1 - closeness[:, 4].sum() / max(closeness[:, 0].sum(), 1e-9)
    return float(np.interp(length, (12, 30), (0, 1)) * np.interp(fall, (0.28, 0.42), (0, 1)))


def _centred(vectors: Array, known: int) -> Array:
    """What all documents share, such as their query, tells none apart. An empty row stays near to nothing."""
    vectors = unit_rows(vectors)
    return frozen(quantise(unit_rows((vectors - vectors[:known].mean(0)) * vectors.any(1, keepdims=True))))


def neighbour_count(nodes: int) -> int:
    return _NEIGHBOURS if nodes <= _LARGE else _NEIGHBOURS_AT_SCALE
