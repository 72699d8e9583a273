"""Decides what each column of a table is, and makes a corpus of them."""

import ast
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from ctc_ray.corpus import Corpus, Label
from ctc_ray.io.tables import TEXT_NAMES, Table, cell_text
from labeling.errors import InputError

ADDED_COLUMNS = ("cluster", "name", "strength", "further_clusters")  # what documents.csv adds to the user's rows
_NO_LABEL = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "?", "-"])
_NOT_WORDS = re.compile(
    r"\S+://\S+|www\.\S+|\S+@\S+|\S*\d\S*|\b(?:am|pm|utc|gmt|(?:mon|tue|wed|thu|fri|sat|sun)(?:[a-z]*day)?"
    r"|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|(?:sept?|oct|nov|dec)(?:[eo]m?ber)?)\b",
    re.IGNORECASE,
)
_WORD = re.compile("[\u0e00-\u0eff]{1,4}|[\u3040-\u9fff]{1,2}|[^\\W\\d]+")
_SAMPLE = 200


@dataclass(frozen=True)
class Columns:
    """Column names, in any letter case. Those left out are recognised."""

    text: Sequence[str] = ()
    id: str | None = None
    label: str | None = None
    group: str | None = None
    query: str | None = None


def find(table: Table, name: str) -> str | None:
    return next((column for column in table if column.strip().casefold() == name.strip().casefold()), None)


def require(table: Table, name: str) -> str:
    column = find(table, name)
    if column is None:
        raise InputError(f"there is no column {name!r}; the columns are {', '.join(table)[:300]}")
    return column


def resolve(table: Table, asked: Columns, ignored: Collection[str] = ()) -> Columns:
    """The table's own names for every column that will be used."""
    text = list(dict.fromkeys(require(table, name) for name in asked.text))

    def column(given: str | None, usual: str) -> str | None:
        found = require(table, given) if given else find(table, usual)
        return None if not given and found in text else found

    found = Columns(text, *(column(getattr(asked, role), role) for role in ("id", "label", "group", "query")))
    fits = found.query and _constant_within(table[found.query], table[found.group] if found.group else None)
    if asked.query and not fits:
        raise InputError(f"{found.query!r} differs within a group; pass --group, with one query for each group")
    # In a helpdesk export these names mean a team and the customer's text.
    paired = bool(found.group and fits)
    found = replace(
        found,
        group=found.group if asked.group or paired else None,
        query=found.query if asked.query or paired else None,
    )
    if found.label in text:
        raise InputError(f"{found.label!r} cannot be both text and the label")
    if text:
        return found
    used = {found.id, found.label, found.group, found.query, find(table, "group"), *ignored}
    used |= set(ADDED_COLUMNS) if set(ADDED_COLUMNS) <= set(table) else set()
    return replace(found, text=_free_text({name: cells for name, cells in table.items() if name not in used}))


def _constant_within(values: list[Any], groups: list[Any] | None) -> bool:
    keys = [cell_text(group) for group in groups] if groups else [""] * len(values)
    pairs = {(key, query.casefold()) for key, query in zip(keys, map(cell_text, values), strict=True) if query}
    return len(pairs) == len({key for key, _ in pairs})


