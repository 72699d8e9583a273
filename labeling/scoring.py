"""f1 to f5 and relevance, and the companion figures that show when they are gamed."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from labeling import grams
from labeling.arrays import invert, lists_of, take
from labeling.collection import Collection, Phrase
from labeling.documents import Clusters, Documents, Part, Texts, parts, understand
from labeling.errors import InputError
from labeling.phrases import Profile
from labeling.settings import Settings

MEASURES = ("f1", "f2", "f3", "f4", "f5", "relevance")


class Scores(NamedTuple):
    f1: float = 0.0  # comprehensibility
    f2: float = 0.0  # descriptiveness
    f3: float = 0.0  # discriminative power
    f4: float = 0.0  # uniqueness
    f5: float = 0.0  # non-redundancy
    relevance: float = 0.0


@dataclass(frozen=True)
class ClusterScores:
    group: str | None
    id: str | None
    size: int
    phrases: list[tuple[str, Scores]]
    scores: Scores
    random_relevance: float  # of three words drawn from its documents
    name_coverage: float  # the share of its documents that hold a phrase of its name
    name_match: float | None  # F1 of its name's words against people's name for most of its documents


@dataclass(frozen=True)
class Report:
    """Means over clusters, then over groups."""

    f1: float
    f2: float
    f3: float
    f4: float
    f5: float
    relevance: float
    random_relevance: float
    name_coverage: float
    name_match: float | None
    clusters: float  # per group
    coverage: float  # the share of documents in a cluster
    overlap: float  # memberships per clustered document
    language: str
    per_cluster: list[ClusterScores]

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "per_cluster"}


def score(
    clustering: Clusters,
    texts: Texts,
    *,
    query: str = "",
    language: str | None = None,
    weights: Sequence[float] = (1, 1, 1, 1, 1),
    synonyms: Sequence[Sequence[str]] = (),
) -> Report:
    """Score the names of a clustering as they are. The arguments are those of `enhance`; `weights` are f1's to f5's."""
    if len(weights) != 5 or not all(0 <= weight < math.inf for weight in weights) or not any(weights):
        raise InputError(f"weights must be five numbers, none negative and not all 0, not {list(weights)}")
    given, documents = understand(clustering, texts, query, language)
    groups, coverage, overlap, language = [], [], [], "english"
    for part in parts(given, documents, synonyms):
        groups.append(list(_score_part(part, documents, weights)))
        clustered = len(frozenset().union(*part.members))
        coverage.append(clustered / len(part.ids))
        overlap += [sum(map(len, part.members)) / clustered] if clustered else []
        language = part.collection.language
    named = [group for group in groups if group]
    matches = [[one.name_match for one in group if one.name_match is not None] for group in named]
    return Report(
        *_mean([_mean([one.scores for one in group]) for group in named]),
        random_relevance=_average(fmean(one.random_relevance for one in group) for group in named),
        name_coverage=_average(fmean(one.name_coverage for one in group) for group in named),
        name_match=_average(fmean(group) for group in matches if group) if any(matches) else None,
        clusters=_average(map(len, groups)),
        coverage=_average(coverage),
        overlap=_average(overlap),
        language=language,
        per_cluster=[one for group in groups for one in group],
    )


def _average(values: Iterable[float]) -> float:
    return fmean(list(values) or [0])


def _mean(scores: Sequence[Scores]) -> Scores:
    return Scores(*map(fmean, zip(*scores, strict=True)))


def _score_part(part: Part, documents: Documents, weights: Sequence[float]) -> Iterable[ClusterScores]:
    collection = part.collection
    labels = [[collection.phrase(text) for text in cluster.labels if text.strip()] for cluster in part.clusters]
    scorer = Scorer(collection, part.members, labels, weights)
    for number, (cluster, label) in enumerate(zip(part.clusters, labels, strict=True)):
        phrases = [(phrase.text, scorer.score(number, at, label)) for at, phrase in enumerate(label)]
        holding = set().union(*(scorer.holders_within(number, phrase) for phrase in label))
        classes = Counter(name for document in cluster.documents for name in documents.classes.get(document, ()))
        yield ClusterScores(
            part.group,
            cluster.id,
            len(cluster.documents),
            phrases,
            _mean([scores for _, scores in phrases]),
            scorer.score(number, 0, [scorer.random_phrase(number)]).relevance,
            len(holding) / len(cluster.documents),
            _name_match(collection, ", ".join(cluster.labels), classes),
        )


def _name_match(collection: Collection, name: str, classes: Counter[str]) -> float | None:
    def words(text: str) -> set[str]:
        return {word for word in collection.phrase(text).content - collection.query_lemmas if word[0].isalpha()}

    theirs = words(max(sorted(classes), key=classes.__getitem__)) if classes else set()
    return 2 * len(theirs & words(name)) / (len(theirs) + len(words(name))) if theirs else None


class Scorer:
    """The five measures for the clusters of one group. docs/labels.md gives the formulas."""

    def __init__(
        self,
        collection: Collection,
        members: Sequence[frozenset[int]],
        labels: Sequence[Sequence[Phrase]],
        weights: Sequence[float],
    ) -> None:
        self.collection, self.members, self.weights = collection, members, weights
        settings = Settings()
        self.profiles = [Profile(collection, documents, settings) for documents in members]
        self.sizes = np.array([len(documents) for documents in members])
        self.clusters_of = invert(lists_of([list(documents) for documents in members]), collection.size)
        words = [frozenset().union(*(phrase.content for phrase in label)) for label in labels]
        self.label_sizes = np.array([len(content) for content in words])
        labels_with = defaultdict(list)
        for number, content in enumerate(words):
            for lemma in content:
                labels_with[lemma].append(number)
        self.labels_with = {lemma: np.array(numbers) for lemma, numbers in labels_with.items()}

    def score(self, number: int, at: int, label: Sequence[Phrase]) -> Scores:
        phrase, profile = label[at], self.profiles[number]
        judged, words = profile.judge(phrase), len(phrase.words)
        f1 = judged.is_noun_phrase * (0.5 if words == 1 else math.exp(-((words - 3) ** 2) / 8))
        f2 = f3 = 0.0
        if judged.holders:
            rivals, mentions = profile.survey.distinct, profile.survey.mentions
            if words <= grams.MAX_WORDS:
                rivals, mentions = rivals - 1, mentions - judged.holders
            f2 = max(0.0, 1 - mentions / rivals / judged.holders) if rivals else 1.0
            f3 = self._discrimination(number, phrase, judged.holders)
        meanings = [self.collection.meaning(other) for other in label]
        f5 = 1 - (meanings.count(meanings[at]) - 1) / max(len(label) - 1, 1)
        five = f1, f2, f3, self._uniqueness(number, phrase), f5
        return Scores(*five, sum(map(math.prod, zip(five, self.weights, strict=True))) / sum(self.weights))

    def _discrimination(self, number: int, phrase: Phrase, holders: int) -> float:
        counts = np.bincount(take(self.clusters_of, self.collection.holders(phrase)).items, minlength=len(self.sizes))
        ratios = np.minimum(1, counts / self.sizes / (holders / self.sizes[number]))
        return 1 - float(ratios.sum() - 1) / max(len(self.sizes) - 1, 1)

    def _uniqueness(self, number: int, phrase: Phrase) -> float:
        sharing = [self.labels_with[lemma] for lemma in phrase.content if lemma in self.labels_with]
        if not sharing:
            return 1.0
        shared = np.bincount(np.concatenate(sharing), minlength=len(self.sizes))
        shared[number] = 0
        jaccard = shared / (self.label_sizes + len(phrase.content) - shared)
        return 1 - float(jaccard.sum()) / max(len(self.sizes) - 1, 1)

    def holders_within(self, number: int, phrase: Phrase) -> frozenset[int]:
        holders = self.collection.holders(phrase)
        return frozenset(np.intersect1d(holders, self.profiles[number].documents, assume_unique=True).tolist())

    def random_phrase(self, number: int) -> Phrase:
        documents, starts = self.profiles[number].documents.tolist(), self.collection.text.starts
        random = Random(sum(documents))
        for document in random.sample(documents, min(len(documents), 20)):
            places = np.flatnonzero(self.collection.grams.at[starts[document] : starts[document + 1], 2] >= 0)
            if len(places):
                return self.collection.phrase_at(int(starts[document] + random.choice(places.tolist())), 3)
        return self.collection.phrase("")
