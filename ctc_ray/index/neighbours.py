"""Each distinct document's likely neighbours, with their exact cosine under every view. Near-linear time."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numba
import numpy as np

from ctc_ray.index.views import Vectors
from labeling.arrays import Array, Lists, float32, group_by, int64, keep_best, kernel, owners, ranking, uint32

_POSTINGS_IN_ALL = 300_000_000  # visits to the inverted index, per view: small corpora get an exact search
_MIN_POSTINGS_PER_ROW = 600
_EXACT_DENSE_ROWS = 20_000
_CELL_ROWS, _PROBES = 1000, 6  # beyond that, a row is compared with the rows of a few k-means cells
_BLOCK = 2048
_TILE = 720  # small enough to stay in the cache, and no power of two, whose columns would share cache lines


type View = Vectors | Array


class Neighbours(NamedTuple):
    candidates: Lists
    found_by: Array  # per candidate: a bit for each view that proposed it
    cosines: Array  # [view, candidate]


def find_neighbours(views: Sequence[View | None], rows: int, width: int, first: int = 0) -> Neighbours:
    """Unite the `width` nearest rows under each view that is present.

    With `first`, only the rows from there on get neighbours, and only from among those before it.
    """
    proposed = np.full((len(views), rows, width), -1, np.int32)
    for view, found in zip(views, proposed, strict=True):
        if view is not None:
            found[first:] = nearest(view, width, first, first or rows)[0]
    candidates, found_by = _unite(proposed)
    cosines = np.zeros((len(views), len(candidates.items)), np.float32)
    for view, out in zip(views, cosines, strict=True):
        if view is not None:
            score: Any = _sparse_cosines if isinstance(view, Vectors) else _dense_cosines
            _in_parallel(partial(score, view, candidates, out), first, rows)
    return Neighbours(candidates, found_by, cosines)


def nearest(view: View, width: int, first: int = 0, known: int | None = None) -> tuple[Array, Array]:
    """For the rows from `first` on, the nearest among the first `known` (−1 where there are fewer), and how near."""
    rows = len(view.starts) - 1 if isinstance(view, Vectors) else len(view)
    known = rows if known is None else known
    found, closeness = np.full((rows, width), -1, np.int32), np.zeros((rows, width), np.float32)
    if isinstance(view, Vectors):
        budget = max(_POSTINGS_IN_ALL // max(known, 1), _MIN_POSTINGS_PER_ROW)
        _in_parallel(partial(_nearest_sparse, view, _postings(view, known), budget, found, closeness), first, rows)
    else:
        _nearest_dense(view, first, known, found, closeness)
    return found[first:], closeness[first:]


def cores() -> int:
    return os.process_cpu_count() or 1


def _in_parallel(work: Callable[[int, int], None], first: int, end: int) -> None:
    """Rows are independent, so the result does not depend on the number of threads."""
    if end - first < 1000:
        return work(first, end)
    bounds = np.linspace(first, end, 4 * cores() + 1).astype(int).tolist()
    with ThreadPoolExecutor(cores()) as threads:
        list(threads.map(work, bounds[:-1], bounds[1:]))


@kernel
def _postings(vectors: Vectors, known: int) -> Vectors:
    """The transpose of the first `known` rows: each term's rows, heaviest first."""
    uses = group_by(vectors.terms[: vectors.starts[known]].copy(), vectors.vocabulary)
    row_of, weights = owners(vectors.starts.copy()), np.empty(len(uses.items), np.float32)
    for term in range(vectors.vocabulary):
        begin, end = uses.starts[term], uses.starts[term + 1]
        places, values = uses.items[begin:end].copy(), np.empty(end - begin)
        for at, place in enumerate(places):
            values[at] = vectors.weights[place]
        for at, best in enumerate(ranking(values)):
            uses.items[begin + at], weights[begin + at] = row_of[places[best]], values[best]
    return Vectors(uses.starts, uses.items, weights, known)


