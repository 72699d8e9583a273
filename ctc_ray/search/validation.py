"""Scores clusterings on the held-out labels, with an interval."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

from ctc_ray.clustering.result import Result
from ctc_ray.search.holdout import GroupLabels
from labeling.arrays import Array, Lists, lists_of

_RESAMPLES = 400
_MAX_UNITS = 5000  # more are pooled, which leaves the interval as it is


def resampled_means(values: Sequence[Array], units: Sequence[Array]) -> Array:
    """The mean over documents and then groups, for each resample of the units that documents come in."""
    unit = np.unique(np.concatenate(units), return_inverse=True)[1] % _MAX_UNITS
    weight = np.concatenate([np.full(len(group), 1 / len(group)) for group in values])
    sums, weights = np.bincount(unit, np.concatenate(values) * weight), np.bincount(unit, weight)
    draws = np.random.default_rng(0).exponential(size=(_RESAMPLES, len(sums)))
    return draws @ sums / (draws @ weights)


def clusters_by_group(result: Result, split: Sequence[GroupLabels]) -> list[Lists]:
    position = np.zeros(len(result.corpus), np.int64)
    members: dict[str | None, list[list[int]]] = {}
    for one in split:
        position[one.group.rows] = np.arange(len(one.group.rows))
    for cluster in result.clusters:
        members.setdefault(cluster.group, []).append(position[cluster.rows].tolist())
    return [lists_of(members.get(one.group.name, [])) for one in split]


def tuning_score(clusters: Sequence[Lists], split: Sequence[GroupLabels], objective: str) -> float:
    return fmean(
        one.tuning.objective(found, objective) for found, one in zip(clusters, split, strict=True) if one.tuning
    )


def validate(winner: Sequence[Lists], default: Sequence[Lists], split: Sequence[GroupLabels]) -> dict[str, Any] | None:
    """BCubed F of the held-out documents. Each is compared with all labelled documents, so that holding out a fifth
    does not thin the sample fivefold; the search saw none of these pairs.
    """
    held = [at for at, one in enumerate(split) if one.held_out.any()]
    if not held:
        return None

    def scores(clusters: Sequence[Lists]) -> list[Array]:
        return [split[at].everything.bcubed(clusters[at])[split[at].held_out] for at in held]

    rivals = {
        "winner": winner,
        "default": default,
        "all_alone": [lists_of([])] * len(split),
        "all_together": [lists_of([range(one.group.index.size)]) for one in split],
    }
    means = resampled_means(scores(winner), [split[at].units[split[at].held_out] for at in held])
    return {
        "labels": int(sum(one.held_out.sum() for one in split)),
        "interval": np.percentile(means, [2.5, 97.5]).tolist(),
        **{name: float(fmean(map(np.mean, scores(clusters)))) for name, clusters in rivals.items()},
    }
