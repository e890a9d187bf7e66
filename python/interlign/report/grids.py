"""Word alignments drawn as grids."""

from typing import TYPE_CHECKING

from interlign.io.files import StrPath
from interlign.io.writers.display import caption, escape, link_grid
from interlign.report.page import search_box, write_page

if TYPE_CHECKING:
    from interlign.words.result import WordAlignment


def write_grids(result: "WordAlignment", path: StrPath, *, limit: int = 200) -> None:
    """Write an HTML page with a grid for each of the first `limit` sentence pairs."""
    parts = [
        caption(limit, len(result), "sentence pairs"),
        '<p class="note">Source words run down and target words across. Darker links are more '
        "probable; point at one for its probability.</p>",
        search_box("Search the sentences"),
    ]
    for line, pair in enumerate(result[:limit], 1):
        sentences = (f'<p dir="auto">{escape(" ".join(side))}</p>' for side in pair[:2])
        heading = f"<h3>Line {line}</h3>\n" + "\n".join(sentences)
        parts.append(f'<section class="item grid">{heading}\n{link_grid(*pair)}</section>')
    write_page(path, "Word alignments", "\n".join(parts))
