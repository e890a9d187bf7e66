"""Which format an output's name asks for."""

import re
from collections.abc import Sequence

from interlign.errors import InputError
from interlign.io.files import StrPath, format_suffix

# A file of such a name would mislead if it held TSV.
_WELL_KNOWN = re.compile(
    r"tmx|xliff|xlf|xml|html?|jsonl?|ya?ml|xls[xmb]?|ods|docx?|pdf|zip|parquet|arrow|feather|sqlite"
    r"|db|pkl"
)


def output_format(path: StrPath | None, format: str | None, formats: Sequence[str]) -> str:
    """The format given, else that of the extension, else TSV."""
    choices = ", ".join(formats)
    if format:
        if format not in formats:
            raise InputError(f"the format must be one of {choices}, not {format!r}")
        return format
    named = format_suffix(path or "-")[1:].replace("ndjson", "jsonl")
    if named in formats:
        return named
    if _WELL_KNOWN.fullmatch(named):
        advice = "; `interlign sentences` writes TMX" * (named == "tmx")
        raise InputError(f"{path}: cannot write .{named}; the formats here are {choices}{advice}")
    return "tsv"
