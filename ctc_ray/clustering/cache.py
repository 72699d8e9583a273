"""Keeps the tables that many configurations share, within a memory budget."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any

import numpy as np

BUDGET_BYTES = 300_000_000


class Cache:
    """Least recently used goes first. Threads may share one."""

    def __init__(self, budget: int = BUDGET_BYTES) -> None:
        self._free = budget
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = Lock()

    def get[T](self, key: Hashable, build: Callable[[], T]) -> T:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key][0]
        value = build()
        with self._lock:
            if key not in self._entries:
                self._entries[key] = value, _bytes(value)
                self._free -= self._entries[key][1]
            while self._free < 0 and len(self._entries) > 3:  # one evaluation needs three tables, whatever their size
                self._free += self._entries.popitem(last=False)[1][1]
        return value


def _bytes(value: Any) -> int:
    if isinstance(value, tuple):
        return sum(map(_bytes, value))
    return value.nbytes if isinstance(value, np.ndarray) else 0
