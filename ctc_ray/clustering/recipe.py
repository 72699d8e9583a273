"""All that it takes to cluster a corpus the same way again: the content of config.json."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ctc_ray.clustering.config import PARAMETERS, Config
from ctc_ray.clustering.named import named
from labeling.clustering import FORMAT, check_format
from labeling.errors import InputError
from labeling.language.words import check_language

NAMINGS = ("phrases", "names", "rules")


@dataclass(frozen=True)
class Recipe:
    configs: Sequence[Config]  # several vote; the first is the fittest
    naming: str = "names"  # phrases: the trie's own; names: the rules rename; rules: they also merge and remove
    language: str | None = None  # None: detect it
    text: Sequence[str] = ()  # the columns, by name
    group: str | None = None
    query: str | None = None
    embeddings: str | None = None  # a model's name or folder, or "vectors" for the user's own
    clusters: int | None = None  # steer towards this many in each group

    def __post_init__(self) -> None:
        if self.naming not in NAMINGS or (self.naming == "phrases" and self.configs[0].uses_neighbours):
            raise InputError(f"naming must be names, rules, or phrases (for the paper's method), not {self.naming!r}")
        if self.clusters is not None and (not isinstance(self.clusters, int) or self.clusters < 1):
            raise InputError(f"the number of clusters must be a whole number of at least 1, not {self.clusters!r}")
        if len(self.configs) > 1 and not all(config.uses_neighbours for config in self.configs):
            raise InputError("the paper's method gives overlapping clusters, which cannot vote in a consensus")

    @classmethod
    def of(cls, *configs: Config) -> Recipe:
        """The paper's method stays unenhanced."""
        return cls(configs, "names" if configs[0].uses_neighbours else "phrases")

    @classmethod
    def named(cls, name: str, has_embeddings: bool = False) -> Recipe:
        return cls.of(named(name, has_embeddings))

    @property
    def needs_embeddings(self) -> bool:
        return any(config.uses_neighbours and config.embedding_weight for config in self.configs)

    def stages(self) -> list[str]:
        stages = list(dict.fromkeys(stage for config in self.configs for stage in config.stages()))
        return stages + [f"a consensus of {len(self.configs)} configurations"] * (len(self.configs) > 1)

    def to_dict(self) -> dict[str, Any]:
        """Every parameter is written out, so that a later release's defaults cannot change the meaning."""
        first, *others = (config.to_dict() for config in self.configs)
        votes = [{name: value for name, value in other.items() if value != first[name]} for other in others]
        settings = {name: value for name, value in vars(self).items() if name != "configs"}
        return {"format": FORMAT, **settings, "parameters": first, "consensus": votes}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Recipe:
        """From the stored form, or from parameters alone."""
        check_format(stored, "the configuration")
        kinds: dict[str, Any] = {
            "parameters": dict,
            "consensus": list,
            "text": list | tuple,
            "clusters": int,
            "format": int,
        }
        kinds |= dict.fromkeys(("naming", "language", "group", "query", "embeddings"), str)
        settings = {name: value for name, value in stored.items() if name not in PARAMETERS and value is not None}
        for name, value in settings.items():
            if name not in kinds:
                raise InputError(f"the configuration has an unknown key {name!r}; see docs/parameters.md")
            inner = {"consensus": dict, "text": str}.get(name)
            if not isinstance(value, kinds[name]) or (inner and not all(isinstance(item, inner) for item in value)):
                raise InputError(f"the configuration's {name!r} cannot be {value!r}")
        first = settings.pop("parameters", {}) | {name: stored[name] for name in stored if name in PARAMETERS}
        votes: list[dict[str, Any]] = [{}, *settings.pop("consensus", [])]
        configs = [Config.from_dict(first | vote) for vote in votes]
        settings.pop("format", None)
        if "language" in settings:
            settings["language"] = check_language(settings["language"])
        return replace(cls.of(*configs), **settings)
