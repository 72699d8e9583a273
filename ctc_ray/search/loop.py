"""Runs the genetic algorithm on a pool of workers, within a budget."""

import logging
from collections.abc import Callable, Hashable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ctc_ray.search.checkpoint import Checkpoint
from ctc_ray.search.genetic import GeneticAlgorithm, Genome
from ctc_ray.search.pools import Pool

_LEEWAY = 0.08  # a team whose fitness is further behind does not catch up
log = logging.getLogger(__name__)


class Evaluation(NamedTuple):
    generation: int
    team: int
    island: int
    genome: Genome  # active genes only
    fitness: float


class Status(NamedTuple):
    generation: int
    evaluations: int
    best: float


@dataclass
class Search:
    """Islands are separate populations that take their rounds together. A team of them that falls behind gives up."""

    teams: Sequence[Sequence[GeneticAlgorithm]]
    pool: Pool
    checkpoint: Checkpoint
    active: Callable[[Genome], Genome]
    shared_tables: Callable[[Genome], Hashable]
    max_evaluations: float = float("inf")
    must_stop: Callable[[], str | None] = lambda: None  # gives the reason
    report: Callable[[Status], None] = lambda status: None
    history: dict[Genome, Evaluation] = field(default_factory=dict)  # in the order asked, not the order answered
    best: float = float("-inf")

    def run(self) -> str:
        """Returns why it stopped."""
        known, generation = self.checkpoint.known, 0
        try:
            while living := self._living():
                asked = {place: list(map(self.active, island.ask())) for place, island in living.items()}
                new: dict[Genome, tuple[int, int]] = {}
                for place, genomes in asked.items():
                    for genome in genomes:
                        if genome not in self.history and len(self.history) + len(new) < self.max_evaluations:
                            new.setdefault(genome, place)
                try:
                    reason = self._evaluate([genome for genome in new if genome not in known], generation)
                finally:
                    for genome in filter(known.__contains__, new):
                        self.history[genome] = Evaluation(generation, *new[genome], genome, known[genome])
                        self.best = max(self.best, known[genome])
                if reason or len(self.history) >= self.max_evaluations:
                    return reason or "the budget of evaluations was used"
                for place, island in living.items():
                    island.tell([known[genome] for genome in asked[place]])
                generation += 1
            return f"no gain in {self.teams[0][0].settings.patience} rounds"
        finally:
            self.checkpoint.save()

    def _living(self) -> dict[tuple[int, int], GeneticAlgorithm]:
        bests = [max(island.best_fitness for island in islands) for islands in self.teams]
        return {
            (team, number): island
            for team, islands in enumerate(self.teams)
            for number, island in enumerate(islands)
            if not island.finished and bests[team] >= max(bests) - _LEEWAY
        }

    def _evaluate(self, genomes: list[Genome], generation: int) -> str | None:
        if generation or len(genomes) > 500:  # the first few keep their order, since good starts come first
            places: dict[Hashable, int] = {}
            genomes = sorted(genomes, key=lambda genome: places.setdefault(self.shared_tables(genome), len(places)))
        done = len(self.history)
        stream: Any = self.pool.run(genomes)
        with closing(stream):
            for results in stream:
                for genome, fitness in results:
                    self.checkpoint.known[genome], self.best = fitness, max(self.best, fitness)
                    if fitness == float("-inf"):
                        log.warning("A configuration crashed its worker each time; history.csv has no fitness for it.")
                done += len(results)
                self.report(Status(generation, done, self.best))
                self.checkpoint.save(only_if_due=True)
                if reason := self.must_stop():
                    return reason
        return None
