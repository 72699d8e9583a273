import random
import unicodedata

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from ctc_ray import CompactTrieClustering, InputError
from ctc_ray.clustering.consensus import consensus
from ctc_ray.index.neighbours import nearest, quantise, unit_rows
from ctc_ray.index.views import rarity, weigh
from ctc_ray.search.space import make_space
from labeling.arrays import frozen, lists_of
from tests.support import LABELS, TEXTS, topical_texts


def agreement(truth, found):
    return adjusted_rand_score(truth, np.where(found < 0, -1 - np.arange(len(found)), found))


def test_the_default_finds_topics_and_stories():
    texts, topics = topical_texts(600, 8)
    assert agreement(topics, CompactTrieClustering().fit_predict(texts)) > 0.95
    assert agreement(LABELS, CompactTrieClustering().fit_predict(TEXTS)) > 0.7


@pytest.mark.parametrize("seed", range(12))
def test_any_configuration_ignores_row_order_and_keeps_copies_together(seed):
    rng, space = random.Random(seed), make_space("full", ["text"])
    config = space.config(tuple(gene.sample(rng) for gene in space.genes.values())).to_dict()
    texts = TEXTS[:120] + TEXTS[:10]
    order = rng.sample(range(len(texts)), len(texts))
    model, shuffled = (CompactTrieClustering(config).fit(rows) for rows in (texts, [texts[row] for row in order]))
    assert shuffled.names_ == model.names_
    assert shuffled.labels_.tolist() == model.labels_[order].tolist()
    assert model.labels_[120:].tolist() == model.labels_[:10].tolist()
    assert ((model.strengths_ > 0) == (model.labels_ >= 0)).all() and model.strengths_.max() <= 1


def test_a_group_is_clustered_as_if_it_were_alone():
    together = CompactTrieClustering().fit(TEXTS, groups=["a"] * 100 + ["b"] * 150)
    alone = CompactTrieClustering().fit(TEXTS[:100])
    assert together.labels_[:100].tolist() == alone.labels_.tolist()


@pytest.mark.parametrize("count", [5, 20, 50])
def test_n_clusters_steers(count):
    assert 0.8 * count <= len(CompactTrieClustering(n_clusters=count).fit(TEXTS).names_) <= count


def test_sparse_neighbours_are_the_true_nearest():
    rng = random.Random(0)
    terms = lists_of([rng.sample(range(80), rng.randint(1, 8)) for _ in range(300)])
    idf, frequency = rarity(terms, 300)
    vectors = frozen(weigh(terms, idf, frequency > 0))
    dense = np.zeros((300, 80))
    for row, held in enumerate(terms.rows()):
        dense[row, held] = idf[held] / np.linalg.norm(idf[held])
    cosines = dense @ dense.T - 2 * np.eye(300)
    assert nearest(vectors, 5)[1] == pytest.approx(-np.sort(-cosines)[:, :5], abs=1e-5)


def test_dense_neighbours_are_the_true_nearest_and_earlier_rows_win_ties():
    vectors = quantise(unit_rows(np.random.default_rng(0).integers(1, 5, (2000, 5))))
    true = np.argsort(9 * np.eye(2000) - vectors @ vectors.T, kind="stable")[:, :7]
    assert (nearest(frozen(vectors), 7)[0] == true).all()


def test_dense_neighbours_stay_accurate_past_the_exact_limit():
    rng = np.random.default_rng(0)
    vectors = quantise(
        unit_rows(rng.normal(size=(200, 16))[rng.integers(200, size=24_000)] + rng.normal(0, 0.4, (24_000, 16)))
    )
    true = -np.sort(-vectors[:300] @ vectors.T)[:, 1:6]
    assert np.isclose(nearest(frozen(vectors), 5)[1][:300], true).mean() > 0.95


@pytest.mark.parametrize("nodes", [200, 30_000])
def test_consensus_outvotes_noise(nodes):
    rng = np.random.default_rng(0)
    truth = rng.integers(10, size=nodes)
    votes = [np.where(rng.random(nodes) < 0.12, rng.integers(10, size=nodes), truth).astype(np.int32) for _ in range(9)]
    assert adjusted_rand_score(truth, votes[0]) < 0.85
    assert adjusted_rand_score(truth, consensus(votes, np.ones(nodes, np.float32))) > 0.99


def test_embeddings_join_what_words_cannot():
    texts, _ = topical_texts(200, 200)
    topics = np.arange(200) % 4
    vectors = np.eye(4, 16)[topics] + np.random.default_rng(0).normal(0, 0.05, (200, 16))
    model = CompactTrieClustering().fit(texts, embeddings=vectors)
    assert agreement(topics, model.labels_) > 0.9
    with pytest.raises(InputError, match="needs embeddings"):
        model.predict(texts)
    with pytest.raises(InputError, match="one row for each of 200"):
        CompactTrieClustering().fit(texts, embeddings=vectors[1:])


@pytest.mark.parametrize("config", ["default", "stc"])
@pytest.mark.parametrize("texts", [["one"], [""], ["", " ", "https://example.org/a"], ["?!", "..."], ["alpha", "beta"]])
def test_nothing_to_group_gives_no_clusters(texts, config):
    assert CompactTrieClustering(config).fit_predict(texts).tolist() == [-1] * len(texts)


@pytest.mark.parametrize("text", ["Printer is broken", "to be or not to be", "404", "😀"])
def test_identical_documents_are_one_named_cluster(text):
    model = CompactTrieClustering().fit([text] * 30)
    assert set(model.labels_) == {0} and model.names_[0] in text


@pytest.mark.parametrize(
    "texts",
    [
        [
            "北京今天的天气很好",
            "北京明天的天气不好",
            "北京的天气预报",
            "足球比赛开始了",
            "昨天的足球比赛很精彩",
            "足球比赛结束",
        ],
        [
            "東京の天気は晴れです",
            "東京の天気予報",
            "明日の東京の天気",
            "野球の試合が始まる",
            "野球の試合を見た",
            "昨日の野球の試合",
        ],
        ["🍕🍕 yum", "🍕 lunch", "more 🍕", "⚽ goal", "⚽ match", "late ⚽"],
        ["İSTANBUL ve", "istanbul bir", "İstanbul bu", "ISPARTA için", "ısparta ile", "Isparta çok"],
        ["café", unicodedata.normalize("NFD", "Café"), "CAFÉ", "<b>thé</b>", "th&eacute;", "Thé"],
    ],
)
def test_other_scripts_and_spellings(texts):
    model = CompactTrieClustering(language="turkish" if "ve" in texts[0] else None).fit(texts)
    assert agreement([0, 0, 0, 1, 1, 1], model.labels_) == 1
    assert not set("".join(model.names_)) & set("<>&\u200b")


def test_one_huge_document_among_small_ones():
    model = CompactTrieClustering().fit([*TEXTS, "spam eggs " * 200_000])
    assert agreement(LABELS, model.labels_[:-1]) > 0.6
