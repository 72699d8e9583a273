"""The settings of a tuning run."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from ctc_ray.search.genetic import DEFAULT_SETTINGS, PRESETS, Settings
from labeling.errors import InputError
from labeling.language.words import check_language

_GENETIC = ("population", "keep", "mutation_rate", "mutate", "patience")


@dataclass(frozen=True)
class Options:
    space: str = "full"
    objective: str = "bcubed"
    preset: str | None = None  # None: the default search
    seed: int = 0
    language: str | None = None
    held_out: float = 0.2

    # These replace the preset's values.
    population: int | None = None
    keep: float | None = None
    mutation_rate: float | None = None
    mutate: str | None = None

    # These may change when a run is resumed.
    patience: int | None = None
    max_evaluations: int | None = None
    max_time: float | None = None
    address: str | None = None
    workers: int | None = None
    worker_wait: float = 300.0

    def __post_init__(self) -> None:
        choices = {"space": ("full", "paper"), "objective": ("bcubed", "paper"), "preset": (None, *PRESETS)}
        for name, allowed in choices.items():
            if getattr(self, name) not in allowed:
                raise InputError(f"{name} must be {' or '.join(filter(None, allowed))}, not {getattr(self, name)!r}")
        for name in ("max_evaluations", "max_time", "workers", "worker_wait"):
            if getattr(self, name) is not None and not getattr(self, name) > 0:
                raise InputError(f"{name} must be above 0, not {getattr(self, name)!r}")
        if not 0 <= self.held_out <= 0.5:
            raise InputError(f"held_out must be from 0 to 0.5, not {self.held_out!r}")
        if self.language:
            object.__setattr__(self, "language", check_language(self.language))
        self.genetic()

    def genetic(self) -> Settings:
        given = {name: getattr(self, name) for name in _GENETIC if getattr(self, name) is not None}
        return replace(PRESETS[self.preset] if self.preset else DEFAULT_SETTINGS, **given)

    def identity(self) -> dict[str, Any]:
        """The settings that a resumed run must share with the saved one."""
        kept = {name: getattr(self, name) for name in ("space", "objective", "preset", "seed", "language", "held_out")}
        return kept | {name: value for name, value in asdict(self.genetic()).items() if name != "patience"}
