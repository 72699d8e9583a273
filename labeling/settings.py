"""The settings of the labels paper's Table 1."""

from collections.abc import Sequence
from dataclasses import dataclass

from labeling.errors import InputError


@dataclass(frozen=True)
class Settings:
    max_clusters: int = 0  # keep only this many of the largest in each group; 0 keeps all
    phrases_per_label: int = 4
    optimal_length: int = 3  # in words
    phrase_overlap: float = 0.6  # a further phrase shares at most this part of its words with those before
    merge_threshold: float = 0.6  # clusters that each share more than this part of their documents are one
    word_boost: float = 0.45  # how strongly names that are rare outside the cluster are favoured
    single_term_boost: float = 0.6  # the weight of a one-word name
    keyword_boost: float = 0.0  # how strongly names that hold the cluster's keywords are favoured
    synonyms: Sequence[Sequence[str]] = ()  # the user's own sets of equal words or phrases

    def __post_init__(self) -> None:
        limits = {
            "max_clusters": (0, 1e9),
            "phrases_per_label": (1, 20),
            "optimal_length": (1, 10),
            "phrase_overlap": (0, 1),
            "merge_threshold": (0, 1),
            "word_boost": (0, 5),
            "single_term_boost": (0, 5),
            "keyword_boost": (0, 5),
        }
        for name, (low, high) in limits.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f"{name} must be from {low:g} to {high:,.0f}, not {getattr(self, name)!r}")
