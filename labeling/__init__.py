"""Repairs and scores the names of clusters, whoever made them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from labeling.clustering import Change, Cluster, Clustering
    from labeling.documents import Documents
    from labeling.enhancing import enhance
    from labeling.errors import InputError
    from labeling.scoring import score
    from labeling.settings import Settings

__all__ = ["Change", "Cluster", "Clustering", "Documents", "InputError", "Settings", "enhance", "score"]
_HOMES = {
    "Documents": "documents",
    "InputError": "errors",
    "Settings": "settings",
    "enhance": "enhancing",
    "score": "scoring",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `ctc-ray --help` need not wait for numba."""
    if name not in __all__:
        raise AttributeError(f"module 'labeling' has no attribute {name!r}")
    return getattr(import_module(f"labeling.{_HOMES.get(name, 'clustering')}"), name)
