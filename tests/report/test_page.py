import json
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support import EXAMPLE, run, stored, topical_texts, write_csv

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture
def show():
    """Opens a report, and fails the test if it raises an error or asks for anything."""
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, chromium_sandbox=os.geteuid() != 0)

        def opened(folder, width=1280):
            page, address = (
                browser.new_page(viewport={"width": width, "height": 800}),
                (folder / "report.html").as_uri(),
            )
            page.on("pageerror", lambda error: faults.append(error))
            page.on("request", lambda request: request.url == address or faults.append(request.url))
            page.goto(address)
            return page

        yield opened
    assert not faults


@pytest.mark.parametrize("width", [1280, 375])
def test_a_tuned_report(show, width, tmp_path):
    run("tune", EXAMPLE, "--max-evaluations", 100, "--out", tmp_path)
    page, clusters = show(tmp_path, width), stored(tmp_path)["clusters"]
    assert page.inner_text("h1") == f"{len(clusters)} clusters in 250 documents"
    assert f"{stored(tmp_path, 'summary.json')['validation']:.2f}" in page.inner_text("#quality .winner")
    assert page.locator("#progress circle").count() == 100
    page.locator("#treemap button").first.click()
    page.wait_for_selector("details[open] mark")
    assert page.locator("details[open] li").count() == len(clusters[0]["documents"])
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.fill("#search", "BATTERY")
    assert 1 <= page.locator("details").count() < 5 and page.locator("#treemap button").count() < 5


def test_text_stays_text(show, tmp_path):
    markup = "</script><svg onload=document.title='run'>{{7*7}}"
    corpus = write_csv(
        tmp_path / "in.csv", [{"id": markup + end, "text": f"{markup} red car", "label": markup} for end in "ab"]
    )
    clustering = {"clusters": [{"labels": [markup], "documents": [markup + end for end in "ab"]}]}
    (tmp_path / "in.json").write_text(json.dumps(clustering))
    run("relabel", tmp_path / "in.json", "--corpus", corpus, "--out", tmp_path / "out")
    page = show(tmp_path / "out")
    page.click("summary")
    assert markup in page.inner_text("details li") and markup in page.inner_text("#changes")
    assert page.title() != "run" and not page.locator("svg").count()


def test_a_large_result_stays_small_and_says_what_it_left_out(show, tmp_path):
    texts, topics = topical_texts(20_000, 2000)
    rows = [{"text": text, "cluster": topic} for text, topic in zip(texts, topics, strict=True)]
    run("relabel", write_csv(tmp_path / "in.csv", rows), "--rules", "choose", "--out", tmp_path / "out")
    assert "smallest clusters are left out" in show(tmp_path / "out").inner_text("main")
    assert (tmp_path / "out/report.html").stat().st_size < 2_000_000
