"""The start of a document, with chosen words marked."""

from collections import defaultdict
from collections.abc import Iterable

from interlign.io.writers.display import escape, shortened
from interlign.text.words import from_lines, normalise, split, word_widths

# The widths of a character in a script without spaces, and of a word between spaces.
_CHARACTER, _SPACED = 1, 2


class Excerpt:
    """Finds words as the aligner spells them, whatever their case or form in the text."""

    def __init__(self, text: str, length: int) -> None:
        self._text = shortened(text, length)
        pieces = split([self._text])
        written, spelled = from_lines(pieces.strings), from_lines(normalise(pieces.strings))
        widths = word_widths(pieces.strings).tolist()
        self._unspaced = {
            s for s, width in zip(written, widths, strict=True) if width == _CHARACTER
        }
        self._words: list[str] = []
        self._spans: list[tuple[int, int]] = []
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        end = 0
        for number in pieces.texts.ids.tolist():
            if widths[number] == _SPACED and (start := self._text.find(written[number], end)) >= 0:
                end = start + len(written[number])
                self._places[spelled[number]].append(len(self._words))
                self._words.append(spelled[number])
                self._spans.append((start, end))

    def find(self, phrase: str) -> list[tuple[int, int]]:
        """Where a word or phrase starts and ends, each time it is there."""
        words = phrase.split(" ")
        if words[0] in self._places:
            count = len(words)
            places = (i for i in self._places[words[0]] if self._words[i : i + count] == words)
            return [(self._spans[i][0], self._spans[i + count - 1][1]) for i in places]
        spans = []
        if phrase[:1] in self._unspaced:  # In such scripts a word may start anywhere.
            end = 0
            while (start := self._text.find(phrase, end)) >= 0:
                end = start + len(phrase)
                spans.append((start, end))
        return spans

    def html(self, marks: Iterable[tuple[str, str]]) -> str:
        """The text with each (phrase, tooltip) marked; of two that overlap, the longer."""
        found = [(start, end, tip) for phrase, tip in marks for start, end in self.find(phrase)]
        parts, position = [], 0
        for start, end, tip in sorted(found, key=lambda mark: (mark[0], -mark[1])):
            if start >= position:
                parts.append(escape(self._text[position:start]))
                parts.append(f'<mark title="{escape(tip)}">{escape(self._text[start:end])}</mark>')
                position = end
        return "".join(parts) + escape(self._text[position:])
