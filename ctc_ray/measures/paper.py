"""The tuning paper's precision, recall and F at every discrepancy level, and its fitness."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ctc_ray.measures.bcubed import Truth
from labeling.arrays import Array, Lists, invert, kernel, lists_of, number_sets, take

_SKEW, _LOWEST_RATIO, _HIGHEST_RATIO = 0.1, 0.8, 3


class Tags(NamedTuple):
    """The true clusters. Tags are compared as sets of parts."""

    parts: Lists  # per true cluster
    part_count: int
    levels: int  # T: the most parts in a tag


class Levels(NamedTuple):
    """Entry d is for discrepancy d."""

    precision: Array
    recall: Array
    f: Array
    fitness: float


def split_tags(names: Sequence[str], separator: str | None) -> Tags:
    numbers: dict[str, int] = {}
    parts = [name.split(separator.casefold()) if separator else [name] for name in names]
    rows = [sorted({numbers.setdefault(part, len(numbers)) for part in tag}) for tag in parts]
    return Tags(lists_of(rows), len(numbers), max(map(len, parts), default=1))


def paper_levels(clusters: Lists, documents: int, truth: Truth, tags: Tags) -> Levels:
    found, matched, true_count = _match(clusters, documents, truth, tags)
    precision, recall = found / max(found.sum(), 1), matched / true_count
    f = 2 * precision * recall / np.maximum(precision + recall, 1e-300)
    proportionate = _LOWEST_RATIO <= found.sum() / true_count <= _HIGHEST_RATIO
    return Levels(precision, recall, f, float(f[0]) + (_SKEW if proportionate else -_SKEW))


@kernel
def _match(clusters: Lists, documents: int, truth: Truth, tags: Tags) -> tuple[Array, Array, int]:
    """Per level: the distinct clusters found at it, and the true clusters whose best match is at it.

    Clusters are first cut to their labelled documents. A cluster matches the true clusters that it holds whole.
    """
    cut = invert(take(invert(clusters, documents), truth.documents), len(clusters.starts) - 1)
    true_size = np.zeros(truth.class_count, np.int32)
    for label in truth.classes.items:
        true_size[label] += 1
    found, best = np.zeros(tags.levels + 1), np.full(truth.class_count, tags.levels)
    inside, touched = np.zeros(truth.class_count, np.int32), np.empty(truth.class_count + 1, np.int32)
    holders, last_holder = np.zeros(tags.part_count, np.int32), np.full(tags.part_count, -1, np.int64)
    for cluster in number_sets(cut)[1]:
        size, classes = cut.starts[cluster + 1] - cut.starts[cluster], 0
        for place in range(cut.starts[cluster], cut.starts[cluster + 1]):
            member = cut.items[place]
            for label in truth.classes.items[truth.classes.starts[member] : truth.classes.starts[member + 1]]:
                touched[classes] = label
                classes += inside[label] == 0
                inside[label] += 1
                for part in tags.parts.items[tags.parts.starts[label] : tags.parts.starts[label + 1]]:
                    holders[part] = 0 if last_holder[part] < cut.starts[cluster] else holders[part]
                    holders[part] += last_holder[part] != place
                    last_holder[part] = place
        level = tags.levels
        for label in touched[:classes]:
            if inside[label] == true_size[label]:
                common = 0
                for part in tags.parts.items[tags.parts.starts[label] : tags.parts.starts[label + 1]]:
                    common += holders[part] == size
                # A short tag can match exactly too, and only an exact match is level 0.
                discrepancy = 0 if inside[label] == size else max(tags.levels - common, 1)
                best[label], level = min(best[label], discrepancy), min(level, discrepancy)
            inside[label] = 0
        found[level] += size > 0
    matched = np.zeros(tags.levels + 1)
    for level in best:
        matched[level] += 1
    return found, matched, truth.class_count
