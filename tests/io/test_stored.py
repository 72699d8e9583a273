"""What format 1 wrote must open whole in every release. Never regenerate the folder `format1`."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support import named_sets, refusal, run, stored

FIRST = Path(__file__).with_name("format1")
CORPUS = FIRST / "corpus.csv"


def test_a_configuration_keeps_every_value(tmp_path):
    run("cluster", CORPUS, "--config", FIRST / "config.json", "--out", tmp_path)
    old, new = stored(FIRST, "config.json"), stored(tmp_path, "config.json")
    assert old.pop("parameters").items() <= new.pop("parameters").items()
    assert old.items() <= new.items()


def test_a_model_gives_its_documents_their_clusters(tmp_path):
    run("assign", FIRST, CORPUS, "--out", tmp_path)
    assert named_sets(tmp_path)[: len(named_sets(FIRST))] == named_sets(FIRST)


def test_a_run_resumes_without_repeating_itself(tmp_path):
    shutil.copy(FIRST / "checkpoint.json", tmp_path)
    run("tune", CORPUS, "--resume", "--max-evaluations", 11, "--out", tmp_path)
    assert stored(tmp_path, "summary.json")["evaluations_per_node"] == {"this machine": 3}


@pytest.mark.parametrize(
    ("name", "command"), [("config.json", ["cluster", CORPUS, "--config"]), ("clusters.json", ["relabel"])]
)
def test_a_later_format_asks_for_an_upgrade(name, command, tmp_path, capsys):
    (tmp_path / name).write_text(json.dumps(stored(FIRST, name) | {"format": 2}))
    assert "upgrade ctc-ray" in refusal(capsys, *command, tmp_path / name, "--out", tmp_path / "out")
