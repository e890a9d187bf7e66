from concurrent.futures import ThreadPoolExecutor

import pytest

from interlign import InputError
from interlign.io.collections import open_collection, read_document
from interlign.io.dictionaries import read_dictionary
from interlign.io.extract.hyphens import dehyphenated
from interlign.io.files.isolated import IsolatedReader

FULL = "The river runs through the middle of the old town, and every spring the water"


def lines(path):
    return read_document(path).prose.split("\n")


def test_pdf(saved, make):
    def page(number, *body):
        return [(50, 770, "Annual report"), *body, (300, 30, f"- {number} -")]

    path = saved(
        "report",
        make.pdf(
            page(
                1,
                (50, 720, "1.1", 0, 14),
                (100, 720, "Floods", 0, 14),
                (
                    50,
                    690,
                    "A well-known river runs through the middle of the old town, and its wa-",
                ),
                (50, 678, "ter covers the lower gardens in every spring, as is by now quite well-"),
                (50, 666, "known to all."),
                (50, 654, "A second paragraph."),
                (50, 630, "$ flood --year 1987", 1),
                (50, 100, FULL),
                (50, 60, "A footnote.", 0, 7),
            ),
            page(
                2,
                *[(x, y, f"cell {x}{y}") for y in (700, 688) for x in (50, 200)],
                (50, 600, "rises again."),
            ),
        ),
    )
    assert lines(path) == [
        "1.1 Floods",
        "A well-known river runs through the middle of the old town, and its water covers the "
        "lower gardens in every spring, as is by now quite well-known to all.",
        "A second paragraph.",
        f"{FULL} rises again.",
        "A footnote.",
        *("cell 50700", "cell 200700", "cell 50688", "cell 200688"),
    ]
    assert "$ flood" in read_document(path).text


def test_a_pdf_that_cannot_be_read_names_the_cause_and_spoils_no_other(saved, make):
    for content, cause in (make.pdf([]), "OCR"), (b"%PDF-1.5\n\xe2", "damaged"):
        with pytest.raises(InputError, match=rf"a\.pdf: .*{cause}"):
            lines(saved("a.pdf", content))
    assert lines(saved("a.pdf", make.pdf([(50, 700, "Text")]))) == ["Text"]
    with pytest.raises(InputError, match="this is a PDF file"):
        read_dictionary(saved("words.txt", make.pdf([])), encoding="cp1252")


def test_docx(saved, make):
    body = """<w:p><w:pPr><w:pStyle w:val="TOC1"/></w:pPr><w:r><w:t>Contents</w:t></w:r></w:p>
    <w:p><w:r><w:t>Wh</w:t></w:r><w:del><w:r><w:delText>no</w:delText></w:r></w:del>
    <mc:Choice><w:p><w:r><w:t>Box</w:t></w:r></w:p></mc:Choice>
    <mc:Fallback><w:p><w:r><w:t>Box</w:t></w:r></w:p></mc:Fallback>
    <w:instrText>PAGEREF</w:instrText><w:ins><w:t>ole</w:t><w:tab/><w:t>line</w:t></w:ins></w:p>
    <w:tbl><w:tc><w:p><w:t>Cell</w:t></w:p></w:tc></w:tbl>"""
    parts = {"footnotes": "<w:p><w:t>Note</w:t></w:p>", "header1": "<w:p><w:t>Head</w:t></w:p>"}
    assert lines(saved("a.docx", make.docx(body, **parts))) == ["Whole line", "Box", "Cell", "Note"]


def test_odt(saved, make):
    content = """<d xmlns="urn:t"><tracked-changes><p>gone</p></tracked-changes><h>Title</h>
    <p>One<s/><span>two</span><note><note-citation>1</note-citation><p>Note</p></note>.</p></d>"""
    path = saved("a.odt", make.package({"content.xml": content}))
    assert lines(path) == ["Title", "One two.", "Note"]


@pytest.mark.parametrize("top", ["", "book/"])
def test_epub_in_reading_order(saved, make, top):
    book = {
        "META-INF/container.xml": '<c><rootfile full-path="o/b.opf"/></c>',
        "o/b.opf": '<p><manifest><item id="a" href="a%201.html"/><item id="b" href="b.html"/>'
        '</manifest><spine><itemref idref="b"/><itemref idref="a"/></spine></p>',
        "o/a 1.html": "<title>Book</title><p>Second",
        "o/b.html": "<title>Book</title><p>First",
    }
    book = {top + name: content for name, content in book.items()}
    assert lines(saved("a.epub", make.package(book))) == ["First", "Second"]


