"""Which format an output's name asks for."""

import re
from collections.abc import Sequence

from interlign.errors import InputError
from interlign.io.files import StrPath, format_suffix
from interlign.io.tables.parquet import require_pyarrow

# A file of such a name would mislead if it held TSV.
_WELL_KNOWN = re.compile(
    r"tmx|xliff|xlf|xml|html?|jsonl?|ya?ml|xls[xmb]?|ods|docx?|pdf|zip|parquet|arrow|feather|sqlite"
    r"|db|pkl"
)


def output_format(path: StrPath | None, format: str | None, formats: Sequence[str]) -> str:
    """The format given, else that of the extension, else TSV."""
    named, choices = format_suffix(path or "-")[1:].replace("ndjson", "jsonl"), ", ".join(formats)
    if format and format not in formats:
        raise InputError(f"the format must be one of {choices}, not {format!r}")
    if not format and named not in formats and _WELL_KNOWN.fullmatch(named):
        advice = "; `interlign sentences` writes TMX" * (named == "tmx")
        raise InputError(f"{path}: cannot write .{named}; the formats here are {choices}{advice}")
    format = format or (named if named in formats else "tsv")
    if format == "parquet":
        require_pyarrow()
    return format
