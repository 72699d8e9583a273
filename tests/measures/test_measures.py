import json
import random
import subprocess
import sys
from statistics import fmean

import pytest

from ctc_ray.measures.labelled import labelled
from ctc_ray.measures.reuse import longest_shared_phrases
from labeling.arrays import lists_of
from tests import oracles
from tests.support import SHARED, needs_shared


def random_case(seed):
    rng = random.Random(seed)
    size = rng.randint(2, 25)
    clusters = [rng.sample(range(size), rng.randint(1, min(size, 6))) for _ in range(rng.randint(0, 9))]
    labels = [tuple(rng.sample("abcde", rng.choice([0, 1, 1, 1, 2, 3]) if row else 1)) for row in range(size)]
    return clusters, labels, [row for row in range(size) if labels[row]]


@pytest.mark.parametrize("seed", range(150))
def test_bcubed_equals_brute_force(seed):
    clusters, labels, rows = random_case(seed)
    expected = oracles.bcubed(clusters, {row: set(labels[row]) for row in rows})
    assert labelled(labels, rows).bcubed(lists_of(clusters)) == pytest.approx(expected)


@needs_shared
@pytest.mark.parametrize("seed", range(5))
def test_bcubed_equals_the_reference_tool(seed, tmp_path):
    clusters, labels, rows = random_case(seed)
    (tmp_path / "corpus.jsonl").write_text("\n".join(json.dumps({"id": str(row)}) for row in range(len(labels))))
    (tmp_path / "answers.json").write_text(json.dumps({row: labels[row] for row in rows}))
    (tmp_path / "c.json").write_text(json.dumps({"clusters": [{"documents": list(map(str, one))} for one in clusters]}))
    printed = subprocess.check_output([sys.executable, SHARED / "tools/score", tmp_path, tmp_path / "c.json"])
    assert labelled(labels, rows).bcubed(lists_of(clusters)).mean() == pytest.approx(float(printed), abs=1e-4)


def test_a_thin_sample_does_not_reward_splitting():
    rng = random.Random(0)
    labels = [(str(story),) for story in range(250) for _ in range(rng.choice([2, 3, 3, 4, 8]))]
    alone, samples = lists_of([]), [rng.sample(range(len(labels)), 100) for _ in range(20)]
    true = labelled(labels, range(len(labels))).bcubed(alone).mean()
    plain, corrected = (
        fmean(labelled(labels, rows, rate=rate).bcubed(alone).mean() for rows in samples)
        for rate in (1, 100 / len(labels))
    )
    assert plain > true + 0.35
    assert corrected == pytest.approx(true, abs=0.08)


def test_the_copenhagen_example():
    obama, draft = (f"international-politics-climate-{topic}-copenhagen" for topic in ("obama", "draft"))
    truth = labelled([(obama,), (obama,), (draft,), (draft,)], range(4), "-")
    assert truth.levels(lists_of([[0, 1, 2]])).precision.tolist() == [0, 1, 0, 0, 0, 0]
    assert truth.levels(lists_of([[0, 1]])).precision.tolist() == [1, 0, 0, 0, 0, 0]
    assert truth.levels(lists_of([[0, 2]])).precision.tolist() == [0, 0, 0, 0, 0, 1]
    assert truth.levels(lists_of([[0, 1], [1, 0], [2, 3]])).fitness == pytest.approx(1.1)


@pytest.mark.parametrize("seed", range(150))
def test_the_papers_measures_equal_brute_force(seed):
    rng, (clusters, labels, rows) = random.Random(seed), random_case(seed)
    parts = rng.choice([1, 3, 5])
    tags = {row: rng.sample("abcdefg"[: parts + 2], parts) for row in rows}
    truth = labelled([("/".join(tags[row]),) if row in tags else () for row in range(len(labels))], rows, "/")
    levels = truth.levels(lists_of(clusters))
    precision, recall, fitness = oracles.paper_measures(clusters, {row: frozenset(tags[row]) for row in rows}, parts)
    assert [*levels.precision, *levels.recall, levels.fitness] == pytest.approx([*precision, *recall, fitness])


def test_the_longest_shared_phrase_needs_two_documents_and_one_sentence():
    clusters = [["A b c d. E f", "x B C D e f", "q r s t u q r s t u"], ["one", "two"], []]
    assert [phrase.lower() for phrase in longest_shared_phrases(clusters)] == ["b c d", "", ""]
