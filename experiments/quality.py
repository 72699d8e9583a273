"""Per-document BCubed F on the answers: ours beside the peers, our stages, and the number of labels."""

from dataclasses import replace
from random import Random
from time import perf_counter
from typing import Any

from ctc_ray.clustering.assign import assign
from ctc_ray.clustering.config import Config
from ctc_ray.clustering.recipe import Recipe
from ctc_ray.clustering.result import cluster_corpus
from experiments import peers
from experiments.datasets import Dataset
from experiments.study import Study, by_corpus, noted
from labeling.arrays import Array

# Each takes one stage, view or gene out of a tuned winner.
_ABLATIONS: dict[str, dict[str, Any]] = {
    "no seeds": {"seeds": "none"},
    "no refinement": {"refine": False, "seeds": "cohesion"},
    "no attachment": {"attach": "none"},
    "no word view": {"word_weight": 0.0},
    "no letter view": {"letter_weight": 0.0},
    "no phrase view": {"phrase_weight": 0.0},
    "no topic view": {"topic_weight": 0.0},
    "no floor": {"similarity_floor": 0.0},
    "no hub discount": {"hub_discount": 0.0},
    "no sharpness": {"sharpness": 1.0},
    "no shared neighbours": {"shared_weight": 0.0},
    "no evenness": {"evenness": 0.0},
    "no degree weight": {"degree_weight": 0.0},
    "one resolution": {"first_resolution": 1.0},
    "no loyalty": {"loyalty": 0.0},
}


def _score(dataset: Dataset, recipe: Recipe, vectors: Array | None = None) -> float:
    return dataset.score(cluster_corpus(dataset.corpus, recipe, vectors).clustering())


def _ablations(dataset: Dataset, recipe: Recipe) -> dict[str, float]:
    """The change in the fittest configuration's score. Nothing is tuned again, so this overstates the loss."""
    fittest: Config = recipe.configs[0]
    whole = _score(dataset, Recipe.of(fittest))
    changes = {name: _score(dataset, Recipe.of(replace(fittest, **off))) - whole for name, off in _ABLATIONS.items()}
    return changes | {"no consensus": whole - _score(dataset, recipe)}


def ours(study: Study) -> None:
    rows, ablations = [], []
    for dataset in study.datasets():
        for system, vectors in ({"words": None} | ({"MiniLM": dataset.vectors} if study.model else {})).items():
            default = _score(dataset, Recipe.named("default", vectors is not None), vectors)
            rows.append(noted(corpus=dataset.name, system=f"default, {system}", score=default))
            for seed in study.seeds(3):
                started = perf_counter()
                tuned = study.tune(dataset.corpus, seed, vectors)
                figures = {"seconds": perf_counter() - started, "score": dataset.score(tuned.result.clustering())}
                rows.append(noted(corpus=dataset.name, system=f"tuned, {system}", **figures))
                if vectors is None and seed == 0:
                    changes = _ablations(dataset, tuned.result.recipe)
                    ablations += [{"corpus": dataset.name, "change": name, "score": changes[name]} for name in changes]
    study.table("quality-ours", by_corpus(rows, "system"))
    study.table("quality-seconds", by_corpus(rows, "system", "seconds"))
    study.table("quality-ablations", by_corpus(ablations, "change"))
    with study.plot("quality-ours", ylabel="BCubed F") as axes:
        by_corpus(rows, "system").T.plot.bar(ax=axes, rot=30)


def _peer_scores(tuning: Dataset, judged: Dataset, with_vectors: bool) -> dict[str, float]:
    scores = {}
    for name, peer in (peers.VECTOR_PEERS if with_vectors else peers.WORD_PEERS).items():
        found = peers.candidates(peer, tuning, tuning.vectors if with_vectors else None)
        best = peers.best_setting(found, tuning)
        scores[name] = judged.score((found if judged is tuning else peers.candidates(peer, judged, None))[best])
    return scores


def rivals(study: Study) -> None:
    rows = []
    for dataset in study.datasets():
        trivial = max(dataset.score(dataset.assigned([cluster] * len(dataset.corpus))) for cluster in (-1, 0))
        scores = {"trivial": trivial} | _peer_scores(dataset, dataset, False)
        scores |= _peer_scores(dataset, dataset, True) if study.model else {}
        rows += [noted(corpus=dataset.name, system=system, score=score) for system, score in scores.items()]
    study.table("quality-peers", by_corpus(rows, "system"))
    with study.plot("quality-peers", ylabel="BCubed F") as axes:
        by_corpus(rows, "system").T.plot.bar(ax=axes, rot=30)


def label_counts(study: Study) -> None:
    rows = []
    for dataset in study.datasets():
        rows.append(noted(corpus=dataset.name, labels=0, score=_score(dataset, Recipe.named("default"))))
        for count in (100, 300):
            for seed in study.seeds(1):
                tuned = study.tune(dataset.with_labels(count, seed), seed)
                rows.append(noted(corpus=dataset.name, labels=count, score=dataset.score(tuned.result.clustering())))
    study.table("quality-label-counts", by_corpus(rows, "labels"))
    with study.plot("quality-label-counts", ylabel="BCubed F", xlabel="labels, drawn by row") as axes:
        by_corpus(rows, "labels").plot(ax=axes, marker="o")


def _halves(dataset: Dataset) -> tuple[Dataset, Dataset]:
    """Where groups or stories lie wholly on one side of the labels, the labelled side is the first half."""
    tuning, answers = dataset.corpus.labels or [], dataset.answers.labels or []
    rows = Random(0).sample(range(len(tuning)), len(tuning))
    if dataset.corpus.groups:
        groups = dataset.corpus.groups
        tuned = {group for group, label in zip(groups, tuning, strict=True) if label}
        first = {row for row in rows if groups[row] in tuned}
    elif set(tuning) & set(answers) <= {()}:
        first = {row for row in rows if tuning[row]}
    else:
        first = set(sorted(rows, key=lambda row: not tuning[row])[: len(rows) // 2])
    return dataset.select(sorted(first)), dataset.select(sorted(set(rows) - first))


def transfer(study: Study) -> None:
    """Tune on one half and cluster the other alone. Also fit on four fifths and assign the rest."""
    rows = []
    for dataset in study.datasets():
        first, second = _halves(dataset)
        scores = {"tuned on the other half": _score(second, study.tune(first.corpus, 0).result.recipe)}
        scores |= _peer_scores(first, second, False)
        size, default = len(dataset.corpus), Recipe.named("default")
        order = Random(0).sample(range(size), size)
        old, new = dataset.select(order[size // 5 :]), dataset.select(order[: size // 5])
        scores["a fifth, assigned"] = new.score(assign(cluster_corpus(old.corpus, default), new.corpus).clustering())
        scores["that fifth, clustered with all"] = new.score(cluster_corpus(dataset.corpus, default).clustering())
        rows += [noted(corpus=dataset.name, system=system, score=score) for system, score in scores.items()]
    study.table("quality-transfer", by_corpus(rows, "system"))


PARTS = {"ours": ours, "peers": rivals, "labels": label_counts, "transfer": transfer}
