"""FreeDict's dictionaries, as dictd databases and as TEI."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from interlign.errors import InputError
from interlign.io.dictionaries.entries import EntryColumns
from interlign.io.files import InputFile
from interlign.io.languages import language_code
from interlign.io.tables.delimited import MAX_TABLE_BYTES

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

# An entry's spellings and its translations.
Row = tuple[list[str], list[str]]

_BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_MAX_DIGITS = 7
_ENTRIES_AT_ONCE = 2048
_MAX_SPELLINGS = 32
_TRANSLATION_TYPES = ("trans", "translation", "translationEquivalent")

# JMdict's labels, which its conversion joins to the translations without a space.
_GLUED_NOTES = b"""word usually written using kana alone; yojijukugo; abbreviation; obscure term;
    onomatopoeic or mimetic word; colloquialism; idiomatic expression; obsolete term; archaism;
    honorific or respectful (sonkeigo) language; humble (kenjougo) language; slang; proverb;
    polite (teineigo) language; vulgar expression or word; jocular, humorous term; derogatory;
    familiar language; female term or language;
    male term or language; children's language; Internet slang; poetical term; sensitive"""
# A sense's translations are its first line after numbers, labels and grammar notes. The lines that
# follow are definitions, examples and references. A line above " - " is an idiom of the headword.
_SENSE = rb"""
    (?: \s++ | (?:\d++|[IVX]++|[a-z])\.(?=\s) | <[^<>\n]*+> | \[[^\[\]\n]*+\]
      | \((?:[^()\n]++|\([^()\n]*+\))*+\)
      | \{[^{}\n]*+\},?(?=\ ?[^\n]|\n\ ++Note:)
      | Note:\ (?:%s)++(?!\ [^(]) | Note:[^\n]*+ ){0,30}+
    (?: (?! ["{] | see: | See\ also: | Synonyms?: ) ([^\n]*+) (?!\n\ -\ ) )?
""" % b"|".join(re.escape(note.strip()) for note in _GLUED_NOTES.split(b";"))
_ENTRY = re.compile(rb"([^\n]*+)(?=(\s++(?:1|I)\.\s)?)" + _SENSE, re.VERBOSE)
_NUMBERED_SENSE = re.compile(rb"\n\ ?(?:\d++|[IVX]++)\.\ " + _SENSE, re.VERBOSE)
_PRONUNCIATION = re.compile(rb" /(?:/[^/\n]*+//|[^/\n ][^/\n]*+/)(,?)")
_SUPERSCRIPT = re.compile(rb"</?su[bp]>")
_NOTES = [
    re.compile(pattern)
    for pattern in (
        rb"<[^<>\n]*+>",
        rb"\[[^\[\]\n]*+\]",
        rb"\((?:[^()\n]++|\([^()\n]*+\))*+\)",
        rb"\{[^{}\n]*+\}",
        rb" (?:(?:sb|sth|jd[mns]?|etw)\.(?:'s)?+/?+)++",  # where an object goes
    )
]
_NEXT_DEFINITION = re.compile(rb" 2\.(?=\n)")
_SPACES = re.compile(rb"  ++")


def is_dictd(file: InputFile) -> bool:
    return file.suffix in (".index", ".dz") or (
        file.suffix == ".dict" and _dictd_file(file, ".index").is_file()
    )


def read_dictd(file: InputFile) -> EntryColumns:
    """Read a database from either of its two files."""
    bodies = [_dictd_file(file, suffix) for suffix in (".dict.dz", ".dict")]
    body_file = InputFile(next(filter(Path.is_file, bodies), bodies[0]))
    index_file = InputFile(_dictd_file(file, ".index"))
    body = body_file.read_bytes(MAX_TABLE_BYTES)
    starts, ends = _spans(index_file)
    if ends.max(initial=0) > len(body):
        raise InputError(f"{body_file.name}: shorter than its index says; is it truncated?")
    parts = (slice(k, k + _ENTRIES_AT_ONCE) for k in range(0, len(starts), _ENTRIES_AT_ONCE))
    rows = (
        _rows(body, starts[part].tolist(), ends[part].tolist(), file.encoding) for part in parts
    )
    try:
        return _entries(chain.from_iterable(rows), _named_languages(file))
    except UnicodeError:
        raise InputError(f"{body_file.name}: the entries are not {file.encoding.upper()}") from None


def _rows(body: bytes, starts: list[int], ends: list[int], encoding: str) -> Iterator[Row]:
    heads, senses = [], []
    for match in map(_ENTRY.match, repeat(body), starts, ends):
        assert match  # Every part of the pattern is optional.
        head, numbered, first = match.groups(b"")
        heads.append(head)
        if numbered:
            later = _NUMBERED_SENSE.findall(body, match.end(), match.endpos)
            first = b",".join(sense.removesuffix(b" 2.") for sense in (first, *later))
        senses.append(first)
    parts = _PRONUNCIATION.split(_SUPERSCRIPT.sub(b"", b"\n".join(heads)))
    parts[1::2] = [2 * comma for comma in parts[1::2]]  # See _spellings.
    headwords = _without_notes(b"".join(parts), encoding)
    lines = _NEXT_DEFINITION.sub(b"", _PRONUNCIATION.sub(rb"\1", b"\n".join([*senses, b""])))
    translations = _without_notes(lines.replace(b";", b","), encoding)
    return zip(map(_spellings, headwords), map(_words, translations), strict=False)


