import csv
import gzip
import io
import json

import pandas as pd
import pytest

from tests.support import NEWS, named_sets, read_csv, refusal, run, stored, write_csv

ROWS = [
    row | {"id": f"{number:03}", "lead": row["lead"] + " Café’s “best”; it says." * (number % 9 == 0)}
    for number, row in enumerate(NEWS[:60])
]


def delimited(separator=",", rows=ROWS, above="", header=str):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([map(header, rows[0]), *(row.values() for row in rows)])
    return above + text.getvalue()


def saved(method, **options):
    file = io.BytesIO()
    getattr(pd.DataFrame(ROWS), method)(file, index=False, **options)
    return file.getvalue()


FILES = {
    "semicolons.csv": delimited(";").encode("cp1252"),
    "bom.csv": delimited().encode("utf-8-sig"),
    "unicode.tsv": delimited("\t").encode("utf-16"),
    "titled.csv": delimited(above="Export of 3 May\r\n\r\n").encode(),
    "hinted.csv": delimited(";", above="sep=;\r\n").encode(),
    "gaps.csv": (delimited() + ",,,,,\r\n\r\n").encode(),
    "UPPER.CSV": delimited(header=lambda name: f" {name.upper()}").encode(),
    "fenced.csv": f"```csv\n{delimited()}```\n".encode(),
    "padded.csv": delimited().replace("plant", "plant\0").encode(),
    "array.jsonl": json.dumps(ROWS, indent=1).encode(),
    "packed.csv.gz": gzip.compress(delimited().encode()),
    "lines.jsonl": "\n\n".join(map(json.dumps, ROWS)).encode(),
    "list.json": json.dumps(ROWS).encode(),
    "wrapped.json": json.dumps({"count": 60, "items": ROWS}).encode(),
    "book.xlsx": saved("to_excel", startrow=2, startcol=1),
    "table.parquet": saved("to_parquet"),
}


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    run("cluster", write_csv(folder / "clean.csv", ROWS), "--out", folder)
    assert stored(folder, "config.json")["text"] == ["headline", "lead"]
    assert [row["id"] for row in read_csv(folder / "documents.csv")][7] == "007"
    return named_sets(folder)


@pytest.mark.parametrize("name", FILES)
def test_a_file_as_people_save_it_gives_the_clean_result(name, expected, tmp_path):
    (tmp_path / name).write_bytes(FILES[name])
    run("cluster", tmp_path / name, "--out", tmp_path / "out")
    assert named_sets(tmp_path / "out") == expected
    assert "Café’s “best”" in (tmp_path / "out/documents.csv").read_text("utf-8")


def test_lines_and_a_folder_of_texts(tmp_path):
    texts = [row["lead"] for row in ROWS]
    (tmp_path / "all.txt").write_text("\n".join(texts), "utf-8")
    (tmp_path / "texts").mkdir()
    for number, text in enumerate(texts):
        (tmp_path / f"texts/{number:02}.txt").write_text(text, "utf-8")
    for source in ("all.txt", "texts"):
        run("cluster", tmp_path / source, "--out", tmp_path / f"{source}-out")
    lines, folder = (read_csv(tmp_path / f"{source}-out/documents.csv") for source in ("all.txt", "texts"))
    assert [row["name"] for row in lines] == [row["name"] for row in folder] and folder[3]["id"] == "03.txt"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.csv", b"", "holds no documents"),
        ("header.csv", b"id,text\n", "holds no documents"),
        ("twice.csv", b"id,text\n1,red car\n1,blue car\n", "'1' is used 2 times"),
        ("numbers.csv", b"a,b\n1,2\n3,4\n", "no column holds text"),
        ("quote.csv", b'id,text\n1,"red car\n2,blue car\n3,green car\n', "never closed"),
        ("ragged.csv", b"id,text\n1,red car\n2,blue car\n3,old car\n4,a car\n5,green, fast car\n", "has 3 cells"),
        ("broken.jsonl", b'{"text": "a"}\n{"text": \n', "line 2"),
        ("binary.csv", bytes(range(256)) * 9, "--encoding"),
        ("cut.csv.gz", gzip.compress(b"text\n" * 99)[:-9], "not a whole gzip"),
        ("fake.xlsx", b"text\nred car\n", "not a readable spreadsheet"),
        ("fake.parquet", b"text", "not a readable Parquet"),
        ("model.pkl", b"x", "cannot tell the format"),
    ],
)
def test_a_bad_file_gets_one_line_and_leaves_nothing(name, content, cause, tmp_path, capsys):
    (tmp_path / name).write_bytes(content)
    assert cause in refusal(capsys, "cluster", tmp_path / name, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        (lambda at: "", "needs labels"),
        (lambda at: ["Bills", " bills"][at % 2], "the same label"),
        (str, "no two documents"),
    ],
)
def test_labels_that_cannot_guide_a_search(label, cause, tmp_path, capsys):
    path = write_csv(tmp_path / "in.csv", [row | {"label": label(at)} for at, row in enumerate(ROWS)])
    assert cause in refusal(capsys, "tune", path, "--out", tmp_path / "out")


def test_group_and_query_apply_only_to_search_results(tmp_path):
    tickets = [{"group": "ab"[at % 2], "query": row["lead"]} for at, row in enumerate(ROWS)]
    results = [{"group": "ab"[at % 2], "query": "ab"[at % 2], "text": row["lead"]} for at, row in enumerate(ROWS)]
    for name, rows, wanted in (("tickets", tickets, (["query"], None)), ("results", results, (["text"], "group"))):
        run("cluster", write_csv(tmp_path / f"{name}.csv", rows), "--out", tmp_path / name)
        config = stored(tmp_path / name, "config.json")
        assert (config["text"], config["group"]) == wanted


def test_the_language_is_detected(tmp_path):
    texts = [f"Jeg vil gjerne vite om det er {thing} i dag, og hva du har" for thing in ("regn", "sol", "snø", "vind")]
    run("cluster", write_csv(tmp_path / "in.csv", [{"text": text} for text in texts]), "--out", tmp_path)
    assert stored(tmp_path, "config.json")["language"] == "norwegian"
