"""What the commands do before and after their own work: read the corpus, and write and announce the result."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ctc_ray.cli.terminal import say
from ctc_ray.clustering.recipe import Recipe
from ctc_ray.corpus import Corpus
from ctc_ray.index.embeddings import identity, vectors_for
from ctc_ray.io import results
from ctc_ray.io.columns import Columns, find, resolve, to_corpus
from ctc_ray.io.tables import Table
from ctc_ray.report.folder import write_folder
from labeling.arrays import Array
from labeling.clustering import Clustering

_NAMES_SHOWN = 8


@dataclass(frozen=True)
class Source:
    name: str
    table: Table
    columns: Columns
    corpus: Corpus
    by: list[str] | None

    def recorded_in(self, recipe: Recipe, embeddings: str | None) -> Recipe:
        used = identity(embeddings) if embeddings and recipe.needs_embeddings else None
        return replace(recipe, group=self.columns.group, query=self.columns.query, embeddings=used)

    def vectors(self, embeddings: str | None) -> Array | None:
        return None if embeddings is None else vectors_for(self.corpus.texts(), embeddings)


def open_corpus(
    name: str,
    table: Table,
    asked: Columns,
    tag_separator: str | None = None,
    by: str | None = None,
    query: str | None = None,
    recipe: Recipe | None = None,
    ignored: Collection[str] = (),
) -> Source:
    """Columns that the options leave open are those of the stored configuration, or else recognised."""
    if recipe and recipe.text:
        lone_field_renamed = len(recipe.text) == 1 and not find(table, recipe.text[0])
        text = asked.text or (() if lone_field_renamed else recipe.text)
        asked = replace(asked, text=text, group=asked.group or recipe.group, query=asked.query or recipe.query)
    counted = results.by_column(table, by) if by else None
    columns = resolve(table, asked, [*ignored, *filter(None, [by and find(table, by)])])
    corpus = to_corpus(table, columns, tag_separator)
    corpus = replace(corpus, queries={None: query}) if query else corpus
    used = [f"text from {', '.join(corpus.fields)}"]
    used += [f"{sum(map(bool, corpus.labels)):,} labels from {columns.label}"] if corpus.labels else []
    used += [f"{len(set(corpus.groups)):,} groups from {columns.group}"] if corpus.groups else []
    unused = [
        one for one in table if one not in (*columns.text, columns.id, columns.label, columns.group, columns.query)
    ]
    used += [f"not used: {', '.join(unused)[:200]}"] if unused else []
    say(f"Read {len(corpus):,} documents: {'; '.join(used)}.", stderr=True)
    return Source(name, table, columns, corpus, counted)


def deliver(
    out: Path, source: Source, clustering: Clustering, language: str | None, written: list[str], **more: Any
) -> None:
    write_folder(out, source.name, clustering, source.corpus, source.table, language, written, source.by, **more)


def say_clusters(clustering: Clustering, documents: int, language: str | None) -> None:
    filled = sorted((one for one in clustering.clusters if one.documents), key=lambda one: -len(one.documents))
    other = f"; {len(clustering.other):,} fit none" if clustering.other else ""
    say(f"Found {len(filled):,} clusters in {documents:,} documents (language: {language}){other}.")
    for cluster in filled[:_NAMES_SHOWN]:
        say(f"{len(cluster.documents):>9,}  {', '.join(cluster.labels)[:100]}")


def say_where(out: Path) -> None:
    say(f"Open {out / results.REPORT}. Your rows, with their clusters, are in {out / 'documents.csv'}.")
