"""Chooses the winner of a search, on the tuning labels alone."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache as cache_results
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

_MOST_VOTERS, _FEWEST_VOTERS, _VOTER_SPACING = 32, 8, 4
_DOCUMENTS_VOTED_ON = 1_600_000  # in all, so a large corpus has fewer voters
_SURE = 1.0  # standard errors by which the default must be beaten
_LABELS_PER_HEDGE = 25  # the default gets this many votes for each voter, over the number of labels
LARGE_CORPUS = 100_000  # documents; beyond it, neither votes nor merging rules are worth their time


def choose_winner(
    history: Sequence[Evaluation], space: Space, split: Sequence[GroupLabels], defaults: Sequence[Config], cache: Cache
) -> tuple[Recipe, str]:
    """The recipe, and a few words on where it came from. `defaults` has each team's untuned configuration.

    The single fittest configuration owes much to luck. A consensus of good ones that differ carries over better.
    """
    ranked = sorted(history, key=lambda evaluation: -evaluation.fitness)
    tuned = [(one.group.index, one.tuning, one.tuning_units) for one in split if one.tuning]
    documents, units = sum(one.group.index.size for one in split), [units for _, _, units in tuned]

    @cache_results
    def scores(configs: tuple[Config, ...]) -> list[Array]:
        return [labels.bcubed(find_clusters(index, configs, cache).clusters) for index, labels, _ in tuned]

    def fitness(configs: tuple[Config, ...]) -> float:
        return fmean(map(np.mean, scores(configs)))

    votes = []
    for team, default in enumerate(defaults if documents <= LARGE_CORPUS else ()):
        voters = _voters([one for one in ranked if one.team == team], _DOCUMENTS_VOTED_ON // documents)
        hedge = min(_LABELS_PER_HEDGE * len(voters) // sum(map(len, units)), len(voters) // 2)
        if len(voters) >= _FEWEST_VOTERS:
            votes.append((*(space.config(one.genome) for one in voters), *[default] * hedge))
    if len(votes) > 1:
        votes.append(tuple(config for vote in votes for config in vote[::2]))
    best = max(votes, key=fitness, default=(space.config(ranked[0].genome),))
    untuned = max(((default,) for default in defaults), key=fitness)
    gains = resampled_means([ours - theirs for ours, theirs in zip(scores(best), scores(untuned), strict=True)], units)
    if gains.mean() > _SURE * gains.std():
        return Recipe.of(*best), "a vote of the search's best" if votes else "the search's best"
    return Recipe.of(*untuned), "the default, since nothing beat it by more than luck could"


def _voters(ranked: Sequence[Evaluation], most: int) -> list[Evaluation]:
    """Each island's best, and others at a distance down the top tenth of its ranking."""
    islands: dict[int, list[Evaluation]] = {}
    for evaluation in ranked:
        islands.setdefault(evaluation.island, []).append(evaluation)
    voters = []
    for island in islands.values():
        each, best = min(most, _MOST_VOTERS) // len(islands), island[: len(island) // 10 + 1]
        voters += best[:: min(max(len(best) // each, 1), _VOTER_SPACING)][:each]
    return voters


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
