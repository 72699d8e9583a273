"""Corpora whose labels are parted into those for tuning and the answers that judge the result."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

from ctc_ray.corpus import Corpus
from ctc_ray.index.embeddings import vectors_for
from ctc_ray.io.columns import Columns, as_labels, resolve, to_corpus
from ctc_ray.io.tables import read_table
from ctc_ray.measures.quality import cluster_quality
from labeling.arrays import Array
from labeling.clustering import Clustering

EXAMPLE = Path(__file__).parent.parent / "examples/news.csv"


def read_corpus(path: Path, tag_separator: str | None = None) -> Corpus:
    table = read_table(path)
    return to_corpus(table, resolve(table, Columns()), tag_separator)


@dataclass(frozen=True)
class Dataset:
    name: str
    path: Path
    corpus: Corpus  # with the tuning labels
    answers: Corpus  # the same documents with the other labels, for scoring alone
    model: str | None = None

    @cached_property
    def vectors(self) -> Array | None:
        return vectors_for(self.corpus.texts(), self.model) if self.model else None

    def score(self, clustering: Clustering) -> float:
        return cluster_quality(clustering, self.answers)["bcubed_f"]

    def assigned(self, clusters: Iterable[Any]) -> Clustering:
        return Clustering.from_assignments(clusters, self.corpus.document_ids())

    def with_labels(self, count: int, seed: int) -> Corpus:
        """Only `count` of the tuning labels, drawn by row."""
        labels = self.corpus.labels or []
        rows = [row for row, label in enumerate(labels) if label]
        kept = set(Random(seed).sample(rows, min(count, len(rows))))
        return replace(self.corpus, labels=[label if row in kept else () for row, label in enumerate(labels)])

    def select(self, rows: list[int]) -> Dataset:
        return replace(self, corpus=self.corpus.select(rows), answers=self.answers.select(rows))


def load(folder: Path, model: str | None) -> Dataset:
    corpus, stored = read_corpus(folder / "corpus.jsonl"), json.loads((folder / "answers.json").read_bytes())
    answers = replace(corpus, labels=as_labels(stored.get(one) for one in corpus.document_ids()))
    return Dataset(folder.name, folder / "corpus.jsonl", corpus, answers, model)


def example(model: str | None) -> Dataset:
    """Every other story is for tuning."""
    corpus = read_corpus(EXAMPLE, "/")
    labels = corpus.labels or []
    tuning = set(sorted(set(labels))[::2])
    halves = (replace(corpus, labels=[one if (one in tuning) == side else () for one in labels]) for side in (1, 0))
    return Dataset("example", EXAMPLE, next(halves), next(halves), model)
