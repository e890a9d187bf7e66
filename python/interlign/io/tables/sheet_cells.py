"""The cells of a spreadsheet, by calamine. It runs isolated, so it imports nothing of ours."""

import io

from python_calamine import CalamineWorkbook


def read(content: bytes) -> list[tuple[int, list[str]]]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheet = max(map(book.get_sheet_by_name, book.sheet_names), key=lambda sheet: sheet.height)
    rows = enumerate(sheet.to_python(), sheet.start[0] + 1 if sheet.start else 1)
    return [(n, list(map(_text, row))) for n, row in rows if row.count("") < len(row)]


def _text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
