"""The bytes of small files in binary formats, for the tests and the timings."""

import io
import zipfile


def package(members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def docx(body, **parts):
    def xml(content):
        return f'<w:document xmlns:w="urn:w" xmlns:mc="urn:mc">{content}</w:document>'

    return package({f"word/{k}.xml": xml(v) for k, v in {"document": body, **parts}.items()})


def xlsx(rows):
    def cell(row, column, value):
        inner = f"<is><t>{value}</t></is>" if isinstance(value, str) else f"<v>{value}</v>"
        kind = ' t="inlineStr"' * isinstance(value, str)
        return f'<c r="{column}{row}"{kind}>{inner}</c>'

    names = [*"ABCD", "XFD"]
    cells = (
        f'<row r="{n}">{"".join(cell(n, *pair) for pair in zip(names, row, strict=False))}</row>'
        for n, row in (rows if isinstance(rows, dict) else dict(enumerate(rows, 1))).items()
    )
    schema = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    sheet = f"<worksheet><sheetData>{''.join(cells)}</sheetData></worksheet>"
    link = '<Relationships><Relationship Id="r" Type="{}/{}" Target="{}"/></Relationships>'.format
    return package(
        {
            "_rels/.rels": link(schema, "officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook xmlns:r="{schema}"><sheets><sheet name="s" r:id="r"/>'
            "</sheets></workbook>",
            "xl/_rels/workbook.xml.rels": link(schema, "worksheet", "worksheets/s.xml"),
            "xl/worksheets/s.xml": sheet,
        }
    )


def pdf(*pages):
    """Each page is a list of (x, y, text), with an optional font (1 is Courier) and size."""

    def drawn(x, y, text, font=0, size=10):
        return f"BT /F{font} {size} Tf {x} {y} Td ({text}) Tj ET\n"

    fonts = "".join(
        f"/F{n}<</Type/Font/Subtype/Type1/BaseFont/{name}>>"
        for n, name in enumerate(["Times-Roman", "Courier"])
    )
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for lines in pages:
        stream = "".join(drawn(*line) for line in lines)
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<<{fonts}>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>stream\n{stream}endstream",
        ]
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def warc_record(url, body, *headers, status=200, kind="response", media_type="text/html"):
    head = "\r\n".join([f"HTTP/1.1 {status} X", f"Content-Type: {media_type}", *headers, "", ""])
    block = head.encode() * (kind == "response") + body
    fields = f"WARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: 2024-02-01T10:00:00Z\r\n"
    fields += f"Content-Type: {'application/http' if kind == 'response' else media_type}\r\n"
    return (
        f"WARC/1.0\r\n{fields}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"
    )
