"""The genetic algorithm, as ask and tell. It knows nothing of text or Ray."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from ctc_ray.parameters import Gene, Number
from labeling.errors import InputError

type Genome = tuple[Any, ...]
MAX_POPULATION = 1_000_000


@dataclass(frozen=True)
class Settings:
    population: int = 200
    keep: float = 80  # per cent that survive a round
    mutation_rate: float = 0.01
    mutate: str = "population"  # or "offspring"
    crossover: str = "one-point"  # or "differential"
    patience: int = 10  # rounds without a gain before stopping
    tolerance: float = 0.0  # a smaller gain is none

    def __post_init__(self) -> None:
        rules = {
            "population": (2 <= self.population <= MAX_POPULATION, f"from 2 to {MAX_POPULATION:,}"),
            "keep": (0 < self.keep < 100, "a percentage above 0 and below 100"),
            "mutation_rate": (0 <= self.mutation_rate <= 1, "from 0 to 1"),
            "mutate": (self.mutate in ("population", "offspring"), "population or offspring"),
            "crossover": (self.crossover in ("one-point", "differential"), "one-point or differential"),
            "patience": (self.patience >= 1, "at least 1"),
        }
        for name, (holds, expected) in rules.items():
            if not holds:
                raise InputError(f"{name} must be {expected}, not {getattr(self, name)!r}")


PRESETS = {
    "ga200": Settings(),
    "ga5000": Settings(population=5000, keep=50, mutation_rate=0.02, mutate="offspring"),
}
DEFAULT_SETTINGS = Settings(72, 45, 0.06, "offspring", "differential", patience=14, tolerance=0.002)


class GeneticAlgorithm:
    """Section 4 of the tuning paper. `ask` gives a round's new individuals, and `tell` takes their fitness."""

    def __init__(self, genes: Sequence[Gene], settings: Settings, seed: int, starts: Sequence[Genome] = ()) -> None:
        self.genes, self.settings, self.random = genes, settings, Random(seed)
        self.generation = self.unchanged = 0
        self.best: Genome | None = None
        self.best_fitness = self._last_gain = float("-inf")
        self._rated: list[tuple[Genome, float]] = []
        self._new = list(starts[: settings.population])
        while len(self._new) < settings.population:
            self._new.append(tuple(gene.sample(self.random) for gene in genes))

    @property
    def finished(self) -> bool:
        return self.unchanged >= self.settings.patience

    def ask(self) -> list[Genome]:
        return self._new

    def tell(self, fitness: Sequence[float]) -> None:
        ranked = sorted([*self._rated, *zip(self._new, fitness, strict=True)], key=lambda pair: -pair[1])
        if ranked[0][1] > self.best_fitness:
            self.best, self.best_fitness = ranked[0]
        self.unchanged += 1
        if self.best_fitness > self._last_gain + self.settings.tolerance:
            self.unchanged, self._last_gain = 0, self.best_fitness
        self.generation += 1
        self._reproduce(ranked)

    def _reproduce(self, ranked: list[tuple[Genome, float]]) -> None:
        settings = self.settings
        if settings.crossover == "differential":  # copies of one solution would leave no differences to breed from
            ranked = list({fitness: (genome, fitness) for genome, fitness in reversed(ranked)}.values())[::-1]
        kept = ranked[: min(max(round(settings.population * settings.keep / 100), 1), settings.population - 1)]
        survivors = [genome for genome, _ in kept]
        breed = _BREEDERS[settings.crossover]
        everyone = survivors + breed(survivors, settings.population - len(kept), self.genes, self.random)
        first = 0 if settings.mutate == "population" else len(kept)
        everyone[first:] = mutate(everyone[first:], self.genes, settings.mutation_rate, self.random)
        self._rated = [pair for pair, genome in zip(kept, everyone, strict=False) if pair[0] == genome]
        mutants = [genome for pair, genome in zip(kept, everyone, strict=False) if pair[0] != genome]
        if kept[0][0] != everyone[0]:  # the best is never lost: it takes the place of the least fit survivor
            self._rated.insert(0, kept[0])
            (self._rated if len(self._rated) > 1 else mutants).pop()
        self._new = mutants + everyone[len(kept) :]


def roulette(ranked: Sequence[Genome], count: int, random: Random) -> list[Genome]:
    """Weights go by rank, since fitness can be negative. The draws are independent, so neighbours are random pairs."""
    return random.choices(ranked, range(len(ranked), 0, -1), k=count)


def one_point(ranked: Sequence[Genome], count: int, genes: Sequence[Gene], random: Random) -> list[Genome]:
    parents, children = roulette(ranked, count + count % 2, random), []
    for mother, father in zip(parents[::2], parents[1::2], strict=True):
        point = random.randint(1, max(len(genes) - 1, 1))
        children += [mother[:point] + father[point:], father[:point] + mother[point:]]
    return children[:count]


def differential(ranked: Sequence[Genome], count: int, genes: Sequence[Gene], random: Random) -> list[Genome]:
    """A child's numbers move towards a leader, and along the difference between two others.

    Good values lie on ridges, where more neighbours ask for a higher resolution. Cutting chromosomes falls off a
    ridge; differences between good individuals run along it.
    """
    children = []
    for parent in roulette(ranked, count, random):
        leader = random.choice(ranked[: max(len(ranked) // 5, 1)])
        plus, minus = random.choice(ranked), random.choice(ranked)
        pull, push, child = random.uniform(0, 0.8), random.uniform(0.3, 0.9), []
        for gene, own, led, more, less in zip(genes, parent, leader, plus, minus, strict=True):
            if isinstance(gene, Number):
                here = gene.place(own)
                child.append(
                    gene.at(here + pull * (gene.place(led) - here) + push * (gene.place(more) - gene.place(less)))
                )
            else:
                child.append(random.choice((own, own, own, led, more)))
        children.append(tuple(child))
    return children


def mutate(individuals: Sequence[Genome], genes: Sequence[Gene], rate: float, random: Random) -> list[Genome]:
    """Change m = rate × individuals × genes of the genes, chosen at random."""
    mutated, places = list(individuals), len(individuals) * len(genes)
    for place in random.sample(range(places), round(rate * places)):
        who, which = divmod(place, len(genes))
        genome = mutated[who]
        mutated[who] = (*genome[:which], genes[which].mutate(genome[which], random), *genome[which + 1 :])
    return mutated


_BREEDERS: dict[str, Callable[[Sequence[Genome], int, Sequence[Gene], Random], list[Genome]]] = {
    "one-point": one_point,
    "differential": differential,
}
