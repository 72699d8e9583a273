"""One clustering from several: documents are together when most of the voters put them together."""

from collections.abc import Sequence

import numpy as np

from ctc_ray.clustering.graph import Graph
from ctc_ray.clustering.refine import refine
from labeling.arrays import Array, group_by, int64, kernel, mix, number_distinct

_FIRM, _MAJORITY = 0.75, 0.45  # the shares of votes that join blocks, and then whole clusters
_LINKS_IN_ALL, _MAX_REACH = 30_000_000, 75


def consensus(votes: Sequence[Array], weight: Array) -> Array:
    """Each vote gives every node a cluster. Nodes on which all votes agree move as one block."""
    table = np.stack(votes)
    block, firsts = _blocks(table)
    mass = np.bincount(block, weight)
    order = np.argsort(-mass, kind="stable")
    table = np.ascontiguousarray(table[:, firsts[order]])
    reach = int(np.clip(_LINKS_IN_ALL // (4 * table.size), 1, _MAX_REACH))
    graph = _agreement(table, mass[order], len(weight), reach)
    if reach == _MAX_REACH:
        agreed = refine(graph, np.arange(len(order), dtype=np.int32), _FIRM, _MAJORITY)
    else:  # with few links, single blocks cannot find each other
        agreed = refine(graph, np.unique(table[0], return_inverse=True)[1].astype(np.int32), _MAJORITY, _MAJORITY)
    return agreed[np.argsort(order)[block]]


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

    Blocks come heaviest first. To keep the work linear, only the first `reach` of a cluster are linked to all its
    others. The rest have `reach` random links on either side, each standing for several.
    """
    voters, blocks = table.shape
    members = [group_by(vote, clusters) for vote in table]
    starts, targets = np.zeros(blocks + 1, np.int64), np.empty(blocks * min(blocks, 4 * reach * voters), np.int32)
    weights, place = np.zeros(len(targets), np.float32), np.full(blocks, -1, np.int64)
    passed, size = np.zeros((voters, clusters), np.int32), 0
    for block in range(blocks):
        for voter in range(voters):
            cluster = table[voter, block]
            begin = members[voter].starts[cluster]
            count, own = members[voter].starts[cluster + 1] - begin, passed[voter, cluster]
            passed[voter, cluster] += 1
            sampled, light = own >= reach and count > 3 * reach, count - reach
            for step in range(3 * reach if sampled else count):
                at, share = step, 1.0
                if sampled and step >= reach:
                    offset = 1 + int64(mix(voter, (step - reach) // 2) >> np.uint64(1)) % (light - 1)
                    at = reach + (own - reach + (offset if (step - reach) % 2 else light - offset)) % light
                    share = (light - 1) / (2 * reach)
                if at != own:
                    other = members[voter].items[begin + at]
                    if place[other] < starts[block]:
                        targets[size], place[other] = other, size
                        size += 1
                    weights[place[other]] += mass[block] * mass[other] * share / voters
        starts[block + 1] = size
    return Graph(starts, targets[:size], weights[:size], mass)
