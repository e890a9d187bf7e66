"""Results as fragments of HTML, for notebooks and reports. Users' text always stays text."""

from collections.abc import Iterable, Sequence
from itertools import islice

ROWS = 10
GRIDS = 3

_CELL_CHARACTERS = 300
_SQUARE = 18  # pixels
# A dollar sign would start a formula in a notebook.
_ESCAPES = str.maketrans({mark: f"&#{ord(mark)};" for mark in "&<>\"'$"} | {"\0": "\ufffd"})
_PLAIN = 'class="tex2jax_ignore mathjax_ignore"'


def escape(value: object) -> str:
    return str(value).translate(_ESCAPES)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "…"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table of the first ROWS rows."""

    def cells(tag: str, values: Sequence[object]) -> str:
        texts = (f"{value:.3f}" if isinstance(value, float) else str(value) for value in values)
        start = f'<{tag} dir="auto" style="text-align:start">'
        return "".join(f"{start}{escape(shortened(t, _CELL_CHARACTERS))}</{tag}>" for t in texts)

    body = "".join(f"<tr>{cells('td', row)}</tr>" for row in islice(rows, ROWS))
    head = f"<tr>{cells('th', header)}</tr>"
    return f"<table {_PLAIN}><thead>{head}</thead><tbody>{body}</tbody></table>"


def caption(shown: int, total: int, things: str) -> str:
    count = f"The first {shown:,} of {total:,}" if shown < total else f"All {total:,}"
    return f"<p>{count} {escape(things)}.</p>"


def link_grid(
    source: Sequence[str],
    target: Sequence[str],
    links: Sequence[tuple[int, int]],
    probabilities: Sequence[float],
) -> str:
    """Source words down, target words across, and a square for each link: darker is surer.

    Empty squares are only background, so the size follows the words and not their product.
    """
    if not source or not target:
        return "<p>One side is empty.</p>"
    line = "#8884 1px,transparent 1px"
    parts = [
        f'<div style="grid-area:2/2/-1/-1;background-size:{_SQUARE}px {_SQUARE}px;'
        f"background-image:linear-gradient({line}),linear-gradient(90deg,{line});"
        'box-shadow:1px 1px 0 #8884"></div>'
    ]
    for j, word in enumerate(target):
        style = f"grid-area:1/{j + 2};writing-mode:vertical-lr;text-align:right;padding-bottom:6px"
        parts.append(f'<div style="{style}"><bdi>{escape(shortened(word, 30))}</bdi></div>')
    for i, word in enumerate(source):
        style = f"grid-area:{i + 2}/1;text-align:right;padding-right:6px"
        parts.append(f'<div style="{style}"><bdi>{escape(shortened(word, 30))}</bdi></div>')
    for (i, j), probability in zip(links, probabilities, strict=True):
        title = escape(f"{source[i]} – {target[j]}: {probability:.3f}")
        style = f"grid-area:{i + 2}/{j + 2};background:#2f6fce;opacity:{max(probability, 0.2):.2f}"
        parts.append(f'<div title="{title}" style="{style};margin:2px 1px 1px 2px"></div>')
    style = (
        f"display:inline-grid;margin:8px 32px 8px 0;font:13px/{_SQUARE}px sans-serif;"
        f"white-space:nowrap;grid-template:auto repeat({len(source)},{_SQUARE}px)"
        f"/auto repeat({len(target)},{_SQUARE}px)"
    )
    return f'<div {_PLAIN} dir="ltr" style="{style}">{"".join(parts)}</div>'
