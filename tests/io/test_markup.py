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
