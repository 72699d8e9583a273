"""Chooses the winner of a search, on the tuning labels alone."""

from collections.abc import Sequence
from dataclasses import replace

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
_SURE = 1.0  # standard errors by which the default must be beaten
_LABELS_PER_VOTE = 400  # the default gets this many votes over the number of labels: the fewer, the more it is trusted
LARGE_CORPUS = 100_000  # documents; beyond it, neither votes nor merging rules are worth their time


def choose_winner(
    history: Sequence[Evaluation], space: Space, split: Sequence[GroupLabels], default: Config, cache: Cache
) -> tuple[Recipe, str]:
    """The recipe, and a few words on where it came from.

    The single fittest configuration owes much to luck. A consensus of good ones that differ carries over better.
    """
    ranked = sorted(history, key=lambda evaluation: -evaluation.fitness)
    tuned = [(one.group.index, one.tuning, one.tuning_units) for one in split if one.tuning]

    def scores(configs: Sequence[Config]) -> list[Array]:
        return [labels.bcubed(find_clusters(index, configs, cache).clusters) for index, labels, _ in tuned]

    baseline, units = scores([default]), [units for _, _, units in tuned]
    origin, configs = "the search's best", [space.config(ranked[0].genome)]
    if sum(one.group.index.size for one in split) <= LARGE_CORPUS and len(voters := _voters(ranked)) >= _VOTERS // 2:
        hedge = min(_LABELS_PER_VOTE // sum(map(len, units)), len(voters) // 2)
        origin, configs = (
            "a vote of the search's best",
            [space.config(one.genome) for one in voters] + [default] * hedge,
        )
    gains = resampled_means([ours - theirs for ours, theirs in zip(scores(configs), baseline, strict=True)], units)
    if gains.mean() > _SURE * gains.std():
        return Recipe.of(*configs), origin
    return Recipe.of(default), "the default, since nothing beat it by more than luck could"


def _voters(ranked: Sequence[Evaluation]) -> list[Evaluation]:
    """Each island's best, and others at a distance down the top tenth of its ranking."""
    islands: dict[int, list[Evaluation]] = {}
    for evaluation in ranked:
        islands.setdefault(evaluation.island, []).append(evaluation)
    each, voters = _VOTERS // len(islands), []
    for island in islands.values():
        best = island[: len(island) // 10 + 1]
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
