import math
import random
from statistics import fmean

import pytest

import labeling
from labeling import Cluster, Clustering

NOUNS = "table river engine garden doctor island".split()  # no two are synonyms, and each is its own lemma


def phrases_of(text):
    words = text.split()
    return {" ".join(words[at : at + n]) for n in range(1, 5) for at in range(len(words) - n + 1)}


def brute_force(phrase, own, clusters, texts):
    """f1 to f5, from the table in docs/labels.md."""

    def df(cluster, wanted):
        return sum(wanted in phrases_of(texts[int(document)]) for document in cluster.documents)

    def jaccard(cluster):
        theirs, ours = set(" ".join(cluster.labels).split()), set(phrase.split())
        return len(theirs & ours) / len(theirs | ours)

    others, words, held = [one for one in clusters if one is not own], len(phrase.split()), df(own, phrase)
    rivals = set().union(*(phrases_of(texts[int(document)]) for document in own.documents)) - {phrase}
    shares = [df(one, phrase) / len(one.documents) for one in others]
    return [
        0.5 if words == 1 else math.exp(-((words - 3) ** 2) / 8),
        held and max(0, 1 - fmean([df(own, rival) for rival in rivals] or [0]) / held),
        held and 1 - fmean([min(1, share * len(own.documents) / held) for share in shares] or [0]),
        1 - fmean(list(map(jaccard, others)) or [0]),
        1 - (own.labels.count(phrase) - 1) / max(len(own.labels) - 1, 1),
    ]


@pytest.mark.parametrize("seed", range(25))
def test_the_five_measures_equal_a_brute_force(seed):
    rng = random.Random(seed)

    def words(most):
        return " ".join(rng.choices(NOUNS, k=rng.randint(1, most)))

    texts, weights = [words(7) for _ in range(15)], [rng.random() for _ in range(5)]
    clusters = [
        Cluster([words(2) for _ in range(rng.randint(1, 3))], list(map(str, rng.sample(range(15), rng.randint(1, 8)))))
        for _ in range(rng.randint(1, 5))
    ]
    expected = [
        list(map(fmean, zip(*(brute_force(phrase, one, clusters, texts) for phrase in one.labels), strict=True)))
        for one in clusters
    ]
    five = list(map(fmean, zip(*expected, strict=True)))
    report = labeling.score(Clustering(clusters), texts, weights=weights)
    assert [report.f1, report.f2, report.f3, report.f4, report.f5] == pytest.approx(five)
    assert report.relevance == pytest.approx(fmean(five, weights))
    clustered = {document for one in clusters for document in one.documents}
    assert report.coverage == len(clustered) / 15
    assert report.overlap == sum(len(one.documents) for one in clusters) / len(clustered)


@pytest.mark.parametrize(
    ("name", "f1"),
    [
        ("history of jazz", 1),
        ("free download", math.exp(-1 / 8)),
        ("includes", 0),
        ("buy the", 0),
        ("very old", 0),
        ("", 0),
    ],
)
def test_only_noun_phrases_are_comprehensible(name, f1):
    assert labeling.score(Clustering([Cluster([name], ["0"])]), [f"It is a {name}."]).f1 == pytest.approx(f1)


def test_synonyms_and_inflections_in_one_name_are_redundant():
    assert labeling.score(Clustering([Cluster(["kids", "child", "toys"], ["0"])]), ["toys"]).f5 == pytest.approx(2 / 3)
