"""The suffix array, which holds the trie of every expansion implicitly."""

from typing import NamedTuple

import numpy as np

from ctc_ray.index.stream import Stream
from labeling.arrays import Array, group_by, int64, kernel

_SMALL = 48  # up to here, insertion sort beats a radix pass
_RADIX_BITS = 7


class Suffixes(NamedTuple):
    """Every suffix of every sentence, in order of word numbers."""

    position: Array
    unit: Array
    length: Array
    shared: Array  # words in common with the suffix before


@kernel
def sort_suffixes(stream: Stream) -> Suffixes:
    """Most-significant-word radix sort. Sentences are short, so the work is linear in the text."""
    words, count = stream.words, len(stream.words)
    # Each token's successor, with 0 after a sentence's last word, and its sentence and distance from the end.
    following, places = np.zeros(count, np.int32), np.empty(count, np.int64)
    for unit in range(len(stream.unit_document)):
        end = stream.unit_starts[unit + 1]
        for token in range(stream.unit_starts[unit], end):
            following[token] = words[token + 1] + 1 if token + 1 < end else 0
            places[token] = (unit << 8) | (end - token)
    buckets = group_by(words, len(stream.weightless))
    position, shared = buckets.items, np.zeros(count, np.uint8)
    largest = stream.corpus_frequency.max() if count else 0
    keyed, spare = np.empty(largest, np.int64), np.empty(largest, np.int64)
    pending = np.empty((largest // 2 + 1, 3), np.int32)  # ranges that agree on their first `depth` words
    for word in range(len(stream.weightless)):
        pending[0, 0], pending[0, 1], pending[0, 2] = buckets.starts[word], buckets.starts[word + 1], 1
        waiting = 1 if stream.corpus_frequency[word] > 1 else 0
        while waiting:
            waiting -= 1
            low, high, depth = pending[waiting, 0], pending[waiting, 1], pending[waiting, 2]
            for at in range(low, high):
                keyed[at - low] = (int64(following[position[at] + depth - 1]) << 32) | position[at]
            _sort_keys(keyed, spare, high - low, len(stream.weightless))
            run = low
            for at in range(low, high):
                key = keyed[at - low] >> 32
                position[at] = keyed[at - low] & 0xFFFFFFFF
                if at > low:
                    shared[at] = depth
                if at + 1 == high or keyed[at + 1 - low] >> 32 != key:
                    if key and at > run:
                        pending[waiting, 0], pending[waiting, 1], pending[waiting, 2] = run, at + 1, depth + 1
                        waiting += 1
                    run = at + 1
    unit_of, length = np.empty(count, np.int32), np.empty(count, np.uint8)
    for at in range(count):
        place = places[position[at]]
        unit_of[at], length[at] = place >> 8, place & 255
    return Suffixes(position, unit_of, length, shared)


@kernel
def _sort_keys(keyed: Array, spare: Array, size: int, largest_key: int) -> None:
    """Stable sort of keyed[:size] by the upper 32 bits."""
    if size <= _SMALL:
        for at in range(1, size):
            value, to = keyed[at], at
            while to and keyed[to - 1] > value:
                keyed[to] = keyed[to - 1]
                to -= 1
            keyed[to] = value
        return
    shift, mask = 32, (1 << _RADIX_BITS) - 1
    while largest_key >> (shift - 32):
        starts = np.zeros(mask + 2, np.int32)
        for at in range(size):
            spare[at] = keyed[at]
            starts[((keyed[at] >> shift) & mask) + 1] += 1
        for digit in range(mask):
            starts[digit + 1] += starts[digit]
        for at in range(size):
            digit = (spare[at] >> shift) & mask
            keyed[starts[digit]] = spare[at]
            starts[digit] += 1
        shift += _RADIX_BITS
