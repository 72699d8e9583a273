"""Every parameter of the clustering, declared once."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from ctc_ray.parameters import Choice, Number, Parameter, declare
from labeling.errors import InputError

_FLAG = Choice((False, True))
_SHARE = (0, 1)
_TRIE = {"seeds": ("paper", "cohesion")}
_PAPER = {"seeds": ("paper",)}
_COHESION = {"seeds": ("cohesion",)}
_REFINE = {"refine": (True,)}
_ATTACH = {"attach": ("small", "all")}
_VIEW = Number(0.0, 1.0, 0.5)  # coarse, since each mix of the views costs a table of its own


@dataclass(frozen=True)
class Config:
    """One way to cluster. The defaults are the configuration named `default`."""

    # The tuning paper's 19 parameters, in the order of its chromosome.
    fields: tuple[str, ...] = declare((), "Fields that go into the trie; none means all", None, "EXT", when=_TRIE)
    body_share: float = declare(
        1.0,
        "Leading share of the longest field that is kept",
        Number(0.0, 1.0, 0.1),
        "ω_txt",
        limits=_SHARE,
        when=_TRIE,
    )
    expansion: str = declare(
        "suffixes",
        "The phrases of a sentence",
        Choice(("suffixes", "n-grams", "half-grams", "range")),
        "EXP",
        when=_TRIE,
    )
    gram_length: int = declare(
        3, "Words in an n-gram; 0 keeps sentences whole", Number(0, 10), "n", when={"expansion": ("n-grams",)}
    )
    range_min: float = declare(
        0.3,
        "Shortest phrase, as a share of its sentence",
        Number(0.0, 0.9, 0.1),
        "ω_rMin",
        limits=_SHARE,
        when={"expansion": ("range",)},
    )
    range_max: float = declare(
        0.7,
        "Longest phrase, as a share of its sentence",
        Number(0.1, 1.0, 0.1),
        "ω_rMax",
        limits=_SHARE,
        when={"expansion": ("range",)},
    )
    min_documents: int = declare(3, "A word in fewer documents does not count", Number(0, 150), "ω_min", when=_PAPER)
    max_share: float = declare(
        0.4, "Nor does a word in more than this share", Number(0.05, 1.0, 0.01), "ω_max", limits=_SHARE, when=_PAPER
    )
    score_order: str = declare(
        "highest", "Keep the highest (↓) or lowest (↑) scores", Choice(("highest", "lowest")), "SCR", when=_PAPER
    )
    score_min: int = declare(2, "Shorter phrases are penalised", Number(0, 20), "ω_scrMin", when=_PAPER)
    score_max: int = declare(7, "Longer phrases score no more", Number(3, 25), "ω_scrMax", when=_PAPER)
    max_base_clusters: int = declare(
        80, "Base clusters that go on to be merged", Number(100, 10_000), "ω_top", limits=(1, 1_000_000), when=_TRIE
    )
    keep_single_words: bool = declare(True, "Keep base clusters with a one-word label", _FLAG, "SGL", when=_PAPER)
    keep_single_documents: bool = declare(False, "Keep base clusters of one document", _FLAG, "SGD", when=_PAPER)
    similarity: str = declare(
        "sim1", "Which base clusters are merged", Choice(("sim1", "sim2", "sim3", "sim4")), "SIM", when=_TRIE
    )
    overlap_threshold: float = declare(
        0.56,
        "Both must share more than this part of their documents",
        Number(0.0, 1.0, 0.01),
        "ω_sim",
        limits=_SHARE,
        when={"similarity": ("sim1", "sim2", "sim3")},
    )
    min_shared_words: int = declare(
        1, "Words that both labels must hold", Number(0, 50), "ω_∩", when={"similarity": ("sim2",)}
    )
    max_mean_frequency: int = declare(
        5, "Highest mean corpus frequency of their words", Number(5, 500), "ω_freq", when={"similarity": ("sim2",)}
    )
    cosine_threshold: float = declare(
        0.5,
        "Lowest cosine of their label profiles",
        Number(0.0, 1.0, 0.01),
        "ω_cos",
        limits=_SHARE,
        when={"similarity": ("sim3",)},
    )
    jaccard_threshold: float = declare(
        0.5,
        "Their documents' Jaccard index must exceed this",
        Number(0.0, 1.0, 0.01),
        "ω_Jac",
        limits=_SHARE,
        when={"similarity": ("sim4",)},
    )

    # Classic STC.
    short_phrase_weight: float = declare(0.5, "f for a phrase shorter than score_min", when=_PAPER)
    keep_zero_scores: bool = declare(True, "Keep base clusters in which no word counts", when=_PAPER)
    max_clusters: int = declare(0, "Keep only the best merged clusters; 0 keeps all", when=_TRIE)
    phrases_per_name: int = declare(2, "Most phrases in a cluster's name", limits=(1, 20))

    # Seeds.
    seeds: str = declare(
        "cohesion",
        "How base clusters are scored; with none, documents start alone",
        Choice(("none", "cohesion", "paper")),
    )
    size_exponent: float = declare(1.1, "Weight of a phrase's documents", Number(0.2, 1.5), "a", when=_COHESION)
    length_exponent: float = declare(0.7, "Weight of its length", Number(0.0, 2.0), "b", when=_COHESION)
    cohesion_exponent: float = declare(
        1.9, "Weight of its documents' mean cosine", Number(0.0, 4.0), "c", limits=(0, 20), when=_COHESION
    )

    # Neighbour refinement.
    refine: bool = declare(True, "Move documents and clusters towards their neighbours", _FLAG)
    word_weight: float = declare(0.5, "Weight of stemmed words", _VIEW)
    letter_weight: float = declare(0.75, "Weight of character 4-grams", _VIEW)
    phrase_weight: float = declare(0.25, "Weight of word pairs", _VIEW)
    topic_weight: float = declare(0.0, "Weight of latent topics (LSA)", _VIEW)
    embedding_weight: float = declare(0.0, "Weight of embeddings", Number(0.0, 2.0, 0.5))
    neighbours: int = declare(28, "Neighbours linked to each document", Number(2, 40, log=True), "k", when=_REFINE)
    similarity_floor: float = declare(
        0.12, "Taken off every cosine, as a share of the usual nearest cosine", Number(0.0, 0.7), when=_REFINE
    )
    hub_discount: float = declare(
        0.42, "Share of the two documents' usual cosine taken off", Number(0.0, 1.2), when=_REFINE
    )
    sharpness: float = declare(2.1, "Power to which the rest is raised", Number(0.2, 3.5), limits=(0, 8), when=_REFINE)
    shared_weight: float = declare(
        0.45, "Power of the share of common neighbours", Number(0.0, 2.5), limits=(0, 8), when=_REFINE
    )
    evenness: float = declare(
        0.35, "At 1, every document's links weigh the same in sum", Number(0.0, 1.0), limits=_SHARE, when=_REFINE
    )
    degree_weight: float = declare(
        0.42, "At 1, a document's mass is its links' weight", Number(0.0, 1.0), limits=_SHARE, when=_REFINE
    )
    resolution: float = declare(
        0.0006, "Price of joining two clusters; higher gives more", Number(1e-5, 0.5, log=True), "γ", when=_REFINE
    )
    story_boost: float = declare(
        180.0, "How many times higher that price is where texts look like small stories", limits=(1, 1e6), when=_REFINE
    )
    first_resolution: float = declare(
        2.3, "How many times higher that price is for single documents", Number(0.3, 300.0, log=True), when=_REFINE
    )

    # Centroid attachment.
    attach: str = declare("all", "Whose documents go to the nearest centroid", Choice(("none", "small", "all")))
    small_cluster: float = declare(
        0.15, "Small means under this share of the usual cluster", Number(0.01, 1.0, log=True), when=_ATTACH
    )
    attach_floor: float = declare(
        0.28, "Lowest cosine to a centroid, as a share of the usual nearest cosine", Number(0.0, 0.8), when=_ATTACH
    )
    loyalty: float = declare(
        0.35, "Power of the neighbours' vote for a centroid", Number(0.0, 1.5), limits=(0, 8), when=_ATTACH
    )
    dense_share: float = declare(
        0.5,
        "Share of embeddings, or else of topics, in that cosine",
        Number(0.0, 1.0, 0.1),
        limits=_SHARE,
        when=_ATTACH,
    )
    attach_rounds: int = declare(1, "Times that attachment is repeated", Number(1, 3), limits=(1, 20), when=_ATTACH)

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Config:
        """A configuration from values that a user gave, each one checked."""
        for name in values.keys() - PARAMETERS.keys():
            raise InputError(f"{name!r} is not a parameter; see docs/parameters.md")
        return cls(**{name: PARAMETERS[name].check(name, value, _KINDS[name]) for name, value in values.items()})

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def uses_neighbours(self) -> bool:
        """If so, each document ends in one cluster. If not, merged clusters stand as they are, and may overlap."""
        return self.refine or self.attach != "none" or self.seeds != "paper"

    @property
    def view_mix(self) -> tuple[float, ...]:
        """The views' shares, in the order of `index.nodes.VIEWS`. With no weight anywhere, words alone."""
        weights = self.word_weight, self.letter_weight, self.phrase_weight, self.topic_weight, self.embedding_weight
        return tuple(round(weight / sum(weights), 6) for weight in weights) if any(weights) else (1.0, 0, 0, 0, 0)

    def stages(self) -> list[str]:
        seeds = {"paper": ["Compact Trie Clustering as published"], "cohesion": ["cohesion-scored trie seeds"]}
        later = {"neighbour refinement": self.refine, "centroid attachment": self.attach != "none"}
        later["embeddings"] = self.uses_neighbours and self.embedding_weight > 0
        return seeds.get(self.seeds, []) + [stage for stage, used in later.items() if used]


PARAMETERS: dict[str, Parameter] = {declared.name: declared.metadata["parameter"] for declared in fields(Config)}
_KINDS = {declared.name: declared.type for declared in fields(Config)}
