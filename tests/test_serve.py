"""`spacy rnng serve`, in Chromium."""

import re
import shutil
import subprocess
import sys

import pytest
from commands import rnng
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="It needs `chromium` on the PATH.")


@pytest.fixture(scope="module")
def url():
    command = [sys.executable, "-m", "spacy", "rnng", "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.kill()


@pytest.fixture(scope="module")
def page(url):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE).new_page()
        page.goto(url)
        yield page


def enter(page, text):
    page.get_by_label("Sentence").fill(text)
    with page.expect_navigation():
        page.get_by_role("button", name="Parse").click()


def test_a_sentence_gets_its_tree_alternatives_surprisals_and_steps(page):
    text = "She saw the man with the telescope ."
    enter(page, text)
    assert {"S", "VP", "telescope"} < set(page.locator("article > figure text").all_text_contents())
    second = page.locator("details").nth(1)
    assert not second.locator("figure").is_visible()
    second.locator("summary").click()
    assert second.locator("figure").is_visible() and "%" in second.inner_text()
    assert page.locator(".surprisal th").all_inner_texts() == [*text.split(), "end"]
    assert all(float(x) >= 0 for x in page.locator(".surprisal th + td").all_inner_texts())
    for button, action in [("Back", "NT(S)"), ("Next", "NT(NP)"), ("Next", "SHIFT / GEN(She)")]:
        page.get_by_role("button", name=button).click()
        assert page.locator("dl:visible dd").last.inner_text() == action


def test_markup_stays_text_and_a_long_text_is_refused(page):
    text = 'AT&T <3 café "><script>document.title="x"</script> <b>$text'
    enter(page, text)
    assert page.title() == "spacy-rnng" and page.locator("script").count() == 1
    assert page.get_by_label("Sentence").input_value() == text
    assert " ".join(page.locator("h2").all_inner_texts()) == text
    assert "AT&T" in page.locator("article > figure text").all_text_contents()
    enter(page, "word " * 101)
    assert "at most 100" in page.get_by_role("alert").inner_text()


def test_a_port_in_use_is_named(url):
    port = url.strip("/").rpartition(":")[2]
    assert "--port" in rnng("serve", "--port", port, "--no-browser", status=1).stderr
