"""Files that are not plain text, by their first bytes or their name."""

import re

_CONVERT = "save it as DOCX, ODT, PDF, HTML or plain text"
_SIGNATURES = {
    rb"%PDF-": "a PDF file",
    rb"\{\\rtf": "an RTF file",
    rb"PK\x03\x04": "a ZIP archive or an Office file; unpack it, or save it as CSV or text",
    rb"\xd0\xcf\x11\xe0": "an old or encrypted Office file; save it as DOCX, XLSX or text",
    rb".{257}ustar[\0 ]": "a tar archive; unpack it and give the folder",
    rb"7z\xbc\xaf|Rar!\x1a|\x04\x22\x4d\x18": "an archive; unpack it",
    rb"%!PS|AT&TFORM": f"PostScript or DjVu; {_CONVERT}",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....W": "an image or a recording",
    rb"SQLite format 3\0": "an SQLite database; export it as CSV",
    rb"PAR1\x15": "a Parquet file",
    rb"WARC/\d\.\d+\r?\n": "a WARC file",
}
_SIGNATURE = re.compile(b"|".join(b"(%s)" % pattern for pattern in _SIGNATURES), re.DOTALL)
_OTHER_SUFFIXES = frozenset(
    """xml xsl rss atom svg tmx xliff xlf sdlxliff tbx po pot mo tex rst adoc ipynb eml mbox msg
    fb2 mobi azw3 djvu ps eps doc dot ppt pptx odp odg pages key sub ttml png jpg jpeg gif webp ico
    bmp tif tiff woff woff2 ttf otf eot mp3 mp4 ogg ogv webm wav zip tar tgz 7z rar db sqlite pkl
    npy npz""".split()  # noqa: SIM905
)


def binary_format(start: bytes) -> str | None:
    """What a file that starts so is, in words for a message."""
    match = _SIGNATURE.match(start)
    return list(_SIGNATURES.values())[match.lastindex - 1] if match and match.lastindex else None


def other_format(suffix: str, start: bytes = b"") -> str | None:
    """The same for any file that would be misread as a plain text."""
    if what := binary_format(start):
        return what
    is_xml = suffix != ".txt" and start.removeprefix(b"\xef\xbb\xbf").startswith(b"<?xml")
    name = suffix if suffix[1:] in _OTHER_SUFFIXES else "XML" if is_xml else None
    return name and f"a format that interlign does not read as documents ({name})"
