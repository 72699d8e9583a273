import json
import random
from dataclasses import replace

import pytest

from ctc_ray import CompactTrieClustering
from ctc_ray.clustering.cache import Cache
from ctc_ray.clustering.named import NAMED, PAPER
from ctc_ray.clustering.pipeline import find_clusters
from ctc_ray.corpus import Corpus
from ctc_ray.index.group import Needs, index_corpus
from ctc_ray.search.space import make_space
from tests import oracles
from tests.support import EXAMPLE, SHARED, TEXTS, needs_shared, run, stored

EVERY_NODE = replace(PAPER, body_share=1.0, keep_single_words=True, keep_single_documents=True, max_base_clusters=10**5)


def cluster(corpus, config, language="none"):
    """The base clusters, as label: (rows, score), and the clusters as sets of rows."""
    (group,) = index_corpus(corpus, Needs(trie=True), language)
    found = find_clusters(group.index, [config], Cache())
    base, spellings, forms = found.base, group.tokens.spellings, group.tokens.forms
    labelled = {
        tuple(spellings[form] for form in forms[first : first + length]): (
            frozenset(group.rows[base.sets.row(members)].tolist()),
            score,
        )
        for first, length, score, members in zip(base.position, base.length, base.score, base.document_set, strict=True)
    }
    assert len(labelled) == len(base.position)
    return labelled, [frozenset(group.rows[rows].tolist()) for rows in found.clusters.rows()]


def test_figure_1():
    sequences = ["aa", "ab", "abab", "abc", "babb", "bc", "cbba", "cbbc"]
    whole = replace(EVERY_NODE, expansion="n-grams", gram_length=0)
    base, _ = cluster(Corpus({"text": [" ".join(sequence) for sequence in sequences]}), whole)
    assert {"".join(label): rows for label, (rows, _) in base.items()} == {
        **{sequence: {number} for number, sequence in enumerate(sequences)},
        **{"a": {0, 1, 2, 3}, "ab": {1, 2, 3}, "b": {4, 5}, "cbb": {6, 7}},
    }


@needs_shared
@pytest.mark.parametrize(
    ("name", "expansion"),
    [("suffixes", "suffixes"), ("ngrams_3", "n-grams"), ("midgrams", "half-grams"), ("range_0.3_0.7", "range")],
)
def test_base_clusters_equal_the_authors(name, expansion):
    rows = [json.loads(line) for line in (SHARED / "data/oracle/corpus.jsonl").read_text().splitlines()]
    expected = json.loads((SHARED / "data/oracle/base_clusters.json").read_text())[name]
    corpus = Corpus({field: [row[field] for row in rows] for field in ("headline", "lead")})
    base, _ = cluster(corpus, replace(EVERY_NODE, expansion=expansion, gram_length=3, range_min=0.3, range_max=0.7))
    assert len(base) == expected["total_nodes"]
    ours = {" ".join(label): {rows[row]["id"] for row in found} for label, (found, _) in base.items() if len(found) > 1}
    assert ours == {label: set(ids) for label, ids in expected["base_clusters"].items()}


@pytest.mark.parametrize("seed", range(400))
def test_every_stage_equals_brute_force(seed):
    rng = random.Random(seed)
    words, stop_words = (
        ["the", "of", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8"][: rng.randint(3, 10)],
        {"the", "of"},
    )
    stock = [tuple(rng.choices(words, k=rng.randint(1, 9))) for _ in range(6)]

    def sentences(count):
        return [
            rng.choice(stock)[rng.randint(0, 1) * -3 :]
            if rng.random() < 0.5
            else tuple(rng.choices(words, k=rng.randint(1, 6)))
            for _ in range(count)
        ]

    documents = [
        [sentences(rng.randint(0, 1)), sentences(rng.randint(2, 4))]
        for _ in range(rng.randint(4, 40 if seed % 10 == 0 else 12))
    ]
    corpus = Corpus(
        {name: [". ".join(map(" ".join, one[at])) for one in documents] for at, name in enumerate(("title", "body"))}
    )
    space = make_space("paper", ["title", "body"])
    config = replace(
        space.config(tuple(gene.sample(rng) for gene in space.genes.values())),
        min_documents=rng.randint(0, 5),
        score_min=rng.randint(0, 4),
        score_max=rng.randint(3, 5),
        max_base_clusters=rng.choice([3, 20, 100]),
        min_shared_words=rng.randint(0, 2),
        max_mean_frequency=rng.randint(5, 40),
    )
    paper = oracles.Paper(documents, stop_words)
    nodes = oracles.nodes([oracles.snippet(one, ["title", "body"], config) for one in documents], config)
    allowed = {
        label: (rows, paper.score(label, rows, config))
        for label, rows in nodes.items()
        if (config.keep_single_words or len(label) > 1) and (config.keep_single_documents or len(rows) > 1)
    }
    base, clusters = cluster(corpus, config, "english")
    assert base.items() <= allowed.items()
    best = sorted((score for _, score in allowed.values()), reverse=config.score_order == "highest")
    assert sorted(score for _, score in base.values()) == sorted(best[: config.max_base_clusters])
    assert len(set(clusters)) == len(clusters)
    assert set(clusters) == paper.clusters([(label, rows) for label, (rows, _) in base.items()], config)


@pytest.mark.parametrize("order", ["highest", "lowest"])
def test_the_top_cut_of_a_large_trie_keeps_the_best_scores(order):
    config = replace(EVERY_NODE, expansion="range", score_order=order, min_documents=0, max_share=1.0)
    corpus = Corpus({"text": TEXTS})
    every = sorted((score for _, score in cluster(corpus, config)[0].values()), reverse=order == "highest")
    kept = cluster(corpus, replace(config, max_base_clusters=700))[0]
    assert len(every) > 10_000
    assert sorted(score for _, score in kept.values()) == sorted(every[:700])


def test_stc_gives_overlapping_clusters_with_phrases_as_spelled():
    texts = [
        "The new iPhone case",
        "An iPhone case from NASA",
        "NASA rocket launch",
        "The NASA rocket",
        "Soup",
        "Tea",
        "Ice",
        "Figs",
    ]
    model = CompactTrieClustering("stc").fit(texts)
    members = {name: set(model.memberships_[:, [at]].nonzero()[0]) for at, name in enumerate(model.names_)}
    assert members == {"iPhone case": {0, 1}, "NASA rocket": {1, 2, 3}}


@pytest.mark.parametrize("name", NAMED)
def test_named_configurations_place_every_document(name, tmp_path):
    run("cluster", EXAMPLE, "--config", name, "--out", tmp_path)
    found = stored(tmp_path)
    clustered = {document for one in found["clusters"] for document in one["documents"]}
    assert sorted([*clustered, *found["other"]]) == sorted(f"n{number}" for number in range(1, 251))
    assert found["clusters"] and all(one["labels"][0] for one in found["clusters"])


def test_the_papers_label_lists_words_by_frequency(tmp_path):
    (tmp_path / "in.txt").write_text("red fox cub\nred fox cub den\nsoup\ntea\nice\nfigs")
    run("cluster", tmp_path / "in.txt", "--config", "stc", "--out", tmp_path / "out")
    assert stored(tmp_path / "out")["clusters"][0]["words"] == ["cub", "fox", "red"]
