"""A run's saved state: what it is a run of, and every fitness found so far.

The search is deterministic, so resuming is replaying it with those answers at hand.
"""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np

from ctc_ray.corpus import Corpus
from ctc_ray.io.atomic import write_json
from ctc_ray.io.files import read_object
from ctc_ray.search.genetic import Genome
from labeling.arrays import Array
from labeling.clustering import FORMAT, check_format
from labeling.errors import InputError
from labeling.language.tokens import fingerprints

_SAVE_SECONDS = 2.0
_MAX_SAVING_SHARE = 0.02  # of the run's time


def corpus_hash(corpus: Corpus) -> str:
    """Of texts, labels, groups and queries, whatever the order of the rows."""
    columns: list[Sequence[Any]] = [corpus.labels or [""] * len(corpus), corpus.groups or [""] * len(corpus)]
    rows = fingerprints(corpus.texts()) ^ fingerprints([repr(pair) for pair in zip(*columns, strict=True)])
    return hashlib.sha256(np.sort(rows).tobytes() + repr(sorted(corpus.queries.items(), key=str)).encode()).hexdigest()


def vectors_hash(corpus: Corpus, vectors: Array) -> str:
    rows = fingerprints(corpus.texts()) ^ np.ascontiguousarray(vectors).view(np.uint32).sum(1, np.uint64)
    return hashlib.sha256(np.sort(rows).tobytes()).hexdigest()


class Checkpoint:
    def __init__(self, path: Path | None, identity: dict[str, Any], genes: Sequence[str]) -> None:
        self.path, self.identity = path, json.loads(json.dumps(identity | {"genes": list(genes)}))
        self.known: dict[Genome, float] = {}
        self._due = 0.0

    def load(self) -> None:
        if self.path is None or not self.path.exists():
            raise InputError(f"there is no run to resume in {self.path.parent if self.path else 'memory'}")
        stored = read_object(self.path)
        check_format(stored, str(self.path))
        try:
            changed = [name for name, value in self.identity.items() if stored["run"].get(name) != value]
            for *genome, fitness in stored["evaluations"]:
                key = tuple(tuple(value) if isinstance(value, list) else value for value in genome)
                self.known[key] = float("-inf") if fitness is None else float(fitness)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise InputError(f"{self.path} is not a checkpoint of ours") from error
        for name in changed:
            if name in ("corpus", "embeddings"):
                raise InputError(f"cannot resume: the {name} changed since the run was saved")
            raise InputError(
                f"cannot resume: {name} was {stored['run'].get(name)!r}, and is now {self.identity[name]!r}"
            )

    def save(self, only_if_due: bool = False) -> None:
        started = monotonic()
        if self.path is None or (only_if_due and started < self._due):
            return
        rows = [[*genome, None if fitness == float("-inf") else fitness] for genome, fitness in self.known.items()]
        write_json(self.path, {"format": FORMAT, "run": self.identity, "evaluations": rows})
        self._due = monotonic() + max(_SAVE_SECONDS, (monotonic() - started) / _MAX_SAVING_SHARE)
