"""One group's documents, prepared for naming and for scoring names."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from labeling import grams
from labeling.arrays import Array, Lists, frozen, group_by
from labeling.language import lexicon
from labeling.language.tags import Use, is_noun_phrase, tag
from labeling.language.tokens import PAUSE, SENTENCE, Tokens, tokenise
from labeling.language.words import ENGLISH_STOP_WORDS, STOP_MARK, is_stop_word, lower, stem_keys, vocabulary

_USES_READ = 12  # of a phrase, when tagging it
_DOCUMENTS_COMPARED = 50

type Meaning = tuple[str | int, ...]


class Phrase(NamedTuple):
    text: str
    words: tuple[str, ...]  # as spelled
    lemmas: tuple[str, ...]

    @property
    def content(self) -> frozenset[str]:
        return frozenset(lemma for lemma in self.lemmas if lemma[0] != STOP_MARK)


@lru_cache(maxsize=200_000)
def _english_lemma(spelling: str) -> str:
    word = lower(spelling, "english")
    return STOP_MARK + word if is_stop_word(spelling, word, ENGLISH_STOP_WORDS) else lexicon.look_up(word).lemma


class Collection:
    """`tokens` holds `fields` texts for each document. Documents are known by their position."""

    def __init__(
        self, tokens: Tokens, language: str, query: str = "", fields: int = 1, synonyms: Sequence[Sequence[str]] = ()
    ) -> None:
        self.tokens, self.language, self.query = tokens, language, query
        self.has_lexicon = language == "english"
        self._phrases: dict[str, Phrase] = {}
        self._holders: dict[tuple[str, ...], Array] = {}
        words = vocabulary(self._lemmas(tokens.spellings))
        self._numbers = words.numbers
        self.query_lemmas = self.phrase(query).content
        roles = np.where(words.is_stop, grams.STOP, grams.CONTENT).astype(np.uint8)
        roles[[number for lemma, number in self._numbers.items() if lemma[0].isdigit() and lemma[-1].isdigit()]] = (
            grams.NUMBER
        )
        roles[[self._numbers[lemma] for lemma in self.query_lemmas if lemma in self._numbers]] = grams.QUERY
        gaps = np.append(tokens.spans.gaps, np.uint8(SENTENCE))
        starts = tokens.spans.text_starts[::fields].copy()
        self.text = frozen(grams.Text(words.word_of_form[tokens.forms], tokens.forms, gaps, starts, roles))
        self.grams = grams.number_grams(self.text)
        self.size = len(starts) - 1
        self._own_synonyms: dict[tuple[str, ...], str] = {}
        for equal in synonyms:
            keys = [self._content_in_order(self.phrase(text)) for text in equal]
            linked = {self._own_synonyms[key] for key in keys if key in self._own_synonyms}
            keys += [key for key, mark in self._own_synonyms.items() if mark in linked]
            self._own_synonyms.update(dict.fromkeys(keys, f"={equal[0]}"))

    def _lemmas(self, spellings: Sequence[str]) -> list[str]:
        return list(map(_english_lemma, spellings)) if self.has_lexicon else stem_keys(spellings, self.language)

    def phrase(self, text: str) -> Phrase:
        if text not in self._phrases:
            tokens = tokenise([text])
            words = tuple(tokens.spellings[form] for form in tokens.forms.tolist())
            self._phrases[text] = Phrase(text, words, tuple(self._lemmas(words)))
        return self._phrases[text]

    def phrase_at(self, token: int, length: int) -> Phrase:
        text = self.tokens.quote(token, length)
        if text not in self._phrases:
            words = tuple(self.tokens.spellings[form] for form in self.tokens.forms[token : token + length].tolist())
            self._phrases[text] = Phrase(text, words, tuple(self._lemmas(words)))
        return self._phrases[text]

    def numbers(self, phrase: Phrase) -> Array:
        """The phrase's lemmas as the text numbers them; −1 matches nothing."""
        return np.array([self._numbers.get(lemma, -1) for lemma in phrase.lemmas] or [-1], np.int32)

    @cached_property
    def _tokens_of_lemma(self) -> Lists:
        return group_by(self.text.lemmas.copy(), len(self._numbers))

    def holders(self, phrase: Phrase) -> Array:
        """The documents that hold the phrase, rising."""
        if phrase.lemmas not in self._holders:
            numbers, found = self.numbers(phrase), np.empty(0, np.int32)
            if numbers.min() >= 0:
                rarest = int(self.grams.frequency[numbers].argmin())
                found = grams.holders_among(self.text, self._tokens_of_lemma.row(numbers[rarest]), rarest, numbers)
            self._holders[phrase.lemmas] = found
        return self._holders[phrase.lemmas]

    def tags(self, phrase: Phrase, places: Array) -> str:
        """A letter for each word's class, judged by its uses at these places. Without a lexicon, N or P."""
        if not self.has_lexicon:
            return "".join("P" if lemma[0] == STOP_MARK else "N" for lemma in phrase.lemmas)
        read = places[:: len(places) // _USES_READ + 1].tolist()
        return "".join(tag(word, [self._use(place + at) for place in read]) for at, word in enumerate(phrase.words))

    def is_noun_phrase(self, tags: str) -> bool:
        return is_noun_phrase(tags) if self.has_lexicon else tags[:1] == tags[-1:] == "N"

    def _use(self, token: int) -> Use:
        forms, gaps, spellings = self.text.forms, self.text.gaps, self.tokens.spellings
        before = spellings[forms[token - 1]] if gaps[token] < PAUSE else ""
        return before, spellings[forms[token]], spellings[forms[token + 1]] if gaps[token + 1] < PAUSE else ""

    def _content_in_order(self, phrase: Phrase) -> tuple[str, ...]:
        return tuple(lemma for lemma in phrase.lemmas if lemma[0] != STOP_MARK)

    def meaning(self, phrase: Phrase) -> Meaning:
        """Equal for phrases that are inflections or synonyms of each other. The query's words go without saying."""
        content = self._content_in_order(phrase)
        said = tuple(lemma for lemma in content if lemma not in self.query_lemmas) or content
        whole = self._sense(content) or self._sense(said)
        return (whole,) if whole else tuple(self._sense((lemma,)) or lemma for lemma in said)

    def _sense(self, lemmas: tuple[str, ...]) -> str | int | None:
        if lemmas in self._own_synonyms:
            return self._own_synonyms[lemmas]
        sense = lexicon.first_sense(" ".join(lemmas)) if self.has_lexicon else None
        return None if sense is None else self._own_senses.get(sense, sense + 1)

    @cached_property
    def _own_senses(self) -> dict[int | None, str]:
        """The user's synonyms join WordNet's, rather than part a word from them."""
        return {lexicon.first_sense(" ".join(lemmas)): mark for lemmas, mark in self._own_synonyms.items()}

    def likeness(self, one: frozenset[int], other: frozenset[int], names: Sequence[Phrase]) -> float | None:
        """The mean cosine between two clusters' documents over that within them, their names aside.

        None when the documents are too few or too unlike each other to tell.
        """
        ignored = {number for name in names for number in self.numbers(name).tolist()}
        sums, within = [], []
        for documents in (one, other):
            total: Counter[int] = Counter()
            sample = sorted(documents)[:_DOCUMENTS_COMPARED]
            vectors = [vector for document in sample if (vector := self._vector(document, ignored))]
            for vector in vectors:
                total.update(vector)
            count = len(vectors)
            within.append((sum(value**2 for value in total.values()) - count) / max(count * (count - 1), 1))
            sums.append({lemma: value / count for lemma, value in total.items()})
        between = sum(value * sums[1].get(lemma, 0) for lemma, value in sums[0].items())
        if min(within) < 0.01:
            return 1.0 if between > 0.05 else None
        return between / (within[0] * within[1]) ** 0.5

    def _vector(self, document: int, ignored: set[int]) -> dict[int, float]:
        lemmas = np.unique(self.text.lemmas[self.text.starts[document] : self.text.starts[document + 1]][:300])
        lemmas = lemmas[self.text.roles[lemmas] == grams.CONTENT]
        idf = np.log(1 + self.size / self.grams.frequency[lemmas])
        vector = {
            lemma: value for lemma, value in zip(lemmas.tolist(), idf.tolist(), strict=True) if lemma not in ignored
        }
        norm = sum(value**2 for value in vector.values()) ** 0.5
        return {lemma: value / norm for lemma, value in vector.items()}
