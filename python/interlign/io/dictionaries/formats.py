"""The formats of dictionary files, and how to tell them apart."""

import re
from collections.abc import Sequence

from interlign.errors import InputError
from interlign.io.dictionaries import glossaries
from interlign.io.dictionaries.entries import EntryColumns
from interlign.io.files import InputFile
from interlign.io.tables.sheets import SHEET_SUFFIXES
from interlign.io.tables.tmx import is_tmx, read_tmx

_CEDICT_LINE = re.compile(r"^(\S++) (\S++) \[[^\]\n]*+\]++ /(.+)/ *$", re.MULTILINE)
_CEDICT_NOTE = re.compile(r"\([^()\n]*+\)|\[[^\[\]\n]*+\]")
_CEDICT_REFERENCE = re.compile("[\u3400-\u9fff]|^(?:CL:|(?:also|Taiwan) pr\\.|surname )")


def read_entries(file: InputFile, languages: Sequence[str] | None) -> EntryColumns:
    if file.suffix in (".index", ".dz", ".dict"):
        from interlign.io.dictionaries.freedict import is_dictd, read_dictd

        if is_dictd(file):
            return read_dictd(file)
    if file.suffix in SHEET_SUFFIXES:
        return glossaries.read_sheet(file, languages)
    if is_tmx(file):
        declared, units = read_tmx(file, languages)
        pairs = dict.fromkeys(filter(all, units))
        return EntryColumns([a for a, _ in pairs], [b for _, b in pairs], None, declared)
    head = file.head()
    if file.suffix == ".tei" or re.match(r"\s*<(\?xml|!DOCTYPE|TEI)\b", head):
        from interlign.io.dictionaries.freedict import read_tei

        return read_tei(file)
    lines = [line for line in head.split("\n", 200)[:200] if line.strip() and line[0] != "#"]
    if 2 * sum(bool(_CEDICT_LINE.match(line)) for line in lines) > len(lines):
        return _cedict(file)
    if 2 * sum(" @ " in line for line in lines) > len(lines):
        return _hunalign(file)
    return glossaries.read_table(file, languages)


def _hunalign(file: InputFile) -> EntryColumns:
    entries = EntryColumns([], [])
    for number, line in file.lines():
        target, separator, source = (
            part.strip() for part in f" {line} ".replace("\xa0", " ").partition(" @ ")
        )
        if source and target:
            entries.source.append(source)
            entries.target.append(target)
        elif target and not separator and target[0] != "#" and entries.source:
            raise InputError.at(file.name, number, "expected `target phrase @ source phrase`")
    return entries


def _cedict(file: InputFile) -> EntryColumns:
    entries = EntryColumns([], [], None, ("zh", "en"))
    for number, line in file.lines():
        match = _CEDICT_LINE.match(line)
        if not match:
            if line.strip() and line[0] != "#":
                cause = "expected `traditional simplified [pinyin] /gloss/`"
                raise InputError.at(file.name, number, cause)
            continue
        traditional, simplified, glosses = match.groups()
        if "(" in glosses or "[" in glosses:
            glosses = _CEDICT_NOTE.sub("", _CEDICT_NOTE.sub("", glosses)).replace("  ", " ")
        for gloss in glosses.replace(";", "/").split("/"):
            gloss = gloss.strip().removeprefix("to ")
            if gloss and not _CEDICT_REFERENCE.search(gloss):
                entries.source.append(simplified)
                entries.target.append(gloss)
                if traditional != simplified:
                    entries.source.append(traditional)
                    entries.target.append(gloss)
    return entries
