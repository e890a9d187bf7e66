"""Rows of a spreadsheet: XLSX, XLS or ODS."""

import io
import re
from collections.abc import Iterator

from interlign.errors import InputError
from interlign.io.files import InputFile
from interlign.io.files.packages import Package
from interlign.io.tables.delimited import Row

SHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_CELLS = 20_000_000

_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)?r=["']([A-Za-z]{1,4})(\d{1,9})""")


def sheet_rows(file: InputFile) -> Iterator[Row]:
    """The rows that are not blank, as text, of the sheet that has most of them."""
    try:
        from python_calamine import CalamineWorkbook
    except ImportError:
        raise InputError(
            f"{file.name}: spreadsheets need pip install 'interlign[office]'"
        ) from None
    content = file.read_bytes()
    try:
        if content.startswith(b"PK"):
            _check_size(Package(content))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheet = max(map(book.get_sheet_by_name, book.sheet_names), key=lambda sheet: sheet.height)
        rows = sheet.to_python()
    except (KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # A panic in Rust is no Exception.
        cause = error if isinstance(error, InputError) else f"not a whole spreadsheet ({error})"
        raise InputError(f"{file.name}: {cause}") from None
    for number, row in enumerate(rows, sheet.start[0] + 1 if sheet.start else 1):
        cells = [str(int(c) if isinstance(c, float) and c.is_integer() else c) for c in row]
        if any(cells):
            yield number, cells


def _check_size(package: Package) -> None:
    """The library fills the whole rectangle between the cells, however few they are."""
    for name in package.names:
        places = _CELL.findall(package.read(name)) if name.endswith(".xml") else []
        columns = max((int(column, 36) - 9 for column in {c for c, _ in places}), default=0)
        if columns * max((int(row) for _, row in places), default=0) > MAX_CELLS:
            raise InputError(f"a sheet spans more than the limit of {MAX_CELLS:,} cells")
