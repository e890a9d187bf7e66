"""The units of a translation memory in TMX."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING

from interlign.errors import InputError
from interlign.io.files import InputFile
from interlign.io.languages import language_code

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_CODES = ("bpt", "ept", "it", "ph", "ut")  # These hold the markup of the original file.
_UNITS_TO_CHOOSE = 1000


def is_tmx(file: InputFile) -> bool:
    start = next(file.chunks(2048), b"").replace(b"\0", b"")  # Trados writes UTF-16.
    return file.suffix == ".tmx" or bool(
        re.match(rb"(?s).{0,3}\s*+(<[?!][^>]*+>\s*+)*+<tmx\b", start)
    )


def read_tmx(
    file: InputFile, languages: Sequence[str] | None = None
) -> tuple[tuple[str, str], Iterator[tuple[str, str]]]:
    """The codes of the two languages, and each unit's texts on one line; "" where it lacks one.

    Without `languages`, the file must have just two, and its `srclang` comes first.
    """
    header: dict[str, str] = {}
    units = _units(file, header)
    first = list(islice(units, _UNITS_TO_CHOOSE))
    tags = list(dict.fromkeys(chain.from_iterable(first)))
    codes = list(dict.fromkeys(map(language_code, tags)))
    names = tags if len(codes) == 1 else codes  # en-US and en-GB are two only if they are alone.
    if languages and len(codes) > 1:
        names = list(map(language_code, languages))
    elif len(names) > 2:
        raise InputError(f"{file.name}: holds {', '.join(names)}; choose two with --languages")
    elif len(names) < 2:
        raise InputError(f"{file.name}: there is no unit in two languages")
    elif (source := header.get("srclang", "").lower()) and names[1] in (
        source,
        language_code(source),
    ):
        names.reverse()

    def pairs() -> Iterator[tuple[str, str]]:
        code_of: dict[str, str] = {}
        found = False
        for unit in chain(first, units):
            for tag in unit.keys() - code_of:
                code_of[tag] = language_code(tag)
            texts = {code_of[tag]: text for tag, text in reversed(unit.items())} | unit
            pair = texts.get(names[0], ""), texts.get(names[1], "")
            found = found or all(pair)
            yield pair
        if not found:
            present = ", ".join(sorted(code_of))
            raise InputError(f"{file.name}: no unit has {' and '.join(names)}, only {present}")

    return (language_code(names[0]), language_code(names[1])), pairs()


def _units(file: InputFile, header: dict[str, str]) -> Iterator[dict[str, str]]:
    from interlign.io.files.xml import XML_LANG, xml_elements

    for element in xml_elements(file, ["tu"]):
        if element.tag == "header":
            header.update(element.attrib)
        elif element.tag in _CODES:
            element.text, element[:] = None, []
        elif element.tag == "tu":
            variants = element.findall("tuv")
            yield {(v.get(XML_LANG) or v.get("lang", "und")).lower(): _text(v) for v in variants}


def _text(variant: "Element") -> str:
    segment = variant.find("seg")
    return "" if segment is None else " ".join("".join(segment.itertext()).split())
