"""Bilingual dictionaries, from files or Python values. Entries stay as they were written."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign.errors import InputError
from interlign.io.archive import MAGIC
from interlign.io.collections.records import valid_unicode
from interlign.io.dictionaries.entries import EntryColumns
from interlign.io.dictionaries.formats import read_entries
from interlign.io.dictionaries.glossaries import role_columns
from interlign.io.files import InputFile, StrPath, is_path
from interlign.io.languages import language_code
from interlign.io.tables.delimited import MAX_TABLE_BYTES
from interlign.io.tables.frames import frame_columns
from interlign.io.writers import display
from interlign.io.writers.formats import output_format
from interlign.io.writers.table import write_table


@dataclass(eq=False, repr=False)
class Dictionary:
    """Translations as columns; iterating gives (source, target, weight)."""

    source: list[str]
    target: list[str]
    weight: NDArray[np.float32]
    name: str = "dictionary"
    languages: tuple[str, str] | None = None
    """The languages of the two columns, where the file declares them."""

    def __len__(self) -> int:
        return len(self.source)

    def __iter__(self) -> Iterator[tuple[str, str, float]]:
        return zip(self.source, self.target, self.weight.tolist(), strict=True)

    def __repr__(self) -> str:
        return f"<Dictionary {self.name!r} of {len(self):,} entries>"

    def _repr_html_(self) -> str:
        rows = display.table(["source", "target", "weight"], self)
        return rows + display.caption(display.ROWS, len(self), "entries")

    def turned(self) -> "Dictionary":
        """The same entries from target to source."""
        languages = self.languages and (self.languages[1], self.languages[0])
        return Dictionary(self.target, self.source, self.weight, self.name, languages)

    def write(self, path: StrPath | None) -> None:
        """Write `source TAB target TAB weight`, with commas under a name in `.csv`."""
        columns = [self.source, self.target, list(map("{:.6g}".format, self.weight.tolist()))]
        format = dictionary_format(path)
        write_table(["source", "target", "weight"], [columns], path, format, header=False)


def dictionary_format(path: StrPath | None) -> str:
    """The format that Dictionary.write will use. Call it before the work, so as to fail early."""
    return output_format(path, None, ("tsv", "csv"))


def read_dictionary(
    source: Any, *, languages: Sequence[str] | None = None, encoding: str | None = None
) -> Dictionary:
    """Read a path, pairs, weighted triples, a table, or {word: word | words | {word: weight}}.

    A dictionary that declares the given `languages` in the other order is turned round.
    """
    codes = tuple(map(language_code, languages)) if languages and all(languages) else None
    if isinstance(source, Dictionary):
        dictionary = source
    elif is_path(source):
        file = InputFile(source, encoding)
        if next(file.chunks(len(MAGIC)), b"") == MAGIC:
            raise InputError(
                f"{file.name}: this is a model, not a dictionary; it goes with --model"
            )
        # One option names the encoding of the documents too, and most dictionaries are UTF-8.
        if encoding and _is_utf8(file):
            file.encoding = "utf-8"
        dictionary = _from_entries(read_entries(file, codes), file.name)
        if not dictionary:
            raise InputError(f"{file.name}: the dictionary has no entries")
    else:
        dictionary = _from_entries(_python_entries(source), "dictionary")
    declared = dictionary.languages
    if codes and declared and declared != codes and declared[::-1] == codes:
        return dictionary.turned()
    return dictionary


def read_dictionaries(
    sources: Any, *, languages: Sequence[str] | None = None, encoding: str | None = None
) -> list[Dictionary]:
    """Read None, one dictionary, or a list of them."""
    return [
        read_dictionary(source, languages=languages, encoding=encoding)
        for source in dictionary_sources(sources)
    ]


def dictionary_sources(sources: Any) -> list[Any]:
    """None, one dictionary or a list of them, as a list."""
    if sources is None:
        return []
    if isinstance(sources, Iterator):
        sources = list(sources)
    if isinstance(sources, list | tuple) and not (sources and _is_entry(sources[0])):
        return list(sources)
    return [sources]


def _is_utf8(file: InputFile) -> bool:
    content = file.read_bytes(MAX_TABLE_BYTES)
    return 0 not in content and content.decode(errors="ignore").encode() == content


def _is_entry(value: object) -> bool:
    return isinstance(value, list | tuple) and bool(value) and isinstance(value[0], str)


def _from_entries(entries: EntryColumns, name: str) -> Dictionary:
    source, target, weight, languages = entries
    weights = np.ones(len(source), np.float32) if weight is None else np.array(weight, np.float32)
    return Dictionary(source, target, weights, name, languages)


def _python_entries(value: Any) -> EntryColumns:
    source, target, weights = [], [], []
    for number, row in enumerate(_python_rows(value), 1):
        match row:
            case (str(word), str(translation)):
                weight: Any = 1.0
            case (str(word), str(translation), Real() as weight) if 0 <= float(weight) < 1e38:
                pass
            case _:
                raise InputError(
                    f"dictionary, entry {number}: expected two strings and an optional weight of "
                    f"0 or more, not {repr(row)[:80]}"
                )
        source.append(valid_unicode(word))
        target.append(valid_unicode(translation))
        weights.append(weight)
    return EntryColumns(source, target, weights)


def _python_rows(value: Any) -> Iterator[Any]:
    if (columns := frame_columns(value)) is not None:
        order = role_columns([name for name, _ in columns]) or range(len(columns))
        yield from zip(*(columns[k][1] for k in order), strict=True)
    elif hasattr(value, "items"):
        for word, translations in value.items():
            if isinstance(translations, Mapping):
                yield from ((word, *item) for item in translations.items())
            elif isinstance(translations, str) or not isinstance(translations, Iterable):
                yield word, translations
            else:
                ordered = sorted if isinstance(translations, set | frozenset) else list
                yield from ((word, translation) for translation in ordered(translations))
    elif isinstance(value, np.ndarray):
        yield from value.tolist()
    elif isinstance(value, Iterable) and not isinstance(value, bytes):
        yield from sorted(value) if isinstance(value, set | frozenset) else value
    else:
        kind = type(value).__name__
        raise InputError(f"dictionary: expected a path, pairs of words or a mapping, not {kind}")
