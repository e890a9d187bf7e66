"""The text of an RTF file, by striprtf. It runs isolated, so it imports nothing of ours."""

import re

from striprtf.striprtf import rtf_to_text


def read(content: bytes) -> str:
    if not content.startswith(b"{\\rtf"):
        raise ValueError("it lacks the header")
    # The library takes bytes for Latin-1, and puts bars between a table's cells.
    escaped = re.sub(rb"[\x80-\xff]", lambda byte: b"\\'%02x" % byte[0][0], content).decode()
    paragraphs = re.sub(r"\\cell\b", r"\\par", escaped)
    text: str = rtf_to_text(paragraphs, errors="replace")  # type: ignore[no-untyped-call]
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
