"""Translation memories in TMX 1.4."""

import re
from collections.abc import Iterable, Sequence

from interlign import __version__
from interlign.io.files import StrPath, atomic_output
from interlign.io.languages import language_code

_HEADER = """\
<?xml version="1.0" encoding="UTF-8"?>
<tmx version="1.4">
<header creationtool="interlign" creationtoolversion="{version}" segtype="sentence" \
o-tmf="interlign" adminlang="en" srclang="{source}" datatype="plaintext"/>
<body>
"""
# What stands before each of a unit's five values, and after the last.
_UNIT = """\
<tu>
  <prop type="x-source-document">\0</prop>
  <prop type="x-target-document">\0</prop>
  <prop type="x-score">\0</prop>
  <tuv xml:lang="{source}"><seg>\0</seg></tuv>
  <tuv xml:lang="{target}"><seg>\0</seg></tuv>
</tu>
"""
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
# XML 1.0 cannot hold these, even escaped.
_ESCAPES |= {chr(c): " " for c in (*range(32), 0xFFFE, 0xFFFF) if chr(c) not in "\t\n\r"}


def write_tmx(
    blocks: Iterable[Sequence[list[str]]], languages: Sequence[str], path: StrPath | None
) -> None:
    """Each block has five columns: source id, target id, score, source text and target text."""
    source, target = map(language_tag, languages)
    frame = _UNIT.format(source=source, target=target).split("\0")
    with atomic_output(path) as stream:
        stream.write(_HEADER.format(version=__version__, source=source))
        for columns in blocks:
            pieces = [piece for part in frame for piece in (part, "")][:-1] * len(columns[0])
            for number, column in enumerate(columns):
                pieces[2 * number + 1 :: 2 * len(frame) - 1] = _escaped(column)
            stream.write("".join(pieces))
        stream.write("</body>\n</tmx>\n")


def language_tag(name: str) -> str:
    """`en` for `English`, and `en-US` for `en_US`."""
    tag = " ".join([language_code(name), *re.split("[-_]", name)[1:]])
    return "-".join(re.findall("[A-Za-z0-9]+", tag)) or "und"


def _escaped(texts: list[str]) -> list[str]:
    for mark in filter("".join(texts).__contains__, _ESCAPES):
        texts = [text.replace(mark, _ESCAPES[mark]) for text in texts]
    return texts
