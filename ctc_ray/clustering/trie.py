"""The compact trie of one expansion, read off the suffix array."""

from typing import Any, NamedTuple

import numpy as np

from ctc_ray.clustering.config import Config
from ctc_ray.index.group import GroupIndex, Layout
from ctc_ray.index.stream import Stream
from ctc_ray.index.suffixes import Suffixes
from labeling.arrays import Array, int64, kernel, uint32
from labeling.language.tokens import MAX_SENTENCE_WORDS

_DEPTHS = MAX_SENTENCE_WORDS + 2
_ROUNDING = 1e-9  # 10 × 0.3 is 3, whatever floating point says


class Trie(NamedTuple):
    """The trie's arcs, children before parents.

    Arc a holds one base cluster for each label length from shortest[a] to longest[a]. Their label starts at token
    position[a], and they all have the size[a] distinct documents in documents[left[a]:right[a]].
    """

    position: Array
    shortest: Array
    longest: Array
    size: Array
    left: Array
    right: Array
    documents: Array


class _Phrases(NamedTuple):
    """Suffixes cut to the phrases that an expansion stores, in an order in which every subtree is a range."""

    position: Array
    document: Array
    shortest: Array
    longest: Array
    shared: Array


def trie_key(layout: Layout, config: Config) -> tuple[Any, ...]:
    """All that a trie depends on."""
    sizes = {"n-grams": (config.gram_length,), "range": (config.range_min, max(config.range_min, config.range_max))}
    shares = layout.shares(config.fields, config.body_share)
    return config.expansion, sizes.get(config.expansion, ()), *shares, config.keep_single_documents


def build_trie(index: GroupIndex, config: Config) -> Trie:
    shortest, longest = _phrase_lengths(config)
    shares = np.array(index.layout.shares(config.fields, config.body_share))
    phrases = _expand(index.stream, index.suffixes, shares, shortest, longest)
    return _arcs(phrases, index.size, 1 if config.keep_single_documents else 2)


def _phrase_lengths(config: Config) -> tuple[Array, Array]:
    """For each sentence length k, the shortest and longest stored phrase. A shortest of 0 stands for suffixes."""
    k = np.arange(_DEPTHS - 1)
    if config.expansion == "suffixes":
        return np.zeros_like(k), k
    if config.expansion == "range":
        shortest = np.maximum(np.ceil(k * config.range_min - _ROUNDING).astype(np.int64), 1)
        return shortest, np.maximum((k * config.range_max + _ROUNDING).astype(np.int64), shortest)
    n = (k + 1) // 2 if config.expansion == "half-grams" else np.minimum(k, config.gram_length or _DEPTHS)
    return n, n


