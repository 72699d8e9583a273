"""Turns genomes into fitness. One class serves threads and Ray actors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, Protocol

from ctc_ray.clustering.cache import Cache
from ctc_ray.clustering.config import Config
from ctc_ray.clustering.pipeline import find_clusters
from ctc_ray.index.group import GroupIndex
from ctc_ray.measures.labelled import Labelled
from ctc_ray.search.genetic import Genome
from ctc_ray.search.space import Space


class Evaluates(Protocol):
    def evaluate(self, genomes: Sequence[Genome]) -> list[float]: ...


@dataclass
class Evaluator:
    """It holds numbers only: no text leaves the driver, and no held-out label reaches it."""

    groups: Sequence[tuple[GroupIndex, Labelled]]
    space: Space
    objective: str
    cache: Cache = field(default_factory=Cache)

    def evaluate(self, genomes: Sequence[Genome]) -> list[float]:
        return [self.fitness([self.space.config(genome)]) for genome in genomes]

    def fitness(self, configs: Sequence[Config]) -> float:
        return fmean(
            labels.objective(find_clusters(index, configs, self.cache).clusters, self.objective)
            for index, labels in self.groups
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Evaluator, (self.groups, self.space, self.objective)  # each process keeps its own cache
