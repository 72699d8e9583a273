"""Splits the labels into those that the search sees and those that judge its winner."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from ctc_ray.corpus import Corpus, Label
from ctc_ray.index.group import Group
from ctc_ray.index.neighbours import nearest
from ctc_ray.index.views import rarity, weigh, word_terms
from ctc_ray.measures.labelled import Labelled, labelled
from labeling.arrays import Array, frozen
from labeling.errors import InputError

FEWEST_TO_HOLD_OUT = 50  # labels; a fifth of fewer tells nothing
_SMALL_STORY = 12  # a class of at most this many documents is held out whole, or not at all
_FEWEST_GROUPS = 5


@dataclass(frozen=True)
class GroupLabels:
    group: Group
    tuning: Labelled | None
    tuning_units: Array  # beside the tuning documents: those that are kept or resampled together share a number
    everything: Labelled
    units: Array  # the same, beside all labelled documents
    held_out: Array  # a mask over those


def check_labels(corpus: Corpus) -> None:
    """Refuse labels that cannot tell a good clustering from a bad one."""
    if not corpus.labels or not any(corpus.labels):
        raise InputError("tuning needs labels: add a column named label, or name one with --label")
    groups = corpus.groups or [""] * len(corpus)
    sizes = Counter((group, name) for group, label in zip(groups, corpus.labels, strict=True) for name in label)
    if len({name for _, name in sizes}) == 1:
        raise InputError("all labelled documents have the same label; tuning needs at least two classes")
    if max(sizes.values()) == 1:
        raise InputError("no two documents share a label, so nothing shows what belongs together; label whole topics")


def split_labels(corpus: Corpus, groups: Sequence[Group], seed: int, share: float) -> list[GroupLabels]:
    assert corpus.labels is not None
    labels_of = [[corpus.labels[row] for row in group.rows.tolist()] for group in groups]
    # Copies of a text are in no fixed order, so their labels decide it.
    chosen = [
        (
            group,
            labels,
            sorted((at for at, label in enumerate(labels) if label), key=lambda at: (prints[at], labels[at])),
        )
        for group, labels in zip(groups, labels_of, strict=True)
        if any(labels)
        for prints in [group.fingerprints.tolist()]
    ]
    rates = [_labelling_rate(group, documents) for group, _, documents in chosen]
    numbers: dict[object, int] = {}
    units = [
        np.array(
            [
                numbers.setdefault((group.name, key), len(numbers))
                for key in _units(group, labels, documents, rate, len(chosen))
            ]
        )
        for (group, labels, documents), rate in zip(chosen, rates, strict=True)
    ]
    held = _hold_out(np.bincount(np.concatenate(units)), share, Random(seed))
    split = []
    for (group, labels, documents), rate, unit in zip(chosen, rates, units, strict=True):
        kept = np.array(documents)[~held[unit]].tolist()
        single = np.bincount(unit)[unit] == 1  # holding out single rows thins the sample; whole stories do not
        kept_rate = rate * (1 - (held[unit] & single).sum() / len(unit))
        tuning = labelled(labels, kept, corpus.tag_separator, kept_rate) if kept else None
        everything = labelled(labels, documents, corpus.tag_separator, rate)
        split.append(GroupLabels(group, tuning, unit[~held[unit]], everything, unit, held[unit]))
    return split


def _units(group: Group, labels: Sequence[Label], documents: list[int], rate: float, groups: int) -> list[object]:
    if groups >= _FEWEST_GROUPS:
        return [None] * len(documents)
    sizes = Counter(labels[document] for document in documents)
    stories = {
        label
        for label, size in sizes.items()
        if size <= max(_SMALL_STORY * rate, 2) or size * 50 < len(documents) * rate**4
    }
    prints = group.fingerprints.tolist()
    return [labels[document] if labels[document] in stories else prints[document] for document in documents]


def _hold_out(sizes: Array, share: float, random: Random) -> Array:
    held, room = np.zeros(len(sizes), np.bool_), share * sizes.sum()
    if sizes.sum() >= FEWEST_TO_HOLD_OUT:
        for unit in random.sample(range(len(sizes)), len(sizes)):
            if sizes[unit] <= 2 * room:
                held[unit], room = True, room - sizes[unit]
    return held


def _labelling_rate(group: Group, documents: list[int]) -> float:
    """The share of a labelled document's classmates that are labelled too.

    Its nearest neighbour stands in for a classmate. For rows drawn at random that gives the labelled share of the
    corpus, and for whole stories nearly 1.
    """
    size, share = group.index.size, len(documents) / group.index.size
    if share == 1:
        return 1.0
    is_labelled = np.zeros(size, np.bool_)
    is_labelled[documents] = True
    asked = np.array(documents[:2000])
    order = np.concatenate([np.setdiff1d(np.arange(size), asked), asked])
    terms = word_terms(group.index.stream, order)
    idf, frequency = rarity(terms, size)
    found = nearest(frozen(weigh(terms, idf, frequency > 1)), 1, size - len(asked))[0][:, 0]
    hits = is_labelled[order[found[found >= 0]]]
    beyond_chance = len(hits) and hits.mean() > share + 3 * (share * (1 - share) / len(hits)) ** 0.5
    return float(hits.mean()) if beyond_chance else share
