"""The text of an RTF file, by striprtf. It runs isolated, so it imports nothing of ours."""

import re

from striprtf.striprtf import rtf_to_text

# What the library is slow at or gets wrong is rewritten first. An escaped backslash starts nothing.
_REWRITTEN = re.compile(
    rb"\\(?:\\|cell\b|nestcell\b|field(?=\{)|f(?=\d))"
    rb"|(?P<high>[\x80-\xff])"  # It would take these bytes for Latin-1.
    rb"|(?P<picture>(?<=[\s}])[0-9a-fA-F][0-9a-fA-F\r\n]{511,}+)"
)
_WORDS = {
    rb"\cell": rb"\par",  # It would put bars between cells.
    rb"\nestcell": rb"\par",
    # Its patterns for links and fonts take quadratic time in a line, and add URLs to the text.
    rb"\field": rb"\field ",
    rb"\f": b"\n\\f",
}


def _rewritten(match: re.Match[bytes]) -> bytes:
    if match["high"]:
        return b"\\'%02x" % match[0][0]
    return b"" if match["picture"] else _WORDS.get(match[0], match[0])


def read(content: bytes) -> str:
    if not content.startswith(b"{\\rtf"):
        raise ValueError("it lacks the header")
    source = _REWRITTEN.sub(_rewritten, content).decode()
    text: str = rtf_to_text(source, errors="replace")  # type: ignore[no-untyped-call]
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
