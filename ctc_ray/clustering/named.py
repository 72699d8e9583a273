"""The named configurations."""

from dataclasses import replace

from ctc_ray.clustering.config import Config
from labeling.errors import InputError

# The paper's method alone, with Zamir and Etzioni's values where nothing else is said.
PAPER = Config(
    seeds="paper",
    refine=False,
    attach="none",
    body_share=0.0,
    max_base_clusters=500,
    overlap_threshold=0.5,
    keep_single_words=False,
    phrases_per_name=3,
)

# All but `default` and `stc` are as printed in section 6 of the tuning paper, even outside the search ranges.
NAMED = {
    "default": Config(),
    "stc": replace(
        PAPER,
        body_share=1.0,
        min_documents=2,
        short_phrase_weight=0.8,
        keep_zero_scores=False,
        keep_single_words=True,
        overlap_threshold=0.6,
        max_clusters=20,
        phrases_per_name=4,
    ),
    "zamir-etzioni": PAPER,
    "moe-elgesem": replace(
        PAPER,
        expansion="half-grams",
        min_documents=6,
        max_share=0.5,
        score_order="lowest",
        max_base_clusters=5000,
        keep_single_documents=True,
        similarity="sim2",
        min_shared_words=1,
        max_mean_frequency=5,
    ),
    "ga200": replace(
        PAPER,
        expansion="n-grams",
        gram_length=7,
        min_documents=33,
        max_share=0.6,
        score_min=7,
        score_max=8,
        max_base_clusters=9924,
        keep_single_documents=True,
        similarity="sim2",
        overlap_threshold=0.86,
        min_shared_words=2,
        max_mean_frequency=0,
    ),
    "ga5000": replace(
        PAPER,
        body_share=0.32,
        expansion="n-grams",
        gram_length=4,
        min_documents=141,
        max_share=0.47,
        score_order="lowest",
        score_min=11,
        score_max=17,
        max_base_clusters=7937,
        keep_single_documents=True,
        overlap_threshold=0.99,
    ),
}
DEFAULT_WITH_EMBEDDINGS = Config(
    letter_weight=0.0,
    phrase_weight=0.0,
    embedding_weight=0.75,
    similarity_floor=0.18,
    resolution=0.0004,
    story_boost=250.0,
)


def named(name: str, has_embeddings: bool = False) -> Config:
    name = name.lower()
    if name not in NAMED:
        raise InputError(f"{name!r} is neither a file nor a named configuration ({', '.join(NAMED)})")
    return DEFAULT_WITH_EMBEDDINGS if has_embeddings and name == "default" else NAMED[name]
