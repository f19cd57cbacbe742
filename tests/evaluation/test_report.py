"""The report as headless Chromium shows it."""

import os
import re
import shutil
import subprocess
from html import unescape

import pytest

from spacy_hmm_perceptron.evaluation.metrics import compute_metrics
from spacy_hmm_perceptron.evaluation.report import render_report

from ..helpers import run_cli
from .helpers import make_predictions

HTML_INJECTION_PAYLOADS = [
    "<script>",
    "</script><script>document.body.remove()</script>",
    "<img/src=x>",
    "<!--",
    "{{7*7}}",
]


def render_dom(page, fragment=""):
    """The page's body after its script has run, without the scripts."""
    browser = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if browser is None:
        pytest.skip("chromium is not on PATH")
    options = ["--headless", "--disable-background-networking", "--dump-dom"]
    options.append(f"--user-data-dir={page.parent / 'profile'}")
    if os.name == "posix" and os.geteuid() == 0:
        options.append("--no-sandbox")
    command = [browser, *options, page.as_uri() + fragment]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
    return dom[dom.index("<body>") : dom.index('<script id="data"')]


def find_element(dom, tag, name):
    return re.search(rf'<{tag} id="{name}".*?</{tag}>', dom, re.DOTALL)[0]


def find_highlighted_words(dom):
    return list(map(unescape, re.findall("<mark>(.*?)</mark>", dom)))


def write_page(directory, result, title="report"):
    (page := directory / "report.html").write_bytes(
        render_report(result, compute_metrics(result), title).encode()
    )
    return page


def test_corpus_text_stays_text(tmp_path):
    (corpus := tmp_path / "train.tsv").write_text("a\tDT\n")
    run_cli("train", corpus, "--output", tmp_path / "model", "--tagger", "hmm")
    gold = tmp_path / "<b>gold.tsv"
    rows = [f"{word}\t<u>\n" for word in HTML_INJECTION_PAYLOADS]
    gold.write_text("".join(rows) + "\na\tDT\n" * 20)
    run_cli("evaluate", tmp_path / "model", gold, "--report", tmp_path / "report.html")
    dom = render_dom(tmp_path / "report.html")
    assert sorted(find_highlighted_words(dom)) == sorted(HTML_INJECTION_PAYLOADS)
    assert "&lt;b&gt;gold.tsv:1" in dom and "&lt;u&gt;" in dom
    assert not re.search("<script|<img|<u>|<b>gold", re.sub('title="[^"]*"', "", dom))
    assert not re.search(r"https?:|\bsrc=\"|<link", (tmp_path / "report.html").read_text("utf-8"))


def test_cells_lead_to_their_errors_and_confident_ones_come_first(tmp_path):
    rows = [
        ("fine", "ADJ", "ADJ", 1, 0.99),
        ("walk", "NOUN", "VERB", 2, 0.6),
        ("well", "ADV", "ADJ", 2, 0.95),
        ("run", "NOUN", "VERB", 2, 0.8),
    ]
    dom = render_dom(page := write_page(tmp_path, make_predictions(rows)))
    assert find_highlighted_words(dom) == ["well", "run", "walk"]
    assert find_element(dom, "table", "calibration").count('class="bar"') == 3
    (link,) = re.findall(r'title="NOUN tagged as VERB"[^>]*><a href="(.*?)">2<', dom)
    dom = render_dom(page, link)
    assert find_highlighted_words(dom) == ["run", "walk"] and "fine walk well <mark>run" in dom


def test_report_stays_small_with_a_thousand_labels(tmp_path):
    rows = [(f"w{i}", f"L{i % 1000}", f"L{(i * i + 1) % 1000}", 1, 0.5) for i in range(20_000)]
    dom = render_dom(page := write_page(tmp_path, make_predictions(rows, "tag")))
    assert page.stat().st_size < 2_000_000
    assert 100 < find_element(dom, "table", "heat").count("<td") <= 400
    assert "20 most confused of 1,000" in dom and len(find_highlighted_words(dom)) == 50
    (link,) = re.findall(r'href="([^"]*)">L999<', find_element(dom, "table", "labels"))
    assert find_highlighted_words(render_dom(page, link)) == [
        f"w{i}" for i in range(999, 20_000, 1000)
    ]


def test_lemma_errors_are_listed_without_the_sections_for_tags(tmp_path):
    rows = [("dogs", "dog", "dog", 1, None), ("mice", "mouse", "mic", 0, None)]
    dom = render_dom(write_page(tmp_path, make_predictions(rows, "lemma")))
    assert find_highlighted_words(dom) == ["mice"] and "unknown, 1 words" in dom
    assert ">mouse<" in dom and ">mic<" in dom
    assert dom.count('class="tags-only" hidden') == dom.count('class="tags-only"') == 3


def test_report_says_when_there_are_no_errors(tmp_path):
    assert "No errors." in render_dom(
        write_page(tmp_path, make_predictions([("a", "DET", "DET", 1, 1)]))
    )
