"""A cluster's key phrases, and how good a name any phrase would be for it."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from labeling import grams
from labeling.collection import Collection, Phrase
from labeling.settings import Settings

_NOT_A_NOUN_PHRASE, _FRAGMENT, _VAGUE_PART, _LONE_WORD, _DANGLING = 0.35, 0.6, 0.85, 0.55, 0.3
_WORTH_SAYING = 0.12  # of the keywords' weight

# Nouns that say nothing until another noun completes them.
VAGUE = frozenset(
    """area article aspect center centre click com content detail example fact factor form home homepage info
    information issue item kind link list lot matter name number offer official online org page part percent place point
    problem product question resource result section selection service site sort stuff subject thing time today topic
    type use way web website welcome year day week month monday tuesday wednesday thursday friday saturday
    sunday""".split()
)


class Candidate(NamedTuple):
    phrase: Phrase
    weight: float
    holders: int  # among the cluster's documents
    tags: str
    is_noun_phrase: bool

    @property
    def is_bare(self) -> bool:
        """A lone verb, adjective or vague word, which tells a reader nothing."""
        content = self.phrase.content
        return len(content) == 1 and ("N" not in self.tags or content <= VAGUE) and "#" not in self.tags


class Profile:
    """What one set of documents says. Candidates are judged on demand, and once."""

    def __init__(self, collection: Collection, documents: frozenset[int], settings: Settings) -> None:
        self.collection, self.settings = collection, settings
        self.documents = np.array(sorted(documents), np.int32)
        self._judged: dict[str, Candidate] = {}
        self._spelled: dict[int, Candidate] = {}

    def _length_weight(self, words: int) -> float:
        if words < 2:
            return self.settings.single_term_boost * (_LONE_WORD if self.settings.optimal_length > 1 else 1.25)
        return math.exp(-((words - self.settings.optimal_length) ** 2) / 16)

    @cached_property
    def survey(self) -> grams.Survey:
        lengths = np.array([self._length_weight(words) for words in range(grams.MAX_WORDS + 1)])
        taste = grams.Taste(lengths, float(self.settings.word_boost), float(self.settings.keyword_boost))
        return grams.survey(self.collection.text, self.collection.grams, self.documents, taste)

    def keyness(self, *phrases: Phrase) -> float:
        lemmas = np.concatenate([self.collection.numbers(phrase) for phrase in phrases])
        return grams.keyness(self.survey.keywords, self.survey.shares, lemmas)

    def complement(self, name: Phrase) -> Phrase | None:
        """A second phrase that says much of what the name leaves unsaid, if there is one."""
        text, said = self.collection.text, self.collection.numbers(name)
        best, most = None, 0.0
        for bound, handle in self.key_phrases():
            if bound <= most:
                break
            lemmas = text.lemmas[handle // grams.MAX_WORDS :][: handle % grams.MAX_WORDS + 1]
            if not any(text.roles[lemma] == grams.CONTENT for lemma in set(lemmas.tolist()) & set(said.tolist())):
                candidate = self.spell(handle)
                if (
                    candidate.weight > most
                    and candidate.holders > max(1, len(self.documents) / 5)
                    and not candidate.is_bare
                ):
                    best, most = candidate.phrase, candidate.weight
        return best if best and self.keyness(name, best) - self.keyness(name) >= _WORTH_SAYING else None

    def key_phrases(self) -> Iterator[tuple[float, int]]:
        """Each key phrase's highest possible weight, falling, and its handle for `spell`."""
        return zip(self.survey.weights.tolist(), self.survey.phrases.tolist(), strict=True)

    def spell(self, handle: int) -> Candidate:
        """A key phrase, in the spelling that the cluster's documents use most."""
        if handle not in self._spelled:
            token, length = handle // grams.MAX_WORDS, handle % grams.MAX_WORDS + 1
            text = self.collection.text
            found = grams.occurrences(text, self.documents, text.lemmas[token : token + length].copy())
            phrase = self.collection.phrase_at(grams.usual_spelling(text, found[0], length)[0], length)
            if length > 1 and phrase.text.endswith(("'s", "’s")):
                phrase = self.collection.phrase(phrase.text[:-2])
            self._spelled[handle] = self.judge(phrase)
        return self._spelled[handle]

    def judge(self, phrase: Phrase) -> Candidate:
        if phrase.text not in self._judged:
            collection, length = self.collection, len(phrase.words)
            places, holders = grams.occurrences(collection.text, self.documents, collection.numbers(phrase))
            tags = collection.tags(phrase, places)
            is_noun_phrase, weight = collection.is_noun_phrase(tags), 0.0
            if holders and phrase.content - collection.query_lemmas:
                if length <= grams.MAX_WORDS:
                    anywhere = int(collection.grams.frequency[collection.grams.at[places[0], length - 1]])
                else:
                    anywhere = len(collection.holders(phrase))
                weight = grams.term_weight(holders, len(self.documents), anywhere, float(self.settings.word_boost))
                weight *= self._length_weight(length) * (1 if is_noun_phrase else _NOT_A_NOUN_PHRASE)
                if boost := float(self.settings.keyword_boost):
                    weight *= grams.keyword_factor(self.keyness(phrase), holders / len(self.documents), boost)
                is_cut = grams.usual_spelling(collection.text, places, length)[1]
                weight *= _FRAGMENT if is_cut or len(phrase.text) < 2 else 1
                weight *= _VAGUE_PART ** len(phrase.content & VAGUE) if collection.has_lexicon else 1
                weight *= _DANGLING if tags[-1] in "AR" and length > 1 else 1
            self._judged[phrase.text] = Candidate(phrase, weight, holders, tags, is_noun_phrase)
        return self._judged[phrase.text]
