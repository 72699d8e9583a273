"""Completes a result folder: the clustering's files, and the report on them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ctc_ray.corpus import Corpus
from ctc_ray.io import results
from ctc_ray.io.tables import Table
from ctc_ray.report.page import write_report
from labeling.clustering import Clustering
from labeling.scoring import Report, score

_MAX_SCORED = 200_000  # documents; for more, the report leaves out the scores of names


def write_folder(
    folder: Path,
    title: str,
    clustering: Clustering,
    corpus: Corpus,
    table: Table,
    language: str | None,
    written: Sequence[str],
    by: list[str] | None = None,
    name_scores: dict[str, Report] | None = None,
    **search: Any,
) -> None:
    """`written` names the files of this result that are there already."""
    written = [*written, *results.write_clustering(folder, clustering, corpus, table, by), results.REPORT]
    if name_scores is None and len(corpus) <= _MAX_SCORED:
        name_scores = {"Score": score(clustering, corpus.documents(language))}
    write_report(folder / results.REPORT, title, clustering, corpus, name_scores or {}, **search)
    results.remove_stale(folder, written)
