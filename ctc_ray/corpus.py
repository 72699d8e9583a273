"""A corpus in memory: the documents' fields, and what else is known of each document."""

from collections import defaultdict
from dataclasses import dataclass, field

from labeling.documents import Documents
from labeling.errors import InputError

MAX_DOCUMENTS = 20_000_000
MAX_CHARACTERS = 2_000_000_000  # token positions are 32-bit

type Label = tuple[str, ...]  # a document's classes; empty when it has none


@dataclass(frozen=True)
class Corpus:
    fields: dict[str, list[str]]
    ids: list[str] | None = None  # None: documents are known by position, from 0
    labels: list[Label] | None = None
    groups: list[str] | None = None
    queries: dict[str | None, str] = field(default_factory=dict)  # by group
    tag_separator: str | None = None

    def __post_init__(self) -> None:
        if not len(self):
            raise InputError("there are no documents")
        if len(self) > MAX_DOCUMENTS:
            raise InputError(f"{len(self):,} documents are more than the limit of {MAX_DOCUMENTS:,}")
        for name, column in {"labels": self.labels, "groups": self.groups, "ids": self.ids}.items():
            if column is not None and len(column) != len(self):
                raise InputError(f"there are {len(column):,} {name} for {len(self):,} documents")
        lengths = {name: sum(map(len, column)) for name, column in self.fields.items()}
        # Shortest first: a title leads its document, and the order of a file's columns does not matter.
        order = sorted(lengths, key=lambda name: (lengths[name], name.casefold()))
        object.__setattr__(self, "fields", {name: self.fields[name] for name in order})
        characters = sum(lengths.values())
        if characters > MAX_CHARACTERS:
            raise InputError(f"{characters:,} characters of text are more than the limit of {MAX_CHARACTERS:,}")

    def __len__(self) -> int:
        return len(next(iter(self.fields.values()), ()))

    def document_ids(self) -> list[str]:
        return self.ids or list(map(str, range(len(self))))

    def texts(self) -> list[str]:
        """Each document's fields as one text. A blank line keeps their sentences apart."""
        columns = list(self.fields.values())
        return columns[0] if len(columns) == 1 else list(map("\n\n".join, zip(*columns, strict=True)))

    def rows_by_group(self) -> dict[str | None, list[int] | range]:
        if self.groups is None:
            return {None: range(len(self))}
        rows = defaultdict(list)
        for row, group in enumerate(self.groups):
            rows[group].append(row)
        return {group: rows[group] for group in sorted(rows, key=lambda name: (len(name), name))}

    def query_of(self, group: str | None) -> str:
        return self.queries.get(group) or self.queries.get(None, "")

    def documents(self, language: str | None) -> Documents:
        """The corpus as `labeling` takes it."""
        ids = self.document_ids()
        groups, classes = (
            dict(zip(ids, self.groups or (), strict=False)),
            dict(zip(ids, self.labels or (), strict=False)),
        )
        return Documents(dict(zip(ids, self.texts(), strict=True)), groups, self.queries, language, classes)

    def select(self, rows: list[int]) -> Corpus:
        def pick(column: list | None) -> list | None:
            return None if column is None else [column[row] for row in rows]

        fields = {name: [column[row] for row in rows] for name, column in self.fields.items()}
        ids = pick(self.document_ids())
        return Corpus(fields, ids, pick(self.labels), pick(self.groups), self.queries, self.tag_separator)
