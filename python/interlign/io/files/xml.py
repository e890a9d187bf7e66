"""Large XML files, a record at a time."""

from collections.abc import Container, Iterator
from itertools import chain
from typing import Any
from xml.etree import ElementTree

from interlign.errors import InputError
from interlign.io.files.inputs import MAX_DOCUMENT_BYTES, InputFile

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"

_CHUNK_BYTES = 1 << 14


def xml_elements(file: InputFile, records: Container[str]) -> Iterator[ElementTree.Element]:
    """Each element as it ends, its tag without the namespace. `records` are then emptied."""
    parser: Any = ElementTree.XMLPullParser()
    held = 0
    try:
        for chunk in chain(file.chunks(_CHUNK_BYTES), [b""]):
            parser.feed(chunk) if chunk else parser.close()
            held += len(chunk)
            if held > MAX_DOCUMENT_BYTES // 16:  # A tree takes many times its bytes.
                raise InputError(f"{file.name}: an entry is larger than the limit of 16 MiB")
            for _, element in parser.read_events():
                element.tag = element.tag.rpartition("}")[2]
                yield element
                if element.tag in records:
                    element.clear()
                    held = 0
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{file.name}: not valid XML ({error})") from None
