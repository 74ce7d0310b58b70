"""`spacy rnng serve`: its page in Chromium, its server, and the models that it offers."""

import re
import shutil
import subprocess
import sys
from dataclasses import replace
from threading import Event
from urllib.error import HTTPError
from urllib.request import Request, urlopen
from xml.etree import ElementTree

import matplotlib.image
import pytest
from browsing import (
    ask,
    click_label,
    copied,
    enter,
    headings,
    labels,
    press,
    saved,
    serving,
    settle,
)
from commands import rnng
from playwright.sync_api import expect

from spacy_rnng import InputError, draw, to_latex
from spacy_rnng.analysis.display.explorer import sentences
from spacy_rnng.analysis.display.explorer.api import differing_phrases
from spacy_rnng.analysis.display.explorer.figures import percent
from spacy_rnng.analysis.display.explorer.models import Models
from spacy_rnng.pipeline import catalogue
from spacy_rnng.trees.parses import Alternative, Parse
from spacy_rnng.trees.reading.single_tree import read_given

SEEN = "(S (NP-SBJ-1 (PRP It)) (VP (VBD was) (VP (VBN seen) (NP (-NONE- *-1)))) (. .))"
HIGH = "(VP (VB See) (NP (NNS men)) (PP (IN with) (NP (NNS hats))))"
LOW = "(VP (VB See) (NP (NP (NNS men)) (PP (IN with) (NP (NNS hats)))))"
WIDE_WORDS = ["UNESCO", "WWWWWWWWWWWW", "mmmm@@@@", "中华人民共和国", "ЩЖШЮ", "😀😀😀", "MOW"]
#: The labels that reach out of the picture, or into the next label of their row.
OVERHANGING = """(svg) => [...svg.querySelectorAll("text")].filter((text, _, texts) => {
    const box = text.getBoundingClientRect(), all = svg.getBoundingClientRect();
    const touches = (other) => other !== text && other.getAttribute("y") === text.getAttribute("y")
        && other.getBoundingClientRect().left >= box.left
        && other.getBoundingClientRect().left < box.right;
    return box.left < all.left || box.right > all.right || box.top < all.top
        || box.bottom > all.bottom || texts.some(touches);
}).map((text) => text.textContent)"""

pytestmark = pytest.mark.slow


def tree(brackets):
    return next(iter(read_given(brackets)))


def test_a_link_shows_its_tree_and_names_the_tab(page, url):
    page.goto(f"{url}?text=Birds+sing.")
    settle(page)
    assert labels(page, "word") == ["Birds", "sing", "."] and labels(page, "weight")
    assert page.title() == "Birds sing. – spacy-rnng"
    expect(page.get_by_text("path of the largest weights")).to_be_visible()


def test_back_and_forward_restore_the_box_and_the_view(page):
    enter(page, "Birds sing.", "Derivation")
    enter(page, "Dogs bark.\n\ncats purr\nfish swim", "Tree")
    assert headings(page) == ["Dogs bark.", "cats purr", "fish swim"]
    page.go_back()
    expect(page).to_have_title("Birds sing. – spacy-rnng")
    expect(page.get_by_label("Text", exact=True)).to_have_value("Birds sing.")
    expect(page.get_by_role("tab", selected=True)).to_have_text("Derivation")
    page.go_forward()
    expect(page.locator("article")).to_have_count(3)


@pytest.mark.parametrize(
    "expected",
    [
        ["the cat sat", "the dog ran"],
        ["did the cat sleep?", "the dog barked", "the birds sang"],
        ["the cat slept", "we met Mr. Smith", "the birds sang"],
        ["A heading", "It rained."],
    ],
)
def test_each_line_of_a_list_is_a_sentence(url, expected):
    found = ask(url, "sentences", text="\r\n".join(expected))["sentences"]
    assert [sentence["text"] for sentence in found] == expected


def test_wrapped_prose_runs_on(url):
    text = "The old man who lived by the sea had a small boat, and\nhe went out in it every day."
    [sentence] = ask(url, "sentences", text=text)["sentences"]
    assert sentence["text"] == text.replace("\n", " ")


def test_the_brackets_and_the_latex_are_copied_as_shown(page, give):
    give(Parse(tree(SEEN)))
    enter(page, "It was seen.")
    assert copied(page, "Copy brackets") == SEEN
    assert copied(page, "Copy LaTeX") == to_latex(SEEN, functions=True, traces=True)
    page.get_by_role("checkbox", name="Traces").uncheck()
    expect(page.locator("text.empty")).to_have_count(0)
    assert labels(page, "phrase") == ["S", "NP-SBJ", "VP", "VP"]
    page.get_by_role("checkbox", name="Function tags").uncheck()
    page.reload()
    settle(page)
    assert copied(page, "Copy brackets") == tree(SEEN).to_brackets()


