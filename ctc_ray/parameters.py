"""How a parameter is declared. Validation, genes, the Tune space and the reference table all derive from this."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from random import Random
from typing import Any, Protocol

from labeling.errors import InputError

MUTATION_REACH = 0.2  # a number moves by at most this share of its range


class Gene(Protocol):
    def sample(self, random: Random) -> Any: ...

    def mutate(self, value: Any, random: Random) -> Any: ...


@dataclass(frozen=True)
class Choice:
    options: tuple[Any, ...]

    def sample(self, random: Random) -> Any:
        return random.choice(self.options)

    def mutate(self, value: Any, random: Random) -> Any:
        return not value if self.options == (False, True) else self.sample(random)

    def __str__(self) -> str:
        return ", ".join(map(str, self.options))


@dataclass(frozen=True)
class Number:
    """A range to search. It is of whole numbers when its bounds are."""

    low: float
    high: float
    step: float | None = None
    log: bool = False

    def sample(self, random: Random) -> Any:
        step = self.step or (1 if isinstance(self.low, int) else None)
        if step and not self.log:  # the ends of a grid are as likely as its other points
            return self._snap(self.low + step * random.randint(0, round((self.high - self.low) / step)))
        return self.at(random.random())

    def mutate(self, value: Any, random: Random, reach: float = MUTATION_REACH) -> Any:
        shift = random.uniform(-reach, reach)
        moved = self.at(self.place(value) + shift)
        step = self.step or (1 if isinstance(self.low, int) else 0)
        return moved if moved != value else self._snap(value + math.copysign(step, shift))

    def place(self, value: float) -> float:
        """Where the value lies, from 0 at the low end to 1 at the high end."""
        if self.high == self.low:
            return 0.0
        if self.log:
            return math.log(max(value, self.low) / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def at(self, place: float) -> Any:
        low, high = self.low, self.high
        return self._snap(low * (high / low) ** place if self.log else low + (high - low) * place)

    def _snap(self, value: float) -> Any:
        if self.step:
            value = round(self.low + round((value - self.low) / self.step) * self.step, 12)
        value = min(max(value, self.low), self.high)
        return round(value) if isinstance(self.low, int) else float(value)

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}" + (f" by {self.step:g}" if self.step else "") + ", log" * self.log


@dataclass(frozen=True)
class Parameter:
    meaning: str
    search: Choice | Number | None  # None: it has no range of its own
    symbol: str = ""
    limits: tuple[float, float] = (0, math.inf)  # what a configuration may hold, which can be more than is searched
    when: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)  # it matters only with these other values

    def check(self, name: str, value: Any, kind: Any) -> Any:
        """The value as the declared type, or an error that quotes it."""
        if kind in (int, float):
            low, high = self.limits
            is_number = isinstance(value, Integral if kind is int else Real) and not isinstance(value, bool)
            if not (is_number and low <= value <= high and math.isfinite(value)):
                span = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
                raise InputError(f"{name} must be a {'whole ' * (kind is int)}number {span}, not {value!r}")
            return kind(value)
        if kind is bool or kind is str:
            options = self.search.options if isinstance(self.search, Choice) else (False, True)
            if value not in options:
                raise InputError(f"{name} must be one of {', '.join(map(str, options))}, not {value!r}")
            return kind(value)
        if not isinstance(value, list | tuple) or not all(isinstance(item, str) for item in value):
            raise InputError(f"{name} must be a list of names, not {value!r}")
        return tuple(value)


def declare(default: Any, meaning: str, search: Choice | Number | None = None, symbol: str = "", **more: Any) -> Any:
    return field(default=default, metadata={"parameter": Parameter(meaning, search, symbol, **more)})
