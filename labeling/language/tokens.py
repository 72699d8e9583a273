"""The tokeniser: a compiled scan over code points that finds words and sentence ends."""

import sys
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from labeling.arrays import Array, frozen, helper, int64, kernel, mix, number_distinct
from labeling.language.cleaning import WORD_JOINT, clean

MAX_SENTENCE_WORDS = 255  # longer sentences are cut, which bounds the work per word and lets lengths fit a byte

# What stands before a token. JOINED is a hyphen, a slash, or the dot in node.js.
JOINED, SPACE, PAUSE, SENTENCE = range(4)

# Kinds of character. Those from DIGIT on make up words.
_UNSEEN, _BLANK, _LINE_END, _PUNCTUATION, _STOP, _HARD_STOP, _EMOJI, _DIGIT, _UPPER, _LOWER = range(10)
_KINDS = np.zeros(sys.maxunicode + 1, np.uint8)  # filled as characters are met: all of Unicode takes 0.3 s
_DOT, _COMMA, _COLON, _SLASH, _HYPHEN, _PLUS, _HASH, _AND, _W = map(ord, ".,:/-+#&w")
_APOSTROPHES = (ord("'"), ord("’"))


class Spans(NamedTuple):
    text_starts: Array  # text t holds the tokens text_starts[t]:text_starts[t + 1]
    begins: Array  # each token's offset in its cleaned text
    gaps: Array  # JOINED, SPACE, PAUSE or SENTENCE


class Forms(NamedTuple):
    """The distinct spellings, in order of first appearance."""

    hashes: Array
    lengths: Array
    letters: Array  # code points, with a line break after each spelling


@dataclass(frozen=True)
class Tokens:
    texts: list[str]  # cleaned
    spans: Spans
    forms: Array  # each token's position in `distinct` and `spellings`
    distinct: Forms

    @cached_property
    def spellings(self) -> list[str]:
        return self.distinct.letters.tobytes().decode("utf-32-le").split("\n")[:-1]

    def quote(self, first: int, length: int) -> str:
        """The tokens from `first` on, as their text spells them."""
        return self._excerpt(*self._bounds(first, first + length - 1))

    def quotes(self, firsts: Array, lengths: Array) -> list[str]:
        return list(
            map(self._excerpt, *(part.tolist() for part in self._bounds(firsts, firsts + lengths - 1)), strict=True)
        )

    def _bounds(self, first: Any, last: Any) -> tuple[Any, Any, Any]:
        text, begins = self.spans.text_starts.searchsorted(first, "right") - 1, self.spans.begins
        return text, begins[first], begins[last] + self.distinct.lengths[self.forms[last]]

    def _excerpt(self, text: int, begin: int, end: int) -> str:
        return " ".join(self.texts[text][begin:end].replace(WORD_JOINT, "").split())


def tokenise(texts: Sequence[str]) -> Tokens:
    cleaned = list(map(clean, texts))
    codes, ends = _code_points(cleaned)
    for code in _unseen(codes, _KINDS).tolist():
        _KINDS[code] = _kind(chr(code))
    return Tokens(cleaned, *frozen(_scan(codes, ends, _KINDS, _TITLES)))


def fingerprints(texts: Sequence[str]) -> Array:
    """A 64-bit hash of each text, the same on every machine."""
    return _hash_texts(*_code_points(texts))


def _code_points(texts: Sequence[str]) -> tuple[Array, Array]:
    """The texts end to end, each followed by a line break, and the position of that break."""
    codes = np.frombuffer("\n".join([*texts, "\n\n\n"]).encode("utf-32-le", "surrogatepass"), np.uint32)
    return codes, (np.fromiter(map(len, texts), np.int64, len(texts)) + 1).cumsum() - 1


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if "\ufe00" <= character <= "\ufe0f":  # variation selectors, which follow emoji
        return _BLANK
    if category[0] in "LM":
        return _UPPER if category in ("Lu", "Lt") else _LOWER
    if category[0] == "N":
        return _DIGIT
    if character in "\n\u2028\u2029":
        return _LINE_END
    if character in ".!?":
        return _STOP
    if character in "|•·…。！？؟।":
        return _HARD_STOP
    if category == "So" and ("\u2600" <= character <= "\u27bf" or character >= "\U0001f000"):
        return _EMOJI
    return _BLANK if character.isspace() or category == "Cf" or character in "&_" else _PUNCTUATION


def _packed(word: str) -> int:
    return int.from_bytes(word.encode(), "big")


# A full stop after these does not end a sentence.
_TITLES = np.array(
    [_packed(word) for word in "Mr Mrs Ms Dr Prof St Mt Ft Sen Rep Gov Gen Lt Col Sgt Rev Jr Sr vs No".split()]
    + [_packed(month) for month in "Jan Feb Aug Sept Sep Oct Nov Dec".split()]
)


@kernel
def _hash_texts(codes: Array, ends: Array) -> Array:
    hashes = np.empty(len(ends), np.uint64)
    begin = 0
    for text, end in enumerate(ends):
        state = np.uint64(end - begin)
        for at in range(begin, end, 2):  # an odd text borrows its line break
            state = mix(state, (np.uint64(codes[at]) << np.uint64(21)) | np.uint64(codes[at + 1]))
        hashes[text], begin = mix(state, 0), end + 1
    return hashes


