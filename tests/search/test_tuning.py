import random
import signal
import subprocess
import sys
import time
from statistics import fmean

import numpy as np
import pytest

import ctc_ray
from ctc_ray.clustering.cache import Cache
from ctc_ray.clustering.named import NAMED
from ctc_ray.clustering.pipeline import find_clusters
from ctc_ray.index.group import Needs, index_corpus
from ctc_ray.io.frames import as_corpus
from ctc_ray.search.holdout import split_labels
from ctc_ray.search.space import make_space
from tests.support import (
    EXAMPLE,
    LABELS,
    NEWS,
    TEXTS,
    named_sets,
    read_csv,
    refusal,
    run,
    stored,
    topical_texts,
    write_csv,
)

SPACES = [("--space", "paper", "--preset", "ga200"), ("--space", "full")]


@pytest.mark.parametrize("space", SPACES)
def test_one_seed_gives_one_result(space, tmp_path):
    budget = [*space, "--max-evaluations", 400, "--seed", 3]
    shuffled = write_csv(tmp_path / "shuffled.csv", random.Random(0).sample(NEWS, len(NEWS)))
    run("tune", EXAMPLE, *budget, "--workers", 1, "--out", tmp_path / "one")
    run("tune", shuffled, *budget, "--workers", 2, "--out", tmp_path / "two")
    command = ["tune", EXAMPLE, *budget, "--address", "local", "--workers", 2, "--out", tmp_path / "ray"]
    subprocess.run([sys.executable, "-m", "ctc_ray", *map(str, command)], check=True)
    bare = write_csv(tmp_path / "bare.csv", [{key: row[key] for key in row if key != "label"} for row in NEWS])
    run("cluster", bare, "--config", tmp_path / "one/config.json", "--out", tmp_path / "again")
    for other in ("two", "ray", "again"):
        assert named_sets(tmp_path / other) == named_sets(tmp_path / "one")
    assert (
        read_csv(tmp_path / "one/history.csv")
        == read_csv(tmp_path / "two/history.csv")
        == read_csv(tmp_path / "ray/history.csv")
    )
    summary = stored(tmp_path / "ray", "summary.json")
    assert (summary["backend"], summary["evaluations"], len(read_csv(tmp_path / "ray/history.csv"))) == (
        "ray",
        400,
        400,
    )


def test_the_winner_beats_named_and_random_configurations_on_unseen_labels():
    stories = sorted(set(LABELS))[::2]
    fields = {name: [row[name] for row in NEWS] for name in ("headline", "lead")}
    seen = [label if label in stories else None for label in LABELS]
    tuned = ctc_ray.tune(fields, seen, space="paper", preset="ga200", progress=False)
    corpus = as_corpus(fields, [None if label in stories else label for label in LABELS])
    (unseen,) = split_labels(corpus, index_corpus(corpus, Needs(trie=True)), 0, 0)

    def quality(config):
        return unseen.everything.bcubed(find_clusters(unseen.group.index, [config], Cache()).clusters).mean()

    rng, space = random.Random(0), make_space("paper", list(fields))
    chance = fmean(quality(space.config(tuple(gene.sample(rng) for gene in space.genes.values()))) for _ in range(100))
    rivals = [quality(NAMED[name]) for name in ("zamir-etzioni", "moe-elgesem", "ga200", "ga5000")]
    assert quality(tuned.model.result_.recipe.configs[0]) > max(chance, *rivals)


def split_of(texts, labels, groups=None):
    corpus = as_corpus(texts, labels, groups)
    return corpus, split_labels(corpus, index_corpus(corpus, Needs(trie=False)), 0, 0.2)


def test_held_out_labels_never_reach_the_search():
    texts, topics = topical_texts(400, 5)
    _, (split,) = split_of(texts, topics)
    held = split.group.rows[split.everything.truth.documents[split.held_out]]
    spoiled = list(topics)
    for row in held:
        spoiled[row] = row % 5
    honest, misled = (ctc_ray.tune(texts, labels, max_evaluations=150, progress=False) for labels in (topics, spoiled))
    assert len(held) == 80
    assert honest.history.equals(misled.history) and honest.config == misled.config
    assert misled.summary["validation"] < 0.5 < 0.9 < honest.summary["validation"]


