"""Chooses the winner of a search, on the tuning labels alone."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from ctc_ray.clustering.cache import Cache
from ctc_ray.clustering.config import Config
from ctc_ray.clustering.pipeline import find_clusters
from ctc_ray.clustering.recipe import Recipe
from ctc_ray.clustering.result import apply_rules
from ctc_ray.search.holdout import GroupLabels
from ctc_ray.search.loop import Evaluation
from ctc_ray.search.space import Space
from ctc_ray.search.validation import resampled_means
from labeling.arrays import Array, lists_of

_VOTERS, _VOTER_SPACING = 16, 8
_NEARLY_AS_FIT = 0.03
# A gain must be this many standard errors. The best of thousands is luckier than the best of a few starts.
_SURE_OF_SEARCH, _SURE_OF_START = 2.0, 1.5
LARGE_CORPUS = 100_000  # documents; beyond it, neither votes nor merging rules are worth their time


def choose_winner(
    history: Sequence[Evaluation], space: Space, split: Sequence[GroupLabels], default: Config, cache: Cache
) -> tuple[Recipe, str]:
    """The recipe, and a few words on where it came from. The default wins unless it is clearly beaten."""
    ranked = sorted(history, key=lambda evaluation: -evaluation.fitness)
    tuned = [labels for labels in split if labels.tuning]

    def scores(configs: Sequence[Config]) -> list[Array]:
        return [
            one.tuning.bcubed(find_clusters(one.group.index, configs, cache).clusters) for one in tuned if one.tuning
        ]

    baseline = scores([default])

    def margin(found: list[Array]) -> float:
        gains = [ours - theirs for ours, theirs in zip(found, baseline, strict=True)]
        means = resampled_means(gains, [one.tuning_units for one in tuned])
        return float(means.mean() / max(means.std(), 1e-9))

    configs = [space.config(ranked[0].genome)]
    found = scores(configs)
    if sum(one.group.index.size for one in split) <= LARGE_CORPUS:
        voters = [space.config(evaluation.genome) for evaluation in _voters(ranked)]
        agreed = scores(voters)
        if fmean(map(np.mean, agreed)) >= ranked[0].fitness - _NEARLY_AS_FIT:
            configs, found = voters, agreed
    if margin(found) >= _SURE_OF_SEARCH:
        return Recipe.of(*configs), "the search's best"
    starts = {space.active(space.genome(start)) for start in space.starts}
    start = next((space.config(one.genome) for one in ranked if one.genome in starts), None)
    if start and margin(scores([start])) >= _SURE_OF_START:
        return Recipe.of(start), "the best starting configuration, since the search's further gain could be luck"
    return Recipe.of(default), "the default, since nothing beat it by more than luck could"


def _voters(ranked: Sequence[Evaluation]) -> list[Evaluation]:
    """Good configurations that differ: each island's best, and others at a distance down its ranking."""
    islands: dict[int, list[Evaluation]] = {}
    for evaluation in ranked:
        if evaluation.fitness >= ranked[0].fitness - _NEARLY_AS_FIT:
            islands.setdefault(evaluation.island, []).append(evaluation)
    return [one for island in islands.values() for one in island[::_VOTER_SPACING][: _VOTERS // len(islands)]]


def choose_naming(recipe: Recipe, split: Sequence[GroupLabels], objective: str, cache: Cache) -> Recipe:
    """Let the naming rules merge and remove clusters only if the tuning labels gain by it."""
    if recipe.naming == "phrases" or sum(one.group.index.size for one in split) > LARGE_CORPUS:
        return recipe
    merging, gain = replace(recipe, naming="rules"), 0.0
    for one in split:
        if one.tuning:
            found = find_clusters(one.group.index, recipe.configs, cache)
            merged = lists_of([sorted(draft.documents) for draft in apply_rules(one.group, found, merging, [])])
            gain += one.tuning.objective(merged, objective) - one.tuning.objective(found.clusters, objective)
    return merging if gain > 0 else recipe
