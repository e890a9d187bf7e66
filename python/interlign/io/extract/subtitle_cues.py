"""The cues of subtitles, by pysubs2. It runs isolated, so it imports nothing of ours."""

import html
import re

import pysubs2

# WebVTT's notes, the names of its cues, and times within them, which the library takes for text.
_NOT_SPOKEN = re.compile(
    r"(?<=\n\n)(?:(?:NOTE|STYLE|REGION)\b\n?(?:.++\n?)*+|(?!.*-->).++\n(?=.*-->))|<\d[\d:.]*+>"
)


def read(content: bytes) -> list[tuple[int, int, str]]:
    """The start and end in milliseconds, and the text, in order of time."""
    text = content.decode()
    if text.lstrip().startswith("WEBVTT"):
        text = _NOT_SPOKEN.sub("", text)
    events = sorted(pysubs2.SSAFile.from_string(text), key=lambda cue: cue.start)
    return [
        (cue.start, cue.end, html.unescape(cue.plaintext).strip()) for cue in events if cue.is_text
    ]
