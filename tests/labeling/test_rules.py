import random
import subprocess
import sys

import pytest

import labeling
from ctc_ray import CompactTrieClustering
from labeling import Cluster, Clustering, InputError, Settings
from tests.support import TEXTS


def repaired(clusters, rules, **options):
    """`clusters` maps names to texts. Gives each resulting name's texts, and the result."""
    texts = sorted({text for members in clusters.values() for text in members})
    given = Clustering([Cluster([name], members) for name, members in clusters.items()])
    result = labeling.enhance(given, {text: text for text in texts}, rules=rules, **options)
    return {cluster.name: set(cluster.documents) for cluster in result.clusters}, result


@pytest.mark.parametrize("names", [("Baby", "Babies"), ("Kids", "Children"), ("DVD", "DVDS"), ("Women", "Female")])
def test_the_papers_inflections_and_synonyms_merge(names):
    one, other = names
    clusters = {
        one: [f"Advice on {one} and more", f"All about {one} today", f"A shop for {one}"],
        other: [f"Advice about {other}", f"A guide to {other}"],
    }
    found, result = repaired(clusters, ["merge"])
    assert found == {one: {*clusters[one], *clusters[other]}}
    assert [(change.rule, change.before) for change in result.changes] == [("merge", names)]


OPPOSITES = [
    {
        "Windows": ["Install Windows on a laptop", "Windows laptop drivers", "Microsoft Windows laptop update"],
        "Window": ["A wooden window frame", "Paint the window frame", "Window frame and sill repair"],
    },
    {
        "Glasses": ["Reading glasses lenses", "Glasses lenses from an optician", "New lenses for glasses"],
        "Glass": ["Recycling glass bottles", "Bottles of blown glass", "Green glass bottles"],
    },
    {
        "AIDS": ["AIDS virus treatment", "The virus that causes AIDS", "AIDS virus research"],
        "Aid": ["Foreign aid budget", "Budget cuts hit aid", "Aid budget for famine"],
    },
    {
        "Jaguar cars": ["Jaguar cars for sale", "Used Jaguar cars", "Jaguar cars dealer"],
        "Jaguar cats": ["Jaguar cats hunt at night", "Wild jaguar cats", "Jaguar cats in Brazil"],
    },
]


@pytest.mark.parametrize("clusters", OPPOSITES)
def test_look_alikes_with_other_documents_stay_apart(clusters):
    assert repaired(clusters, ["merge"])[0] == {name: set(texts) for name, texts in clusters.items()}
    assert sorted(map(sorted, repaired(clusters, labeling.enhancing.RULES)[0].values())) == sorted(
        map(sorted, clusters.values())
    )


def test_a_doubtful_plural_merges_when_the_documents_agree():
    clusters = {"Windows": ["Wooden windows frame repair", "Paint windows and frame"], "Window": OPPOSITES[0]["Window"]}
    assert len(repaired(clusters, ["merge"])[0]) == 1


def test_own_synonyms():
    clusters = {"NYC": ["Hotels in NYC", "NYC subway"], "Big Apple": ["Visit the Big Apple", "Big Apple tours"]}
    assert len(repaired(clusters, ["merge"])[0]) == 2
    assert len(repaired(clusters, ["merge"], settings=Settings(synonyms=[["nyc", "big apple"]]))[0]) == 1


def test_a_vague_word_is_completed_from_the_documents():
    texts = ["A health center for women", "Our health center is open", "The center offers advice"]
    assert list(repaired({"Center": texts}, ["complete"])[0]) == ["Health center"]


def test_a_bare_verb_gets_the_query_when_no_noun_is_shared():
    assert list(repaired({"Adopt": ["We adopt them", "How to adopt"]}, ["complete"], query="beagle")[0]) == [
        "Beagle adopt"
    ]


def test_a_noun_that_is_also_a_verb_stays():
    texts = ["A review of the film", "The review was kind", "Read our review"]
    assert not repaired({"Review": texts}, ["complete"], query="film")[1].changes


def test_the_most_descriptive_synonym_is_chosen():
    texts = ["A car on the road", "Sell my car", "The car is red", "Her automobile"]
    assert list(repaired({"Automobile": texts}, ["choose"])[0]) == ["Car"]


def test_a_name_inside_another_goes_and_its_leftovers_become_other_topics():
    both = [f"Diagnosis & treatment of {illness}" for illness in ("flu", "gout", "acne", "mumps", "colds")]
    found, result = repaired({"Diagnosis & Treatment": both, "Treatment": [*both[:2], "Spa treatment"]}, ["remove"])
    assert found == {"Diagnosis & Treatment": set(both)} and result.other == ["Spa treatment"]
    apart = {"Diagnosis & Treatment": both, "Treatment": ["Spa treatment", "Water treatment"]}
    assert len(repaired(apart, ["remove"])[0]) == 2


def test_numbered_clusters_are_named_in_the_documents_spelling():
    texts = ["My iPhone died", "Is the iPhone dear?", "IPHONE", "Ask NASA", "NASA said no", "At NASA", "Nothing"]
    result = labeling.enhance([0, 0, 0, 1, 1, 1, -1], texts)
    assert {cluster.name: cluster.documents for cluster in result.clusters} == {
        "iPhone": tuple("012"),
        "NASA": tuple("345"),
    }
    assert result.other == ["6"]


@pytest.mark.parametrize("seed", range(8))
def test_nothing_is_lost_order_does_not_matter_and_a_second_pass_changes_nothing(seed):
    rng = random.Random(seed)
    texts = rng.sample(TEXTS, 150)
    given = CompactTrieClustering("stc", n_clusters=rng.choice([20, 80])).fit(texts).clustering()
    once = labeling.enhance(given, texts)
    clustered = {document for cluster in once.clusters for document in cluster.documents}
    assert once.changes and sorted([*clustered, *once.other], key=int) == list(map(str, range(150)))
    assert (
        labeling.enhance(Clustering(rng.sample(given.clusters, len(given.clusters))), texts).clusters == once.clusters
    )
    twice = labeling.enhance(once, texts)
    assert (twice.clusters, twice.changes) == (once.clusters, [])


def test_another_language_is_not_judged_by_english_wordnet(caplog):
    clusters = {"Kid": ["Kid er et nummer", "Hva er kid"], "Child": ["Child er en sang", "Jeg liker Child"]}
    assert len(repaired(clusters, ["merge"], language="norwegian")[0]) == 2
    assert "no lexicon for norwegian" in caplog.text


def test_cluster_numbers_as_spreadsheets_write_them():
    found = Clustering.from_assignments(["0", "0E+00", "０", 0.0, "−1", "n/a", float("nan")], list("abcdefg"))
    assert ([one.documents for one in found.clusters], found.other) == ([list("abcd")], list("efg"))
    with pytest.raises(InputError, match="'1-'"):
        Clustering.from_assignments([0, 1, 2, "1-"], list("abcd"))


def test_an_unknown_id_is_named():
    with pytest.raises(InputError, match="'x7'"):
        labeling.enhance({"clusters": [{"labels": ["A"], "documents": ["x7"]}]}, ["text"])


def test_labeling_stands_alone():
    script = """
import sys, labeling
labeling.score(labeling.enhance([0, 0], ["red car", "a red car"]), ["red car", "a red car"])
assert not {"ray", "ctc_ray"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True)
