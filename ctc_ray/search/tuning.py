"""Tunes a corpus from end to end: index, split the labels, search, choose, cluster, validate."""

import itertools
import logging
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from threading import Event
from time import monotonic
from typing import Any

import numpy as np

from ctc_ray.clustering.named import named
from ctc_ray.clustering.pipeline import find_clusters, needs, shared_tables
from ctc_ray.clustering.recipe import Recipe
from ctc_ray.clustering.result import Result, cluster_groups
from ctc_ray.corpus import Corpus
from ctc_ray.index.group import index_corpus
from ctc_ray.index.neighbours import cores
from ctc_ray.search import validation
from ctc_ray.search.checkpoint import Checkpoint, corpus_hash, vectors_hash
from ctc_ray.search.evaluator import Evaluator
from ctc_ray.search.genetic import GeneticAlgorithm
from ctc_ray.search.holdout import FEWEST_TO_HOLD_OUT, GroupLabels, check_labels, split_labels
from ctc_ray.search.loop import Search, Status
from ctc_ray.search.options import Options
from ctc_ray.search.pools import NoWorkersError, Pool, ThreadPool
from ctc_ray.search.space import Space, make_space
from ctc_ray.search.winner import choose_naming, choose_winner
from labeling.arrays import Array
from labeling.clustering import FORMAT

# The default search evaluates about this many documents in all, so that its time varies little with the corpus.
_DOCUMENT_BUDGET, _FEWEST_EVALUATIONS, _MOST_EVALUATIONS = 20_000_000, 150, 4800
_EVALUATIONS_PER_LABEL = 16  # a longer search only fits chance
_EVALUATIONS_PER_ISLAND, _MOST_ISLANDS = 500, 4
_FEW_LABELS = 200
_SMALL_GROUP = 200  # documents; below this, fixed costs in Python outweigh the kernels
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tuned:
    result: Result
    history: list[dict[str, Any]]
    summary: dict[str, Any]
    failure: str | None = None  # why the search could not go on


@dataclass(frozen=True)
class Run:
    """How a caller follows and steers a run."""

    checkpoint: Path | None = None
    resume: bool = False
    started: float = field(default_factory=monotonic)
    interrupted: Event = field(default_factory=Event)
    on_search: Callable[[], None] = lambda: None
    report: Callable[[Status], None] = lambda status: None


def tune_corpus(corpus: Corpus, options: Options, vectors: Array | None, run: Run) -> Tuned:
    check_labels(corpus)
    space = make_space(options.space, list(corpus.fields), vectors is not None)
    identity = {"corpus": corpus_hash(corpus), "embeddings": None if vectors is None else vectors_hash(corpus, vectors)}
    checkpoint = Checkpoint(run.checkpoint, identity | options.identity(), list(space.genes))
    if run.resume:
        checkpoint.load()
    _warn_of_few_labels(corpus, options)
    failure = None
    with _pool(options, corpus) as pool:
        indexing = monotonic()
        groups = index_corpus(corpus, space.needs, options.language, vectors)
        split = split_labels(corpus, groups, options.seed, options.held_out)
        evaluator = Evaluator([(one.group.index, one.tuning) for one in split if one.tuning], space, options.objective)
        if options.address:  # compile here, once, rather than in every actor
            evaluator.fitness([space.base])
        pool.load(evaluator)
        search = _search(space, options, evaluator, pool, checkpoint, run, monotonic() - indexing)
        run.on_search()
        checkpoint.save()
        searching = monotonic()
        try:
            stopped = search.run()
        except NoWorkersError as error:
            stopped = failure = str(error)
        searching = monotonic() - searching
    history = [one for one in search.history.values() if np.isfinite(one.fitness)]
    default = named("default", vectors is not None)
    if not history:
        recipe, origin = (
            Recipe.of(space.base if options.space == "paper" else default),
            "untuned: nothing was evaluated",
        )
    elif options.space == "full" and options.objective == "bcubed":
        defaults = [default, named("default")][: len(search.teams)]
        recipe, origin = choose_winner(history, space, split, defaults, evaluator.cache)
    else:
        recipe, origin = Recipe.of(space.config(max(history, key=lambda one: one.fitness).genome)), "the search's best"
    recipe = choose_naming(recipe, split, options.objective, evaluator.cache)
    result = cluster_groups(corpus, groups, recipe, vectors)
    summary = {
        "format": FORMAT,
        "version": version("ctc-ray"),
        "seed": options.seed,
        "settings": asdict(options) | asdict(options.genetic()),
        "corpus_hash": identity["corpus"],
        "backend": pool.backend,
        "evaluations": len(search.history),
        "evaluations_per_node": dict(pool.per_node),
        "generations": max((one.generation + 1 for one in history), default=0),
        "search_seconds": round(searching, 2),
        "stopped": stopped,
        "winner": origin,
        "stages": recipe.stages(),
        **_scores(result, split, options, vectors, evaluator),
    }
    rows = [
        {"evaluation": number, "generation": one.generation, "team": one.team, "island": one.island}
        | {"fitness": one.fitness if np.isfinite(one.fitness) else None}
        | dict(zip(space.genes, one.genome, strict=True))
        for number, one in enumerate(search.history.values(), 1)
    ]
    return Tuned(result, rows, summary, failure)


