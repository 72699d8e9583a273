"""What every experiment is given: its corpora, its budget, and a place for tables and plots."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ctc_ray.corpus import Corpus
from ctc_ray.search.options import Options
from ctc_ray.search.tuning import Run, Tuned, tune_corpus
from experiments import datasets
from experiments.datasets import Dataset
from labeling.arrays import Array


@dataclass(frozen=True)
class Study:
    data: Path | None
    out: Path
    only: Sequence[str] = ()
    seed_count: int | None = None
    evaluations: int | None = None
    model: str | None = None

    def datasets(self, *preferred: str) -> list[Dataset]:
        """Those asked for, else the preferred ones that are there, else all. Without a data folder, the example."""
        if self.data is None:
            return [datasets.example(self.model)]
        folders = sorted(path.parent for path in self.data.glob("*/answers.json"))
        chosen = [folder for folder in folders if folder.name in (self.only or preferred)]
        if (self.only and not chosen) or not folders:
            raise SystemExit(f"{self.data} has no such folder with a corpus.jsonl and an answers.json")
        return [datasets.load(folder, self.model) for folder in chosen or folders]

    def largest(self) -> Path:
        """A labelled corpus that is too large to come with answers, or else the example."""
        return next(self.data.glob("*/corpus.csv.gz"), datasets.EXAMPLE) if self.data else datasets.EXAMPLE

    def seeds(self, usual: int) -> range:
        return range(self.seed_count or usual)

    def tune(self, corpus: Corpus, seed: int, vectors: Array | None = None, **options: Any) -> Tuned:
        return tune_corpus(corpus, Options(seed=seed, max_evaluations=self.evaluations, **options), vectors, Run())

    def table(self, name: str, table: pd.DataFrame) -> None:
        self.out.mkdir(parents=True, exist_ok=True)
        table.to_csv(self.out / f"{name}.csv")
        print(f"\n{name}\n{table.to_string(float_format='{:.3f}'.format, na_rep='')}", flush=True)

    @contextmanager
    def plot(self, name: str, **labels: Any) -> Iterator[Any]:
        figure = Figure((8, 4.5), layout="constrained")
        axes = figure.subplots()
        yield axes
        axes.set(**labels)
        self.out.mkdir(parents=True, exist_ok=True)
        figure.savefig(self.out / f"{name}.png", dpi=120)


def noted(**row: Any) -> dict[str, Any]:
    """A row of results, shown as it comes."""
    print(
        *(f"{value:.4g}" if isinstance(value, float) else value for value in row.values()), file=sys.stderr, flush=True
    )
    return row


def by_corpus(rows: Sequence[dict[str, Any]], index: str, values: str = "score") -> pd.DataFrame:
    """Means over seeds, with a column for each corpus and one for their mean."""
    table = pd.DataFrame(rows).pivot_table(values, index, "corpus", sort=False)
    return table.assign(mean=table.mean(axis=1))
