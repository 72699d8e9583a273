"""Stems and stop words, computed once per distinct spelling."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import Stemmer
import stop_words

from labeling.arrays import Array
from labeling.errors import InputError
from labeling.language.cleaning import clean
from labeling.language.tokens import Tokens, fingerprints

# Function words only: library lists for English also drop words such as "computer" and "system".
ENGLISH_STOP_WORDS = frozenset(
    """a about above after again against all also although am among an and another any anybody anyone anything are
    aren't around as at be because been before being below between both but by can can't cannot could couldn't did
    didn't do does doesn't doing don't down during each either else etc even ever every few for from further had
    hadn't has hasn't have haven't having he he'd he'll he's her here here's hers herself him himself his how how's
    however i i'd i'll i'm i've if in into is isn't it it's its itself just let's many may me might more most much
    must my myself neither no nor not now of off on once only onto or other others our ours ourselves out over own per
    please s same shall she she'd she'll she's should shouldn't since so some somebody someone something still such
    than that that's the their theirs them themselves then there there's these they they'd they'll they're they've
    this those though through to too toward towards under unless until up upon us very via vs was wasn't we we'd we'll
    we're we've were weren't what what's when where where's whether which while who who's whom whose why will with
    within without won't would wouldn't yet you you'd you'll you're you've your yours yourself""".split()
)
ACRONYMS = frozenset(["US", "U.S", "IT", "WHO"])  # in capitals these are no function words
STOP_MARK = " "  # starts the key of a stop word, so that no stem equals it
_MAX_REMEMBERED = 200_000
_SAMPLE = 400
_STEMMED = frozenset(Stemmer.algorithms())
_remembered: dict[str, tuple[Array, Array]] = {}  # by language: rising hashes of spellings, and those of their keys

LANGUAGES = sorted({*_STEMMED, *stop_words.AVAILABLE_LANGUAGES, "thai", "none"} - {"porter", "dutch_porter"})


class Vocabulary(NamedTuple):
    word_of_form: Array  # spellings with one key are one word; words are numbered by first appearance
    is_stop: Array
    numbers: dict[str, int]  # key to word


def check_language(language: str) -> str:
    """The language's full name, from that name or its two-letter code."""
    name = language.strip().lower()
    name = stop_words.LANGUAGE_MAPPING.get({"no": "nb", "nn": "nb"}.get(name, name), name)
    if name not in LANGUAGES:
        raise InputError(f"unknown language {language!r}; choose from {', '.join(LANGUAGES)}")
    return name


@cache
def stop_list(language: str) -> frozenset[str]:
    if language == "english":
        return ENGLISH_STOP_WORDS
    return frozenset(stop_words.get_stop_words(language) if language in stop_words.AVAILABLE_LANGUAGES else ())


def lower(spelling: str, language: str) -> str:
    if spelling.isalpha() and spelling.isascii() and language != "turkish":
        return spelling.lower()
    if language == "turkish":
        spelling = spelling.replace("I", "ı")
    spelling = spelling.replace("İ", "i").replace("’", "'").lower()
    return spelling if spelling[0].isdigit() else spelling.replace(".", "")


def is_stop_word(spelling: str, lowered: str, stops: frozenset[str]) -> bool:
    return lowered in stops and spelling not in ACRONYMS


def stem_keys(spellings: Sequence[str], language: str) -> list[str]:
    """Each spelling's stem, or STOP_MARK and the word itself for a stop word."""
    words, stops = [lower(spelling, language) for spelling in spellings], stop_list(language)
    # A stemmer is not thread-safe, so each call makes its own.
    stems = Stemmer.Stemmer(language, 0).stemWords(words) if language in _STEMMED else words
    return [
        STOP_MARK + word if is_stop_word(spelling, word, stops) else stem or word
        for spelling, word, stem in zip(spellings, words, stems, strict=True)
    ]


def stem_hashes(tokens: Tokens, language: str) -> Array:
    """A hash of each distinct spelling's key, which is odd for a stop word.

    Spellings are remembered by their own hashes, so a text of familiar words makes no strings.
    """
    spellings, stems = _remembered.get(language) or (np.full(1, 2**64 - 1, np.uint64), np.zeros(1, np.uint64))
    asked = tokens.distinct.hashes
    order, places = asked.argsort(), np.empty(len(asked), np.intp)
    places[order] = spellings.searchsorted(asked[order])  # several times faster in rising order
    found = stems[places]
    if len(new := order[(spellings[places] != asked)[order]]):
        keys = stem_keys([tokens.spellings[form] for form in new.tolist()], language)
        found[new] = fingerprints(keys) << 1 | np.array([key[0] == STOP_MARK for key in keys])
        if len(spellings) + len(new) <= _MAX_REMEMBERED:
            at = places[new]
            _remembered[language] = np.insert(spellings, at, asked[new]), np.insert(stems, at, found[new])
    return found


def vocabulary(keys: Sequence[str]) -> Vocabulary:
    numbers: dict[str, int] = {}
    word_of_form = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)
    return Vocabulary(word_of_form, np.array([key[0] == STOP_MARK for key in numbers], np.bool_), numbers)


@cache
def _languages_of_stop_word() -> dict[str, list[str]]:
    languages = defaultdict(list)
    for language in LANGUAGES:
        for word in stop_list(language):
            languages[word].append(language)
    return dict(languages)


_LETTERS = re.compile(r"[^\s\d!-/:-@\u200b。、，]+")


def detect_language(corpus: Sequence[str], prints: Array) -> str:
    """English, unless another language's stop words are plainly more common.

    The sample is the texts with the lowest fingerprints, so that row order does not matter.
    """
    lowest = np.argpartition(prints, min(_SAMPLE, len(corpus)) - 1)[:_SAMPLE]
    sample = [corpus[row] for row in lowest[np.argsort(prints[lowest])].tolist()]
    for texts in (sample[:12], sample):  # a dozen texts settle most English corpora
        words = _LETTERS.findall(clean(" ".join(text[:200] for text in texts)).lower())
        english = sum(map(ENGLISH_STOP_WORDS.__contains__, words))
        if english >= 0.25 * len(words) > 10:
            return "english"
        hits: Counter[str] = Counter()
        variety: Counter[str] = Counter()
        for word, count in Counter(words).items():
            for language in _languages_of_stop_word().get(word, ()):
                hits[language] += count
                variety[language] += 1
        best = max(sorted(hits), key=hits.__getitem__, default="english")
        if best == "english" and english > 10:
            return best
    plain = hits[best] >= max(0.1 * len(words), 1.5 * english) and variety[best] >= 4
    return best if plain else "english"
