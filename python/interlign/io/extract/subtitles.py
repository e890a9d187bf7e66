"""Subtitles (SubRip, WebVTT, SubStation) as running text."""

import html
import re

from interlign.io.extract.page import Page

_ENDED = re.compile(r"""[.!?。！？؟।♪:\])）][\s"'»«”“’」』]*+$""")
_DASH = re.compile(r"[-–—]\s*+(?=\D)")
# WebVTT's notes, the names of its cues, and times within them.
_NOT_SPOKEN = re.compile(
    r"(?<=\n\n)(?:(?:NOTE|STYLE|REGION)\b\n?(?:.++\n?)*+|(?!.*-->).++\n(?=.*-->))|<\d[\d:.]*+>"
)
_LONGEST_PAUSE = 2000  # milliseconds within a sentence


def subtitles_page(content: str) -> Page:
    """A sentence that runs on from cue to cue is one paragraph. A dash starts another speaker's."""
    import pysubs2

    if content.lstrip().startswith("WEBVTT"):
        content = _NOT_SPOKEN.sub("", content)
    events = pysubs2.SSAFile.from_string(content) if content.strip() else []
    cues = sorted((cue for cue in events if cue.is_text), key=lambda cue: cue.start)
    texts = [html.unescape(cue.plaintext).strip() for cue in cues]
    # Chinese and automatic subtitles have no full stops, so there a cue is the unit.
    is_punctuated = 4 * sum(map(bool, map(_ENDED.search, texts))) >= len(texts)
    paragraphs: list[list[str]] = []
    last, end = "", 0
    for cue, text in zip(cues, texts, strict=True):
        pause = cue.start - end
        for number, line in enumerate(filter(None, map(str.strip, text.split("\n")))):
            if line == last and not number and pause <= 0:  # Rolling captions repeat a line.
                continue
            is_open = not _ENDED.search(last) or (
                last.endswith("...") and line.lstrip(".")[:1].islower()
            )
            runs_on = number or (
                is_open and is_punctuated and (pause < _LONGEST_PAUSE or line[0].islower())
            )
            if (dash := _DASH.match(line)) or not (runs_on and paragraphs):
                paragraphs.append([])
            paragraphs[-1].append(line[dash.end() :] if dash else line)
            last = line
        end = cue.end
    return Page.of(map("\n".join, paragraphs))