def _dictd_file(file: InputFile, suffix: str) -> Path:
    stem = re.sub(r"\.(index|dict)(\.\w+)?$", "", file.path.name)
    return file.path.with_name(stem + suffix)


def _spans(index: InputFile) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Where each entry starts and ends. An entry is listed once for each of its headwords."""
    found = [np.empty((2, 0), np.int64)]
    for first_line, block in index.blocks():
        text = np.frombuffer(block, np.uint8)
        line_ends = np.flatnonzero(text == ord("\n"))
        line_starts = np.r_[0, line_ends[:-1] + 1]
        filled = line_ends > line_starts
        # A third tab may be followed by the headword as it was written.
        tabs = np.r_[np.flatnonzero(text == ord("\t")), [len(text)] * 3]
        first = np.searchsorted(tabs, line_starts)
        stops = [np.minimum(tabs[first + i], line_ends) for i in range(3)]
        offset, length = (_positional(text, stops[i] + 1, stops[i + 1]) for i in range(2))
        for line in np.flatnonzero(filled & ((offset < 0) | (length < 0))):
            cause = "expected a headword, an offset and a length, as in a dictd index"
            raise InputError.at(index.name, first_line + int(line), cause)
        for line in np.flatnonzero(text[line_starts] == ord("0")):
            filled[line] = not block.startswith((b"00database", b"00-database"), line_starts[line])
        found.append(np.stack([offset, offset + length])[:, filled])
    starts, ends = np.hstack(found)
    starts, kept = np.unique(starts, return_index=True)
    return starts, np.minimum(ends[kept], np.r_[starts[1:], 1 << 62])


def _positional(
    text: NDArray[np.uint8], starts: NDArray[np.intp], ends: NDArray[np.intp]
) -> NDArray[np.int64]:
    """The base-64 numbers in text[start:end]; negative where there is none."""
    digits = np.full(256, -(1 << 50), np.int64)
    digits[list(_BASE64)] = np.arange(64)
    values = np.zeros(len(starts), np.int64)
    valid = (ends > starts) & (ends - starts <= _MAX_DIGITS)
    for place in range(min((ends - starts).max(), _MAX_DIGITS)):
        position = ends - 1 - place
        digit = np.where(position >= starts, digits[text[np.maximum(position, 0)]], 0)
        valid &= digit >= 0
        values += np.maximum(digit, 0) << 6 * place
    return np.where(valid, values, -1)


def _without_notes(lines: bytes, encoding: str) -> list[str]:
    lines = b" " + lines.replace(b"\n", b"\n ")  # Every word then follows a space.
    for note in _NOTES:
        lines = note.sub(b"", lines)
    return _SPACES.sub(b" ", lines.replace(b"~", b" ")).decode(encoding).split("\n")


def _spellings(headword: str) -> list[str]:
    """A comma is part of a phrase, unless it follows a pronunciation or parts single words."""
    if "," not in headword:
        return [headword.strip()]
    words = _words(headword)
    return words if ",," in headword or " " not in "".join(words) else [headword.strip()]


def _words(line: str) -> list[str]:
    return [word.strip(" .:") for word in line.split(",")] if "," in line else [line.strip(" .:")]


def read_tei(file: InputFile) -> EntryColumns:
    from interlign.io.files.xml import XML_LANG, xml_elements

    declared: dict[str, str] = {}

    def rows() -> Iterator[Row]:
        for element in xml_elements(file, ["entry"]):
            if language := element.get(XML_LANG):
                declared.setdefault(element.tag, language_code(language))
            if element.tag == "entry":
                spellings = (orth for form in element.findall("form") for orth in form.iter("orth"))
                yield _texts(spellings), _tei_translations(element)

    entries = _entries(rows(), _named_languages(file))
    source, target = declared.get("body", declared.get("text")), declared.get("cit")
    return entries._replace(languages=(source, target)) if source and target else entries


def _tei_translations(entry: "Element") -> list[str]:
    """Some dictionaries give them as definitions, and have no citations."""
    senses = [entry, *entry.iter("sense")]
    citations = (cit for sense in senses for cit in sense.findall("cit"))
    quotes = _texts(
        q for c in citations if c.get("type") in _TRANSLATION_TYPES for q in c.findall("quote")
    )
    if quotes:
        return quotes
    definitions = ",".join(_texts(found for sense in senses for found in sense.findall("def")))
    return _words(_without_notes(definitions.replace(";", ",").encode(), "utf-8")[0])


def _texts(elements: Iterable["Element"]) -> list[str]:
    return [" ".join("".join(element.itertext()).split()) for element in elements]


def _entries(rows: Iterable[Row], languages: tuple[str, str] | None) -> EntryColumns:
    source, target = [], []
    for headwords, translations in rows:
        for headword in headwords[:_MAX_SPELLINGS]:
            for translation in translations:
                if headword and translation:
                    source.append(headword)
                    target.append(translation)
    if languages and "en" in languages:  # Some dictionaries write every verb as "to go".
        english = (source, target)[languages.index("en")]
        english[:] = map(str.removeprefix, english, repeat("to "))
    return EntryColumns(source, target, None, languages)


def _named_languages(file: InputFile) -> tuple[str, str] | None:
    match = re.search(r"(?:^|[-_.])([a-z]{3})-([a-z]{3})\.", file.path.name)
    return (language_code(match[1]), language_code(match[2])) if match else None