def test_without_a_clipboard_the_text_is_selected(page, give):
    give(Parse(tree(SEEN)))
    enter(page, "It was seen.")
    page.evaluate("delete Navigator.prototype.clipboard")
    press(page, "Copy brackets")
    expect(page.get_by_label("Text to copy")).to_be_focused()
    assert page.evaluate("getSelection().toString()") == SEEN


def test_labels_and_traces_are_explained(page, give):
    give(Parse(tree(SEEN), confidence=[1, 0.75, 1, 1]))
    enter(page, "It was seen.")
    for label, note in [("NP-SBJ-1", r"noun phrase; subject.*75\.0%"), ("*-1", "NP-SBJ-1, “It”")]:
        page.locator("figure").get_by_text(label, exact=True).hover()
        expect(page.get_by_role("tooltip")).to_have_text(re.compile(note))
    page.get_by_text("What the labels mean").press("Enter")
    expect(page.get_by_text("verb, past participle")).to_be_visible()


def test_saved_pictures_hold_every_label_whole(page, browser, tmp_path):
    enter(page, " ".join(WIDE_WORDS))
    words = labels(page, "word")
    svg, png = saved(page, "Save SVG", tmp_path), saved(page, "Save PNG", tmp_path)
    assert svg.name.startswith("UNESCO-WWW") and (svg.suffix, png.suffix) == (".svg", ".png")
    root = ElementTree.parse(svg).getroot()
    assert [node.text for node in root.iter() if node.get("class") == "word"] == words
    with browser.new_page() as viewer:
        viewer.goto(svg.as_uri())
        assert viewer.locator("svg").first.evaluate(OVERHANGING) == []
    ink = matplotlib.image.imread(png).min(axis=2) < 0.9
    assert ink.shape[1] == pytest.approx(3 * float(root.get("width").removesuffix("px")), abs=1)
    assert all(part.any() for part in (ink[:, :99], ink[:, -99:], ink[:60], ink[-60:]))
    assert not ink[[0, -1]].any() and not ink[:, [0, -1]].any()


@pytest.mark.parametrize("font", ["sans-serif", "DejaVu Sans"])
def test_draw_has_room_for_wide_labels(browser, font):
    brackets = f"(WHADVP-MNR {' '.join(f'(NN {word})' for word in WIDE_WORDS)})"
    with browser.new_page() as viewer:
        for picture in draw(brackets), draw([brackets, "(WHADVP-MNR (X i))"], functions=True):
            viewer.set_content(picture._repr_svg_().replace("sans-serif", font))
            assert set(WIDE_WORDS) < set(viewer.locator("text").all_text_contents())
            assert viewer.locator("svg").first.evaluate(OVERHANGING) == []


@pytest.mark.parametrize("window", [1200, 360])
def test_a_wide_tree_stays_readable_and_keeps_its_zoom(page, give, window):
    give(Parse(tree(f"(S {'(NP-SBJ (DT the) (NN telescope))' * 30})")))
    page.set_viewport_size({"width": window, "height": 700})
    enter(page, "Wide.")
    frame, svg = page.locator(".frame"), page.locator(".frame > svg")
    size = "(svg) => svg.getScreenCTM().a * svg.querySelector('text').getAttribute('font-size')"
    fitted = svg.evaluate(size)
    assert 11 < fitted < 12 and svg.evaluate(OVERHANGING) == []
    assert frame.evaluate("(frame) => frame.scrollWidth") > 2 * window
    assert page.evaluate("document.documentElement.scrollWidth") <= window
    press(page, "Zoom in")
    frame.press("+")
    scrolled = frame.evaluate("(frame) => frame.scrollLeft")
    page.get_by_role("checkbox", name="Function tags").uncheck()
    settle(page)
    assert "NP" in labels(page, "phrase") and svg.evaluate(size) == pytest.approx(
        2.25 * fitted, 0.01
    )
    assert frame.evaluate("(frame) => frame.scrollLeft") == scrolled > 0
    press(page, "Fit")
    assert svg.evaluate(size) == pytest.approx(fitted, 0.01)


