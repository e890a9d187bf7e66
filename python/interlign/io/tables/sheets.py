"""Rows of a spreadsheet: XLSX, XLS or ODS."""

from pathlib import Path

from interlign.errors import InputError
from interlign.io.files import InputFile
from interlign.io.files.isolated import IsolatedReader
from interlign.io.tables.delimited import Row

SHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")

_cells = IsolatedReader(Path(__file__).with_name("sheet_cells.py"), "python_calamine")


def sheet_rows(file: InputFile) -> list[Row]:
    """The rows that are not blank, as text, of the sheet that has most of them."""
    content = file.read_bytes()
    try:
        return [(number, cells) for number, cells in _cells(content)]
    except ImportError:
        cause = "reading a spreadsheet needs pip install 'interlign[office]'"
    except InputError as error:
        cause = str(error)
    except ValueError as error:
        cause = f"damaged, encrypted or not a spreadsheet ({error})"
    raise InputError(f"{file.name}: {cause}")
