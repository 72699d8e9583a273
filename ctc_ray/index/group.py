"""The index of one group of documents, and how it is built from a corpus."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ctc_ray.corpus import Corpus
from ctc_ray.index.neighbours import Neighbours, find_neighbours, quantise, unit_rows
from ctc_ray.index.stream import Stream, build_stream
from ctc_ray.index.suffixes import Suffixes, sort_suffixes
from ctc_ray.index.views import Vectors, letter_terms, phrase_terms, weigh, word_terms
from labeling.arrays import Array, frozen
from labeling.language.tokens import Tokens, fingerprints, tokenise
from labeling.language.words import detect_language, stem_keys, vocabulary

VIEWS = ("words", "letters", "phrases", "embeddings")
_NEIGHBOURS, _NEIGHBOURS_AT_SCALE, _LARGE = 40, 16, 50_000
_LANGUAGE_SAMPLE = 400


class Layout(NamedTuple):
    fields: tuple[str, ...]
    body: str | None  # the longest field on average, when there are several

    def shares(self, chosen: Collection[str], body_share: float) -> list[float]:
        """How much of each field EXT and ω_txt keep. No chosen fields means all."""
        return [(body_share if name == self.body else 1.0) * (not chosen or name in chosen) for name in self.fields]


class Needs(NamedTuple):
    """The parts of an index that a configuration or a search space uses."""

    trie: bool
    neighbours: bool


class Nodes(NamedTuple):
    """The distinct documents. Identical texts are one node."""

    of_document: Array
    weight: Array
    words: Vectors
    embeddings: Array  # unit rows; no columns when there are none
    neighbours: Neighbours  # under VIEWS, in that order


@dataclass(frozen=True)
class GroupIndex:
    """All that an evaluation reads. It holds no text."""

    layout: Layout
    stream: Stream
    maybe_suffixes: Suffixes | None
    maybe_nodes: Nodes | None

    @property
    def size(self) -> int:
        return len(self.stream.document_starts) - 1

    @property
    def suffixes(self) -> Suffixes:
        assert self.maybe_suffixes is not None
        return self.maybe_suffixes

    @property
    def nodes(self) -> Nodes:
        assert self.maybe_nodes is not None
        return self.maybe_nodes


@dataclass(frozen=True)
class Group:
    """A group's index, and what ties it back to the corpus."""

    name: str | None
    query: str
    language: str
    rows: Array  # each document's row in the corpus; documents are in the order of their fingerprints
    fingerprints: Array
    tokens: Tokens  # one text for each field of each document
    index: GroupIndex


def index_corpus(corpus: Corpus, needs: Needs, language: str | None = None, vectors: Array | None = None) -> list[Group]:
    texts = corpus.texts()
    prints = fingerprints(texts)
    language = language or _language(texts, prints)
    lengths = {name: sum(map(len, column)) for name, column in corpus.fields.items()}
    layout = Layout(tuple(lengths), max(lengths, key=lengths.__getitem__) if len(lengths) > 1 else None)
    groups = []
    for name, members in corpus.rows_by_group().items():
        rows = np.argsort(prints) if name is None else np.array(members)[np.argsort(prints[members])]
        query = corpus.queries.get(name, "")
        tokens, stream, query_words = read_group(corpus, rows.tolist(), language, query)
        nodes = None
        if needs.neighbours:
            nodes = _nodes(tokens, stream, query_words, prints[rows], None if vectors is None else vectors[rows])
        index = GroupIndex(layout, stream, frozen(sort_suffixes(stream)) if needs.trie else None, nodes)
        groups.append(Group(name, query, language, rows, prints[rows], tokens, index))
    return groups


def _language(texts: Sequence[str], prints: Array) -> str:
    """Judged on the documents with the lowest fingerprints: a sample that does not depend on row order."""
    lowest = np.argpartition(prints, min(_LANGUAGE_SAMPLE, len(prints)) - 1)[:_LANGUAGE_SAMPLE]
    return detect_language([texts[row] for row in lowest[np.argsort(prints[lowest])].tolist()])


def read_group(corpus: Corpus, rows: list[int], language: str, query: str) -> tuple[Tokens, Stream, list[int]]:
    """The tokens and stream of these rows, and the numbers of the query's words."""
    columns = list(corpus.fields.values())
    tokens = tokenise([column[row] for row in rows for column in columns])
    words = vocabulary(stem_keys(tokens.spellings, language))
    query_keys = stem_keys(tokenise([query]).spellings, language) if query else []
    query_words = [words.numbers[key] for key in query_keys if key in words.numbers]
    words.is_stop[query_words] = True
    stream = build_stream(tokens.spans, words.word_of_form[tokens.forms], words.is_stop, len(columns))
    return tokens, frozen(stream), query_words


def text_views(tokens: Tokens, stream: Stream, query_words: list[int], documents: Array, known: int) -> list[Vectors]:
    """The sparse views of these documents, in the order of VIEWS."""
    return [
        frozen(weigh(word_terms(stream, documents), known)),
        frozen(weigh(letter_terms(stream, documents, tokens, query_words), known)),
        frozen(weigh(phrase_terms(stream, documents), known)),
    ]


def embedding_view(vectors: Array, known: int) -> Array:
    """Centred on the first `known` rows, since what all documents share, such as their query, tells none apart."""
    vectors = unit_rows(vectors)
    return frozen(quantise(unit_rows(vectors - vectors[:known].mean(0))))


def neighbour_count(documents: int) -> int:
    return _NEIGHBOURS if documents <= _LARGE else _NEIGHBOURS_AT_SCALE


def _nodes(tokens: Tokens, stream: Stream, query_words: list[int], prints: Array, vectors: Array | None) -> Nodes:
    _, firsts, of_document, copies = np.unique(prints, return_index=True, return_inverse=True, return_counts=True)
    sparse = text_views(tokens, stream, query_words, firsts, len(firsts))
    views: list[Vectors | Array] = [*sparse]
    dense = np.empty((len(firsts), 0), np.float32)
    if vectors is not None:
        # Copies of a text may come with different vectors; their maximum does not depend on row order.
        dense = embedding_view(np.maximum.reduceat(vectors, firsts), len(firsts))
        views.append(dense)
    neighbours = find_neighbours(views, neighbour_count(len(firsts)))
    weight = (1 + np.log(copies)).astype(np.float32)  # a thousand copies must not outweigh everything else
    return frozen(Nodes(of_document.astype(np.int32), weight, sparse[0], dense, neighbours))