def test_a_phrase_folds_and_a_trace_has_an_arrow(page, give):
    give(Parse(tree(SEEN)))
    enter(page, "It was seen.")
    assert page.locator(".arrow").count() == 2 and not page.locator(".roof").count()
    click_label(page, "VP")
    press(page, "Fold")
    page.reload()
    settle(page)
    assert (
        labels(page, "word") == ["It", "was seen *-1", "."] and page.locator(".roof").count() == 1
    )
    assert copied(page, "Copy LaTeX") == to_latex(SEEN, functions=True, traces=True, fold="VP")
    page.get_by_role("checkbox", name="Arrows").uncheck()
    expect(page.locator(".arrow")).to_have_count(0)
    click_label(page, "VP")
    press(page, "Unfold")
    expect(page.locator(".roof")).to_have_count(0)


def test_a_link_holds_each_sentences_choices_and_the_default_model(page):
    enter(
        page, "She saw old men and women from the hill with dogs. Birds sing. Dogs bark. Cats purr."
    )
    first, second, third, fourth = page.locator("article").all()
    first.get_by_role("tab", name="Alternatives").click()
    first.locator("[type=radio]").nth(2).check()
    second.get_by_role("tab", name="Derivation").click()
    for _ in range(3):
        second.get_by_role("button", name="Next").click()
    second.get_by_label("Generative").check()
    third.get_by_role("checkbox", name="Weights").uncheck()
    settle(page)
    assert "model=en_sm" in page.url
    page.goto(page.url)
    settle(page)
    tabs = page.get_by_role("tab", selected=True).all_inner_texts()
    assert tabs == ["Alternatives", "Derivation", "Tree", "Tree"]
    expect(first.locator("figcaption b")).to_have_text(["Tree 1", "Tree 3"])
    expect(second.locator(".place")).to_contain_text("Step 3 of")
    expect(second.get_by_label("Generative")).to_be_checked()
    assert not third.locator("text.weight").count() and fourth.locator("text.weight").count()


def test_a_typed_parenthesis_is_no_phrases_on_the_stack(page, give):
    give(Parse(tree("(NP (-LRB- -LRB-) (NN a) (-RRB- -RRB-))")))
    enter(page, "(a)", "Derivation")
    press(page, "Last")
    assert page.locator(".stack code").all_inner_texts() == ["(NP -LRB- a -RRB-)"]


def test_a_server_that_is_down_is_reported_once(page):
    enter(page, "Birds sing.")
    page.route("**/api/*", lambda route: route.abort())
    for name in "Weights", "Traces", "Weights":
        page.get_by_role("checkbox", name=name).click()
        settle(page)
    expect(page.get_by_role("alert")).to_have_text([re.compile("does not answer")])
    page.unroute("**/api/*")
    page.get_by_role("checkbox", name="Weights").click()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_the_difference_between_two_alternatives_is_marked(page, give):
    others = [(HIGH, 0.75), (LOW, 0.2499), (HIGH.replace("PP", "ADVP"), 0.0001)]
    give(Parse(tree(HIGH), k_best=[Alternative(tree(text).phrases, p) for text, p in others]))
    enter(page, "See men with hats", "Alternatives")
    assert page.locator(".share").all_inner_texts() == ["75.0%", "25.0%", "< 0.1%"]
    assert page.locator(".ranking .chip").first.inner_text() == "NP men with hats"
    expect(page.locator(".mark + text")).to_have_text(["NP"])
    page.get_by_role("radio", checked=True).press("ArrowDown")
    expect(page.locator(".mark + text")).to_have_text(["PP", "ADVP"])


def test_unary_chains_differ_by_their_order_and_length():
    def differing(*pair):
        return differing_phrases(*(tree(brackets).phrases for brackets in pair))

    assert differing("(X (S (VP (VB Go))))", "(X (VP (S (VB Go))))") == [1, 2]
    assert differing("(S (VP (VP (VB Go))))", "(S (VP (VB Go)))") == [2]


def test_no_probability_is_rounded_to_nothing_or_to_certainty():
    shown = list(map(percent, [0, 0.00049, 0.001, 0.99951]))
    assert shown == ["< 0.1%", "< 0.1%", "0.1%", "> 99.9%"]


def test_the_surprisals_of_all_sentences_share_one_axis(page, url):
    page.goto(f"{url}?view=surprisal&text=Birds+sing.%0AThe+xqzjkvwpt+sang.")
    settle(page)
    first, second = page.locator(".axis").all_inner_texts()
    assert first == second and first.endswith(" bits")
    rows = page.locator("tbody tr")
    assert rows.locator("th").all_inner_texts()[3:6] == ["end of sentence", "The", "xqzjkvwpt †"]
    for row in rows.all():
        length = sum(bar.bounding_box()["width"] for bar in row.locator(".bars span").all())
        share = length / row.locator(".bars").bounding_box()["width"]
        bits = float(row.locator("td").first.inner_text())
        assert share * int(first.split()[-2]) == pytest.approx(bits, abs=0.06)


