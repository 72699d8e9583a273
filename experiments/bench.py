"""Speed and memory. A yardstick is scikit-learn's TfidfVectorizer().fit_transform on the same texts in the same run."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import pandas as pd

import ctc_ray
import labeling
from ctc_ray import CompactTrieClustering
from ctc_ray.clustering.cache import Cache
from ctc_ray.clustering.named import NAMED
from ctc_ray.corpus import Corpus
from ctc_ray.index.group import index_corpus
from ctc_ray.io.spreadsheets import write_csv
from ctc_ray.search.evaluator import Evaluator
from ctc_ray.search.genetic import Genome
from ctc_ray.search.holdout import split_labels
from ctc_ray.search.space import make_space
from experiments import timing
from experiments.datasets import read_corpus
from experiments.study import Study, noted
from experiments.timing import seconds, yardstick


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        yield Path(folder)


def _report(study: Study, name: str, rows: list[dict[str, Any]], plotted: str) -> None:
    table = pd.DataFrame(rows).set_index("what")
    study.table(name, table)
    with study.plot(name, xlabel=plotted, ylabel="") as axes:
        table[plotted][::-1].plot.barh(ax=axes, logx=True, fontsize=7)


def evaluator_for(corpus: Corpus, space_name: str) -> Evaluator:
    space = make_space(space_name, list(corpus.fields))
    split = split_labels(corpus, index_corpus(corpus, space.needs), 0, 0)
    return Evaluator([(one.group.index, one.everything) for one in split], space, "bcubed")


def random_genomes(evaluator: Evaluator, count: int) -> list[Genome]:
    random = Random(0)
    return [tuple(gene.sample(random) for gene in evaluator.space.genes.values()) for _ in range(count)]


def paper_space(study: Study) -> None:
    """One evaluation, and the whole command. Nothing is cached but the index."""
    dataset = study.datasets("news960")[0]
    unit, evaluator = yardstick(dataset.corpus.texts()), evaluator_for(dataset.corpus, "paper")

    def uncached(configs: list[Any]) -> None:
        for config in configs:
            evaluator.cache = Cache()
            evaluator.fitness([config])

    named = [NAMED[name] for name in ("zamir-etzioni", "moe-elgesem", "ga200", "ga5000")]
    drawn = list(map(evaluator.space.config, random_genomes(evaluator, 200)))
    rows = [
        noted(what="the four named configurations", yardsticks=seconds(partial(uncached, named)) / unit),
        noted(what="a random configuration", yardsticks=seconds(partial(uncached, drawn)) / len(drawn) / unit),
    ]
    runs = {"ga200": ["--patience", 1000, "--max-evaluations", study.evaluations or 10_000]}
    runs["ga5000"] = ["--max-evaluations", study.evaluations] if study.evaluations else []
    for preset, budget in runs.items():
        with scratch() as out:
            options = "--address", "local", "--space", "paper", "--preset", preset, "--out", out
            cost = timing.command("tune", dataset.path, *options, *budget)
            count = json.loads((out / "summary.json").read_bytes())["evaluations"]
        what = f"tune --preset {preset} on Ray, per evaluation of {count:,}"
        rows.append(noted(what=what, yardsticks=cost.seconds / count / unit, **cost._asdict()))
    _report(study, "bench-paper-space", rows, "yardsticks")


def full_space(study: Study) -> None:
    """An evaluation on one core, as the mean over a default search."""
    rows = []
    for dataset in study.datasets():
        ctc_ray.tune(dataset.corpus.texts()[:200], [0, 1] * 100, max_evaluations=80, progress=False)  # loads kernels
        summary = (
            Study(None, study.out, evaluations=study.evaluations or 500).tune(dataset.corpus, 0, workers=1).summary
        )
        rows.append(noted(what=dataset.name, milliseconds=1000 * summary["search_seconds"] / summary["evaluations"]))
    _report(study, "bench-full-space", rows, "milliseconds")


def stc(study: Study) -> None:
    """Raw strings to named clusters, each group on its own."""
    corpora = {dataset.name: dataset.corpus for dataset in study.datasets()}
    large = read_corpus(study.largest())
    corpora["the first 100,000 of the largest"] = large.select(list(range(min(len(large), 100_000))))
    CompactTrieClustering("stc").fit(large.texts()[:100])  # loads kernels
    rows = []
    for name, corpus in corpora.items():
        groups = [corpus.select(list(members)).texts() for members in corpus.rows_by_group().values()]
        ours = sum(seconds(partial(CompactTrieClustering("stc").fit, texts), 1.5 / len(groups)) for texts in groups)
        unit = sum(yardstick(texts, 1.5 / len(groups)) for texts in groups)
        rows.append(noted(what=name, milliseconds=1000 * ours / len(groups), yardsticks=ours / unit))
    _report(study, "bench-stc", rows, "yardsticks")


def beside_bertopic(study: Study) -> None:
    """The default configuration, with the same vectors for both."""
    if not study.model:
        return
    from bertopic import BERTopic

    rows = []
    for number, dataset in enumerate(study.datasets("banking", "news960", "stackoverflow", "tweets")):
        texts, vectors = dataset.corpus.texts(), dataset.vectors
        for _ in range(2 if number == 0 or len(texts) > 4096 else 1):  # UMAP compiles for each of its two methods
            started = perf_counter()
            BERTopic().fit(texts, vectors)
            theirs = perf_counter() - started
        ours = seconds(partial(CompactTrieClustering().fit, texts, embeddings=vectors))
        rows.append(noted(what=dataset.name, ours=ours, bertopic=theirs, times_faster=theirs / ours))
    _report(study, "bench-bertopic", rows, "times_faster")


def _samples(study: Study) -> dict[str, Corpus]:
    titles, articles = read_corpus(study.largest()), study.datasets("news960")[0].corpus
    rows = Random(1).sample(range(len(titles)), min(len(titles), 100_000))
    samples = {f"{len(rows[:size]):,} short": titles.select(rows[:size]) for size in (100, 10_000, 100_000)}
    return samples | {f"{len(articles):,} long": articles}


def calls(study: Study) -> None:
    rows = []
    for size, corpus in _samples(study).items():
        texts = corpus.texts()
        model, unit = CompactTrieClustering().fit(texts), yardstick(texts)
        unseen, clustering = [f"{text} again" for text in texts[::10]], model.clustering()
        works: dict[str, Any] = {
            "fit stc": partial(CompactTrieClustering("stc").fit, texts),
            "fit default": partial(CompactTrieClustering().fit, texts),
            "predict a tenth more": partial(model.predict, unseen),
            "enhance": partial(labeling.enhance, model.labels_, texts),
            "score": partial(labeling.score, clustering, texts),
        }
        for name, work in works.items():
            taken = seconds(work, 0.7)
            rows.append(noted(what=f"{name}, {size}", seconds=taken, yardsticks=taken / unit))
    _report(study, "bench-calls", rows, "yardsticks")


def save_corpus(path: Path, corpus: Corpus) -> Path:
    labels = [list(label) for label in corpus.labels or ()]
    write_csv(path, [*corpus.fields, "label"], zip(*corpus.fields.values(), labels, strict=True))
    return path


def commands(study: Study) -> None:
    """Cold means that no kernel is compiled yet."""
    samples = _samples(study)
    with scratch() as folder:
        small = save_corpus(folder / "small.csv", next(iter(samples.values())))
        timing.command("cluster", small, "--out", folder / "warm-up")
        costs = {
            "import sklearn.cluster": min(timing.python("-c", "import sklearn.cluster") for _ in range(3)),
            "--help": timing.command("--help"),
            "cluster, cold": timing.command("cluster", small, "--out", folder / "cold", NUMBA_CACHE_DIR=str(folder)),
        }
        for number, (size, corpus) in enumerate(samples.items()):
            path, run = save_corpus(folder / f"{number}.csv", corpus), folder / f"run{number}"
            works = {
                "cluster": ["cluster", path, "--out", run],
                "tune, 100 evaluations": ["tune", path, "--max-evaluations", 100, "--out", run / "tuned"],
                "assign": ["assign", run, path, "--out", run / "assigned"],
                "relabel": ["relabel", run, "--corpus", path, "--out", run / "relabelled"],
                "score": ["score", run, "--corpus", path],
            }
            costs |= {f"{name}, {size}": timing.command(*arguments) for name, arguments in works.items()}
    _report(study, "bench-commands", [noted(what=what, **cost._asdict()) for what, cost in costs.items()], "seconds")


PARTS = {
    "paper-space": paper_space,
    "full-space": full_space,
    "stc": stc,
    "bertopic": beside_bertopic,
    "calls": calls,
    "commands": commands,
}
