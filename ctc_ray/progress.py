"""Live progress in a terminal or a notebook, and occasional lines in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from rich.console import Console
from rich.live import Live
from rich.text import Text

_LOG_SECONDS, _LIVE_SECONDS = 5.0, 0.2


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    console = Console(stderr=True)
    live = console.is_terminal or console.is_jupyter
    due = 0.0
    with Live(console=console, transient=True, auto_refresh=False, redirect_stdout=False, redirect_stderr=live) as line:

        def show(text: str) -> None:
            nonlocal due
            if monotonic() >= due:
                due = monotonic() + (_LIVE_SECONDS if live else _LOG_SECONDS)
                line.update(Text(text), refresh=True) if live else print(text, file=sys.stderr, flush=True)

        yield show


def search_reporter(show: Callable[[str], None]) -> Callable[[tuple[int, int, float]], None]:
    first: list[tuple[float, int]] = []

    def report(status: tuple[int, int, float]) -> None:
        generation, evaluations, best = status
        if evaluations and not first:
            first.append((monotonic(), evaluations))
        elif first and monotonic() - first[0][0] > 0.1:
            rate = (evaluations - first[0][1]) / (monotonic() - first[0][0])
            show(f"generation {generation + 1}   best {best:.4f}   {evaluations:,} evaluations, {rate:,.1f} a second")

    return report
