"""The spaces that are searched: which parameters are genes, and how a genome becomes a configuration."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import Any

from ctc_ray.clustering.config import PARAMETERS, Config
from ctc_ray.clustering.named import PAPER, named
from ctc_ray.index.group import Needs
from ctc_ray.index.nodes import VIEWS
from ctc_ray.parameters import Choice, Gene, Number
from ctc_ray.search.genetic import Genome
from labeling.errors import InputError

_ORDER = list(PARAMETERS)
_PAPER_GENES = _ORDER[: _ORDER.index("jaccard_threshold") + 1]
_LATER_GENES = [name for name in _ORDER[_ORDER.index("seeds") :] if PARAMETERS[name].search]
# Coarse first, so that a short budget still covers the range.
_START_RESOLUTIONS = (1e-3, 1e-4, 1e-2, 1e-1, 3e-4, 3e-3, 3e-2, 3e-5, 0.3)


@dataclass(frozen=True)
class Subset:
    """Any non-empty subset of some names."""

    names: tuple[str, ...]

    def sample(self, random: Random) -> tuple[str, ...]:
        return self.at(random.randrange(1, 2 ** len(self.names)))

    def at(self, bits: int) -> tuple[str, ...]:
        return tuple(name for at, name in enumerate(self.names) if bits >> at & 1)

    def mutate(self, value: Any, random: Random) -> tuple[str, ...]:
        return self.sample(random)


@dataclass(frozen=True)
class Space:
    genes: Mapping[str, Gene]
    base: Config  # the values of all other parameters
    needs: Needs
    starts: Sequence[Config] = ()
    body: str | None = None

    def config(self, genome: Genome) -> Config:
        """`genome` may have None for inactive genes."""
        values = {name: value for name, value in zip(self.genes, genome, strict=True) if value is not None}
        return Config(**vars(self.base) | values)

    def genome(self, config: Config) -> Genome:
        return tuple(getattr(config, name) for name in self.genes)

    def without_embeddings(self) -> Space:
        """The same genes, so that one evaluator serves both spaces."""
        genes = {**self.genes, "embedding_weight": Choice((0.0,))}
        return replace(self, genes=genes, starts=make_space("full", ()).starts)

    def active(self, genome: Genome) -> Genome:
        """The genome with None for each gene that has no effect, so that equivalent genomes are equal."""
        values = list(genome)
        for at, switch, allowed in self._conditions:
            if values[switch] not in allowed:
                values[at] = None
        if "fields" in self.genes and self.body not in values[0]:
            values[1] = None
        return tuple(values)

    @cached_property
    def _conditions(self) -> list[tuple[int, int, tuple[Any, ...]]]:
        place = {name: at for at, name in enumerate(self.genes)}
        return [
            (at, place[switch], allowed)
            for name, at in place.items()
            for switch, allowed in PARAMETERS[name].when.items()
            if switch in place
        ]


def make_space(name: str, fields: Sequence[str], has_embeddings: bool = False) -> Space:
    """`fields` is in the corpus's order, shortest first."""
    declared: dict[str, Any] = {name: parameter.search for name, parameter in PARAMETERS.items()}
    if name == "paper":
        genes = {name: declared[name] for name in _PAPER_GENES} | {"fields": Subset(tuple(fields))}
        return Space(genes, PAPER, Needs(trie=True), body=fields[-1] if len(fields) > 1 else None)
    if name != "full":
        raise InputError(f"space must be full or paper, not {name!r}")
    base = replace(named("default", has_embeddings), story_boost=1.0)  # the search finds the scale itself
    genes = {name: declared[name] for name in _LATER_GENES if has_embeddings or name != "embedding_weight"}
    genes |= {
        "seeds": Choice(("none", "cohesion")),
        "max_base_clusters": Number(5, 3000, log=True),
        "overlap_threshold": Number(0.3, 1.0, 0.01),
    }
    del genes["refine"]
    variants = [
        base,
        replace(base, seeds="none", attach="none", neighbours=8),
        replace(base, letter_weight=0.75, topic_weight=0.5),
    ]
    starts = [replace(variant, resolution=resolution) for variant in variants for resolution in _START_RESOLUTIONS]
    return Space(genes, base, Needs(True, frozenset(VIEWS if has_embeddings else VIEWS[:-1])), starts)
