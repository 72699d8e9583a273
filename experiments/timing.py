"""Clocks for calls and commands."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple

import psutil
from sklearn.feature_extraction.text import TfidfVectorizer


class Cost(NamedTuple):
    seconds: float
    gigabytes: float  # the peak of all its processes together, shared pages counted once


def seconds(work: Callable[[], Any], budget: float = 1.5) -> float:
    """The median of warm runs. Work that outlasts the budget several times over is run once."""
    times: list[float] = []
    while sum(times[1:]) < budget and len(times) < 25 and sum(times) < 4 * budget:
        started = perf_counter()
        work()
        times.append(perf_counter() - started)
    return median(times[1:] or times)


def yardstick(texts: Sequence[str], budget: float = 1.5) -> float:
    return seconds(lambda: TfidfVectorizer().fit_transform(texts), budget)


def python(*arguments: object, **environment: str) -> Cost:
    started, peak, pause = perf_counter(), 0, 0.05
    command = [sys.executable, *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=os.environ | environment)
    while True:
        try:
            status = process.wait(pause)
            break
        except psutil.TimeoutExpired:
            pause = min(pause * 1.2, 1.0)  # reading a process's memory slows it
            with suppress(psutil.Error):
                memory = [one.memory_full_info() for one in (process, *process.children(recursive=True))]
                peak = max(peak, sum(getattr(one, "pss", one.rss) for one in memory))
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    return Cost(perf_counter() - started, peak / 1e9)


def command(*arguments: object, **environment: str) -> Cost:
    return python("-m", "ctc_ray", *arguments, **environment)
