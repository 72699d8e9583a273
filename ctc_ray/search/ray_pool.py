"""Evaluates on Ray actors. A lost, slow or frozen actor costs time, never results."""

import logging
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from ctc_ray.search.evaluator import Evaluates
from ctc_ray.search.genetic import Genome
from ctc_ray.search.pools import POLL_SECONDS, NoWorkersError, Results
from ctc_ray.search.worker import Worker, installed

FAILED = float("-inf")  # the fitness of a configuration that always crashes its worker
_MAX_CRASHES = 3
_BATCH_SECONDS = 0.25
_DRIVER_SECONDS = 0.001  # its work for one batch
_BATCHES_IN_FLIGHT = 2  # the second hides the round trip
_STRAGGLER_FACTOR, _STRAGGLER_SECONDS = 4, 1.0
_SILENT_SECONDS = 30  # beyond its expected time; after that an actor no longer counts as a worker
_SURVEY_SECONDS = 1.0
_SPARE_ACTORS = 2  # waiting actors are how an autoscaler sees demand, and how a new node is put to work
log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Actor:
    handle: Any
    node: str | None = None  # known once it is ready
    seconds_each: float | None = None
    batches: deque[_Batch] = field(default_factory=deque)
    heard: float = 0.0  # when it last answered, or got work while idle


@dataclass(eq=False)
class _Batch:
    genomes: list[Genome]
    reissued: bool = False


