"""Turns neighbour lists into the weighted graph that refinement works on."""

from typing import NamedTuple

import numpy as np

from ctc_ray.clustering.config import Config
from ctc_ray.clustering.ranking import CLOSE, Links, Ranked
from labeling.arrays import Array, float32, kernel, uint32

_STEPS = 1024  # a table of powers is several times faster than pow


class Graph(NamedTuple):
    """Every link is listed from both ends."""

    starts: Array
    targets: Array
    weights: Array
    mass: Array


class _Shape(NamedTuple):
    neighbours: int
    floor: float
    hub_discount: float
    sharpness: float
    shared_weight: float
    evenness: float


def build_graph(ranked: Ranked, links: Links, weight: Array, config: Config) -> Graph:
    shape = _Shape(
        config.neighbours,
        config.similarity_floor * ranked.scale,
        config.hub_discount,
        config.sharpness,
        config.shared_weight,
        config.evenness,
    )
    graph = _link(ranked, links, *_strengths(ranked, links, weight, shape))
    if len(graph.targets):  # scaled to a mean of 1 per node, so that a resolution means the same anywhere
        degree = graph.mass
        mass = degree**config.degree_weight * weight ** (1 - config.degree_weight)
        graph.weights[:] *= len(weight) / float(degree.sum())
        return graph._replace(mass=mass * (len(weight) / mass.sum()))
    return graph


@kernel
def _strengths(ranked: Ranked, links: Links, weight: Array, shape: _Shape) -> tuple[Array, Array]:
    """How strongly each node is drawn to each of its k nearest, and the factor that evens out its sum."""
    nodes, width = len(weight), min(shape.neighbours, ranked.nearest.shape[1])
    powers, agreement = np.zeros(_STEPS + 1, np.float32), np.empty(CLOSE + 3, np.float32)
    for step in range(1, _STEPS + 1):
        powers[step] = (step / _STEPS) ** shape.sharpness
    for common in range(CLOSE + 3):
        agreement[common] = (common / (CLOSE + 2)) ** shape.shared_weight
    strength, factor = np.zeros((nodes, width), np.float32), np.zeros(nodes, np.float32)
    floor, discount = float32(shape.floor), float32(shape.hub_discount)
    for node in range(nodes):
        total = float32(0)
        for rank in range(min(width, ranked.found[node])):
            excess = ranked.cosine[node, rank] - floor - discount * links.usual[node, rank]
            step = uint32(min(max(np.int32(excess * float32(_STEPS)), 0), _STEPS))
            strength[node, rank] = powers[step] * agreement[links.shared[node, rank]]
            total += strength[node, rank]
        factor[node] = weight[node] / total**shape.evenness if total else 0.0
    return strength, factor


@kernel
def _link(ranked: Ranked, links: Links, strength: Array, factor: Array) -> Graph:
    """A pair that chose each other has one link, with both pulls. Masses are the sums of links."""
    nodes, width = strength.shape
    starts, degree, size = np.zeros(nodes + 1, np.int64), np.zeros(nodes), 0
    targets, weights = np.empty(2 * strength.size + 1, np.int32), np.empty(2 * strength.size + 1, np.float32)
    for node in range(nodes):
        total = float32(0)
        for rank in range(min(width, ranked.found[node])):
            other = uint32(ranked.nearest[node, rank])
            value = strength[node, rank] * (factor[node] + factor[other] * float32(links.back[node, rank] < width))
            targets[np.uint64(size)], weights[np.uint64(size)] = other, value
            size, total = size + (value > 0), total + value
        for at in range(np.uint64(links.starts[node]), np.uint64(links.starts[node + 1])):
            other, place = uint32(links.sources[at]), links.ranks[at]
            if place >= width:
                break
            value = strength[other, place] * factor[other] * float32(links.back[other, place] >= width)
            targets[np.uint64(size)], weights[np.uint64(size)] = other, value
            size, total = size + (value > 0), total + value
        starts[node + 1], degree[node] = size, total
    return Graph(starts, targets[:size], weights[:size], degree)
