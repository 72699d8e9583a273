"""Reads a clustering: ours, Carrot2's, BERTopic's, or any table with a cluster column."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from ctc_ray.io.columns import find, list_in, require
from ctc_ray.io.files import kind_of, parse_json, read_bytes, read_text
from ctc_ray.io.tables import Table, cell_text, from_records, read_table
from labeling.clustering import Cluster, Clustering
from labeling.errors import InputError

_CLUSTER_COLUMNS = ("cluster", "topic", "cluster_id", "cluster id", "cluster_label", "kmeans", "prediction", "label")
_BERTOPIC_COLUMNS = ("Representation", "Representative_Docs", "Top_n_words", "Probability", "Representative_document")


@dataclass(frozen=True)
class Loaded:
    clustering: Clustering
    names_from: str  # said to the user
    by_position: bool = False  # its documents are positions in the corpus, not ids
    table: Table | None = None  # the documents, when the file holds them
    query: str = ""
    not_text: Sequence[str] = field(default_factory=tuple)  # columns of `table` that describe the clusters

    def documents(self, path: Path, corpus: Path | None, encoding: str | None) -> tuple[Table, str]:
        """The documents and their query: from `corpus`, else its own, else from the documents.csv beside it."""
        if corpus:
            return read_table(corpus, encoding), _carrot2_query(corpus, encoding) if self.by_position else self.query
        beside = (path if path.is_dir() else path.parent) / "documents.csv"
        if self.table is None and not (beside.exists() and (path.is_dir() or path.name == "clusters.json")):
            raise InputError(f"{path} holds no texts; pass --corpus" + ", with Carrot2's request" * self.by_position)
        return self.table or read_table(beside), self.query

    def with_ids(self, ids: Sequence[str]) -> Clustering:
        if not self.by_position:
            return self.clustering
        if self.table and len(next(iter(self.table.values()))) != len(ids):
            raise InputError(f"the table has no ids, so the corpus must have its rows; it has {len(ids):,} documents")
        id_at = dict(zip(map(str, range(len(ids))), ids, strict=True))
        try:
            clusters = [replace(one, documents=[id_at[at] for at in one.documents]) for one in self.clustering.clusters]
        except KeyError as error:
            raise InputError(f"the clustering holds document number {error}, but the corpus has {len(ids):,}") from None
        return Clustering(clusters)


def read_clustering(path: Path, encoding: str | None = None, cluster_column: str | None = None) -> Loaded:
    path = path / "clusters.json" if path.is_dir() else path
    if kind_of(path) == ".xml":
        return _carrot2_xml(path)
    if kind_of(path) in (".json", ".js"):
        text = read_text(path, encoding).strip()
        callback = re.fullmatch(r"[\w.$]+\((.*)\);?", text, re.DOTALL)
        stored = parse_json(callback[1] if callback else text, path)
        if isinstance(stored, dict) and "message" in stored and "clusters" not in stored:
            raise InputError(f"{path} is an error from Carrot2: {stored['message']}")
        if isinstance(stored, dict) and "clusters" in stored:
            try:
                return _from_json(stored, path)
            except (TypeError, AttributeError, KeyError) as error:
                raise InputError(f"{path} is not laid out as a clustering of ours or of Carrot2's") from error
    return _from_table(read_table(path, encoding), path, cluster_column)


def _from_json(stored: dict[str, Any], path: Path) -> Loaded:
    clusters = stored["clusters"]
    if any("phrases" in cluster for cluster in clusters):
        kept = [cluster for cluster in clusters if not cluster.get("attributes", {}).get("other-topics")]
        found = [_cluster(cluster["phrases"], _json_members(cluster), cluster.get("id")) for cluster in kept]
        documents = [{key: one.get(key) for key in ("id", "title", "snippet")} for one in stored.get("documents", [])]
        table = from_records(documents, path) or None
        return Loaded(Clustering(found), "Carrot2's top-level phrases", False, table, stored.get("query") or "")
    if "format" not in stored and any("clusters" in cluster or "score" in cluster for cluster in clusters):
        found = [_cluster(cluster["labels"], _json_members(cluster), None) for cluster in clusters]
        return Loaded(Clustering(found), "Carrot2's top-level labels", by_position=True)
    return Loaded(Clustering.from_dict(stored), "its labels")


def _json_members(cluster: dict[str, Any]) -> Iterator[Any]:
    yield from cluster.get("documents", [])
    for child in cluster.get("clusters", []):
        yield from _json_members(child)


def _cluster(labels: Sequence[Any], members: Iterator[Any], number: Any) -> Cluster:
    documents = tuple(dict.fromkeys(map(str, members)))
    return Cluster(tuple(map(str, labels)), documents, None if number is None else str(number))


def _carrot2_query(path: Path, encoding: str | None) -> str:
    """The query of a Carrot2 4 request, which serves as the corpus of its response."""
    stored = parse_json(read_text(path, encoding), path) if kind_of(path) == ".json" else None
    parameters = stored.get("parameters") if isinstance(stored, dict) else None
    return str(parameters.get("queryHint") or "") if isinstance(parameters, dict) else ""


def read_synonyms(path: Path, encoding: str | None) -> list[list[str]]:
    sets = []
    for number, line in enumerate(read_text(path, encoding).splitlines(), 1):
        words = list(filter(None, (word.strip(' "') for word in re.split("=>|[,;\t=]", line))))
        if words and not line.lstrip().startswith("#"):
            if len(words) == 1:
                raise InputError(f"{path}, line {number}: expected two or more synonyms with commas between them")
            sets.append(words)
    return sets


def _carrot2_xml(path: Path) -> Loaded:
    try:
        root: Element = ElementTree.fromstring(read_bytes(path))
    except DefusedXmlException as error:
        raise InputError(f"{path} declares XML entities, which are never expanded") from error
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path} is not well-formed XML: {error}") from error
    if root.tag != "searchresult" or root.find("group") is None:
        raise InputError(f"{path} is not a Carrot2 <searchresult> with <group>s")
    documents = [
        {"id": one.get("id", str(number)), "title": one.findtext("title"), "snippet": one.findtext("snippet")}
        for number, one in enumerate(root.findall("document"))
    ]
    clusters = [
        _cluster(
            [phrase.text or "" for phrase in group.findall("title/phrase")],
            (member.get("refid") for member in group.iter("document")),
            group.get("id"),
        )
        for group in root.findall("group")
        if group.find("attribute[@key='other-topics']/value[@value='true']") is None
    ]
    table = from_records(documents, path) or None
    return Loaded(Clustering(clusters), "Carrot2's top-level phrases", False, table, root.findtext("query") or "")


def _from_table(table: Table, path: Path, asked: str | None) -> Loaded:
    if find(table, "Count") and find(table, "Representation") and not find(table, "Document"):
        raise InputError(f"{path} is BERTopic's topic table, which lists no members; save get_document_info(docs)")
    column = (
        require(table, asked) if asked else next(filter(None, (find(table, name) for name in _CLUSTER_COLUMNS)), None)
    )
    if column is None:
        raise InputError(f"{path} has no column named cluster or topic; name it with --cluster-column")
    id_column, group_column = find(table, "id"), find(table, "group") if find(table, "query") else None
    assigned = list(map(cell_text, table[column]))
    ids = list(map(cell_text, table[id_column])) if id_column else list(map(str, range(len(assigned))))
    naming = [find(table, name) for name in ("CustomName", "Representation", "cluster_name", "name")]
    names = next(filter(None, naming), None)
    name_of = dict(zip(ids, map(cell_text, table[names]), strict=True)) if names else {}
    if names and len(set(zip(assigned, name_of.values(), strict=False))) > len(set(assigned)):
        names = None  # a name for each document, not for each cluster
    rows: dict[str, list[int]] = {}
    for row in range(len(ids)):
        rows.setdefault(cell_text(table[group_column][row]) if group_column else "", []).append(row)
    clusters = [
        replace(cluster, labels=tuple(filter(None, map(str, list_in(name_of[cluster.documents[0]])))))
        if names
        else cluster
        for members in rows.values()
        for cluster in Clustering.from_assignments(
            [assigned[row] for row in members], [ids[row] for row in members]
        ).clusters
    ]
    described = [column, *filter(None, naming)]
    if find(table, "Representation"):  # each further representation model adds a column of its own
        order = list(table)
        last = max(order.index(found) for name in _BERTOPIC_COLUMNS if (found := find(table, name)))
        described += order[order.index(column) : last + 1]
    return Loaded(Clustering(clusters), f"the column {names or column}", id_column is None, table, "", described)
