"""Text clustering with readable names that tunes itself on a small labelled sample."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ctc_ray.api import TuneResult, tune
    from ctc_ray.estimator import CompactTrieClustering
    from ctc_ray.search.searcher import GeneticSearcher, tune_problem
    from labeling.errors import InputError

__all__ = ["CompactTrieClustering", "GeneticSearcher", "InputError", "TuneResult", "tune", "tune_problem"]
_HOMES = {
    "CompactTrieClustering": "ctc_ray.estimator",
    "GeneticSearcher": "ctc_ray.search.searcher",
    "InputError": "labeling.errors",
    "TuneResult": "ctc_ray.api",
    "tune": "ctc_ray.api",
    "tune_problem": "ctc_ray.search.searcher",
}


def __getattr__(name: str) -> Any:
    """Import on first use: the command line needs neither scikit-learn nor Ray to start."""
    if name not in _HOMES:
        raise AttributeError(f"module 'ctc_ray' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