class RayPool:
    backend = "ray"

    def __init__(self, workers: int | None, worker_wait: float, can_grow: bool = True) -> None:
        self.workers, self.worker_wait, self.spare = workers, worker_wait, _SPARE_ACTORS * can_grow
        self.per_node: Counter[str] = Counter()
        self.busy_seconds = 0.0
        self._actors: list[_Actor] = []
        self._unfit: dict[str, str] = {}  # node to what is wrong with it
        self._parked: list[_Actor] = []  # they hold unfit nodes' CPUs, so that no further actor is sent there
        self._calls: dict[Any, _Actor] = {}
        self._crashes: Counter[Genome] = Counter()
        self._queue: deque[Genome] = deque()
        self._open: set[Genome] = set()
        self._usual_seconds = 0.0
        self._surveyed = float("-inf")
        self._last_failure = ""

    def load(self, evaluator: Evaluates) -> None:
        self._preparation = installed(), [ray.put(evaluator)]

    @property
    def ready(self) -> int:
        return sum(actor.node is not None for actor in self._actors)

    def close(self) -> None:
        for actor in self._actors + self._parked:
            ray.kill(actor.handle)

    def run(self, genomes: Sequence[Genome]) -> Iterator[Results]:
        self._queue, self._open = deque(genomes), set(genomes)
        staffed = monotonic()
        while self._open:
            self._hire(len(genomes))
            self._hand_out()
            results: Results = []
            if answered := ray.wait(list(self._calls), timeout=POLL_SECONDS)[0]:
                if len(self._actors) > 4:  # one pass over many actors' answers is cheaper than many passes
                    answered = ray.wait(list(self._calls), num_returns=len(self._calls), timeout=0)[0]
                for call in answered:
                    results += self._receive(call)
            if any(actor.node and self._overdue(actor) < _SILENT_SECONDS for actor in self._actors):
                staffed = monotonic()
            elif monotonic() - staffed > self.worker_wait:
                causes = [f"node {node} {fault}" for node, fault in self._unfit.items()] or [self._last_failure]
                raise NoWorkersError(f"no Ray worker for {self.worker_wait:g} s; {'; '.join(causes)}".strip("; "))
            yield results

    def _hire(self, demand: int) -> None:
        if monotonic() - self._surveyed < _SURVEY_SECONDS:
            return
        self._surveyed = monotonic()
        capacity = int(ray.cluster_resources().get("CPU", 0)) - len(self._parked)
        for _ in range((self.workers or min(capacity + self.spare, max(demand, 1))) - len(self._actors)):
            # Spread out, and never restarted by Ray: a new actor must be prepared first.
            options: dict[str, Any] = {"num_cpus": 1, "scheduling_strategy": "SPREAD", "enable_task_events": False}
            actor = _Actor(ray.remote(**options)(Worker).remote())
            self._actors.append(actor)
            self._calls[actor.handle.prepare.remote(*self._preparation)] = actor

    def _hand_out(self) -> None:
        ready = [actor for actor in self._actors if actor.node]
        for depth in range(_BATCHES_IN_FLIGHT):
            for actor in ready:
                if len(actor.batches) == depth and (not depth or len(self._queue) > len(ready)):
                    self._send(actor, self._next_batch(actor, len(ready)) or (self._straggling() if not depth else []))

    def _next_batch(self, actor: _Actor, actors: int) -> list[Genome]:
        """Batches shrink towards the end of a round, and with an actor's speed, so that all finish together."""
        size = 1.0
        if actor.seconds_each:
            share = len(self._queue) / (3 * actors) * min(1, self._usual_seconds / actor.seconds_each)
            least = actors * _DRIVER_SECONDS / actor.seconds_each  # or the driver could not serve all in time
            size = max(1, least, min(_BATCH_SECONDS / actor.seconds_each, share))
        batch: list[Genome] = []
        while self._queue and len(batch) < int(size):
            suspect = self._queue[0] in self._crashes  # goes alone, so that the blame is its own
            if suspect and batch:
                break
            genome = self._queue.popleft()
            batch += [genome] * (genome in self._open)
            if suspect:
                break
        return batch

    def _overdue(self, actor: _Actor) -> float:
        if not actor.batches:
            return 0
        expected = len(actor.batches[0].genomes) * (self._usual_seconds or float("inf"))
        return monotonic() - actor.heard - _STRAGGLER_FACTOR * expected

    def _straggling(self) -> list[Genome]:
        for actor in self._actors:
            if self._overdue(actor) > _STRAGGLER_SECONDS or (
                actor.batches and actor.seconds_each is None and self._usual_seconds
            ):
                for batch in actor.batches:
                    if not batch.reissued:
                        batch.reissued = True
                        return [genome for genome in batch.genomes if genome in self._open]
        return []

    def _send(self, actor: _Actor, genomes: list[Genome]) -> None:
        if genomes:
            actor.heard = actor.heard if actor.batches else monotonic()
            actor.batches.append(_Batch(genomes))
            self._calls[actor.handle.evaluate.remote(genomes)] = actor

    def _receive(self, call: Any) -> Results:
        actor = self._calls.get(call)
        if actor is None:
            return []
        call = next(oldest for oldest, owner in self._calls.items() if owner is actor)  # an actor answers in order
        del self._calls[call]
        try:
            answer = ray.get(call)
        except RayError as error:
            return self._lose(actor, error)
        if actor.node is None:
            self._admit(actor, *answer)
            return []
        genomes, (fitness, seconds) = actor.batches.popleft().genomes, answer
        each = seconds / len(genomes)
        actor.heard, self.busy_seconds = monotonic(), self.busy_seconds + seconds
        # Capped, so that one slow call, such as the first with its compiling, is soon forgotten.
        actor.seconds_each = 0.7 * min(actor.seconds_each or each, 4 * each) + 0.3 * each
        self._usual_seconds = 0.9 * min(self._usual_seconds or each, 8 * each) + 0.1 * each
        results = [pair for pair in zip(genomes, fitness, strict=True) if pair[0] in self._open]
        self._open.difference_update(genomes)
        self.per_node[actor.node] += len(results)
        return results

    def _admit(self, actor: _Actor, node: str, fault: str | None) -> None:
        if fault is None:
            actor.node = node
            return
        if node not in self._unfit:
            log.warning("Node %s %s, so it is not used.", node, fault)
        self._unfit[node] = fault
        self._actors.remove(actor)
        self._parked.append(actor)

    def _lose(self, actor: _Actor, error: RayError) -> Results:
        """Queue its work again. Only the batch that it was running can be to blame."""
        cause = error.cause if isinstance(error, RayTaskError) else error
        self._last_failure = f"the last failed with {type(cause).__name__}: {str(cause).strip().splitlines()[:1]}"
        self._actors.remove(actor)
        self._calls = {call: owner for call, owner in self._calls.items() if owner is not actor}
        ray.kill(actor.handle)
        if actor.batches:
            running = actor.batches[0].genomes
            self._crashes.update(dict.fromkeys(running, int(len(running) == 1)))
        lost = [genome for batch in actor.batches for genome in batch.genomes if genome in self._open]
        hopeless = [genome for genome in lost if self._crashes[genome] >= _MAX_CRASHES]
        self._open.difference_update(hopeless)
        self._queue.extend(lost)
        return [(genome, FAILED) for genome in hopeless]
