"""Rewrites the list of languages in the docs: python -m training.lexicon.language_list"""

import re
import textwrap
from pathlib import Path

import langcodes

from interlign.lexicon import builtin

ROOT = Path(__file__).parents[2]
_MARKED = re.compile(r"(?s)(?<=<!-- languages -->\n).*?(?=<!-- /languages -->)")


def _names() -> dict[str, str]:
    names = {langcodes.get(code).display_name(): code for code in builtin.languages()}
    return dict(sorted(names.items()))


def _sentence() -> str:
    *first, last = _names()
    text = f"The lexicon has {len(first) + 1} languages: {', '.join(first)} and {last}."
    return textwrap.fill(text, 100) + "\n"


def _table() -> str:
    cells = [
        f"{name} `{code}` | {len(builtin.word_list(code).ranks):,}"
        for name, code in _names().items()
    ]
    height = -(-len(cells) // 3)
    cells += [" | "] * (3 * height - len(cells))
    rows = [" | ".join(["Language | Words"] * 3), " | ".join(["--- | ---:"] * 3)]
    rows += [" | ".join(cells[row::height]) for row in range(height)]
    return "".join(f"| {row} |\n" for row in rows)


def pages() -> dict[Path, str]:
    """Each page as it should be."""
    lists = {ROOT / "README.md": _sentence(), ROOT / "docs" / "languages.md": _table()}
    return {path: _MARKED.sub(text, path.read_text("utf-8")) for path, text in lists.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
