"""Pairs a clustering with its documents, group by group."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from labeling.clustering import Cluster, Clustering
from labeling.collection import Collection
from labeling.errors import InputError
from labeling.language.tokens import fingerprints, tokenise
from labeling.language.words import check_language, detect_language


@dataclass(frozen=True)
class Documents:
    """Texts by id, and what else is known of them."""

    texts: Mapping[str, str]
    groups: Mapping[str, str] = field(default_factory=dict)  # by id
    queries: Mapping[str | None, str] = field(default_factory=dict)  # by group; None serves all groups
    language: str | None = None  # None: detect it
    classes: Mapping[str, Sequence[str]] = field(default_factory=dict)  # people's names for the documents, by id


class Part(NamedTuple):
    group: str | None
    ids: list[str]
    collection: Collection
    clusters: list[Cluster]
    members: list[frozenset[int]]  # beside each cluster: its documents' positions in `ids`


type Texts = Documents | Mapping[Any, str] | Iterable[str]
type Clusters = Clustering | Mapping[str, Any] | Iterable[Any]


def understand(clustering: Clusters, texts: Texts, query: str, language: str | None) -> tuple[Clustering, Documents]:
    """The arguments of `enhance` and `score`, in whichever form they were given."""
    if isinstance(texts, str):
        raise InputError("texts must be a list of documents, not one string")
    if not isinstance(texts, Documents):
        pairs = texts.items() if isinstance(texts, Mapping) else enumerate(texts)
        texts = Documents({str(key): text if isinstance(text, str) else "" for key, text in pairs})
    queries: Mapping[str | None, str] = {None: query} if query else texts.queries
    documents = Documents(texts.texts, texts.groups, queries, language or texts.language, texts.classes)
    if isinstance(clustering, Mapping):
        clustering = Clustering.from_dict(clustering)
    elif not isinstance(clustering, Clustering):
        clustering = Clustering.from_assignments(clustering, list(documents.texts))
    for members in (*(cluster.documents for cluster in clustering.clusters), clustering.other):
        for document in members:
            if document not in documents.texts:
                raise InputError(f"the clustering holds the document {document!r}, which is not in the corpus")
    return clustering, documents


def parts(clustering: Clustering, documents: Documents, synonyms: Sequence[Sequence[str]] = ()) -> Iterator[Part]:
    """Each group, with its documents in an order that depends on their content alone."""
    ids, texts = list(documents.texts), list(documents.texts.values())
    prints = fingerprints(texts)
    language = check_language(documents.language) if documents.language else detect_language(texts, prints)
    groups = documents.groups
    if any(len({groups.get(document) for document in one.documents}) > 1 for one in clustering.clusters):
        groups = {}  # this clustering paid no heed to the groups
    ids_of, clusters_of = defaultdict(list), defaultdict(list)
    for row in np.argsort(prints, kind="stable").tolist():
        ids_of[groups.get(ids[row])].append(ids[row])
    for cluster in clustering.clusters:
        if cluster.documents:
            clusters_of[groups.get(cluster.documents[0])].append(cluster)
    for group in sorted(ids_of, key=lambda name: (len(name or ""), name or "")):
        position = {document: at for at, document in enumerate(ids_of[group])}
        tokens = tokenise([documents.texts[document] for document in position])
        query = documents.queries.get(group) or documents.queries.get(None, "")
        members = [frozenset(map(position.__getitem__, cluster.documents)) for cluster in clusters_of[group]]
        yield Part(group, ids_of[group], Collection(tokens, language, query, 1, synonyms), clusters_of[group], members)
