"""Word classes and noun phrases for English, from WordNet's counts and each word's neighbours in the documents."""

import math
import re
from collections.abc import Sequence

from labeling.language.lexicon import look_up
from labeling.language.words import ENGLISH_STOP_WORDS, is_stop_word

_DETERMINERS = frozenset("a an the my your his her its our their this these those any every no each some".split())
_PREPOSITIONS = frozenset("of for in on at with from by about to into over under against between via vs".split())
_BEFORE_VERBS = frozenset(
    "to can cannot can't could will won't would should must may might do don't does doesn't did didn't not "
    "i you we they he she it who which please has have had".split()
)
_AFTER_VERBS = (_DETERMINERS - {"no"}) | {"it", "me", "you", "him", "us", "them"}
_CLUE = 3.0  # how far a clue that every use agrees on moves the log-odds of noun against verb

# Noun, Adjective, Gerund or participle, number (#), Determiner, Preposition, Conjunction, adveRb.
_SIMPLE = r"D?(?:R?[AG]|[N#]|(?<=[AN])C)*N#*"
_NOUN_PHRASE = re.compile(rf"{_SIMPLE}(?:[PC]{_SIMPLE})*")

type Use = tuple[str, str, str]  # a word as spelled, between the words before and after it ("" at punctuation)


def tag(word: str, uses: Sequence[Use]) -> str:
    """One letter for the word's class; V is a verb and X any other function word. Unknown words are nouns."""
    lowered = word.lower().replace("’", "'")
    if is_stop_word(word, lowered, ENGLISH_STOP_WORDS):
        if lowered in ("and", "or"):
            return "C"
        return "D" if lowered in _DETERMINERS else "P" if lowered in _PREPOSITIONS else "X"
    if word[0].isdigit() and not word[-1].isalpha():
        return "#"
    lemma, noun, verb, adjective, adverb = look_up(lowered)
    if not verb + adjective + adverb or _is_proper(uses):
        return "N"
    if adverb > noun + verb + adjective:
        return "R"
    if adjective > 2 * noun and adjective >= verb:
        return "A"
    clues = sum(map(_noun_clue, uses)) / (len(uses) + 0.5)
    if noun and (not verb or math.log(noun / verb) + _CLUE * clues >= 0):
        return "N"
    if not noun + adjective and lemma == lowered and clues > 0.4:  # WordNet knows "a download" only as a verb
        return "N"
    return "G" if lowered.endswith(("ing", "ed", "en")) else "A" if adjective else "V"


def is_noun_phrase(tags: str) -> bool:
    return bool(_NOUN_PHRASE.fullmatch(tags))


def _is_proper(uses: Sequence[Use]) -> bool:
    """Always capitalised, even after a word in lower case that a headline would have capitalised too."""
    return all(word[0].isupper() for _, word, _ in uses) and any(
        before.islower() and before not in ENGLISH_STOP_WORDS for before, _, _ in uses
    )


def _noun_clue(use: Use) -> float:
    before, after = use[0].lower(), use[2].lower()
    if before in _BEFORE_VERBS or (after in _AFTER_VERBS and before not in _DETERMINERS):
        return -1
    if before in _DETERMINERS or before in _PREPOSITIONS or after == "of" or before.endswith("'s"):
        return 1
    if before and before not in ENGLISH_STOP_WORDS:
        entry = look_up(before)
        if not after or entry.adjective > entry.noun + entry.verb:
            return 0.7
    return 0
