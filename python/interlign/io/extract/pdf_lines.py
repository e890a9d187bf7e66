"""The lines of a PDF file, by PDFium. It runs isolated, so it imports nothing of ours."""

import ctypes
import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pypdfium2
from pypdfium2 import raw

_LINE = re.compile("[^\\s\x02\ufffe][^\r\n\x02\ufffe]*+[\x02\ufffe]?")  # These two are hyphens.
_WORD = re.compile(r"\S++")
_FIXED_PITCH = re.compile(rb"(?i)mono(?!type)|courier|consol|cmtt|sftt|typewriter")
_CELL_GAP = 0.9  # in ems


def lines_of(page: Any) -> Iterator[tuple[Any, ...]]:
    """The fields of pdf.Line but the page, in the order of drawing. A table's cell is a line."""
    text_page = page.get_textpage()
    handle, count, text = text_page.raw, text_page.count_chars(), text_page.get_text_range()
    if len(text) != count:
        text = "".join(chr(raw.FPDFText_GetUnicode(handle, i)) for i in range(count))
    box, matrix, font, flags = (
        raw.FS_RECTF(),
        raw.FS_MATRIX(),
        ctypes.create_string_buffer(99),
        ctypes.c_int(),
    )
    x, y = ctypes.c_double(), ctypes.c_double()

    def size_and_baseline(i: int) -> tuple[float, float]:
        raw.FPDFText_GetMatrix(handle, i, matrix)
        raw.FPDFText_GetCharOrigin(handle, i, x, y)
        size = abs(raw.FPDFText_GetFontSize(handle, i)) * math.hypot(matrix.c, matrix.d)
        return size or 10, y.value * cos - x.value * sin

    def extent(i: int) -> list[float]:
        raw.FPDFText_GetLooseCharBox(handle, i, box)
        return sorted((box.left * cos + box.top * sin, box.right * cos + box.bottom * sin))

    def is_code(i: int) -> bool:
        raw.FPDFText_GetFontInfo(handle, i, font, len(font), flags)
        return text[i] < "\u2e80" and bool(flags.value & 1 or _FIXED_PITCH.search(font.value))

    for line in _LINE.finditer(text):
        raw.FPDFText_GetMatrix(handle, line.start(), matrix)  # Coordinates turn with the text.
        angle = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) * math.pi / 2
        cos, sin = round(math.cos(angle)), round(math.sin(angle))
        spans = [word.span() for word in _WORD.finditer(text, *line.span())]
        ends = [extent(start) + extent(end - 1) for start, end in spans]
        words = [(min(word), max(word)) for word in ends]
        gaps = [max(b[0] - a[1], a[0] - b[1]) for a, b in pairwise(words)]
        widest = _CELL_GAP * size_and_baseline(line.start())[0]
        if len(gaps) > 1 and (min(gaps) < widest or max(gaps) < 1.2 * min(gaps)):
            widest = max(widest, 2 * min(gaps))  # Justified text has wide spaces, but even ones.
        cuts = [0, *(k for k, gap in enumerate(gaps, 1) if gap > widest), len(spans)]
        for first, last in pairwise(cuts):
            start, end = spans[first][0], spans[last - 1][1]
            size, baseline = max(size_and_baseline(start), size_and_baseline(end - 1))
            places = [place for word in words[first:last] for place in word]
            samples = {start, spans[(first + last) // 2][0], end - 1}
            yield (
                text[start:end],
                min(places),
                max(places),
                baseline,
                size,
                all(map(is_code, samples)),
            )


def read(content: bytes) -> list[list[tuple[Any, ...]]]:
    pages = []
    with pypdfium2.PdfDocument(content) as document:
        for page in document:
            pages.append(list(lines_of(page)))
            page.close()
    return pages
