"""The index of one group of documents, and how it is built from a corpus."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ctc_ray.corpus import Corpus
from ctc_ray.index.nodes import Nodes, Text, build_nodes
from ctc_ray.index.stream import Stream, build_stream
from ctc_ray.index.suffixes import Suffixes, sort_suffixes
from labeling.arrays import Array, frozen, number_distinct
from labeling.language.tokens import Tokens, fingerprints, tokenise
from labeling.language.words import detect_language, stem_hashes


class Layout(NamedTuple):
    fields: tuple[str, ...]
    body: str | None  # the longest field on average, when there are several

    def shares(self, chosen: Collection[str], body_share: float) -> list[float]:
        """How much of each field EXT and ω_txt keep. No chosen fields means all."""
        return [(body_share if name == self.body else 1.0) * (not chosen or name in chosen) for name in self.fields]


class Needs(NamedTuple):
    """The parts of an index that a configuration or a search space uses."""

    trie: bool
    views: frozenset[str] = frozenset()  # none: no neighbour lists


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


def index_corpus(
    corpus: Corpus, needs: Needs, language: str | None = None, vectors: Array | None = None
) -> list[Group]:
    texts = corpus.texts()
    prints = fingerprints(texts)
    language = language or detect_language(texts, prints)
    layout = Layout(tuple(corpus.fields), list(corpus.fields)[-1] if len(corpus.fields) > 1 else None)
    groups = []
    for name, members in corpus.rows_by_group().items():
        rows = np.argsort(prints) if name is None else np.array(members)[np.argsort(prints[members])]
        query = corpus.query_of(name)
        text = read_group(corpus, rows.tolist(), language, query)
        nodes = None
        if needs.views:
            nodes = build_nodes(text, prints[rows], needs.views, None if vectors is None else vectors[rows])
        index = GroupIndex(layout, text.stream, frozen(sort_suffixes(text.stream)) if needs.trie else None, nodes)
        groups.append(Group(name, query, language, rows, prints[rows], text.tokens, index))
    return groups


def read_group(corpus: Corpus, rows: list[int], language: str, query: str) -> Text:
    columns = list(corpus.fields.values())
    tokens = tokenise([column[row] for row in rows for column in columns])
    stems = stem_hashes(tokens, language)
    word_of_form, firsts = number_distinct(stems)
    weightless, query_words = (stems[firsts] & 1).astype(np.bool_), []
    if query:
        query_words = np.flatnonzero(np.isin(stems[firsts], stem_hashes(tokenise([query]), language))).tolist()
        weightless[query_words] = True
    stream = build_stream(tokens.spans, word_of_form.take(tokens.forms), weightless, len(columns))
    return Text(tokens, frozen(stream), query_words)
