"""The labels paper's Tables 2 to 4 and both figures, with each rule's own contribution."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

import labeling
from ctc_ray.clustering.recipe import Recipe
from ctc_ray.clustering.result import cluster_corpus
from ctc_ray.io.clusterings import read_clustering
from experiments.datasets import Dataset
from experiments.study import Study, by_corpus, noted
from experiments.timing import seconds, yardstick
from labeling import Clustering
from labeling.rules import RULES
from labeling.scoring import MEASURES

_PAPERS_FIGURES = dict(zip(MEASURES, (0.78, 0.80, 0.91, 0.93, 0.98, 0.896), strict=True))
_EXAMPLES = 12


def _rivals(dataset: Dataset) -> dict[str, Clustering]:
    """Carrot2's real output where it lies beside the corpus, and else our own `stc`."""
    paths = {name: dataset.path.with_name(f"carrot2-{name.lower()}.json") for name in ("STC", "Lingo")}
    found = {name: read_clustering(path).clustering for name, path in paths.items() if path.exists()}
    return found or {"STC": cluster_corpus(dataset.corpus, Recipe.named("stc")).clustering()}


def _figures(clustering: Clustering, dataset: Dataset) -> dict[str, Any]:
    figures = labeling.score(clustering, dataset.answers.documents(None)).to_dict()
    del figures["language"]
    return figures | {"bcubed_f": dataset.score(clustering)}


def tables(study: Study) -> None:
    dataset = study.datasets("ambient")[0]
    systems, documents = _rivals(dataset), dataset.corpus.documents(None)
    main = [*systems, "Enhanced STC"]
    variants = {"Enhanced STC": list(RULES)} | {f"only {rule}": [rule] for rule in RULES}
    variants |= {f"without {rule}": [other for other in RULES if other != rule] for rule in RULES}
    systems |= {name: labeling.enhance(systems["STC"], documents, rules=rules) for name, rules in variants.items()}
    changes = pd.DataFrame(
        {"rule": one.rule, "query": dataset.corpus.query_of(one.group)}
        | {"STC": ", ".join(one.before), "Enhanced STC": ", ".join(one.after)}
        for one in systems["Enhanced STC"].changes
    )
    study.table(
        "labels-paper-table-2", changes.sample(frac=1, random_state=0).groupby("rule").head(_EXAMPLES // len(RULES))
    )
    table = pd.DataFrame({name: _figures(clustering, dataset) for name, clustering in systems.items()}).T.astype(float)
    table.loc["Enhanced STC, as published"] = pd.Series(_PAPERS_FIGURES)
    study.table("labels-paper-tables-3-and-4", table)
    with study.plot("labels-paper-figure-1", ylabel="score") as axes:
        table.loc[main, list(MEASURES[:5])].T.plot.bar(ax=axes, rot=0)
    with study.plot("labels-paper-figure-2", ylabel="relevance") as axes:
        table.loc[main, ["relevance", "random_relevance"]].plot.bar(ax=axes, rot=0)


def _keyword_names(clustering: Clustering, dataset: Dataset, words: int) -> Clustering:
    """The same clusters, named by their top class-based TF-IDF words."""
    texts, named = dataset.corpus.documents(None).texts, []
    for group in dataset.corpus.rows_by_group():
        if clusters := [one for one in clustering.clusters if one.group == group]:
            counter = CountVectorizer(stop_words="english")
            counts = counter.fit_transform(" ".join(texts[document] for document in one.documents) for one in clusters)
            terms = counter.get_feature_names_out()
            for cluster, row in zip(clusters, TfidfTransformer().fit_transform(counts), strict=True):
                named.append(replace(cluster, labels=[" ".join(terms[row.indices[(-row.data).argsort()[:words]]])]))
    return Clustering(named, clustering.other)


def names(study: Study) -> None:
    """How well names match people's, as the F1 of their words."""
    rows = []
    for dataset in study.datasets("ambient", "allsides", "banking"):
        ours = cluster_corpus(dataset.corpus, Recipe.named("default")).clustering()
        keywords = {f"top {words} c-TF-IDF words": _keyword_names(ours, dataset, words) for words in (1, 2, 3, 4)}
        for system, clustering in ({"ours": ours} | keywords | _rivals(dataset)).items():
            rows.append(noted(corpus=dataset.name, system=system, score=_figures(clustering, dataset)["name_match"]))
    study.table("name-match", by_corpus(rows, "system"))


def speed(study: Study) -> None:
    """All groups in one call, once loaded."""
    dataset = study.datasets("ambient")[0]
    stc, documents = _rivals(dataset)["STC"], dataset.corpus.documents(None)
    unit = yardstick(dataset.corpus.texts())
    taken = pd.Series(
        {work.__name__: seconds(partial(work, stc, documents)) for work in (labeling.enhance, labeling.score)}
    )
    study.table("labels-speed", pd.DataFrame({"seconds": taken, "yardsticks": taken / unit}))


PARTS = {"tables": tables, "names": names, "speed": speed}