def test_the_derivation_steps_from_first_to_last(page, give):
    give(Parse(tree("(S (NP (NNS Birds)) (VP (VBP sing)))")))
    enter(page, "Birds sing")
    page.get_by_role("tab", name="Tree").press("End")
    for button, action, stack, unbuilt in [
        ("Last", "done", ["(S (NP Birds) (VP sing))"], []),
        ("Back", "REDUCE", ["(S", "(NP Birds)", "(VP sing)"], []),
        ("First", "NT(S)", [], ["S", "NP", "VP"]),
        ("Back", "NT(S)", [], ["S", "NP", "VP"]),
        ("Next", "NT(NP)", ["(S"], ["NP", "VP"]),
        ("Next", "SHIFT", ["(S", "(NP"], ["VP"]),
    ]:
        press(page, button)
        assert page.locator(".action code").inner_text() == action
        assert page.locator(".stack code").all_inner_texts() == stack
        assert page.locator(".unbuilt .phrase").all_text_contents() == unbuilt
    page.get_by_label("Generative").check()
    page.get_by_text("GEN(Birds)").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("Generate “Birds”")


def test_markup_stays_text(page):
    text = 'AT&T <3 café "><script>document.title="x"</script> <b>$text'
    enter(page, text)
    assert "AT&T" in labels(page, "word")
    for view in "Alternatives", "Surprisal", "Derivation":
        page.get_by_role("tab", name=view).first.click()
        settle(page)
    assert " ".join(headings(page)) == text and page.locator("script").count() == 1
    assert not page.get_by_role("alert").count()


def test_no_text_and_too_much_text_get_a_message(page, url):
    for text, message in [
        (" \n ", "nothing to parse"),
        ("word " * 14_400, "takes 5,000 characters"),
        ("Go.\n" * 101, "has 101 sentences"),
        ("word " * 101 + "\n\nBirds sing.", "has 101 tokens"),
    ]:
        enter(page, text)
        expect(page.get_by_role("alert")).to_contain_text(message)
    assert labels(page, "word") == ["Birds", "sing", "."]
    page.goto(f"{url}?text={'word+' * 14_400}")
    expect(page.get_by_role("alert")).to_contain_text("takes 5,000 characters")
    assert page.get_by_label("Text", exact=True).input_value() == "word " * 14_400


def test_a_long_request_shows_that_it_works_and_blocks_no_other(page, url, monkeypatch):
    parse, asked, go_on = sentences.parse, Event(), Event()

    def slowly(nlp, placed, inference):
        if "Wait" in placed.sentence.words:
            asked.set()
            go_on.wait(60)
        return parse(nlp, placed, inference)

    monkeypatch.setattr(sentences, "parse", slowly)
    page.goto(f"{url}?text=Birds+sing.+Wait+here.+Dogs+bark.")
    expect(page.locator("#status")).to_have_text("Parsing sentence 2 of 3…")
    assert asked.wait(30) and labels(page, "word") == ["Birds", "sing", "."]
    assert "purr" in ask(url, "tree", text="Cats purr.")["figure"]["brackets"]
    press(page, "Stop")
    settle(page)
    assert headings(page) == ["Birds sing.", "Wait here."]
    page.goto(f"{url}?text=Wait+here.")
    expect(page.get_by_text("Working…")).to_be_visible()
    press(page, "Stop")
    expect(page.locator("#status")).to_have_text("Stopped.")
    go_on.set()
    page.get_by_role("tab", name="Tree").click()
    expect(page.locator("text.word")).to_have_text(["Wait", "here", "."])


def test_an_installed_model_without_a_generative_part_can_be_chosen(page):
    assert page.locator("#model option").last.inner_text() == "en_quick: an installed pipeline"
    enter(page, "Birds sing.")
    page.get_by_label("Model", exact=True).select_option("en_quick")
    expect(page.get_by_role("checkbox", name="Weights")).to_be_disabled()
    assert labels(page, "word") == ["Birds", "sing", "."] and "model=en_quick" in page.url
    expect(page.get_by_text("path of the largest weights")).to_be_hidden()
    page.get_by_role("tab", name="Surprisal").click()
    expect(page.get_by_role("tabpanel")).to_contain_text("no generative part")


