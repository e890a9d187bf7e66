import pytest

from interlign import InputError
from interlign.io.extract import extract
from interlign.io.extract.html import MAX_NESTING, html_page


def html_text(page):
    return html_page(page).text


def markdown_text(page):
    return extract(page.encode(), "markdown").text


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<p>un<b>broken</b> and\n wrapped<p>next<br>line", "unbroken and wrapped\nnext\nline"),
        ("<table><tr><td>a<td>b</table>c", "a\nb\nc"),
        ("<title>T</title><h1>T</h1>x", "T\nx"),
        ("<title>T</title><style>p{}</style><!-- no -->x<script>y</script>", "T\nx"),
        ("&lt;b&gt; &eacute;&nbsp;hy&shy;phen", "<b> é hyphen"),
        ("<pre>a\nb</pre>", "a\nb"),
        ("<header>site</header><nav>menu</nav>x<div role=search>s</div><footer>c</footer>", "x"),
        ("<header><h1>T</h1></header><article><aside>note</aside></article>", "T\nnote"),
        ("<nav>never closed<p>text", "never closed\ntext"),
        ("<body role=navigation>x", "x"),
        ("<frameset></frameset>", ""),
    ],
)
def test_html(page, text):
    assert html_text(page) == text


def test_nesting_is_limited_but_long_sloppy_pages_are_read():
    with pytest.raises(InputError, match="nested deeper"):
        html_text("<div>" * 200_000)
    assert html_text("<div><font><p>x<br></div>" * MAX_NESTING) == "\n".join("x" * MAX_NESTING)


def test_markdown():
    page = """---
title: "A title"
slug: a-title
---
<!-- hidden
comment -->
## Heading

Some **bold** and _slanted_ text, `a_b * c` and snake_case,
wrapped, with a [link](http://x.org/a_(b)) and ![a picture](p.png) &amp; [brackets].

- one
2. two
> quoted

| a | b |
|---|---|
```python
x = [1](2)
```
[ref]: http://x.org
"""
    assert markdown_text(page).split("\n") == [
        "A title",
        "Heading",
        "Some bold and slanted text, a_b * c and snake_case, wrapped, with a link and a picture "
        "& [brackets].",
        "one",
        "two",
        "quoted",
        "a",
        "b",
        "x = [1](2)",
    ]


def test_empty_xhtml_elements_hide_nothing():
    page = '<html><head><title/>\n<script src="a.js" /></head><body><p>Text</p></body></html>'
    assert html_text(page) == "Text"
    assert html_text("<p>Text</p><script src=a/>code()</script>") == "Text"


@pytest.mark.parametrize(
    ("page", "prose"),
    [
        ("<p>Run <code>ls</code>.<pre>ls -l</pre><p><code>cd /</code>", "Run ls."),
        ('<ul class="docnav top"><li>Home</ul><p>Text<div id=footer>© Us</div>', "Text"),
        (
            "<p><a href=a>One</a> | <a href=b>Two</a><p>See <a href=c>this page</a>.",
            "See this page.",
        ),
        ("<title>T | Site</title><h2><a href=a>T</a><a href=#t>¶</a></h2>", "T"),
        ("<section id=file-menu><h2>File</h2>Opens.</section><p>x", "File\nOpens.\nx"),
        ("<div class=has-nav><p>All<p>of it</div>", "All\nof it"),
        ("<dialog>a</dialog><dialog>b</dialog><div role=main><aside>c</aside></div>", "a\nb\nc"),
        ("<p>日本\n  語の<b>\n文</b>、\nURL と\nA<p>한국\n어", "日本語の文、URL と A\n한국 어"),
        ("<p title='a>\"b'>x<xmp><b></xmp><svg><title>no</title><a>no</a></svg>", "x"),
    ],
)
def test_prose(page, prose):
    assert html_page(page).prose == prose


def test_unclosed_formatting_takes_linear_memory():
    page = "".join(f"<p><font color={n}>x" for n in range(4000))
    assert html_text(page) == "\n".join("x" * 4000)  # Eight million elements otherwise.


def test_what_a_parser_would_be_slow_on_is_refused():
    for unit in ("<span><div></span>", "<dd><li>", "<q/>", "<rt><i>"):
        with pytest.raises(InputError, match="nested deeper"):
            html_text(unit * 100_000)
    with pytest.raises(InputError, match="attributes"):
        html_text("<p " + " ".join(f'a{n}=">"' for n in range(100_000)))
    for page in ("<ul>" + "<li>x" * 6000, "<svg>" + "<g/>" * 6000, "<script>" + "a<b " * 20_000):
        assert set(html_text(page)) <= {"x", "\n"}


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("iso-8859-1", "cp1252", "cœur 5 €"),
        ("gb2312", "gbk", "朱镕基"),
        ("x-sjis", "cp932", "①番"),
        ("ks_c_5601-1987", "cp949", "똠방"),
        ("macintosh", "mac-roman", "œé"),
        ("latin1", "utf-8", "año"),
        ("koi8-r", "utf-8", "Съешь же ещё этих булок"),
        ("latin1", "utf-16", "año"),
    ],
)
def test_labels_mean_what_browsers_take_them_for(label, codec, text):
    for declaration in (f"<meta charset={label}>", f'<?xml version="1.0" encoding="{label}"?>'):
        assert extract(f"{declaration}<p>{text}".encode(codec), "html", "koi8-r").text == text


def test_markdown_keeps_years_and_drops_comments():
    assert markdown_text("Built in\n1987. It fell.") == "Built in 1987. It fell."
    assert markdown_text("---\n# draft\ntitle: T\nslug: s\n---\nA <!-- b --> c") == "T\nA c"
