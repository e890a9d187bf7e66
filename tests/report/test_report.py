import random
import shutil
import subprocess

import pytest
from selectolax.lexbor import LexborHTMLParser

import interlign
from interlign.io.dictionaries import read_dictionary
from interlign.report import documents, write_report
from interlign.report.excerpts import Excerpt

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = "</p><script>document.title='run'</script><img src=x onerror=\"document.title='run'\"> $x$"
WORDS = {
    "book": "كتاب", "house": "بيت", "sun": "شمس", "moon": "قمر", "sea": "بحر", "dog": "كلب",
    "bread": "خبز", "door": "باب", "river": "نهر", "mountain": "جبل", "pen": "قلم", "boy": "ولد",
}  # fmt: skip


@pytest.fixture(scope="module")
def sides():
    generator = random.Random(0)
    source, target = {}, {}
    for i in range(30):
        words, numbers = generator.sample(sorted(WORDS), 4), f"{1000 + i} {5000 + 7 * i}"
        source[f"<i>en{i}"] = f"{' '.join(words).title()} {numbers}"
        target[f'"ar{i}'] = f"{' '.join(map(WORDS.get, words))} {numbers}."
    source["<i>en0"] += MARKUP
    source |= {"alone": MARKUP, "empty": ""}
    return source, dict(generator.sample(sorted(target.items()), len(target)))


@pytest.fixture(scope="module")
def result(sides):
    return interlign.align(*sides, WORDS, languages=("en", "ar"))


def page_of(result, folder):
    write_report(result, folder / "report.html")
    return LexborHTMLParser((folder / "report.html").read_bytes())


def texts(node, selector):
    return [found.text() for found in node.css(selector)]


def test_report(result, sides, tmp_path):
    page = page_of(result, tmp_path)
    scores = list(map(float, texts(page, ".score")))
    assert scores == sorted(scores) and len(scores) == len(result.pairs) > 25
    for pair in page.css(".pair"):
        source, target = texts(pair, "h3")
        assert texts(pair, ".text") == [sides[0][source], sides[1][target]]
        assert len(pair.css("mark")) >= 2
    assert {"Moon", "قمر"} <= set(texts(page, "mark"))
    assert MARKUP in texts(page, ".item:not(.pair) .text")
    assert (len(page.css("script")), page.css("img, [src], link")) == (1, [])
    assert "threshold 0.5" in texts(page, "svg text")
    assert sum(map(int, texts(page, "svg .count"))) == len(result.all_scores)
    assert "sample" not in page.body.text()


def test_a_large_result_is_sampled_and_says_so(result, tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_PAIRS", 10)
    monkeypatch.setattr(documents, "MAX_UNMATCHED", 1)
    page = page_of(result, tmp_path)
    rising = [f"{score:.3f}" for score in sorted(result.pairs.score)]
    shown = texts(page, ".score")
    assert (len(shown), shown[:5], shown[-1]) == (10, rising[:5], rising[-1])
    assert f"A sample of 10 of the {len(rising)} pairs" in page.body.text()
    assert "Source: a sample of 1 of" in page.body.text()


@pytest.mark.parametrize("options", [{"top": 3}, {"method": "paper"}, {"min_score": 0}])
def test_other_kinds_of_result(sides, tmp_path, options):
    page = page_of(interlign.align(*sides, WORDS, **options), tmp_path)
    sources = [texts(pair, "h3")[0] for pair in page.css(".pair")]
    assert len(sources) == len(set(sources)) >= 25


def test_no_pairs(tmp_path):
    result = interlign.align(["one two"], ["", "..."], WORDS)
    assert "No pair was found" in page_of(result, tmp_path).body.text()


@pytest.mark.parametrize(
    ("text", "phrase", "marked"),
    [
        ("Cat, concat, ＣＡＴ and cats", "cat", ["Cat", "ＣＡＴ"]),
        ("concat", "cat", []),
        ("STRASSE or Straße", "strasse", ["STRASSE", "Straße"]),
        ("ice, no Ice-cream", "ice cream", ["Ice-cream"]),
        ("图书馆的书馆abc", "书馆", ["书馆", "书馆"]),
        ("a &amp; <b>", "amp", ["amp"]),
    ],
)
def test_marks(text, phrase, marked):
    page = LexborHTMLParser(Excerpt(text, 100).html([(phrase, '"tip')]))
    assert (page.body.text(), texts(page, "mark")) == (text, marked)


def test_commands_write_pages(command, tmp_path):
    (tmp_path / "a.txt").write_text("book 12\nsun 34\n")
    (tmp_path / "b.txt").write_text("sol 34\nlibro 12\n")
    command("align", "a.txt", "b.txt", "--min-score", 0, "--report", "report.html")
    assert len(LexborHTMLParser((tmp_path / "report.html").read_bytes()).css(".pair")) == 2
    links = command("words", "a.txt", "a.txt", "--grid", "grid.html").stdout.split()
    assert len(LexborHTMLParser((tmp_path / "grid.html").read_bytes()).css("[title]")) == len(links)
    for arguments in (["align", "a.txt", "b.txt", "--report"], ["words", "a.txt", "--grid"]):
        assert "also an input" in command(*arguments, "a.txt", status=2).stderr


def test_notebook_displays_keep_text_as_text(result):
    pair = "<b>The book is here, 12.", "<b>El libro está aquí, 12."
    for value, text in [
        (result, "<i>en"),
        (interlign.align_words([pair]), "<b>The"),
        (interlign.align_sentences([pair[0]], [pair[1]], {"book": "libro"}), "<b>The"),
        (read_dictionary({"<b>": "<i>"}), "<b>"),
        (interlign.evaluate("words", ["0-0"], ["0-0"]), "aer"),
    ]:
        page = LexborHTMLParser(value._repr_html_())
        assert text in page.body.text()
        assert not page.css("b, i")


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_search_in_a_browser(result, tmp_path):
    write_report(result, tmp_path / "report.html")
    flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --dump-dom"
    offline = "--host-resolver-rules=MAP * ~NOTFOUND"
    address = (tmp_path / "report.html").as_uri() + "?q=ONERRÓR"
    line = [CHROMIUM, *flags.split(), offline, f"--user-data-dir={tmp_path / 'profile'}", address]
    page = LexborHTMLParser(
        subprocess.run(line, capture_output=True, timeout=90, check=True).stdout
    )
    assert page.css_first("title").text() == "Document alignment"
    assert [MARKUP in text for text in texts(page, ".item:not([hidden])")] == [True, True]
    assert page.css_first("#found").text() == f"2 of {len(page.css('.item'))}"
