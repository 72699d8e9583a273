"""Steers a configuration towards about N clusters."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ctc_ray.clustering.attach import attach_to
from ctc_ray.clustering.cache import Cache
from ctc_ray.clustering.config import Config
from ctc_ray.clustering.pipeline import Found, agreed_partition, documents_by_cluster, find_clusters, ranked_neighbours
from ctc_ray.index.group import GroupIndex

_LOG_RANGE, _STEPS = 10.0, 9
_COVERED = 0.95  # the count that is steered is of the clusters that hold this share of the documents


def find_about(count: int, index: GroupIndex, configs: Sequence[Config], cache: Cache) -> Found:
    """Bisect on the resolution, keep the `count` largest clusters, and attach the rest to them where they fit."""
    if not configs[0].uses_neighbours:
        return find_clusters(index, [replace(configs[0], max_clusters=count)], cache)
    low, high, tried = -_LOG_RANGE, _LOG_RANGE, []
    for _ in range(_STEPS):
        middle = (low + high) / 2
        scaled = [replace(config, refine=True, resolution=config.resolution * np.exp(middle)) for config in configs]
        cluster = agreed_partition(index, scaled, cache)
        sizes = np.sort(np.bincount(cluster))[::-1]
        found = int(sizes.cumsum().searchsorted(_COVERED * len(cluster))) + 1
        real = min(found, int((sizes > 1).sum()))  # past some resolution, clusters only fall apart
        tried.append(
            (abs(np.log((real + 0.5) / (count + 0.5))) + (real < count) * 0.1 + (found - real) / len(cluster), cluster)
        )
        if found == count:
            break
        low, high = (middle, high) if found < count else (low, middle)
    cluster = min(tried, key=lambda pair: pair[0])[1]
    kept = np.zeros(len(cluster), np.bool_)
    kept[np.argsort(-np.bincount(cluster, index.nodes.weight), kind="stable")[:count]] = True
    ranked = ranked_neighbours(index, configs[0], cache)
    cluster = attach_to(kept, index.nodes, ranked, cluster, replace(configs[0], attach="small"))
    return Found(documents_by_cluster(index, np.where(kept[cluster], cluster, np.int32(-1))))