@kernel
def _expand(stream: Stream, suffixes: Suffixes, shares: Array, shortest: Array, longest: Array) -> _Phrases:
    """Keep the suffixes that start a stored phrase, and cut them.

    A phrase that is cut inside a deeper subtree waits, in a list per length, until that subtree is complete.
    """
    units = np.empty(len(stream.unit_document), np.int64)  # document, longest and shortest in one read
    too_short, room = np.empty(len(units), np.uint8), 0  # a byte each, to stay in the processor's nearest cache
    for unit in range(len(units)):
        k = stream.unit_starts[unit + 1] - stream.unit_starts[unit]
        kept = stream.unit_share[unit] < shares[stream.unit_field[unit]]
        units[unit] = (int64(stream.unit_document[unit]) << 18) | (longest[k] << 9) | shortest[k]
        too_short[unit] = max(shortest[k] - 1, 0) if kept else 255
        room += k if kept else 0
    ranks, next_shared = np.empty(room + 1, np.int32), np.zeros(room + 1, np.uint8)
    count, common = 0, 255
    for rank in range(len(suffixes.unit)):  # free of branches, since most suffixes are dropped at random
        common = min(common, suffixes.shared[rank])
        ranks[uint32(count)], next_shared[uint32(count)] = rank, common
        kept = suffixes.length[rank] > too_short[uint32(suffixes.unit[rank])]
        count += kept
        common |= 255 * kept
    next_shared[count] = 0
    out = _Phrases(
        np.empty(count, np.int32),
        np.empty(count, np.int32),
        np.empty(count, np.uint8),
        np.empty(count, np.uint8),
        np.zeros(count + 1, np.uint8),
    )
    waiting, behind = np.full(_DEPTHS, -1, np.int32), np.empty(count, np.int32)
    size = deepest = common = 0
    for entry in range(count):
        boundary = int64(next_shared[entry + 1])
        suffix = uint32(ranks[entry])
        cut = min((units[uint32(suffixes.unit[suffix])] >> 9) & 511, suffixes.length[suffix])
        ready = entry
        if cut < max(boundary, deepest):
            behind[entry], waiting[cut], deepest, ready = waiting[cut], entry, max(deepest, cut), -1
        while True:
            if ready < 0:
                while deepest and waiting[deepest] < 0:
                    deepest -= 1
                if deepest < max(boundary, 1):
                    break
                ready, cut = waiting[deepest], deepest
                waiting[deepest] = behind[ready]
            suffix, at = uint32(ranks[uint32(ready)]), uint32(size)
            unit = units[uint32(suffixes.unit[suffix])]
            out.position[at], out.document[at] = suffixes.position[suffix], unit >> 18
            out.shortest[at], out.longest[at], out.shared[at] = (unit & 511) or cut, cut, min(common, cut)
            size, common, ready = size + 1, cut, -1
        common = min(common, boundary)
    return out


@kernel
def _arcs(phrases: _Phrases, documents: int, min_size: int) -> Trie:
    """Walk the nested ranges bottom-up. A repeated document is discounted at the deepest node over both mentions."""
    count = len(phrases.position)
    room = (2 * count if min_size == 1 else count) + 1
    position, size = np.empty(room, np.int32), np.empty(room, np.int32)
    shortest, longest = np.empty(room, np.uint8), np.empty(room, np.uint8)
    left, right = np.empty(room, np.int32), np.empty(room, np.int32)
    open_depth, open_left = np.zeros(_DEPTHS, np.int64), np.full(_DEPTHS, -1, np.int64)
    open_repeats, open_shortest = np.zeros(_DEPTHS, np.int64), np.zeros(_DEPTHS, np.int64)
    last_mention = np.full(documents, -1, np.int32)
    top = arcs = 0
    for entry in range(count):
        previous, level = last_mention[phrases.document[entry]], top
        last_mention[phrases.document[entry]] = entry
        if previous >= open_left[1]:
            while open_left[level] > previous:
                level -= 1
            open_repeats[level] += 1
        boundary = int64(phrases.shared[entry + 1])
        depth, begin, repeats, stored = int64(phrases.longest[entry]), entry, 0, int64(phrases.shortest[entry])
        while True:  # close the leaf, then each node that ends here
            parent = max(open_depth[top], boundary)
            position[arcs], size[arcs] = phrases.position[entry], entry + 1 - begin - repeats
            shortest[arcs], longest[arcs] = max(parent + 1, min(stored, depth)), depth
            left[arcs], right[arcs] = begin, entry + 1
            arcs += (depth > parent) & (entry + 1 - begin - repeats >= min_size)
            if open_depth[top] <= boundary:
                break
            depth, begin = open_depth[top], open_left[top]
            repeats, stored = repeats + open_repeats[top], min(stored, open_shortest[top])
            top -= 1
        if open_depth[top] < boundary:
            top += 1
            open_depth[top], open_left[top], open_repeats[top], open_shortest[top] = boundary, begin, repeats, stored
        else:
            open_repeats[top] += repeats
            open_shortest[top] = min(open_shortest[top], stored)
    return Trie(
        position[:arcs], shortest[:arcs], longest[:arcs], size[:arcs], left[:arcs], right[:arcs], phrases.document
    )
