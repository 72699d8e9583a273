"""Turns neighbour lists into the weighted graph that refinement works on."""

from typing import NamedTuple

import numpy as np

from ctc_ray.clustering.config import Config
from ctc_ray.index.neighbours import Neighbours
from labeling.arrays import Array, float32, keep_best, kernel, uint32

_CLOSE = 12  # two documents' closest neighbours are compared this far down


class Ranked(NamedTuple):
    """Each node's nearest under one mix of the views, nearest first."""

    nearest: Array  # [node, rank]
    cosine: Array
    found: Array  # per node: how many
    shared: Array  # how many close neighbours the two have in common, from 0 to 1
    background: Array  # per node: the mean cosine of its neighbours, which is high for a hub
    scale: float  # the mean cosine between a node and its nearest


class Graph(NamedTuple):
    """Every link is listed from both ends."""

    starts: Array
    targets: Array
    weights: Array
    mass: Array


@kernel
def rank_neighbours(neighbours: Neighbours, mix: Array, width: int) -> Ranked:
    """Only the views in the mix propose neighbours, so the result is the same whatever else the index holds."""
    lists, nodes = neighbours.candidates, len(neighbours.candidates.starts) - 1
    mixed, used = np.zeros(len(lists.items), np.float32), 0
    for view in range(len(neighbours.cosines)):
        if mix[view]:
            used |= 1 << view
            for pair in range(len(mixed)):
                mixed[pair] += mix[view] * neighbours.cosines[view, pair]
    nearest, cosine = np.zeros((nodes, width), np.int32), np.zeros((nodes, width), np.float32)
    count, background, scale = np.zeros(nodes, np.int32), np.zeros(nodes, np.float32), 0.0
    for node in range(nodes):
        size, bar, chosen, values = 0, float32(1e-6), nearest[node], cosine[node]
        for pair in range(lists.starts[node], lists.starts[node + 1]):
            if mixed[pair] >= bar and neighbours.found_by[pair] & used:
                size = keep_best(chosen, values, size, lists.items[pair], mixed[pair])
                bar = max(bar, values[-1])
        count[node], background[node] = size, values.sum() / width
        scale += values[0] / nodes
    shared, close_to = np.zeros((nodes, width), np.float32), np.full(nodes, -1, np.int32)
    for node in range(nodes):
        close_to[node] = node
        for rank in range(min(_CLOSE, count[node])):
            close_to[nearest[node, rank]] = node
        for rank in range(count[node]):
            other = nearest[node, rank]
            common = 1 + (rank < _CLOSE)
            for at in range(min(_CLOSE, count[other])):
                common += close_to[uint32(nearest[other, at])] == node
            shared[node, rank] = common / (_CLOSE + 2)
    return Ranked(nearest, cosine, count, shared, background, scale)


class _Shape(NamedTuple):
    neighbours: int
    floor: float
    hub_discount: float
    sharpness: float
    shared_weight: float
    evenness: float
    degree_weight: float


def build_graph(ranked: Ranked, weight: Array, config: Config) -> Graph:
    shape = _Shape(
        config.neighbours,
        config.similarity_floor * ranked.scale,
        config.hub_discount,
        config.sharpness,
        config.shared_weight,
        config.evenness,
        config.degree_weight,
    )
    return _link(ranked, weight, shape)


@kernel
def _link(ranked: Ranked, weight: Array, shape: _Shape) -> Graph:
    """Link weights and masses are scaled to a mean of 1 per node, so that a resolution means the same anywhere."""
    nodes, width = len(weight), min(shape.neighbours, ranked.nearest.shape[1])
    powers = (np.arange(1026) / 1024) ** shape.sharpness  # a table is several times faster than pow
    agreement = (np.arange(_CLOSE + 3) / (_CLOSE + 2)) ** shape.shared_weight
    strength, starts = np.zeros((nodes, width), np.float32), np.zeros(nodes + 2, np.int64)
    for node in range(nodes):
        total = 0.0
        for rank in range(min(width, ranked.found[node])):
            other = ranked.nearest[node, rank]
            usual = shape.hub_discount * (ranked.background[node] + ranked.background[other]) / 2
            excess = min(ranked.cosine[node, rank] - shape.floor - usual, 1.0) * 1024
            if excess >= 1:
                value = powers[int(excess)] * agreement[int(ranked.shared[node, rank] * (_CLOSE + 2) + 0.5)]
                strength[node, rank] = value
                total += value
                starts[node + 2] += 1
                starts[other + 2] += 1
        factor = weight[node] / total**shape.evenness if total else 0.0
        for rank in range(width):
            strength[node, rank] *= factor
    for node in range(nodes):
        starts[node + 2] += starts[node + 1]
    targets, weights = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    degree = np.zeros(nodes)
    for node in range(nodes):
        for rank in range(width):
            value, other = strength[node, rank], ranked.nearest[node, rank]
            if value > 0:
                targets[starts[node + 1]], weights[starts[node + 1]] = other, value
                targets[starts[other + 1]], weights[starts[other + 1]] = node, value
                starts[node + 1] += 1
                starts[other + 1] += 1
                degree[node] += value
                degree[other] += value
    mass = degree**shape.degree_weight * weight ** (1 - shape.degree_weight)
    if starts[nodes]:
        weights *= float32(nodes / degree.sum())
        mass *= nodes / mass.sum()
    return Graph(starts[:-1], targets[: starts[nodes]], weights[: starts[nodes]], mass)