def test_rtf(saved):
    content = r"{\rtf1\ansi\ansicpg1251{\header Head\par}\'c4\'e0, {\b a}\u241?o\par x\cell y\cell}"
    assert lines(saved("a.doc", content)) == ["Да, año", "x", "y"]


@pytest.mark.parametrize(("name", "start"), [("a.srt", ""), ("a", "WEBVTT\n\nNOTE by\nme\n\n")])
def test_subtitles(saved, name, start):
    cues = ["<i>It runs\non,</i>", "and on.", "- Yes?\n- No.", "1987"]
    times = "00:00:0{0}.000 --> 00:00:0{0}.900".format
    content = start + "\n".join(f"{n}\n{times(n)}\n{cue}\n" for n, cue in enumerate(cues, 1))
    assert lines(saved(name, content)) == ["It runs on, and on.", "Yes?", "No.", "1987"]


def test_spreadsheets(saved, make):
    rows = [["Glossary"], ["No", "English", "Note", "German term"], [1, "dog", "pet", "Hund"]]
    path = saved("a.xlsx", make.xlsx(rows))
    assert list(read_dictionary(path, languages=["de", "en"])) == [("Hund", "dog", 1)]
    (document,) = open_collection(path, name="", id_field="No", text_field="Note")
    assert document[:2] == ("1", "pet")


def test_bombs_are_refused(saved, make):
    entities = '<!DOCTYPE d [<!ENTITY a "aa">]><d>&a;</d>'
    for name, content, cause in [
        ("a.docx", make.docx(" " * 30_000_000), "expands past"),
        ("a.odt", make.package({"content.xml": entities}), "document type"),
        ("a.xlsx", make.xlsx({1: ["text"], 999_999: [""] * 4 + ["b"]}), "limit"),
    ]:
        with pytest.raises(InputError, match=cause):
            list(open_collection(saved(name, content), name=""))


def test_a_reader_that_dies_is_started_again(saved):
    script = "import os\ndef read(content):\n    return os._exit(1) if content == b'x' else 7"
    reader = IsolatedReader(saved("reader.py", script), "os")
    with pytest.raises(InputError, match="past the limits"):
        reader(b"x")
    assert reader(b"y") == 7


def test_pages_from_a_template_are_not_running_heads(saved, make):
    texts = [f"Lot {n * n} costs {7 * n} euros." for n in range(1, 13)]
    pages = [[(50, 700 - 30 * k, texts[4 * page + k]) for k in range(4)] for page in range(3)]
    numbered = ([*lines, (50, 30, f"Shop, 2024: {n} of 3")] for n, lines in enumerate(pages, 1))
    assert " ".join(lines(saved("a.pdf", make.pdf(*numbered)))) == " ".join(texts)


def test_a_running_head_may_touch_the_body(saved, make):
    texts = ["The river rises.", "Then it falls.", "So it goes.", "Nobody minds."]
    pages = ([(50, 712, "Report"), (50, 700, a), (50, 688, b)] for a, b in (texts[:2], texts[2:]))
    assert " ".join(lines(saved("a.pdf", make.pdf(*pages)))) == " ".join(texts)


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("ARM-\nPortierung, INTER-\nNATIONAL, wa-\nter", "ARM-Portierung, INTERNATIONAL, water"),
        ("e-mail e-\nmail x-ray x-\nray well-\nknown", "e-mail e-mail x-ray x-ray well-known"),
    ],
)
def test_hyphens_at_the_ends_of_lines(broken, whole):
    assert dehyphenated(broken) == whole


def test_rtf_with_many_fields_and_a_picture(saved):
    link = r'{\field{\*\fldinst{HYPERLINK "http://a.example"}}{\fldrslt{\ul link}}} '
    page = r"{\field{\*\fldinst{PAGE}}{\fldrslt 1}}"
    content = rf"{{\rtf1 {link}C:\\f1\par {page * 30_000}{{\pict\pngblip {'0a' * 9000}}}\par end}}"
    assert lines(saved("a.rtf", content)) == [r"link C:\f1", "1" * 30_000, "end"]


def test_threads_read_side_by_side(saved, tmp_path):
    script = f"""
import os, pathlib, time
def read(content):
    folder = pathlib.Path({str(tmp_path)!r})
    (folder / f"{{os.getpid()}}.met").touch()
    while len(list(folder.glob("*.met"))) < 2 and time.process_time() < 1:
        time.sleep(0.01)
    return os.getpid()
"""
    reader = IsolatedReader(saved("reader.py", script), "os")
    with ThreadPoolExecutor(2) as pool:
        processes = set(pool.map(reader, [b"a", b"b"]))
    assert len(processes) == 2 and reader(b"c") in processes
