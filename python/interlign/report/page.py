"""The frame of every page: one file that loads nothing and runs no script but its own."""

import base64
import hashlib
from pathlib import Path

from interlign.io.files import StrPath, atomic_output
from interlign.io.writers.display import escape


def write_page(path: StrPath, title: str, body: str) -> None:
    style, script = (
        Path(__file__).with_name(name).read_text("utf-8") for name in ("page.css", "page.js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    page = f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{escape(title)}</title>
<style>{style}</style>
</head>
<body>
<h1>{escape(title)}</h1>
{body}
<script>{script}</script>
</body>
</html>
"""
    with atomic_output(path, binary=True) as stream:
        stream.write(page.encode(errors="replace"))  # File names may hold lone surrogates.


def document_html(key: object, html: str, note: str = "") -> str:
    text = html if html.strip() else "<i>empty</i>"
    return f'<h3><bdi>{escape(key)}</bdi>{note}</h3>\n<p class="text" dir="auto">{text}</p>\n'


def pair_html(score: float, source: str, target: str, beside_score: str = "") -> str:
    return (
        f'<section class="item pair"><b class="score">{score:.3f}</b> {beside_score}\n'
        f'<div class="columns"><div>{source}</div><div>{target}</div></div></section>'
    )


def search_box(hint: str) -> str:
    """Filters the page's elements of class `item` by their text."""
    return (
        f'<div class="search"><input id="search" type="search" placeholder="{escape(hint)}" '
        'aria-label="Search" dir="auto"> <output id="found"></output></div>'
    )
