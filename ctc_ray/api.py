"""Tuning from Python."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from ctc_ray.estimator import CompactTrieClustering
from ctc_ray.index.embeddings import OWN_VECTORS, Source, identity, vectors_for
from ctc_ray.io.frames import as_corpus
from ctc_ray.progress import search_reporter, status_line
from ctc_ray.search.holdout import check_labels
from ctc_ray.search.options import Options
from ctc_ray.search.tuning import Run, tune_corpus
from ctc_ray.search.wording import summary_lines


@dataclass(frozen=True, repr=False)
class TuneResult:
    model: CompactTrieClustering  # fitted on all the texts
    history: pd.DataFrame  # a row for each distinct configuration
    summary: dict[str, Any]  # as in summary.json

    @property
    def config(self) -> dict[str, Any]:
        """The winner, as `CompactTrieClustering(config=...)` takes it."""
        return self.model.result_.recipe.to_dict()

    def __repr__(self) -> str:
        return "\n".join([*summary_lines(self.summary), f"Found {len(self.model.names_):,} clusters."])

    def _repr_html_(self) -> str:
        largest = self.model.cluster_table().nlargest(10, "size")[["name", "size"]]
        return f"<pre>{escape(repr(self))}</pre>{largest.to_html()}"


def tune(
    texts: Any,
    labels: Any = None,
    *,
    embeddings: Source | None = None,
    groups: Any = None,
    query: str | None = None,
    tag_separator: str | None = None,
    progress: bool = True,
    **options: Any,
) -> TuneResult:
    """Find the configuration that fits `labels` best, and cluster all the texts with it.

    `labels` has an entry for each text: a class, a list of classes, or None, NaN or −1 for a text without one. With a
    table, it may be a column's name. `options` are those of `ctc-ray tune`: space, objective, preset, seed, language,
    held_out, max_evaluations, max_time, patience, address, workers, population, keep, mutation_rate and mutate.
    """
    settings, run = Options(**options), Run()
    corpus = as_corpus(texts, labels, groups, query, (), tag_separator)
    check_labels(corpus)
    vectors = None if embeddings is None else vectors_for(corpus.texts(), embeddings)
    with status_line() if progress else nullcontext(lambda text: None) as show:
        tuned = tune_corpus(corpus, settings, vectors, replace(run, report=search_reporter(show)))
    source = identity(embeddings) if embeddings is not None and tuned.result.recipe.needs_embeddings else None
    result = replace(tuned.result, recipe=replace(tuned.result.recipe, embeddings=source))
    model = embeddings if isinstance(embeddings, str | Path) and source not in (None, OWN_VECTORS) else None
    return TuneResult(CompactTrieClustering.from_result(result, model), pd.DataFrame(tuned.history), tuned.summary)
