"""Subtitles (SubRip, WebVTT, SubStation) as running text."""

import re
from pathlib import Path

from interlign.io.extract.page import Page
from interlign.io.files.isolated import IsolatedReader

_ENDED = re.compile(r"""[.!?。！？؟।♪:\])）][\s"'»«”“’」』]*+$""")
_DASH = re.compile(r"[-–—]\s*+(?=\D)")
_LONGEST_PAUSE = 2000  # milliseconds within a sentence

_cues = IsolatedReader(Path(__file__).with_name("subtitle_cues.py"), "pysubs2")


def subtitles_page(content: str) -> Page:
    """A sentence that runs on from cue to cue is one paragraph. A dash starts another speaker's."""
    cues = _cues(content.encode()) if content.strip() else []
    # Chinese and automatic subtitles have no full stops, so there a cue is the unit.
    is_punctuated = 4 * sum(bool(_ENDED.search(text[-9:])) for _, _, text in cues) >= len(cues)
    paragraphs: list[list[str]] = []
    last, end = "", 0
    for start, stop, text in cues:
        pause, end = start - end, stop
        for number, line in enumerate(filter(None, map(str.strip, text.split("\n")))):
            if line == last and not number and pause <= 0:  # Rolling captions repeat a line.
                continue
            is_open = not _ENDED.search(last[-9:]) or (
                last.endswith("...") and line.lstrip(".")[:1].islower()
            )
            runs_on = number or (
                is_open and is_punctuated and (pause < _LONGEST_PAUSE or line[0].islower())
            )
            if (dash := _DASH.match(line)) or not (runs_on and paragraphs):
                paragraphs.append([])
            paragraphs[-1].append(line[dash.end() :] if dash else line)
            last = line
    return Page.of(map("\n".join, paragraphs))
