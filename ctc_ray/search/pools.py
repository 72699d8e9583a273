"""What a pool of workers offers, and the pool of threads."""

from collections import Counter
from collections.abc import Iterator, Sequence
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Protocol

from ctc_ray.search.evaluator import Evaluates
from ctc_ray.search.genetic import Genome

type Results = list[tuple[Genome, float]]
POLL_SECONDS = 0.1


class NoWorkersError(Exception):
    """Every worker is gone, and none came in time."""


class Pool(Protocol):
    backend: str
    per_node: Counter[str]

    def load(self, evaluator: Evaluates) -> None: ...

    def run(self, genomes: Sequence[Genome]) -> Iterator[Results]:
        """Results as they come, in any order. Empty lists keep coming meanwhile, so that the caller can stop."""


class ThreadPool:
    backend = "threads"

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self.per_node: Counter[str] = Counter()

    def load(self, evaluator: Evaluates) -> None:
        self.evaluator = evaluator

    def run(self, genomes: Sequence[Genome]) -> Iterator[Results]:
        waiting, abandoned = iter(genomes), Event()
        done: SimpleQueue[tuple[Genome, float] | Exception] = SimpleQueue()

        def work() -> None:
            for genome in waiting:
                try:
                    done.put((genome, self.evaluator.evaluate([genome])[0]))
                except Exception as error:
                    done.put(error)
                if abandoned.is_set():
                    return

        threads = [Thread(target=work) for _ in range(min(self.workers, len(genomes)))]
        for thread in threads:
            thread.start()
        try:
            left = len(genomes)
            while left:
                try:
                    result = done.get(timeout=POLL_SECONDS)
                except Empty:
                    yield []
                    continue
                if isinstance(result, Exception):
                    raise result
                left -= 1
                self.per_node["this machine"] += 1
                yield [result]
        finally:
            abandoned.set()
            for thread in threads:
                thread.join()