@kernel
def _nearest_sparse(
    vectors: Vectors, postings: Vectors, budget: int, nearest: Array, closeness: Array, first: int, end: int
) -> None:
    """Each row spends `budget` visits on its terms, heaviest first; long posting lists are cut."""
    scores = np.zeros(len(nearest), np.float32)
    touched = np.empty(len(nearest) + 1, np.int32)
    for row in range(first, end):
        left, found = budget, 0
        for at in range(vectors.starts[row], vectors.starts[row + 1]):
            term, weight = vectors.terms[at], vectors.weights[at]
            begin = postings.starts[term]
            visits = min(postings.starts[term + 1] - begin, left // min(3, vectors.starts[row + 1] - at))
            left -= visits
            for posting in range(np.uint64(begin), np.uint64(begin + visits)):
                other = uint32(postings.terms[posting])
                touched[uint32(found)] = other
                found += scores[other] == 0
                scores[other] += weight * postings.weights[posting]
        size, bar, chosen, best = 0, float32(0), nearest[row], closeness[row]
        for other in touched[:found]:
            if scores[other] > bar and other != row:
                size = keep_best(chosen, best, size, other, scores[other])
                bar = best[-1]
            scores[other] = 0


def _nearest_dense(vectors: Array, first: int, known: int, nearest: Array, best: Array) -> None:
    sizes = np.zeros(len(nearest), np.int64)
    askers = np.arange(first, len(vectors), dtype=np.int32)
    mirrored = len(askers) == known == len(vectors) <= _EXACT_DENSE_ROWS  # each product serves both of its rows
    pairs = [(askers, np.arange(known, dtype=np.int32))]
    if known > _EXACT_DENSE_ROWS:
        probes = _nearest_cells(vectors, known)
        homes = group_by(probes[:known, 0].copy(), known // _CELL_ROWS)
        visitors = group_by(probes[first:].ravel(), homes.size)
        pairs = [(askers[visitors.row(cell) // _PROBES], homes.row(cell)) for cell in range(homes.size)]
    for rows, others in pairs:
        columns = vectors[others]
        for start in range(0, len(rows), _TILE):
            block = rows[start : start + _TILE]
            asking = vectors[block]
            for at in range(0, start + 1 if mirrored else len(others), _TILE):
                cosines, compared = asking @ columns[at : at + _TILE].T, others[at : at + _TILE]
                _keep_nearest(cosines, block, compared, nearest, best, sizes)
                if mirrored and at < start:
                    _keep_nearest(cosines.T, compared, block, nearest, best, sizes)


def _nearest_cells(vectors: Array, known: int) -> Array:
    """Each row's nearest centres after a few rounds of k-means on a sample. Rows come in the order of their hashes."""
    cells = known // _CELL_ROWS
    sample, centres = vectors[: 40 * cells], vectors[:cells].copy()
    for _ in range(5):
        np.add.at(centres, (sample @ centres.T).argmax(1), sample)
        centres = unit_rows(centres)
    blocks = (vectors[start : start + _BLOCK] @ centres.T for start in range(0, len(vectors), _BLOCK))
    return np.concatenate([np.argsort(-block, 1)[:, :_PROBES].astype(np.int32) for block in blocks])


def unit_rows(vectors: Array) -> Array:
    return (vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)).astype(np.float32)


@kernel
def _keep_nearest(cosines: Array, rows: Array, others: Array, nearest: Array, best: Array, sizes: Array) -> None:
    for at, row in enumerate(rows):
        chosen, values = nearest[row], best[row]
        bar = values[-1]
        for column, other in enumerate(others):
            if cosines[at, column] > bar and other != row:
                sizes[row] = keep_best(chosen, values, sizes[row], other, cosines[at, column])
                bar = values[-1]


@kernel
def _unite(nearest: Array) -> tuple[Lists, Array]:
    """Every view's nearest first, then every view's second nearest, and so on."""
    views, rows, width = nearest.shape
    starts, items = np.zeros(rows + 1, np.int64), np.empty(nearest.size, np.int32)
    found_by, place, size = np.zeros(nearest.size, np.uint8), np.full(rows, -1, np.int64), 0
    for row in range(rows):
        for rank in range(width):
            for view in range(views):
                other = nearest[view, row, rank]
                if other >= 0:
                    if place[other] < starts[row]:
                        items[size], place[other] = other, size
                        size += 1
                    found_by[place[other]] |= 1 << view
        starts[row + 1] = size
    return Lists(starts, items[:size]), found_by[:size]


@kernel
def _sparse_cosines(vectors: Vectors, candidates: Lists, cosines: Array, first: int, end: int) -> None:
    spread = np.zeros(vectors.vocabulary, np.float32)
    for row in range(first, end):
        for at in range(vectors.starts[row], vectors.starts[row + 1]):
            spread[vectors.terms[at]] = vectors.weights[at]
        for pair in range(candidates.starts[row], candidates.starts[row + 1]):
            other, total = candidates.items[pair], float32(0)
            for at in range(np.uint64(vectors.starts[other]), np.uint64(vectors.starts[other + 1])):
                total += spread[uint32(vectors.terms[at])] * vectors.weights[at]
            cosines[pair] = total
        for at in range(vectors.starts[row], vectors.starts[row + 1]):
            spread[vectors.terms[at]] = 0


@numba.njit(cache=True, nogil=True, fastmath={"reassoc"})
def dot(left: Array, row: int, right: Array, other: int) -> float:
    """Exact, and so the same on every processor: `quantise` leaves nothing for a sum to round."""
    total = float32(0)
    for column in range(left.shape[1]):
        total += left[row, column] * right[other, column]
    return np.float64(total)


def quantise(vectors: Array) -> Array:
    """Round unit vectors to multiples of 2⁻¹¹. Their products then add up without rounding in float32."""
    return np.round(vectors * float32(2048)) / float32(2048)


@kernel
def _dense_cosines(vectors: Array, candidates: Lists, cosines: Array, first: int, end: int) -> None:
    for row in range(first, end):
        for pair in range(candidates.starts[row], candidates.starts[row + 1]):
            cosines[pair] = dot(vectors, row, vectors, int64(candidates.items[pair]))
