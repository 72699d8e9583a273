"""The kernel decorator, and the few array structures that kernels share."""

import logging
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple, cast

import numba
import numpy as np
from numba.core import event

type Array = np.ndarray[Any, Any]
# Casts for kernels, where numba and not the type checker says which numbers mix.
int64: Any = np.int64
uint32: Any = np.uint32
float32: Any = np.float32


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile on first use, keep the result on disk, and release the GIL while running."""
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def helper[F: Callable[..., Any]](function: F) -> F:
    """A kernel that others call in their inner loops. It makes no array, so it need not count references to any."""
    options: dict[str, Any] = {"forceinline": True, "_nrt": False}
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function))


class _CompileNotice(event.Listener):
    """Explains the wait, the first time that a process finds one of our kernels missing from the disk cache."""

    said = False

    def on_start(self, started: event.Event) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith(("ctc_ray.", "labeling.")):
            self.said = True
            logging.getLogger(__name__).warning(
                "Compiling kernels. This happens once per install, and can take a minute."
            )

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())


def frozen[T](value: T) -> T:
    """Make an array, or a tuple of them, read-only.

    Arrays leave Ray's object store read-only, and numba compiles separately for those.
    """
    if isinstance(value, np.ndarray):
        value.setflags(write=False)
    elif isinstance(value, tuple):
        for part in value:
            frozen(part)
    return value


class Lists(NamedTuple):
    """Lists of integers, end to end: list i is `items[starts[i]:starts[i + 1]]`."""

    starts: Array  # int64
    items: Array  # int32

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> Array:
        return self.starts[1:] - self.starts[:-1]

    def row(self, number: int) -> Array:
        return self.items[self.starts[number] : self.starts[number + 1]]

    def rows(self) -> list[list[int]]:
        items, starts = self.items.tolist(), self.starts.tolist()
        return [items[starts[i] : starts[i + 1]] for i in range(self.size)]


def lists_of(rows: Iterable[Sequence[int]]) -> Lists:
    rows = list(rows)
    starts = np.zeros(len(rows) + 1, np.int64)
    np.cumsum([len(row) for row in rows], out=starts[1:])
    return Lists(starts, np.fromiter(chain.from_iterable(rows), np.int32, starts[-1]))


@kernel
def group_by(keys: Array, count: int) -> Lists:
    """For each key below `count`, the rising positions that hold it. Negative keys are left out."""
    starts = np.zeros(count + 2, np.int64)
    for key in keys:
        if key >= 0:
            starts[key + 2] += 1
    for key in range(count):
        starts[key + 2] += starts[key + 1]
    items = np.empty(starts[-1], np.int32)
    for position, key in enumerate(keys):
        if key >= 0:
            items[starts[key + 1]] = position
            starts[key + 1] += 1
    return Lists(starts[:-1], items)


@kernel
def owners(starts: Array) -> Array:
    """For each item of a `Lists`, the number of its list."""
    owner = np.empty(starts[-1], np.int32)
    for row in range(len(starts) - 1):
        owner[starts[row] : starts[row + 1]] = row
    return owner


@kernel
def invert(lists: Lists, count: int) -> Lists:
    """For each item below `count`, the rising numbers of the lists that hold it."""
    inverse = group_by(lists.items, count)
    owner = owners(lists.starts)
    for at, position in enumerate(inverse.items):
        inverse.items[at] = owner[position]
    return inverse


@kernel
def take(lists: Lists, rows: Array) -> Lists:
    starts = np.zeros(len(rows) + 1, np.int64)
    for at, row in enumerate(rows):
        starts[at + 1] = starts[at] + lists.starts[row + 1] - lists.starts[row]
    items = np.empty(starts[-1], np.int32)
    for at, row in enumerate(rows):
        for offset in range(starts[at + 1] - starts[at]):
            items[starts[at] + offset] = lists.items[lists.starts[row] + offset]
    return Lists(starts, items)


@kernel
def mix(state: Any, value: Any) -> Any:
    """Fold a value into a 64-bit hash. Equal hashes are taken as equal content throughout."""
    state = np.uint64(state)
    state = (state << np.uint64(32)) | (state >> np.uint64(32))  # or a state of 1 and a value of 0 would equal 0 and 1
    state = (state + np.uint64(value) + np.uint64(0x632BE59BD9B4E019)) * np.uint64(0x9E3779B97F4A7C15)
    return state ^ (state >> np.uint64(29))


@kernel
def number_distinct(hashes: Array) -> tuple[Array, Array]:
    """Number the distinct hashes by first appearance: each entry's number, and each number's first entry."""
    numbers = np.empty(len(hashes), np.int32)
    firsts = np.empty(len(hashes), np.int32)
    seen = np.empty(len(hashes), np.uint64)
    count, entry, size = 0, 0, 64
    while size < min(2 * len(hashes) + 2, 1 << 17):
        size *= 2
    while entry < len(hashes):
        slots = np.full(size, -1, np.int32)
        for number in range(count):
            slot = int64(seen[number] >> np.uint64(20)) & (size - 1)
            while slots[slot] >= 0:
                slot = (slot + 1) & (size - 1)
            slots[slot] = number
        while entry < len(hashes) and 2 * count < size:
            slot = int64(hashes[entry] >> np.uint64(20)) & (size - 1)
            while slots[slot] >= 0 and seen[slots[slot]] != hashes[entry]:
                slot = (slot + 1) & (size - 1)
            if slots[slot] < 0:
                slots[slot], seen[count], firsts[count] = count, hashes[entry], entry
                count += 1
            numbers[entry] = slots[slot]
            entry += 1
        size *= 4
    return numbers, firsts[:count].copy()


@kernel
def number_sets(lists: Lists) -> tuple[Array, Array]:
    """`number_distinct` for lists without repeats, whatever the order within each."""
    hashes = np.zeros(len(lists.starts) - 1, np.uint64)
    for row in range(len(hashes)):
        for at in range(lists.starts[row], lists.starts[row + 1]):
            hashes[row] += mix(mix(np.uint64(1), lists.items[at]), 1)
    return number_distinct(hashes)


@kernel
def unite(lists: Lists, parts: Lists, count: int) -> Lists:
    """For each list of `parts`, the union of the `lists` that it names. Items are below `count`."""
    starts = np.zeros(len(parts.starts), np.int64)
    room = 0
    for row in parts.items:
        room += lists.starts[row + 1] - lists.starts[row]
    items = np.empty(room, np.int32)
    seen_in = np.full(count, -1, np.int32)
    size = 0
    for union in range(len(starts) - 1):
        for row in parts.items[parts.starts[union] : parts.starts[union + 1]]:
            for at in range(lists.starts[row], lists.starts[row + 1]):
                items[size] = lists.items[at]
                size += seen_in[lists.items[at]] != union
                seen_in[lists.items[at]] = union
        starts[union + 1] = size
    return Lists(starts, items[:size])


@kernel
def ranking(values: Array) -> Array:
    """Positions from the highest value to the lowest; equal values keep their order.

    A plain merge sort: numba takes many seconds to compile numpy's own sorts.
    """
    order, spare = np.arange(len(values)).astype(np.int32), np.empty(len(values), np.int32)
    width = 1
    while width < len(values):
        for low in range(0, len(values), 2 * width):
            middle, high = min(low + width, len(values)), min(low + 2 * width, len(values))
            left, right = low, middle
            for at in range(low, high):
                if right == high or (left < middle and values[order[left]] >= values[order[right]]):
                    spare[at] = order[left]
                    left += 1
                else:
                    spare[at] = order[right]
                    right += 1
        order, spare = spare, order
        width *= 2
    return order


@helper
def keep_best(items: Array, values: Array, size: int, item: int, value: float) -> int:
    """Insert into a short list held in falling order of value, and return its new size. Lower items win ties."""
    if size == len(items):
        if value < values[size - 1] or (value == values[size - 1] and item > items[size - 1]):
            return size
        size -= 1
    at = size
    while at > 0 and (values[at - 1] < value or (values[at - 1] == value and items[at - 1] > item)):
        items[at], values[at] = items[at - 1], values[at - 1]
        at -= 1
    items[at], values[at] = item, value
    return size + 1
