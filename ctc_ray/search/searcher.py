"""The genetic algorithm as a Ray Tune searcher, and our space and objective for Tune's other searchers."""

import copy
import json
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from ray import tune
from ray.tune.search import Searcher, sample
from ray.tune.search.variant_generator import assign_value, parse_spec_vars

from ctc_ray.clustering.recipe import Recipe
from ctc_ray.index.embeddings import Source, vectors_for
from ctc_ray.index.group import index_corpus
from ctc_ray.io.atomic import write_json
from ctc_ray.io.frames import as_corpus
from ctc_ray.parameters import Choice, Gene, Number
from ctc_ray.search.evaluator import Evaluator
from ctc_ray.search.genetic import PRESETS, GeneticAlgorithm, Genome, Settings
from ctc_ray.search.holdout import check_labels, split_labels
from ctc_ray.search.options import Options
from ctc_ray.search.space import Subset, make_space
from labeling.clustering import FORMAT, check_format


@dataclass(frozen=True)
class _Drawn:
    """A domain that only Tune can sample, such as a normal distribution. The gene is the seed of the draw."""

    def sample(self, random: Random) -> int:
        return random.randrange(2**32)

    def mutate(self, value: Any, random: Random) -> int:
        return self.sample(random)


@dataclass(frozen=True)
class _Position(Choice):
    """A place in a list of categories, which may themselves be unhashable."""

    def mutate(self, value: Any, random: Random) -> int:
        return 1 - value if len(self.options) == 2 else self.sample(random)


