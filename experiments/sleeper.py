"""A stand-in evaluator, in a module of its own so that many actors load it quickly."""

import time
from collections.abc import Sequence
from random import Random
from typing import Any


class Sleeper:
    """Evaluations whose times are log-normal, as real ones roughly are. A genome's first value is the mean."""

    def evaluate(self, genomes: Sequence[Any]) -> list[float]:
        draws = [(genome[0], Random(repr(genome))) for genome in genomes]
        time.sleep(sum(mean * draw.lognormvariate(-0.32, 0.8) for mean, draw in draws))
        return [draw.random() for _, draw in draws]
