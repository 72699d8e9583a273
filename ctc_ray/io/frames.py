"""Makes a corpus of what Python callers have: lists, arrays, and pandas or polars objects."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ctc_ray.corpus import Corpus
from ctc_ray.io.columns import Columns, as_labels, as_texts, find, group_names, resolve, to_corpus
from ctc_ray.io.tables import Table, cell_text, from_records
from labeling.errors import InputError


def as_corpus(
    texts: Any,
    labels: Any = None,
    groups: Any = None,
    query: str | None = None,
    fields: Sequence[str] = (),
    tag_separator: str | None = None,
) -> Corpus:
    """A table's columns are recognised as a file's are. `labels` and `groups` are sequences, or its columns' names."""
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise InputError(f"texts must be a list, a column or a table of documents, not {type(texts).__name__}")
    rows = None if hasattr(texts, "columns") or isinstance(texts, Mapping) else _listed(texts)
    if rows is not None and not (rows and isinstance(rows[0], Mapping | list | tuple)):
        if rows and not any(isinstance(row, str) for row in rows):
            raise InputError(f"documents must be texts, not {type(rows[0]).__name__}")
        corpus = Corpus({"text": as_texts(rows)}, tag_separator=tag_separator)
    else:
        table = _table(texts, rows)
        if not any(isinstance(cell, str | list) for cells in table.values() for cell in cells):
            raise InputError("the table holds no text; vectors go to the argument `embeddings`")
        named = (one if isinstance(one, str) else None for one in (labels, groups))
        stored = fields if all(find(table, name) for name in fields) else ()
        corpus = to_corpus(table, resolve(table, Columns(stored, None, *named), _like(table, labels)), tag_separator)
        labels, groups = (None if isinstance(one, str) else one for one in (labels, groups))
    if isinstance(labels, str) or isinstance(groups, str):
        raise InputError("labels and groups can be column names only when the texts are a table")
    given: dict[str, Any] = {"queries": {None: query}} if query else {}
    if labels is not None:  # scikit-learn's mark for an unlabelled row is −1
        given["labels"] = [() if label == ("-1",) else label for label in as_labels(_listed(labels), tag_separator)]
    if groups is not None:
        given["groups"] = group_names(_listed(groups))
    return replace(corpus, **given) if given else corpus


def _listed(column: Any) -> list[Any]:
    return (
        column.to_list()
        if hasattr(column, "to_list")
        else column.tolist()
        if hasattr(column, "tolist")
        else list(column)
    )


def _table(texts: Any, rows: list[Any] | None) -> Table:
    if rows is None:
        table = {str(name): _listed(texts[name]) for name in getattr(texts, "columns", texts)}
        if len(set(map(len, table.values()))) > 1:
            raise InputError("the columns of the table differ in length")
        return table
    records = [
        row if isinstance(row, Mapping) else {f"text{at or ''}": cell for at, cell in enumerate(row)} for row in rows
    ]
    return from_records(map(dict, records), "texts")


def _like(table: Table, labels: Any) -> list[str]:
    """The columns that hold the labels themselves, which must never be read as text."""
    if labels is None or isinstance(labels, str) or not hasattr(labels, "__len__"):
        return []
    wanted = list(map(cell_text, _listed(labels)))
    return [name for name, cells in table.items() if all(map(str.__eq__, map(cell_text, cells), wanted, strict=False))]
