"""Chooses what the page shows, within limits that keep it small, and writes it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from ctc_ray.corpus import Corpus
from ctc_ray.io.atomic import replacing
from labeling.clustering import Cluster, Clustering
from labeling.language.cleaning import WORD_JOINT, clean
from labeling.scoring import MEASURES, Report

MAX_CLUSTERS, MAX_DOCUMENTS, MAX_CHARACTERS, MAX_CHANGES, MAX_CLASSES = 1500, 8000, 260, 400, 12
_MAX_POINTS = 600
_NOTABLE = 0.15  # a part of a class, or of a cluster, that is worth a mention


def write_report(
    path: Path,
    title: str,
    clustering: Clustering,
    corpus: Corpus,
    name_scores: dict[str, Report],
    summary: dict[str, Any] | None = None,
    fitness: Sequence[float | None] = (),
) -> None:
    """`name_scores` has a row for each state of the names, the written one last."""
    row_of, texts = {document: row for row, document in enumerate(corpus.document_ids())}, corpus.texts()
    filled = [cluster for cluster in clustering.clusters if cluster.documents]
    largest = sorted(filled, key=lambda cluster: -len(cluster.documents))[:MAX_CLUSTERS]
    listed = [*largest, Cluster(["Other topics"], clustering.other, "other")] if clustering.other else largest
    each = _documents_each([len(cluster.documents) for cluster in listed])
    scores = {one.id: one.scores for report in list(name_scores.values())[-1:] for one in report.per_cluster}
    clusters = [
        {
            "id": cluster.id,
            "group": corpus.query_of(cluster.group) or cluster.group if cluster.group else "",
            "labels": list(cluster.labels) or ["(no name)"],
            "size": len(cluster.documents),
            "scores": [round(value, 2) for value in scores.get(cluster.id, ())],
            "documents": [[one[:40], _excerpt(texts[row_of[one]], cluster.name)] for one in _strongest(cluster, each)],
        }
        for cluster in listed
    ]
    assets = files(__package__)
    page = jinja2.Environment(autoescape=True).from_string(assets.joinpath("page.html").read_text("utf-8"))
    html = page.render(
        title=title,
        style=assets.joinpath("page.css").read_text("utf-8"),
        script=assets.joinpath("page.js").read_text("utf-8"),
        data={"clusters": clusters, "progress": _progress(fitness)},
        documents=len(corpus),
        found=len(filled),
        other=len(clustering.other),
        groups=len(set(corpus.groups or ())),
        clusters_left_out=len(filled) - len(largest),
        documents_each=each if any(len(cluster.documents) > each for cluster in listed) else None,
        summary=summary,
        evaluations=len(fitness),
        measures=MEASURES,
        name_scores={state: report.to_dict() for state, report in name_scores.items()},
        changes=[asdict(change) for change in clustering.changes[:MAX_CHANGES]],
        changes_left_out=max(len(clustering.changes) - MAX_CHANGES, 0),
        **_confusions(filled, corpus, row_of),
    )
    with replacing(path) as file:
        file.write(html.encode(errors="replace"))


def _documents_each(sizes: list[int]) -> int:
    each = 1000
    while each > 3 and sum(min(size, each) for size in sizes) > MAX_DOCUMENTS:
        each = each * 4 // 5
    return each


def _strongest(cluster: Cluster, count: int) -> list[str]:
    strengths = cluster.extra.get("strengths") or [0] * len(cluster.documents)
    return [cluster.documents[at] for at in sorted(range(len(strengths)), key=lambda at: -strengths[at])[:count]]


def _excerpt(text: str, name: str) -> str:
    """The opening, and the first mention of the name if it comes later."""
    text = " ".join(clean(text[: 40 * MAX_CHARACTERS]).replace(WORD_JOINT, "").strip().replace("\n\n", " · ").split())
    at, half = text.lower().find(name.lower()), MAX_CHARACTERS // 2
    if at > MAX_CHARACTERS - len(name):
        return f"{text[:half]} … {text[at - half // 3 : at + half]} …"
    return text[:MAX_CHARACTERS] + " …" * (len(text) > MAX_CHARACTERS)


def _progress(fitness: Sequence[float | None]) -> dict[str, list[tuple[int, float]]]:
    points = [(number, round(value, 4)) for number, value in enumerate(fitness, 1) if value is not None]
    best = points[:1]
    for point in points:
        best += [point] * (point[1] > best[-1][1])
    return {
        "all": points[:: len(points) // _MAX_POINTS + 1],
        "best": best + [(len(fitness), one[1]) for one in best[-1:]],
    }


def _confusions(clusters: Sequence[Cluster], corpus: Corpus, row_of: dict[str, int]) -> dict[str, Any]:
    """The classes that were split and the clusters that mix classes, worst first."""
    if not corpus.labels or not any(corpus.labels):
        return {"split": None, "mixed": None}
    of_class: dict[tuple[str | None, str], Counter[int]] = defaultdict(Counter)
    mixed = []
    for number, cluster in enumerate(clusters):
        classes = Counter(name for document in cluster.documents for name in corpus.labels[row_of[document]])
        mixed.append((cluster.name, classes.most_common()))
        for name, count in classes.items():
            of_class[cluster.group, name][number] = count
    split = [(name, [(clusters[at].name, n) for at, n in parts.most_common()]) for (_, name), parts in of_class.items()]

    def worst(rows: list[tuple[str, list[tuple[str, int]]]]) -> list[tuple[str, list[tuple[str, int]]]]:
        notable = [
            (name, parts)
            for name, parts in rows
            if parts[1:] and sum(n for _, n in parts[1:]) >= _NOTABLE * parts[0][1]
        ]
        return sorted(notable, key=lambda row: -sum(count for _, count in row[1][1:]))

    return {"split": worst(split), "mixed": worst(mixed), "most_classes": MAX_CLASSES}
