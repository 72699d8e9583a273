"""Corpora and shortcuts that many tests use."""

import csv
import json
import random
from pathlib import Path

import pytest

from ctc_ray.cli import main

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples/news.csv"
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.exists(), reason="the benchmark data is not beside the checkout")


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_csv(path, rows):
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


NEWS = read_csv(EXAMPLE)
TEXTS = [f"{row['headline']}. {row['lead']}" for row in NEWS]
LABELS = [row["label"] for row in NEWS]


def run(*arguments):
    assert main(list(map(str, arguments))) == 0


def refusal(capsys, *arguments):
    """The one line that a command fails with."""
    capsys.readouterr()
    assert main(list(map(str, arguments))) != 0
    (line,) = [line for line in capsys.readouterr().err.splitlines() if line.startswith("ctc-ray: ")]
    return line


def stored(folder, name="clusters.json"):
    return json.loads((folder / name).read_text("utf-8"))


def named_sets(folder):
    return [(one["id"], one["labels"], frozenset(one["documents"])) for one in stored(folder)["clusters"]]


def topical_texts(documents, topics, seed=0):
    """Texts that draw half their words from their topic's own vocabulary, and their topics."""
    rng = random.Random(seed)

    def words(count):
        return [
            "".join(rng.choices("bcdfghklmnprtvz", k=3)) + rng.choice("aou") + rng.choice("kmpx") for _ in range(count)
        ]

    common, own = words(300), [words(12) for _ in range(topics)]
    labels = [rng.randrange(topics) for _ in range(documents)]
    return [" ".join(rng.sample(rng.sample(own[label], 4) + rng.sample(common, 4), 8)) for label in labels], labels
