"""Clusterings as data, and their JSON form."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from labeling.errors import InputError

FORMAT = 1
OUTLIER_LABELS = frozenset(["", "-1", "other topics", "nan", "na", "n/a", "#n/a", "<na>", "null"])


@dataclass(frozen=True)
class Cluster:
    labels: Sequence[str]  # the phrases of its name, best first
    documents: Sequence[str]
    id: str | None = None
    group: str | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)  # further keys of the JSON form

    @property
    def name(self) -> str:
        return self.labels[0] if self.labels else ""


@dataclass(frozen=True)
class Change:
    rule: str
    before: Sequence[str]
    after: Sequence[str]  # empty when the cluster was removed
    reason: str
    group: str | None = None


@dataclass(frozen=True)
class Clustering:
    clusters: Sequence[Cluster]
    other: Sequence[str] = ()
    changes: Sequence[Change] = ()

    def to_dict(self) -> dict[str, Any]:
        clusters = [
            {key: value for key, value in (("id", cluster.id), ("group", cluster.group)) if value is not None}
            | {"labels": list(cluster.labels), "documents": list(cluster.documents), **cluster.extra}
            for cluster in self.clusters
        ]
        changes = {"changes": [asdict(change) for change in self.changes]} if self.changes else {}
        return {"format": FORMAT, "clusters": clusters, "other": list(self.other), **changes}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Clustering:
        check_format(stored, "the clustering")
        clusters = []
        for number, entry in enumerate(_list(stored.get("clusters"), '"clusters"'), 1):
            if not isinstance(entry, Mapping):
                raise InputError(f'cluster {number} must be an object with "labels" and "documents"')
            labels = entry.get("labels") or []
            labels = [labels] if isinstance(labels, str) else _list(labels, f'"labels" of cluster {number}')
            documents = dict.fromkeys(map(str, _list(entry.get("documents"), f'"documents" of cluster {number}')))
            number_id, group = (None if entry.get(key) is None else str(entry[key]) for key in ("id", "group"))
            extra = {key: entry[key] for key in entry if key not in ("labels", "documents", "id", "group")}
            clusters.append(Cluster(tuple(map(str, labels)), tuple(documents), number_id, group, extra))
        return cls(clusters, [str(document) for document in _list(stored.get("other") or [], '"other"')])

    @classmethod
    def from_assignments(cls, assigned: Iterable[Any], ids: Sequence[str]) -> Clustering:
        """From one cluster name or number per document, as k-means gives. −1 and blanks are in no cluster."""
        values = ["" if value is None else str(value) for value in assigned]
        spelled = {value: _cluster_name(value) for value in set(values)}
        names = {name for name in spelled.values() if name.casefold() not in OUTLIER_LABELS}
        odd = sorted(name for name in names if not name.lstrip("-").isdecimal())
        if len(names) > 3 * len(odd) and (garbled := [name for name in odd if re.search(r"\d|^#|^inf$", name)]):
            raise InputError(f"the clusters are whole numbers, but one is {garbled[0]!r}; write −1 for no cluster")
        if len(values) != len(ids):
            raise InputError(f"there are {len(values):,} cluster labels for {len(ids):,} documents")
        members: dict[str, tuple[str, list[str]]] = {}
        other: list[str] = []
        for document, value in zip(ids, map(spelled.__getitem__, values), strict=True):
            key = value.casefold()
            (other if key in OUTLIER_LABELS else members.setdefault(key, (value, []))[1]).append(document)
        return cls([Cluster((name,), documents, key) for key, (name, documents) in members.items()], other)


def _cluster_name(value: str) -> str:
    """A whole number has one spelling, however a spreadsheet wrote it."""
    with suppress(ValueError):
        if (number := float(value.replace("−", "-"))).is_integer() and abs(number) < 2**53:
            return str(int(number))
    return value.strip()


def check_format(stored: Mapping[str, Any], what: str) -> None:
    if stored.get("format", FORMAT) != FORMAT:
        raise InputError(f"{what} has format {stored['format']!r}, but this release reads {FORMAT}; upgrade ctc-ray")


def _list(value: Any, what: str) -> Sequence[Any]:
    if not isinstance(value, list | tuple):
        raise InputError(f"{what} must be a list")
    return value
