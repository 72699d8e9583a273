"""Per-document BCubed F, extended to overlapping clusters and several labels, and corrected for thin samples."""

from typing import NamedTuple

import numpy as np

from labeling.arrays import Array, Lists, int64, invert, kernel, mix, number_distinct, number_sets, take, uint32

_PRIOR_PAIRS = 0.5


class Truth(NamedTuple):
    documents: Array  # the labelled ones
    classes: Lists  # beside each of them
    class_count: int
    rate: float = 1.0  # the share of a labelled document's classmates that are labelled too


def bcubed(clusters: Lists, documents: int, truth: Truth) -> Array:
    """Each labelled document's F. A document in no cluster is a cluster of one.

    A sample holds a document's pair with itself for certain, but only `rate` of its other pairs, which makes
    splitting look good. So that pair weighs `rate`, and a document with few pairs borrows from the sample's mean.
    With a rate of 1 this is the plain measure.
    """
    memberships = take(invert(clusters, documents), truth.documents)
    agreed, pairs = _pairs(memberships, clusters.size, truth.classes, truth.class_count)
    own, pairs = agreed[2:], pairs - 1
    agreed = agreed[:2] - own
    total = pairs.sum(1, keepdims=True)
    borrowed = (1 - truth.rate) * _PRIOR_PAIRS * np.minimum(total / len(truth.documents), 1)
    usual = agreed.sum(1, keepdims=True) / np.maximum(total, 1)
    precision, recall = (truth.rate * own + agreed + borrowed * usual) / (truth.rate + pairs + borrowed)
    return 2 * precision * recall / (precision + recall)


@kernel
def _pairs(memberships: Lists, clusters: int, classes: Lists, class_count: int) -> tuple[Array, Array]:
    """Per document, for precision and recall: its summed agreement, its agreement with itself, and its pairs.

    Documents with the same clusters and classes are one kind. A kind agrees only with kinds that share a class,
    and kinds in no common cluster add nothing, so the usual cost is linear.
    """
    count = len(memberships.starts) - 1
    cluster_set, class_set, hashes = number_sets(memberships)[0], number_sets(classes)[0], np.empty(count, np.uint64)
    for document in range(count):
        hashes[document] = mix(mix(np.uint64(0), cluster_set[document]), class_set[document])
    kind_of, firsts = number_distinct(hashes)
    copies = np.zeros(len(firsts))
    for kind in kind_of:
        copies[kind] += 1
    in_clusters, in_classes = take(memberships, firsts), take(classes, firsts)
    sums = _agreement(in_clusters, in_classes, class_count, copies)
    reach = _reach(memberships, clusters), _reach(classes, class_count)
    agreed, pairs = np.empty((4, count)), np.empty((2, count))
    for document, kind in enumerate(kind_of):
        held = memberships.starts[document + 1] - memberships.starts[document]
        labels = classes.starts[document + 1] - classes.starts[document]
        both = min(max(held, 1), labels)
        agreed[2, document], agreed[3, document] = both / max(held, 1), both / labels
        for side in range(2):
            agreed[side, document] = sums[side, kind] if held else agreed[2 + side, document]
            pairs[side, document] = max(reach[side][document], 1)
    return agreed, pairs


@kernel
def _agreement(in_clusters: Lists, in_classes: Lists, class_count: int, copies: Array) -> Array:
    """Kinds meet in cells, one for each cluster and class that have a document in common."""
    kinds = len(copies)
    starts = np.zeros(kinds + 1, np.int64)
    for kind in range(kinds):
        held = in_clusters.starts[kind + 1] - in_clusters.starts[kind]
        starts[kind + 1] = starts[kind] + held * (in_classes.starts[kind + 1] - in_classes.starts[kind])
    hashes, size = np.empty(starts[-1], np.uint64), 0
    for kind in range(kinds):
        for label in in_classes.items[in_classes.starts[kind] : in_classes.starts[kind + 1]]:
            for at in range(in_clusters.starts[kind], in_clusters.starts[kind + 1]):
                hashes[size] = mix(np.uint64(0), int64(in_clusters.items[at]) * class_count + label)
                size += 1
    cells, firsts = number_distinct(hashes)
    in_cell = invert(Lists(starts, cells), len(firsts))
    sums, met, touched = np.zeros((2, kinds)), np.zeros(kinds, np.int32), np.empty(kinds + 1, np.int32)
    has_class = np.full(class_count, -1, np.int32)
    for kind in range(kinds):
        found = 0
        for cell in cells[starts[kind] : starts[kind + 1]]:
            for at in range(in_cell.starts[cell], in_cell.starts[cell + 1]):
                touched[found] = in_cell.items[at]
                found += met[in_cell.items[at]] == 0
                met[in_cell.items[at]] += 1
        for at in range(in_classes.starts[kind], in_classes.starts[kind + 1]):
            has_class[in_classes.items[at]] = kind
        for other in touched[:found]:
            common_classes = 0
            for at in range(in_classes.starts[other], in_classes.starts[other + 1]):
                common_classes += has_class[in_classes.items[at]] == kind
            common_clusters, met[other] = met[other] // common_classes, 0
            sums[0, kind] += copies[other] * min(common_clusters, common_classes) / common_clusters
            sums[1, kind] += copies[other] * min(common_clusters, common_classes) / common_classes
    return sums


@kernel
def _reach(memberships: Lists, sets: int) -> Array:
    """For each document, the number of documents that share one of its sets."""
    kind_of, firsts = number_sets(memberships)
    copies = np.zeros(len(firsts), np.int64)
    for kind in kind_of:
        copies[kind] += 1
    of_kind = take(memberships, firsts)
    holders = invert(of_kind, sets)
    reach, seen_by = np.zeros(len(firsts), np.int64), np.full(len(firsts), -1, np.int32)
    for kind in range(len(firsts)):
        total = 0
        for number in of_kind.items[of_kind.starts[kind] : of_kind.starts[kind + 1]]:
            for at in range(holders.starts[number], holders.starts[number + 1]):
                other = uint32(holders.items[at])
                total += copies[other] * (seen_by[other] != kind)
                seen_by[other] = kind
            if total == len(kind_of):
                break
        reach[kind] = total
    out = np.empty(len(kind_of), np.int64)
    for document, kind in enumerate(kind_of):
        out[document] = reach[kind]
    return out