def test_each_result_names_its_model_and_the_menu_agrees(page, url):
    for name in "en_sm", "bundled":
        page.goto(f"{url}?text=Birds+sing.&model={name}")
        expect(page.locator(".maker")).to_have_text("en_sm")
        assert not page.get_by_role("alert").count()
    expect(page.locator("#model option:checked")).to_have_text(re.compile(r"en_sm: \w"))
    page.get_by_label("Text", exact=True).clear()
    page.get_by_label("Model", exact=True).select_option("en_quick")
    expect(page.locator(".maker")).to_have_text("en_quick")
    page.goto(f"{url}?text=Birds+sing.&model=gone")
    expect(page.get_by_role("alert")).to_contain_text(re.compile("no model 'gone'.*This is en_sm"))
    expect(page.locator(".maker")).to_have_text("en_sm")


def test_a_language_brings_its_models(page, trained, tmp_path, monkeypatch):
    bundled = tmp_path / "bundled"
    shutil.copytree(catalogue.FOLDER / "en_sm", bundled / "en_sm")
    for name, language in ("is_tiny", "is"), ("xx_tiny", "xx"):
        rnng("package", trained / "pipeline", "--name", name, "-o", bundled / name, "--no-project")
        manifest = catalogue.find_model(bundled / name)
        replace(manifest, languages=[language], default=language == "xx").write()
    monkeypatch.setattr(catalogue, "FOLDER", bundled)
    with serving(Models()) as url:
        page.goto(url)
        enter(page, "Die Katze meiner Nachbarin hat z.B. gestern eine kleine Maus gefangen.")
        expect(page.get_by_role("alert")).to_contain_text("does not look like English")
        page.get_by_label("Language").select_option(label="German")
        expect(page.locator(".maker").first).to_have_text("xx_tiny")
        page.reload()
        settle(page)
        assert "z.B." in labels(page, "word") and "lang=de" in page.url
        assert page.locator("#model option").all_inner_texts() == ["xx_tiny"]
        page.get_by_label("Language").select_option(label="Icelandic")
        page.get_by_label("Model", exact=True).select_option("is_tiny")
        expect(page.locator(".maker").first).to_have_text("is_tiny")
        assert "does not read" in ask(url, "tree", text="Hi", model="is_tiny", lang="de")["error"]


def test_a_request_reaches_only_what_is_offered(url, site):
    folder = site / "en_quick" / "en_quick-0.0.0"
    assert "Choose from: en_sm" in ask(url, "tree", text="Hi", model=folder)["error"]
    assert "below 1" in ask(url, "tree", text="Hi", sentence=-1)["error"]
    assert "too long" in ask(url, "tree", text="word " * 100_000)["error"]
    with pytest.raises(HTTPError, match="404"):
        urlopen(f"{url}../server.py")


def test_only_requests_for_this_server_from_its_page_are_answered(url, monkeypatch):
    port, loaded, load = url.strip("/").rpartition(":")[2], [], Models.load
    monkeypatch.setattr(Models, "load", lambda *given: loaded.append(given) or load(*given))
    for path, body, headers in [
        ("", None, {"Host": f"elsewhere.test:{port}"}),
        ("api/tree", b"text=Hi", {"Host": "localhost.test", "Origin": "http://localhost.test"}),
        ("api/tree", b"text=Hi", {"Origin": "http://elsewhere.test"}),
        ("api/tree", b"text=Hi", {"Origin": "http://127.0.0.1:1"}),
        ("api/tree", b"text=Hi", {"Origin": "null"}),
    ]:
        with pytest.raises(HTTPError, match="403"):
            urlopen(Request(url + path, body, headers))
    assert not loaded
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert b"<svg" in urlopen(Request(f"{url}api/tree", b"text=Hi", tunnel)).read() and loaded


def test_named_models_come_first_and_a_wrong_one_is_reported_at_once(site):
    folder = str(site / "en_quick" / "en_quick-0.0.0")
    assert list(Models([folder, "en_quick"]).offers)[:3] == [folder, "en_quick", "en_sm"]
    with pytest.raises(InputError, match="no rnng_parser"):
        Models([folder, "en_plain"])
    flags = "--model", folder, "--model", site / "missing", "--no-browser"
    assert "Cannot load" in rnng("serve", *flags, status=1).stderr


def test_a_port_in_use_is_named(url):
    port = url.strip("/").rpartition(":")[2]
    assert "--port" in rnng("serve", "--port", port, "--no-browser", status=1).stderr


@pytest.mark.slow
def test_the_command_serves_the_model_that_it_is_given(site):
    folder = str(site / "en_quick" / "en_quick-0.0.0")
    command = [sys.executable, "-m", "spacy", "rnng", "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen([*command, "--model", folder], stdout=subprocess.PIPE) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline().decode())[0]
            assert ask(url, "sentences", text="Hi.")["hasGenerative"] is False
        finally:
            server.kill()
