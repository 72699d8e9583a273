"""Neighbour refinement: documents, then whole clusters, move to where they gain most under a constant-Potts model."""

import numpy as np

from ctc_ray.clustering.graph import Graph
from labeling.arrays import Array, group_by, kernel, uint32

_MAX_VISITS = 8  # per node; the few moves after that change little
_MAX_LEVELS = 12


@kernel
def refine(graph: Graph, cluster: Array, resolution: float, cluster_resolution: float) -> Array:
    """Each node's cluster, starting from `cluster`. Clusters are numbered below the number of nodes."""
    cluster = cluster.copy()
    _move(graph, cluster, resolution)
    level, parts = graph, cluster.copy()
    for _ in range(_MAX_LEVELS):
        level, renumbered = _contract(level, parts)
        parts = np.arange(len(level.mass)).astype(np.int32)
        moves = _move(level, parts, cluster_resolution)
        for node in range(len(cluster)):
            cluster[node] = parts[renumbered[cluster[node]]]
        if not moves:
            break
    _move(graph, cluster, cluster_resolution)
    return cluster


@kernel
def _move(graph: Graph, cluster: Array, resolution: float) -> int:
    """A node gains its links to a cluster, less resolution × the two masses. Its neighbours are then revisited."""
    nodes = len(cluster)
    mass, size = np.zeros(nodes), np.zeros(nodes, np.int32)
    for node in range(nodes):
        mass[cluster[node]] += graph.mass[node]
        size[cluster[node]] += 1
    unused, spare = np.empty(nodes, np.int32), 0
    for number in range(nodes):
        unused[spare] = number
        spare += size[number] == 0
    pull, touched = np.zeros(nodes, np.float32), np.empty(nodes + 1, np.int32)
    due, moves = np.ones(nodes, np.bool_), 0
    for _ in range(_MAX_VISITS):
        before = moves
        for node in range(nodes):
            if not due[node]:
                continue
            due[node], home, found = False, cluster[node], 0
            begin, end = np.uint64(graph.starts[node]), np.uint64(graph.starts[node + 1])
            for link in range(begin, end):
                there = uint32(cluster[uint32(graph.targets[link])])
                touched[uint32(found)] = there
                found += pull[there] == 0
                pull[there] += graph.weights[link]
            mass[home] -= graph.mass[node]
            size[home] -= 1
            price = resolution * graph.mass[node]
            best, gain = home, pull[home] - price * mass[home] + 1e-6 if size[home] else 0.0
            for at in range(found):
                there = touched[at]
                if pull[there] - price * mass[there] > gain:
                    best, gain = there, pull[there] - price * mass[there]
                pull[there] = 0
            if gain < 0:  # better alone
                spare -= 1
                best = unused[spare]
            mass[best] += graph.mass[node]
            size[best] += 1
            if best != home:
                cluster[node], moves = best, moves + 1
                unused[spare] = home
                spare += size[home] == 0
                for link in range(begin, end):
                    other = uint32(graph.targets[link])
                    due[other] |= cluster[other] != best
        if moves == before:
            break
    return moves


@kernel
def _contract(graph: Graph, cluster: Array) -> tuple[Graph, Array]:
    """The graph whose nodes are the clusters, and each cluster's node in it."""
    members, renumbered, count = group_by(cluster, len(cluster)), np.zeros(len(cluster), np.int32), 0
    for number in range(len(cluster)):
        renumbered[number] = count
        count += members.starts[number + 1] > members.starts[number]
    starts, mass = np.zeros(count + 1, np.int64), np.zeros(count)
    targets, weights = np.empty(len(graph.targets), np.int32), np.empty(len(graph.targets), np.float32)
    pull, touched, size = np.zeros(len(cluster), np.float32), np.empty(len(cluster) + 1, np.int32), 0
    for number in range(len(cluster)):
        found = 0
        for at in range(members.starts[number], members.starts[number + 1]):
            node = members.items[at]
            mass[renumbered[number]] += graph.mass[node]
            for link in range(np.uint64(graph.starts[node]), np.uint64(graph.starts[node + 1])):
                there = uint32(cluster[uint32(graph.targets[link])])
                touched[uint32(found)] = there
                found += pull[there] == 0
                pull[there] += graph.weights[link]
        for at in range(found):
            there = touched[at]
            if there != number:
                targets[size], weights[size] = renumbered[there], pull[there]
                size += 1
            pull[there] = 0
        if members.starts[number + 1] > members.starts[number]:
            starts[renumbered[number] + 1] = size
    return Graph(starts, targets[:size], weights[:size], mass), renumbered