@kernel
def _unseen(codes: Array, kinds: Array) -> Array:
    count = 0
    for code in codes:
        count += kinds[code] == _UNSEEN
    met = np.zeros(len(kinds) if count else 0, np.bool_)
    for code in codes[: len(codes) if count else 0]:
        met[code] = kinds[code] == _UNSEEN
    return np.flatnonzero(met)


@helper
def _word_end(codes: Array, kinds: Array, begin: int) -> int:
    """Where the word at `begin` ends. Don't, U.S, 3.5, 1,000, AT&T, C++ and C# are one word each."""
    at = run = begin
    while True:
        while kinds[codes[at]] >= _DIGIT:
            at += 1
        code, before, after = codes[at], kinds[codes[at - 1]], kinds[codes[at + 1]]
        if after < _DIGIT or code == 32:
            if code == _PLUS and codes[at + 1] == _PLUS and before > _DIGIT:
                return at + 2
            return at + 1 if code == _HASH and at == begin + 1 and before > _DIGIT else at
        letters = before > _DIGIT and after > _DIGIT
        if not (
            (letters and (code == _APOSTROPHES[0] or code == _APOSTROPHES[1]))
            or (letters and code == _DOT and at == run + 1 and kinds[codes[at + 2]] < _DIGIT)
            or (before == _DIGIT and after == _DIGIT and (code == _DOT or code == _COMMA))
            or (before == _UPPER and after == _UPPER and code == _AND)
        ):
            return at
        at = run = at + 1


@helper
def _is_abbreviation(codes: Array, kinds: Array, begin: int, end: int, titles: Array) -> bool:
    if kinds[codes[end - 1]] == _UPPER and end - begin == 1:
        return True
    if end - begin > 2 and codes[end - 2] == _DOT and kinds[codes[end - 1]] != _DIGIT:
        return True
    packed = 0
    for at in range(begin, min(end, begin + 5)):
        packed = packed * 256 + int64(codes[at])
    for title in titles:  # noqa: SIM110 (numba has no generator expressions)
        if title == packed:
            return True
    return False


@kernel
def _scan(codes: Array, ends: Array, kinds: Array, titles: Array) -> tuple[Spans, Array, Forms]:
    """Each token's place and spelling number, and the distinct spellings."""
    text_starts = np.zeros(len(ends) + 1, np.int64)
    begins, gaps = np.empty(len(codes), np.int32), np.empty(len(codes), np.uint8)
    places, hashes = np.empty(len(codes), np.int64), np.empty(len(codes), np.uint64)
    count = origin = 0
    for text, end in enumerate(ends):
        at, gap, words = origin, SENTENCE, 0
        while at < end:
            code, kind = codes[at], kinds[codes[at]]
            if kind < _EMOJI:
                gap = max(gap, SPACE if kind == _BLANK else _gap(codes, kinds, at))
                at += 1
                continue
            stop = at + 1 if kind == _EMOJI else _word_end(codes, kinds, at)
            after = codes[stop]
            if (after == _COLON and codes[stop + 1] == _SLASH and codes[stop + 2] == _SLASH) or (
                after == _DOT and stop == at + 3 and code == _W and codes[at + 1] == _W and codes[at + 2] == _W
            ):  # a web address is no word, and no phrase crosses it
                while kinds[codes[at]] > _LINE_END or codes[at] == _AND or codes[at] == ord("_"):
                    at += 1
                gap = SENTENCE
                continue
            if gap == SENTENCE or words == MAX_SENTENCE_WORDS:
                gap, words = SENTENCE, 0
            gap = max(gap, SPACE) if kind == _EMOJI or kinds[codes[at - 1]] == _EMOJI else gap
            state = np.uint64(stop - at)
            for letter in range(at, stop):
                state = mix(state, codes[letter])
            begins[count], gaps[count], places[count], hashes[count] = at - origin, gap, at, state
            count, words, gap = count + 1, words + 1, JOINED
            at = stop + 1 if after == _DOT and _is_abbreviation(codes, kinds, at, stop, titles) else stop
        text_starts[text + 1], origin = count, end + 1
    forms, firsts = number_distinct(hashes[:count])
    letters, size = np.empty(len(codes) + len(firsts), np.uint32), 0
    distinct, lengths = np.empty(len(firsts), np.uint64), np.empty(len(firsts), np.int32)
    for form, first in enumerate(firsts):
        at = places[first]
        distinct[form] = hashes[first]
        lengths[form] = 1 if kinds[codes[at]] == _EMOJI else _word_end(codes, kinds, at) - at
        for letter in range(at, at + lengths[form]):
            letters[size] = codes[letter]
            size += 1
        letters[size] = 10
        size += 1
    spans = Spans(text_starts, begins[:count].copy(), gaps[:count].copy())
    return spans, forms, Forms(distinct, lengths, letters[:size].copy())


@helper
def _gap(codes: Array, kinds: Array, at: int) -> int:
    """What the punctuation at `at` means for the next word."""
    code, kind, after = codes[at], kinds[codes[at]], kinds[codes[at + 1]]
    inside_word = kinds[codes[at - 1]] >= _DIGIT and after >= _DIGIT
    if kind == _LINE_END:  # a wrapped line goes on in lower case
        return SPACE if after == _LOWER and kinds[codes[at - 1]] != _LINE_END else SENTENCE
    if kind == _HARD_STOP:
        return SENTENCE
    if kind == _STOP:  # ASP.NET, node.js and .NET hold no sentence end
        return JOINED if code == _DOT and after >= _DIGIT and codes[at - 1] != _DOT else SENTENCE
    return JOINED if inside_word and (code == _HYPHEN or code == _SLASH) else PAUSE
