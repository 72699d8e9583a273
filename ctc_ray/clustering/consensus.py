"""One clustering from several: documents are together when most of the voters put them together."""

from collections.abc import Sequence

import numpy as np

from ctc_ray.clustering.graph import Graph
from ctc_ray.clustering.refine import refine
from labeling.arrays import Array, group_by, kernel, mix, number_distinct

_MAJORITY = 0.45
_LINKS_IN_ALL, _MAX_REACH = 30_000_000, 150


def consensus(votes: Sequence[Array], weight: Array) -> Array:
    """Each vote gives every node a cluster. Nodes on which all votes agree move as one block."""
    table = np.stack(votes)
    block, firsts = _blocks(table)
    reach = int(np.clip(_LINKS_IN_ALL // (2 * len(votes) * len(firsts)), 1, _MAX_REACH))
    graph = _agreement(np.ascontiguousarray(table[:, firsts]), np.bincount(block, weight), len(weight), reach)
    start = np.arange(len(firsts), dtype=np.int32)
    if reach < _MAX_REACH:  # with few links, single blocks cannot find each other
        start = np.unique(table[0, firsts], return_inverse=True)[1]
    return refine(graph, start.astype(np.int32), 0.75 if reach == _MAX_REACH else _MAJORITY, _MAJORITY, True)[block]


@kernel
def _blocks(table: Array) -> tuple[Array, Array]:
    hashes = np.zeros(table.shape[1], np.uint64)
    for vote in table:
        for node, cluster in enumerate(vote):
            hashes[node] = mix(hashes[node], cluster)
    return number_distinct(hashes)


@kernel
def _agreement(table: Array, mass: Array, clusters: int, reach: int) -> Graph:
    """A link weighs the two masses × the share of votes that join them.

    In a large cluster a block is linked only to `reach` blocks on either side, more heavily, to keep the work linear.
    """
    voters, blocks = table.shape
    members = [group_by(vote, clusters) for vote in table]
    starts, targets = np.zeros(blocks + 1, np.int64), np.empty(blocks * min(blocks, 2 * reach * voters), np.int32)
    weights, place = np.zeros(len(targets), np.float32), np.full(blocks, -1, np.int64)
    passed, size = np.zeros((voters, clusters), np.int32), 0
    for block in range(blocks):
        for voter in range(voters):
            cluster = table[voter, block]
            begin = members[voter].starts[cluster]
            count, own = members[voter].starts[cluster + 1] - begin, passed[voter, cluster]
            passed[voter, cluster] += 1
            links = min(count - 1, 2 * reach)
            for step in range(1, links + 1):
                offset = step if step <= reach or links == count - 1 else reach - step
                other = members[voter].items[begin + (own + offset) % count]
                if place[other] < starts[block]:
                    targets[size], place[other] = other, size
                    size += 1
                weights[place[other]] += mass[block] * mass[other] * (count - 1) / links / voters
        starts[block + 1] = size
    return Graph(starts, targets[:size], weights[:size], mass)