def _gene(domain: sample.Domain) -> Gene:
    sampler, step = domain.get_sampler(), None
    if isinstance(sampler, sample.Quantized):
        sampler, step = sampler.get_sampler(), sampler.q
    if isinstance(domain, sample.Categorical):
        return _Position(tuple(range(len(domain.categories))))
    if not isinstance(domain, sample.Float | sample.Integer) or isinstance(sampler, sample.Normal):
        return _Drawn()
    low, high, log = domain.lower, domain.upper, isinstance(sampler, sample.LogUniform)
    if isinstance(domain, sample.Float):
        return Number(float(low), float(high), step, log)
    if step and step > 1:  # Tune's quantised integers include their upper bound
        return Number(math.ceil(low / step) * int(step), int(high // step * step), step, log)
    return Number(int(low), int(high) - 1, None, log)


class GeneticSearcher(Searcher):
    """The tuning paper's genetic algorithm, for any Tune search space.

    Use it with `num_samples=-1` and a `max_concurrent_trials`; it ends after `patience` rounds without a gain. A trial
    that fails, or reports NaN, is the least fit. `settings` replace those of the preset: population, keep,
    mutation_rate, mutate, crossover and patience.
    """

    def __init__(
        self,
        space: dict[str, Any] | None = None,
        metric: str | None = None,
        mode: str | None = None,
        *,
        preset: str = "ga200",
        seed: int = 0,
        **settings: Any,
    ) -> None:
        super().__init__(metric=metric, mode=mode)
        if preset not in PRESETS:
            raise ValueError(f"preset must be {' or '.join(PRESETS)}, not {preset!r}")
        self._settings, self._seed = replace(PRESETS[preset], **settings), seed
        self._known: dict[Genome, float] = {}
        self._running: dict[str, Genome] = {}
        self._space: dict[str, Any] = {}
        self._start(space or {})

    def _start(self, space: dict[str, Any]) -> None:
        _, domains, grids = parse_spec_vars(space)
        if grids:
            raise ValueError("GeneticSearcher cannot use grid_search; use tune.choice")
        self._space, self._domains = space, domains
        self._algorithm = GeneticAlgorithm([_gene(domain) for _, domain in domains], self._settings, self._seed)

    def set_search_properties(self, metric: str | None, mode: str | None, config: dict[str, Any], **spec: Any) -> bool:
        self._metric, self._mode = self._metric or metric, self._mode or mode
        if self._domains:
            return not parse_spec_vars(config)[1]
        self._start(config)
        return True

    def suggest(self, trial_id: str) -> Any:
        if not self._domains or not self._mode:
            raise RuntimeError("GeneticSearcher needs a search space and a mode, from its arguments or from the Tuner")
        while not self._algorithm.finished:
            asked = self._algorithm.ask()
            unknown = [genome for genome in asked if genome not in self._known]
            if not unknown:
                self._algorithm.tell([self._known[genome] for genome in asked])
                continue
            running = set(self._running.values())
            genome = next((genome for genome in unknown if genome not in running), None)
            if genome is None:
                return None  # the generation must finish first
            self._running[trial_id] = genome
            return self._values(genome)
        return Searcher.FINISHED

    def _values(self, genome: Genome) -> dict[str, Any]:
        values = copy.deepcopy(self._space)
        genes = list(zip(self._domains, self._algorithm.genes, genome, strict=True))
        for (path, domain), gene, value in sorted(genes, key=lambda one: isinstance(one[0][1], sample.Function)):
            if isinstance(gene, _Position):
                value = domain.categories[value]
            elif isinstance(gene, _Drawn):  # functions go last, since they may read the other values
                value = domain.sample(values, random_state=np.random.RandomState(value))
            assign_value(values, path, value)
        return values

    def on_trial_complete(self, trial_id: str, result: dict[str, Any] | None = None, error: bool = False) -> None:
        if trial_id in self._running:
            value = None if error or not result else result.get(self._metric or "_metric")
            failed = value is None or math.isnan(value)
            self._known[self._running.pop(trial_id)] = (
                -math.inf if failed else float(value or 0) * (1 if self._mode == "max" else -1)
            )

    def save(self, checkpoint_path: str) -> None:
        """As JSON: the results so far, from which `restore` replays the search."""
        state = {"format": FORMAT, "seed": self._seed, "settings": asdict(self._settings), "running": self._running}
        state |= {"metric": self._metric, "mode": self._mode, "known": list(self._known.items())}
        write_json(Path(checkpoint_path), state)

    def restore(self, checkpoint_path: str) -> None:
        state = json.loads(Path(checkpoint_path).read_bytes())
        check_format(state, checkpoint_path)
        self._seed, self._settings = state["seed"], Settings(**state["settings"])
        self._metric, self._mode = state["metric"], state["mode"]
        self._known = {tuple(genome): fitness for genome, fitness in state["known"]}
        self._running = {trial: tuple(genome) for trial, genome in state["running"].items()}
        self._start(self._space)


@dataclass(frozen=True)
class Problem:
    """Our search, for any Tune searcher. `objective` reports {"fitness": …}, which is to be maximised."""

    param_space: dict[str, Any]
    objective: Callable[[dict[str, Any]], dict[str, float]]
    config: Callable[[dict[str, Any]], dict[str, Any]]  # a trial's values, as `CompactTrieClustering` takes them


def tune_problem(
    texts: Any, labels: Any = None, *, embeddings: Source | None = None, groups: Any = None, **options: Any
) -> Problem:
    """The arguments are those of `ctc_ray.tune`. All labels are used unless `held_out` is given."""
    options.setdefault("held_out", 0.0)
    settings, corpus = Options(**options), as_corpus(texts, labels, groups)
    check_labels(corpus)
    vectors = None if embeddings is None else vectors_for(corpus.texts(), embeddings)
    space = make_space(settings.space, list(corpus.fields), vectors is not None)
    indexed = index_corpus(corpus, space.needs, settings.language, vectors)
    split = split_labels(corpus, indexed, settings.seed, settings.held_out)
    evaluator = Evaluator([(one.group.index, one.tuning) for one in split if one.tuning], space, settings.objective)

    def genome(values: dict[str, Any]) -> Genome:
        return tuple(
            gene.at(values[name]) if isinstance(gene, Subset) else values[name] for name, gene in space.genes.items()
        )

    def objective(values: dict[str, Any]) -> dict[str, float]:
        return {"fitness": evaluator.evaluate([genome(values)])[0]}

    def config(values: dict[str, Any]) -> dict[str, Any]:
        return replace(Recipe.of(space.config(genome(values))), language=indexed[0].language).to_dict()

    return Problem({name: _domain(gene) for name, gene in space.genes.items()}, objective, config)


def _domain(gene: Any) -> sample.Domain:
    if isinstance(gene, Subset):
        return tune.choice(list(range(1, 2 ** len(gene.names))))
    if isinstance(gene, Choice):
        return tune.choice(list(gene.options))
    if isinstance(gene.low, int):
        return (tune.lograndint if gene.log else tune.randint)(gene.low, gene.high + 1)
    if gene.step:
        return tune.quniform(gene.low, gene.high, gene.step)
    return (tune.loguniform if gene.log else tune.uniform)(gene.low, gene.high)
