"""Each node's nearest neighbours under one mix of the views. Configurations with that mix share the table."""

from typing import NamedTuple

import numpy as np

from ctc_ray.index.neighbours import Neighbours
from labeling.arrays import Array, float32, int64, kernel, uint32

CLOSE = 12  # two documents' closest neighbours are compared this far down
_UNRANKED = 255


class Ranked(NamedTuple):
    nearest: Array  # [node, rank], nearest first
    cosine: Array
    found: Array  # per node: how many
    scale: float  # the mean cosine between a node and its nearest


class Links(NamedTuple):
    """What the graph needs to know of each entry of a `Ranked`."""

    shared: Array  # [node, rank]: close neighbours in common, the two themselves included
    usual: Array  # the mean cosine of the two nodes' neighbours, which is high for hubs
    back: Array  # the node's rank among that neighbour's nearest
    starts: Array  # the entries that point at node n are starts[n]:starts[n + 1], by rising rank
    sources: Array
    ranks: Array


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
    found, bits, scale = np.zeros(nodes, np.int32), mixed.view(np.int32), 0.0
    keys, pairs = np.empty(len(mix) * 256, np.int64), np.empty(len(mix) * 256, np.int64)
    for node in range(nodes):
        size = 0
        for pair in range(lists.starts[node], lists.starts[node + 1]):
            keys[size], pairs[size] = (int64(bits[pair]) << 32) - lists.items[pair], pair
            size += (mixed[pair] >= float32(1e-6)) & (neighbours.found_by[pair] & used != 0)
        for at in range(size):  # counting the better ones has no branches, and beats sorting
            key, rank = keys[at], 0
            for other in range(size):
                rank += keys[other] > key
            if rank < width:
                nearest[node, rank], cosine[node, rank] = lists.items[pairs[at]], mixed[pairs[at]]
        found[node] = min(size, width)
        scale += cosine[node, 0] / nodes
    return Ranked(nearest, cosine, found, scale)


@kernel
def describe_links(ranked: Ranked) -> Links:
    nodes, width = ranked.nearest.shape
    background, starts = np.zeros(nodes, np.float32), np.zeros(nodes + 2, np.int64)
    for node in range(nodes):
        for rank in range(ranked.found[node]):
            background[node] += ranked.cosine[node, rank] / width
            starts[ranked.nearest[node, rank] + 2] += 1
    for node in range(nodes):
        starts[node + 2] += starts[node + 1]
    sources, ranks = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.uint8)
    for rank in range(width):
        for node in range(nodes):
            if rank < ranked.found[node]:
                other = ranked.nearest[node, rank] + 1
                sources[starts[other]], ranks[starts[other]] = node, rank
                starts[other] += 1
    shared, usual = np.zeros((nodes, width), np.uint8), np.zeros((nodes, width), np.float32)
    back, rank_there = np.zeros((nodes, width), np.uint8), np.full(nodes, _UNRANKED, np.uint8)
    close_to = np.full(nodes, -1, np.int32)
    for node in range(nodes):
        close_to[node] = node
        for rank in range(min(CLOSE, ranked.found[node])):
            close_to[ranked.nearest[node, rank]] = node
        for at in range(starts[node], starts[node + 1]):
            rank_there[sources[at]] = ranks[at]
        for rank in range(ranked.found[node]):
            other, common = uint32(ranked.nearest[node, rank]), 1 + (rank < CLOSE)
            for at in range(min(CLOSE, ranked.found[other])):
                common += close_to[uint32(ranked.nearest[other, at])] == node
            shared[node, rank], back[node, rank] = common, rank_there[other]
            usual[node, rank] = (background[node] + background[other]) / 2
        for at in range(starts[node], starts[node + 1]):
            rank_there[sources[at]] = _UNRANKED
    return Links(shared, usual, back, starts[:-1], sources, ranks)