def _warn_of_few_labels(corpus: Corpus, options: Options) -> None:
    count = sum(map(bool, corpus.labels or ()))
    if count < FEWEST_TO_HOLD_OUT:
        log.warning("%d labels are too few to hold any out or to tell configurations apart; label 200 or more.", count)
    elif count < _FEW_LABELS and options.held_out:
        log.warning("With %d labels only large differences can be told, and the held-out score will be rough.", count)


@contextmanager
def _pool(options: Options, corpus: Corpus) -> Iterator[Pool]:
    if options.address is None:
        useful = len(corpus) // len(corpus.rows_by_group()) // _SMALL_GROUP  # more threads only queue for the GIL
        yield ThreadPool(options.workers or min(cores(), max(useful, 1)))
        return
    from ctc_ray.search.ray_session import ray_session

    with ray_session(options.address, options.workers) as private:
        from ctc_ray.search.ray_pool import RayPool

        with closing(RayPool(options.workers, options.worker_wait, can_grow=not private)) as pool:
            yield pool


def _teams(space: Space, options: Options, evaluator: Evaluator) -> tuple[list[list[GeneticAlgorithm]], int]:
    """The search's islands, and its usual budget of evaluations.

    With embeddings, a second team does without them. They lead early even where words alone end better, as with a
    model for another language.
    """
    if options.preset:
        return [[GeneticAlgorithm(list(space.genes.values()), options.genetic(), options.seed * 1000)]], 0
    spaces = [space, space.without_embeddings()] if "embedding_weight" in space.genes else [space]
    affordable = _DOCUMENT_BUDGET // sum(max(index.size, _SMALL_GROUP) for index, _ in evaluator.groups)
    useful = min(
        _EVALUATIONS_PER_LABEL * sum(len(one.truth.documents) for _, one in evaluator.groups), _MOST_EVALUATIONS
    )
    count = int(np.clip(min(affordable, useful) // _EVALUATIONS_PER_ISLAND, 1, _MOST_ISLANDS))
    seeds = itertools.count(options.seed * 1000)
    teams = [
        [
            GeneticAlgorithm(
                list(one.genes.values()), options.genetic(), next(seeds), list(map(one.genome, one.starts))
            )
            for _ in range(count)
        ]
        for one in spaces
    ]
    return teams, max(min(affordable, useful * len(teams)), _FEWEST_EVALUATIONS)


def _search(
    space: Space, options: Options, evaluator: Evaluator, pool: Pool, checkpoint: Checkpoint, run: Run, indexing: float
) -> Search:
    teams, usual = _teams(space, options, evaluator)
    # What follows the search takes about as long as indexing did, and a little for Ray to stop and files to be written.
    deadline = run.started + (options.max_time or np.inf) * 0.97 - indexing - 2 * bool(options.address)
    index = evaluator.groups[0][0]

    def must_stop() -> str | None:
        if run.interrupted.is_set():
            return "it was interrupted"
        return "the time was used" if monotonic() > deadline and checkpoint.known else None

    budgeted = options.preset or options.max_time or options.patience
    return Search(
        teams,
        pool,
        checkpoint,
        space.active,
        lambda genome: shared_tables(index, space.config(genome)),
        options.max_evaluations or (np.inf if budgeted else usual),
        must_stop,
        run.report,
    )


def _scores(
    result: Result, split: list[GroupLabels], options: Options, vectors: Array | None, evaluator: Evaluator
) -> dict[str, Any]:
    """Those of the clusters that are written."""
    written, default = validation.clusters_by_group(result, split), named("default", vectors is not None)
    indexes = [one.group.index for one in split]
    if options.space == "paper":
        index_of = {
            one.name: one.index
            for one in index_corpus(result.corpus, needs([default]), result.recipe.language, vectors)
        }
        indexes = [index_of[one.group.name] for one in split]
    defaults = [find_clusters(index, [default], evaluator.cache).clusters for index in indexes]
    held_out = validation.validate(written, defaults, split)
    levels = [one.everything.levels(found).f for one, found in zip(split, written, strict=True)]
    depth = min(map(len, levels))
    return {
        "tuning": validation.tuning_score(written, split, options.objective),
        "tuning_labels": sum(len(one.tuning_units) for one in split),
        "validation": held_out and held_out["winner"],
        "held_out": held_out,
        "paper_f_by_discrepancy": np.mean([f[:depth] for f in levels], axis=0).tolist(),
    }
