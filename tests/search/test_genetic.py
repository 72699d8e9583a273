from collections import Counter
from random import Random

import pytest

from ctc_ray.parameters import Choice, Number
from ctc_ray.search.genetic import DEFAULT_SETTINGS, PRESETS, GeneticAlgorithm, Settings, mutate, one_point, roulette

GENES = [Number(0.0, 1.0)] * 6


def fitness(genome):
    return -sum((value - 0.3) ** 2 for value in genome)


def test_presets_are_the_papers():
    assert [(one.population, one.keep, one.mutation_rate, one.mutate, one.patience) for one in PRESETS.values()] == [
        (200, 80, 0.01, "population", 10),
        (5000, 50, 0.02, "offspring", 10),
    ]


def test_roulette_weighs_by_rank():
    counts = Counter(roulette("abc", 60_000, Random(0)))
    assert [counts[name] / 10_000 for name in "abc"] == pytest.approx([3, 2, 1], abs=0.05)


def test_a_couples_children_swap_tails_at_one_point():
    children = one_point([(0,) * 6, (1,) * 6], 200, GENES, Random(0))
    mixed = [(one, other) for one, other in zip(children[::2], children[1::2], strict=True) if one != other]
    assert {one.count(one[0]) for one, _ in mixed} == {1, 2, 3, 4, 5}
    for one, other in mixed:
        assert list(one) in (sorted(one), sorted(one, reverse=True))
        assert tuple(1 - value for value in one) == other


def test_mutation_changes_m_genes_by_their_type():
    genes = [Choice((False, True)), Number(0, 100), Number(0.0, 1.0, 0.1), Number(0.0, 1.0)]
    before = (False, 50, 0.5, 0.5)
    after = mutate([before] * 100, genes, 0.25, Random(0))
    assert sum(old != new for genome in after for old, new in zip(before, genome, strict=True)) == 100
    assert all(type(genome[1]) is int and 30 <= genome[1] <= 70 for genome in after)
    assert {genome[2] for genome in after} <= {0.3, 0.4, 0.5, 0.6, 0.7}


def test_a_round_replaces_the_unfit_and_ten_unchanged_rounds_end_the_search():
    algorithm = GeneticAlgorithm(GENES, Settings(population=50, keep=60, mutate="offspring"), 0)
    sizes = []
    while not algorithm.finished:
        sizes.append(len(algorithm.ask()))
        algorithm.tell([0.0] * sizes[-1])
    assert sizes == [50] + [20] * 10


@pytest.mark.parametrize("settings", [PRESETS["ga200"], Settings(10, 50, 0.5, patience=300), DEFAULT_SETTINGS])
def test_it_improves_and_never_loses_the_best(settings):
    algorithm, seen = GeneticAlgorithm(GENES, settings, 1), []
    while not algorithm.finished:
        values = list(map(fitness, algorithm.ask()))
        seen += values
        algorithm.tell(values)
        assert fitness(algorithm.best) == max(seen)
    assert algorithm.best_fitness > -0.01 > max(seen[: settings.population])
