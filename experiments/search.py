"""Our search beside its rivals, on one core: the best fitness at equal evaluations and at equal time."""

from collections.abc import Callable, Iterator
from random import Random
from time import perf_counter
from typing import Any

import optuna
import pandas as pd

from ctc_ray.clustering.recipe import Recipe
from ctc_ray.clustering.result import cluster_groups
from ctc_ray.index.group import index_corpus
from ctc_ray.parameters import Choice
from ctc_ray.search.evaluator import Evaluator
from ctc_ray.search.genetic import DEFAULT_SETTINGS, PRESETS, GeneticAlgorithm, Genome, Settings
from ctc_ray.search.holdout import split_labels
from ctc_ray.search.space import Space, make_space
from experiments.study import Study, by_corpus, noted

type Fitness = Callable[[Genome], float]
type Trace = list[tuple[float, float, Genome]]  # seconds, fitness and genome of each distinct evaluation
_EVALUATIONS = 600


def _genetic(settings: Settings, from_starts: bool) -> Callable[[Space, Fitness, int], Iterator[object]]:
    def search(space: Space, fitness: Fitness, seed: int) -> Iterator[object]:
        starts = list(map(space.genome, space.starts)) * from_starts
        algorithm = GeneticAlgorithm(list(space.genes.values()), settings, seed, starts)
        while True:
            values = []
            for genome in algorithm.ask():
                values.append(fitness(genome))
                yield None
            algorithm.tell(values)

    return search


def _random(space: Space, fitness: Fitness, seed: int) -> Iterator[object]:
    random = Random(seed)
    while True:
        yield fitness(tuple(gene.sample(random) for gene in space.genes.values()))


def _suggest(trial: optuna.Trial, name: str, gene: Any) -> Any:
    if isinstance(gene, Choice):
        return trial.suggest_categorical(name, gene.options)
    if isinstance(gene.low, int):
        return trial.suggest_int(name, gene.low, gene.high, log=gene.log)
    return trial.suggest_float(name, gene.low, gene.high, step=gene.step, log=gene.log)


def _tpe(space: Space, fitness: Fitness, seed: int) -> Iterator[object]:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    while True:
        trial = study.ask()
        yield study.tell(trial, fitness(tuple(_suggest(trial, name, gene) for name, gene in space.genes.items())))


_SEARCHES = {
    "ours": _genetic(DEFAULT_SETTINGS, True),
    "the paper's GA": _genetic(PRESETS["ga200"], False),
    "random": _random,
    "Optuna's TPE": _tpe,
}


def _trace(name: str, evaluator: Evaluator, seed: int, evaluations: int, seconds: float) -> Trace:
    """Runs until both budgets are used."""
    known: dict[Genome, float] = {}
    trace: Trace = []
    started = perf_counter()

    def fitness(genome: Genome) -> float:
        if (active := evaluator.space.active(genome)) not in known:
            known[active] = evaluator.evaluate([active])[0]
            trace.append((perf_counter() - started, known[active], active))
        return known[active]

    for _ in _SEARCHES[name](evaluator.space, fitness, seed):
        if len(trace) >= evaluations and perf_counter() - started >= seconds:
            break
    return trace


def race(study: Study) -> None:
    """Equal time is the time that ours takes for its evaluations."""
    rows, curves, budget = [], [], study.evaluations or _EVALUATIONS
    for dataset in study.datasets("banking", "news960", "norwegian", "tweets"):
        space = make_space("full", list(dataset.corpus.fields))
        groups = index_corpus(dataset.corpus, space.needs)
        labelled = [(one.group.index, one.everything) for one in split_labels(dataset.corpus, groups, 0, 0)]
        Evaluator(labelled, space, "bcubed").fitness([space.base])  # loads the kernels
        for seed in study.seeds(2):
            seconds = 0.0
            for name in _SEARCHES:
                trace = _trace(name, Evaluator(labelled, space, "bcubed"), seed, budget, seconds)
                seconds = seconds or trace[-1][0]
                curves.append(pd.Series([step[1] for step in trace[:budget]], name=name).cummax())
                in_time = [step for step in trace if step[0] <= seconds] or trace[:1]
                for equal, steps in (("evaluations", trace[:budget]), ("time", in_time)):
                    _, fitness, genome = max(steps, key=lambda step: step[1])
                    result = cluster_groups(dataset.corpus, groups, Recipe.of(space.config(genome)), None)
                    system, score = f"{name}, equal {equal}", dataset.score(result.clustering())
                    rows.append(noted(corpus=dataset.name, system=system, fitness=fitness, score=score))
    study.table("search-fitness", by_corpus(rows, "system", "fitness"))
    study.table("search-answers", by_corpus(rows, "system"))
    with study.plot("search", xlabel="evaluations", ylabel="mean best fitness") as axes:
        pd.concat(curves, axis=1).T.groupby(level=0).mean().T[10:].plot(ax=axes)


PARTS = {"race": race}