def test_small_stories_and_groups_are_held_out_whole():
    _, (split,) = split_of(TEXTS, LABELS)
    rows = split.group.rows[split.everything.truth.documents]
    held, kept = ({LABELS[row] for row in rows[mask]} for mask in (split.held_out, ~split.held_out))
    assert held and len(held & kept) <= 1  # only the story of 13 items is large enough to divide
    _, groups = split_of(TEXTS, LABELS, [row % 10 for row in range(250)])
    assert sorted(one.held_out.mean() for one in groups) == [0] * 8 + [1] * 2


def test_rows_drawn_at_random_are_told_from_whole_stories():
    rng, stories = random.Random(0), sorted(set(LABELS))[::3]
    by_row = [label if rng.random() < 1 / 3 else None for label in LABELS]
    by_story = [label if label in stories else None for label in LABELS]
    rates = [split_of(TEXTS, labels)[1][0].everything.truth.rate for labels in (by_row, by_story)]
    assert rates[0] < 0.45 and rates[1] > 0.8


def test_the_default_stands_when_nothing_beats_it():
    texts, topics = topical_texts(300, 4)
    tuned = ctc_ray.tune(texts, topics, max_evaluations=200, progress=False)
    assert tuned.config["parameters"] == NAMED["default"].to_dict()
    assert tuned.summary["validation"] == tuned.summary["held_out"]["default"]


def test_misleading_embeddings_cost_nothing():
    texts, topics = topical_texts(300, 6)
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(9, 16))[rng.integers(9, size=300)] + rng.normal(0, 0.1, (300, 16))
    plain, misled = (
        ctc_ray.tune(texts, topics, embeddings=given, max_evaluations=700, progress=False) for given in (None, vectors)
    )
    assert misled.summary["validation"] > plain.summary["validation"] - 0.01
    assert (misled.history.query("team == 1").embedding_weight == 0).all() and misled.history.team.any()


def test_few_labels_are_announced_and_not_validated(tmp_path, capsys):
    rows = [row | {"label": row["label"] * (at < 30)} for at, row in enumerate(NEWS)]
    run("tune", write_csv(tmp_path / "in.csv", rows), "--max-evaluations", 30, "--out", tmp_path / "out")
    assert "30 labels are too few" in capsys.readouterr().err
    assert stored(tmp_path / "out", "summary.json")["validation"] is None


def test_resuming_extends_a_budget_and_refuses_changes(tmp_path, capsys):
    run("tune", EXAMPLE, "--max-evaluations", 500, "--out", tmp_path / "whole")
    run("tune", EXAMPLE, "--max-evaluations", 170, "--out", tmp_path / "parts")
    again = ["--max-evaluations", 500, "--resume", "--out", tmp_path / "parts"]
    assert "seed was 0, and is now 1" in refusal(capsys, "tune", EXAMPLE, "--seed", 1, *again)
    assert "the corpus changed" in refusal(capsys, "tune", write_csv(tmp_path / "less.csv", NEWS[1:]), *again)
    run("tune", EXAMPLE, *again)
    assert stored(tmp_path / "parts", "summary.json")["evaluations_per_node"] == {"this machine": 330}
    for name in ("history.csv", "clusters.json", "config.json"):
        assert (tmp_path / "parts" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()


@pytest.mark.parametrize(("stop", "backend"), [(signal.SIGINT, []), (signal.SIGTERM, ["--address", "local"])])
def test_a_signal_writes_the_best_so_far_and_leaves_no_process(stop, backend, tmp_path):
    import psutil

    command = [sys.executable, "-m", "ctc_ray", "tune", EXAMPLE, "--patience", "9999", "--out", tmp_path, *backend]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("generation"))
        children = process.children(recursive=True)
        process.send_signal(stop)
        assert "--resume continues it" in process.stderr.read()
        assert process.wait() == 130
    assert stored(tmp_path, "summary.json")["evaluations"] > 0 and named_sets(tmp_path)
    time.sleep(1)
    assert not [child for child in children if child.is_running() and child.status() != psutil.STATUS_ZOMBIE]


def test_a_full_disk_leaves_the_last_checkpoint_whole(tmp_path):
    run("tune", EXAMPLE, "--max-evaluations", 50, "--out", tmp_path)
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    limit = len(before["checkpoint.json"]) + 100
    script = f"from resource import *; from ctc_ray.cli import *; setrlimit(RLIMIT_FSIZE, ({limit},) * 2); exit(main())"
    arguments = ["tune", EXAMPLE, "--max-evaluations", "300", "--resume", "--out", tmp_path]
    failed = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert failed.returncode == 1 and "File too large" in failed.stderr and "Traceback" not in failed.stderr
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before
