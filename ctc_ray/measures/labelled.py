"""One group's labels, ready to score clusterings against."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ctc_ray.corpus import Label
from ctc_ray.measures.bcubed import Truth, bcubed
from ctc_ray.measures.paper import Levels, Tags, paper_levels, split_tags
from labeling.arrays import Array, Lists, frozen, lists_of


class Labelled(NamedTuple):
    size: int  # of the group, labelled or not
    truth: Truth
    tags: Tags

    def bcubed(self, clusters: Lists) -> Array:
        return bcubed(clusters, self.size, self.truth)

    def levels(self, clusters: Lists) -> Levels:
        return paper_levels(clusters, self.size, self.truth, self.tags)

    def objective(self, clusters: Lists, name: str) -> float:
        return self.levels(clusters).fitness if name == "paper" else float(self.bcubed(clusters).mean())


def labelled(
    labels: Sequence[Label], documents: Sequence[int], tag_separator: str | None = None, rate: float = 1.0
) -> Labelled:
    """`labels` has an entry for every document of the group; those of `documents` are used, in that order."""
    names = sorted({name for document in documents for name in labels[document]})
    spelling: dict[frozenset[str], str] = {}  # tags with the same parts are one tag
    same = {name: spelling.setdefault(frozenset(name.split(tag_separator or "\0")), name) for name in names}
    numbers = {name: number for number, name in enumerate(spelling.values())}
    classes = lists_of([sorted({numbers[same[name]] for name in labels[document]}) for document in documents])
    truth = Truth(np.array(documents, np.int32), classes, len(numbers), float(rate))
    return frozen(Labelled(len(labels), truth, split_tags(list(numbers), tag_separator)))
