import json

import pandas as pd
import pytest

from tests.support import SHARED, named_sets, needs_shared, read_csv, refusal, run

TITLES = [
    "Baby food tips",
    "Baby food recipes",
    "Babies and food",
    "Food for babies",
    "Jazz club",
    "The jazz club",
    "Zero",
]
XML = "<searchresult><query>life</query>{}{}</searchresult>".format(
    "".join(f'<document id="{at}"><title>{title}</title></document>' for at, title in enumerate(TITLES)),
    """<group><title><phrase>Baby</phrase></title><document refid="0"/>
         <group><title><phrase>Recipes</phrase></title><document refid="1"/></group></group>
       <group><title><phrase>Babies</phrase></title><document refid="2"/><document refid="3"/></group>
       <group><title><phrase>Jazz</phrase></title><document refid="4"/><document refid="5"/></group>
       <group><title><phrase>Rest</phrase></title><document refid="6"/>
         <attribute key="other-topics"><value type="java.lang.Boolean" value="true"/></attribute></group>""",
)
NAMES, MEMBERS = ["Baby", "Babies", "Jazz"], [[0, 1], [2, 3], [4, 5]]
CARROT_3 = {
    "documents": [{"id": at, "title": title} for at, title in enumerate(TITLES)],
    "clusters": [{"phrases": [name], "documents": held} for name, held in zip(NAMES, MEMBERS, strict=True)]
    + [{"phrases": ["Rest"], "documents": [6], "attributes": {"other-topics": True}}],
}
CARROT_4 = {
    "clusters": [
        {"labels": [name], "documents": held, "clusters": []} for name, held in zip(NAMES, MEMBERS, strict=True)
    ]
}
TOPICS = [0, 0, 1, 1, 2, 2, -1]
BERTOPIC = pd.DataFrame({"Document": TITLES, "Topic": TOPICS, "Name": [f"{topic}_x_y" for topic in TOPICS]}).assign(
    Representation=[[NAMES[topic], "", ""] for topic in TOPICS], Representative_Docs=str(TITLES), Top_n_words="x - y"
)
FILES = {
    "three.xml": XML,
    "three.json": f"callback({json.dumps(CARROT_3)});",
    "four.json": json.dumps(CARROT_4),
    "bertopic.csv": BERTOPIC.to_csv(),
    "named.csv": pd.DataFrame({"text": TITLES, "Cluster": [[*NAMES, ""][topic] for topic in TOPICS]}).to_csv(
        index=False
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_is_read_as_it_stands_and_repaired(name, tmp_path):
    (tmp_path / name).write_text(FILES[name])
    (tmp_path / "request.json").write_text(json.dumps({"documents": [{"title": title} for title in TITLES]}))
    corpus = ["--corpus", tmp_path / "request.json"] * (name == "four.json")
    run("score", tmp_path / name, *corpus, "--csv", tmp_path / "scores.csv")
    assert [(row["name"], row["size"]) for row in read_csv(tmp_path / "scores.csv")] == [(one, "2") for one in NAMES]
    run("relabel", tmp_path / name, *corpus, "--out", tmp_path / "out")
    assert [(labels[0], "".join(sorted(held))) for _, labels, held in named_sets(tmp_path / "out")] == [
        ("Baby food", "0123"),
        ("Jazz club", "45"),
    ]
    assert "merge" in [row["rule"] for row in read_csv(tmp_path / "out/changes.csv")]


def test_score_never_invents_a_name(tmp_path, capsys):
    pd.DataFrame({"text": TITLES, "cluster": TOPICS}).to_csv(tmp_path / "k.csv")
    run("score", tmp_path / "k.csv", "--json")
    assert json.loads(capsys.readouterr().out)["f2"] == 0


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("entity.xml", '<!DOCTYPE a [<!ENTITY b "c">]>' + XML, "never expanded"),
        ("stranger.xml", XML.replace('refid="5"', 'refid="55"'), "'55'"),
        ("four.json", json.dumps(CARROT_4), "pass --corpus"),
        ("failure.json", '{"type": "BAD_REQUEST", "message": "No language"}', "No language"),
        ("topics.csv", "Topic,Count,Name,Representation\n0,3,0_a,['a']\n", "get_document_info"),
        ("later.json", '{"format": 2, "clusters": []}', "upgrade"),
        ("odd.json", '{"clusters": 3}', "not laid out"),
    ],
)
def test_a_bad_clustering_gets_one_line(name, content, cause, tmp_path, capsys):
    (tmp_path / name).write_text(content)
    assert cause in refusal(capsys, "score", tmp_path / name)


@needs_shared
def test_carrot2s_own_files_agree(capsys):
    folder, figures = SHARED / "data/formats", []
    for files in (["carrot2-3.xml"], ["carrot2-3.json"], ["carrot2-4-response.json", "carrot2-4-request.json"]):
        run("score", folder / files[0], *(["--corpus", folder / files[1]] if files[1:] else []), "--json")
        figures.append(json.loads(capsys.readouterr().out) | {"system": ""})
    assert figures[0] == figures[1] == figures[2] and figures[0]["clusters"] == 5
