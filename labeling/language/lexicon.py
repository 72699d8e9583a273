"""WordNet's facts about English words: lemmas, word classes and noun senses. Offline, from wordnet.json.gz."""

import gzip
import json
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

_NOUN, _VERB, _ADJECTIVE, _ADVERB = range(4)
_PLURALS = (("ies", "y"), ("men", "man"), ("s", ""), ("es", ""))
_VERB_FORMS = (("ies", "y"), ("s", ""), ("es", ""), ("ied", "y"), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""))
_DEGREES = (("er", ""), ("est", ""), ("er", "e"), ("est", "e"))
_LAST_LETTERS = frozenset(ending[-1] for ending, _ in _PLURALS + _VERB_FORMS + _DEGREES)


class Entry(NamedTuple):
    """How often a spelling is each class of word: WordNet's senses plus their tagged uses. All 0 if unknown."""

    lemma: str
    noun: int
    verb: int
    adjective: int
    adverb: int


@cache
def _facts() -> dict[str, dict[str, str]]:
    """`words` maps a lemma to its four counts and then its noun senses; the other tables hold irregular forms."""
    return json.loads(gzip.decompress(files(__package__).joinpath("wordnet.json.gz").read_bytes()))


def _count(word: str, word_class: int) -> int:
    facts = _facts()["words"].get(word)
    return int(facts.split(" ", 4)[word_class]) if facts else 0


def _base(word: str, word_class: int, table: str, endings: tuple[tuple[str, str], ...]) -> tuple[int, str]:
    """The commonest lemma of that class that the word can be a form of, and its count."""
    facts = _facts()
    bases = [word, facts[table][word]] if word in facts[table] else [word]
    if len(word) > 3 and word[-1] in _LAST_LETTERS and not word.endswith("ss"):
        bases += [word.removesuffix(ending) + rest for ending, rest in endings if word.endswith(ending)]
    best = 0, 0, word
    for base in bases:
        if base in facts["words"]:
            best = max(best, (_count(base, word_class), -len(base), base))
    return best[0], best[2]


@lru_cache(maxsize=200_000)
def look_up(word: str) -> Entry:
    """`word` is in lower case."""
    if word.endswith("'s") and len(word) > 2:
        return Entry(look_up(word[:-2]).lemma, 1, 0, 0, 0)
    noun, singular = _base(word, _NOUN, "noun", _PLURALS)
    verb, infinitive = _base(word, _VERB, "verb", _VERB_FORMS)
    adjective, _ = _base(word, _ADJECTIVE, "adj", () if noun else _DEGREES)
    if noun and word.endswith("ing") and infinitive != word:
        verb //= 8  # the verb's count covers all its forms, and the noun's only this one
    lemma = singular if noun and (word.endswith("s") or noun >= verb) else infinitive if verb > adjective else word
    if not noun + verb + adjective and len(word) > 3 and word[-1] == "s" and word[-2] not in "sui":
        lemma = word[:-1]
    return Entry(lemma, noun, verb, adjective, _count(word, _ADVERB))


def first_sense(lemma: str) -> int | None:
    """The usual noun sense. Sharing any sense at all is right less than half the time."""
    facts = _facts()["words"].get(lemma, "").split(" ", 5)
    if len(facts) < 5 or int(facts[_NOUN]) < max(map(int, facts[1:4])):
        return None
    # "Adult female" is WordNet's synonym of "woman"; a cluster's name leaves "adult" out.
    adult = _facts()["words"].get(f"adult {lemma}")
    return int(adult.split()[4] if adult else facts[4])


def is_word_of_its_own(word: str) -> bool:
    """True of "windows", "glasses" and "aids": inflections that WordNet also lists with another meaning."""
    return look_up(word).lemma != word and _count(word, _NOUN) > 0