def _free_text(table: Table) -> list[str]:
    """Columns of varied words. Dates, addresses, numbers, names and a few repeated values are metadata."""
    words, free = {}, []
    for name, cells in table.items():
        filled = [cell for cell in cells if cell and isinstance(cell, str | list)]
        distinct = {cell if isinstance(cell, str) else cell_text(cell) for cell in filled}
        step = len(distinct) // _SAMPLE + 1  # by hash, so that row order does not matter
        sample = [text for text in distinct if step == 1 or zlib.crc32(text.encode(errors="replace")) % step == 0]
        words[name] = fmean([len(_WORD.findall(_NOT_WORDS.sub(" ", text[:300]))) for text in sample] or [0])
        repeats = len(filled) / max(len(distinct), 1)
        if name.casefold() in TEXT_NAMES:
            is_text = words[name] >= 0.5 and (repeats < 20 or words[name] >= 4)
        else:
            is_text = words[name] >= 3 and repeats < (2 if words[name] < 6 else 10) and isinstance(filled[0], str)
        free += [name] * is_text
    free = free or [name for name in words if words[name] == max(words.values()) > 0][:1]
    free = free or [name for name in table if name.casefold() in TEXT_NAMES]
    if not free:
        raise InputError("no column holds text; name one with --text")
    for name in free:
        if len(_WORD.findall(name)) >= max(4, words[name] / 2) and not set(map(str.casefold, table)) & TEXT_NAMES:
            raise InputError(f"the first row ({name[:40]!r}) looks like a document; add a header row, or pass --text")
    return free


def to_corpus(table: Table, columns: Columns, tag_separator: str | None = None) -> Corpus:
    """`columns` comes from `resolve`."""
    groups = None if columns.group is None else group_names(table[columns.group])
    queries: dict[str | None, str] = {}
    if columns.query:
        keys: Sequence[str | None] = groups or [None for _ in table[columns.query]]
        pairs = zip(keys, map(cell_text, table[columns.query]), strict=True)
        queries = dict(sorted({pair for pair in pairs if pair[1]}))
    return Corpus(
        {name: as_texts(table[name]) for name in columns.text},
        None if columns.id is None else _ids(table[columns.id], columns.id),
        None if columns.label is None else as_labels(table[columns.label], tag_separator),
        groups,
        queries,
        tag_separator,
    )


def group_names(cells: Iterable[Any]) -> list[str]:
    """Names that differ only in letter case are one group."""
    names = list(map(cell_text, cells))
    spelling = {name.casefold(): name for name in sorted(set(names), reverse=True)}
    return [spelling[name.casefold()] for name in names]


def as_texts(cells: Iterable[Any]) -> list[str]:
    """One form for texts that read the same, whatever their line ends and accents' encoding."""
    texts = [cell.strip() if type(cell) is str else cell_text(cell) for cell in cells]
    return [text if text.isascii() and "\r" not in text else _canonical(text) for text in texts]


def _canonical(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())


def as_labels(cells: Iterable[Any], tag_separator: str | None = None) -> list[Label]:
    parsed: dict[str, Label] = {}
    labels = []
    for cell in cells:
        if not isinstance(cell, str):
            labels.append(_label(cell, tag_separator))
        else:
            labels.append(parsed[cell] if cell in parsed else parsed.setdefault(cell, _label(cell, tag_separator)))
    return labels


def _label(cell: Any, tag_separator: str | None) -> Label:
    values = list(cell) if isinstance(cell, Iterable) and not isinstance(cell, str) else list_in(cell_text(cell))
    names = {" ".join(_canonical(cell_text(value)).casefold().split()) for value in values} - _NO_LABEL
    if tag_separator:
        joint = tag_separator.casefold()
        names = {joint.join(part.strip() for part in name.split(joint)) for name in names}
    return tuple(sorted(name.removesuffix(".0") if name[:-2].isdigit() else name for name in names))


def list_in(cell: str) -> list[Any]:
    """The items of a cell that holds a JSON or Python list; otherwise the cell itself."""
    try:
        value = ast.literal_eval(cell) if cell.startswith("[") and cell.endswith("]") else None
    except ValueError, SyntaxError, RecursionError, MemoryError, TypeError:
        value = None
    return value if isinstance(value, list) else [cell]


def _ids(cells: list[Any], column: str) -> list[str]:
    ids = list(map(cell_text, cells))
    if "" in ids:
        raise InputError(f"document {ids.index('') + 1} has no {column!r}; fill it in, or rename that column")
    if len(set(ids)) < len(ids):
        repeated, count = Counter(ids).most_common(1)[0]
        raise InputError(
            f"the id {repeated!r} is used {count} times; make ids distinct, or rename the column {column!r}"
        )
    return ids
