"""Latent semantic analysis: a dense view in which texts are near when their terms keep the same company."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from ctc_ray.index.views import Vectors
from labeling.arrays import Array

DIMENSIONS = 64
_ROWS_PER_DIMENSION = 5
_SAMPLE = 30_000  # rows come in the order of their hashes, so the first are a fair sample
_ITERATIONS = 3


def topic_vectors(views: Sequence[Vectors], known: int) -> Array:
    """Every row on the leading singular vectors of the first `known` rows, found by subspace iteration."""
    rows, fitted = len(views[0].starts) - 1, min(known, _SAMPLE)
    dimensions = max(1, min(DIMENSIONS, fitted // _ROWS_PER_DIMENSION))
    matrices = [sparse.csr_array((one.weights, one.terms, one.starts), (rows, one.vocabulary)) for one in views]
    sample = sparse.hstack([matrix[:fitted] for matrix in matrices], "csr")
    basis = np.random.default_rng(0).standard_normal((fitted, min(dimensions + 10, fitted)), np.float32)
    for _ in range(_ITERATIONS + 1):
        basis = _orthonormal(sample @ (sample.T @ basis))
    directions = _orthonormal(sample.T @ basis)[:, ::-1][:, :dimensions]
    parts = np.split(directions, np.cumsum([matrix.shape[1] for matrix in matrices])[:-1])
    return np.asarray(sum(matrix @ part for matrix, part in zip(matrices, parts, strict=True)), np.float32)


def _orthonormal(columns: Array) -> Array:
    """The left singular vectors, weakest first; 0 where the rank runs out. The small Gram matrix is all it takes."""
    strengths, rotation = np.linalg.eigh((columns.T @ columns).astype(np.float64))
    scale = np.where(strengths > strengths[-1] * 1e-7, 1 / np.sqrt(np.maximum(strengths, 1e-30)), 0)
    return columns @ (rotation * scale).astype(np.float32)
