"""The Ray actor. It imports nothing heavy itself, so that it can start on a node that lacks a package, and say so."""

import os
from collections.abc import Sequence
from importlib import import_module, metadata
from time import perf_counter
from typing import Any

# What an evaluation imports. Another release of the first two may round differently.
PACKAGES = {"numpy": "numpy", "numba": "numba", "scipy": "scipy", "PyStemmer": "Stemmer", "stop-words": "stop_words"}
MUST_MATCH = ("numpy", "numba")


def installed() -> dict[str, str | None]:
    """Each package's major and minor version."""
    versions: dict[str, str | None] = {}
    for package, module in PACKAGES.items():
        try:
            import_module(module)
            versions[package] = ".".join(metadata.version(package).split(".")[:2])
        except ImportError:
            versions[package] = None
    return versions


class Worker:
    def __init__(self) -> None:
        os.environ.update(NUMBA_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")

    def prepare(self, expected: dict[str, str | None], shared: Sequence[Any]) -> tuple[str, str | None]:
        """This node's name, and what is wrong with it, if anything. `shared` holds the evaluator's reference."""
        import ray

        node = f"{ray.util.get_node_ip_address()} ({ray.get_runtime_context().get_node_id()[:6]})"
        for package, version in installed().items():
            if version is None:
                return node, f"lacks {package}"
            if package in MUST_MATCH and version != expected[package]:
                return node, f"has {package} {version}, but this machine has {expected[package]}"
        self.evaluator = ray.get(shared[0])  # its arrays stay in the node's object store
        return node, None

    def evaluate(self, genomes: Sequence[Any]) -> tuple[list[float], float]:
        started = perf_counter()
        return self.evaluator.evaluate(genomes), perf_counter() - started
