import json
import subprocess
import sys
from collections import Counter

import pytest

from tests.support import EXAMPLE, NEWS, named_sets, read_csv, refusal, run, stored, write_csv


def test_help_imports_nothing_heavy():
    script = """
import sys, ctc_ray.cli
for command in ([], ["tune"], ["cluster"], ["assign"], ["relabel"], ["score"]):
    assert ctc_ray.cli.main([*command, "--help"]) == 0
assert not {"ray", "numba", "sklearn"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["cluster", "--config", "nothing"], "neither a file nor a named configuration"),
        (["cluster", "--text", "body"], "no column 'body'"),
        (["cluster", "--clusters", "0"], "at least 1"),
        (["cluster", "--language", "elvish"], "unknown language"),
        (["cluster", "--by", "paper:month"], "is not a date"),
        (["cluster", "--embeddings", "missing.npy"], "missing.npy"),
        (["cluster", "--bogus"], "--bogus"),
        (["tune", "--preset", "ga7"], "ga200 or ga5000"),
        (["tune", "--keep", "100"], "keep must be"),
        (["tune", "--max-time", "nan"], "max_time"),
        (["tune", "--resume"], "no run to resume"),
    ],
)
def test_a_bad_option_gets_one_line(arguments, cause, tmp_path, capsys):
    assert cause in refusal(capsys, *arguments, EXAMPLE, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_an_earlier_result_is_replaced_only_when_asked(tmp_path, capsys):
    run("tune", EXAMPLE, "--max-evaluations", 20, "--out", tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    assert "--overwrite" in refusal(capsys, "cluster", EXAMPLE, "--out", tmp_path)
    assert "would be overwritten" in refusal(
        capsys, "cluster", tmp_path / "documents.csv", "--out", tmp_path, "--overwrite"
    )
    run("cluster", EXAMPLE, "--out", tmp_path, "--overwrite")
    assert (tmp_path / "notes.txt").exists() and not (tmp_path / "summary.json").exists()


@pytest.mark.parametrize("config", ["default", "stc"])
def test_the_files_agree_with_each_other(config, tmp_path):
    run("cluster", EXAMPLE, "--config", config, "--by", "date:month", "--out", tmp_path)
    clusters, rows = {one["id"]: one for one in stored(tmp_path)["clusters"]}, read_csv(tmp_path / "documents.csv")
    assert [{key: row[key] for key in NEWS[0]} for row in rows] == NEWS
    for row in rows:
        holding = {name for name, cluster in clusters.items() if row["id"] in cluster["documents"]}
        assert {*row["cluster"].split(), *row["further_clusters"].split()} == holding
        assert (row["id"] in stored(tmp_path)["other"]) == (not holding)
    for line in read_csv(tmp_path / "clusters.csv"):
        members = [row for row in NEWS if row["id"] in clusters[line["cluster"]]["documents"]]
        assert {key: int(line[key]) for key in line if key[0] == "2" and line[key] != "0"} == Counter(
            row["date"][:7] for row in members
        )
        assert int(line["size"]) == len(members)


def test_the_longest_shared_phrase(tmp_path):
    texts = [
        "Police said the old bridge will close for repairs today",
        "The old bridge will close for repairs",
        "Old bridge",
    ]
    run(
        "cluster",
        write_csv(tmp_path / "in.csv", [{"text": text} for text in texts]),
        "--clusters",
        1,
        "--out",
        tmp_path,
    )
    assert read_csv(tmp_path / "clusters.csv")[0]["longest_shared_phrase"].lower() == texts[1].lower()


def test_assign_keeps_ids_and_edited_names_and_can_be_chained(tmp_path):
    newcomer = Counter(row["label"] for row in NEWS).most_common(1)[0][0]
    story, rest = ([row for row in NEWS if (row["label"] == newcomer) == side] for side in (True, False))
    old, new = [row for at, row in enumerate(rest) if at % 5], rest[::5]
    run("cluster", write_csv(tmp_path / "old.csv", old), "--out", tmp_path / "a")
    edited = stored(tmp_path / "a")
    edited["clusters"][0]["labels"] = ["My own name"]
    (tmp_path / "a/clusters.json").write_text(json.dumps(edited))
    run("assign", tmp_path / "a", write_csv(tmp_path / "new.csv", new + story[2:]), "--out", tmp_path / "b")
    run("assign", tmp_path / "b", write_csv(tmp_path / "last.csv", story[:2]), "--out", tmp_path / "c")
    known = [(name, labels) for name, labels, _ in named_sets(tmp_path / "a")]
    assert [(name, labels) for name, labels, _ in named_sets(tmp_path / "c")][: len(known)] == known
    before, after, last = (read_csv(tmp_path / name / "documents.csv") for name in "abc")
    homes = {(row["label"], row["cluster"]) for row in before if row["cluster"]}
    assert sum((row["label"], row["cluster"]) in homes for row in after) > 0.75 * len(new)
    topics = {row["cluster"] for row in after if row["label"] == newcomer} - {name for name, _ in known} - {""}
    assert {row["cluster"] for row in last} <= topics


def test_text_stays_text_in_spreadsheets_and_the_terminal(tmp_path, capsys):
    rows = [{"text": "=HYPERLINK(1) \x1b[31mred alert", "=note": value} for value in ("@SUM(A1)", "+1+x", "-5")]
    run("cluster", write_csv(tmp_path / "in.csv", rows), "--by", "=note", "--out", tmp_path)
    written = read_csv(tmp_path / "documents.csv")
    assert [row["'=note"] for row in written] == ["'@SUM(A1)", "'+1+x", "-5"] and written[0]["text"].startswith("'=")
    assert "'@SUM(A1)" in read_csv(tmp_path / "clusters.csv")[0]
    (tmp_path / "named.json").write_text(
        json.dumps({"clusters": [{"labels": ["\x1b[2J"], "documents": ["0", "1"]}] * 2})
    )
    run(
        "relabel",
        tmp_path / "named.json",
        "--corpus",
        tmp_path / "in.csv",
        "--rules",
        "merge",
        "--out",
        tmp_path / "out",
    )
    printed = capsys.readouterr().out
    assert "[2J" in printed and "\x1b" not in printed


def test_score_sets_clusterings_side_by_side(tmp_path, capsys):
    for config in ("default", "stc"):
        run("cluster", EXAMPLE, "--config", config, "--out", tmp_path / config)
    capsys.readouterr()
    run("score", tmp_path / "default", tmp_path / "stc/clusters.json", "--json", "--csv", tmp_path / "all.csv")
    default, stc = json.loads(capsys.readouterr().out)
    assert default["overlap"] == 1 < stc["overlap"] and default["bcubed_f"] > stc["bcubed_f"]
    assert default["relevance"] > default["random_relevance"]
    assert len(read_csv(tmp_path / "all.csv")) == default["clusters"] + stc["clusters"]
