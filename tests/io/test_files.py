import bz2
import errno
import gzip
import lzma
import os
import stat
import subprocess
import sys
import threading

import pytest

from interlign import InputError
from interlign.io.files import InputFile, atomic_output, check_outputs, inputs
from interlign.io.files.paths import COMPRESSED_SUFFIXES

posix = pytest.mark.skipif(os.name != "posix", reason="needs pipes, devices and links")
LINES = [(1, "año\u2028uno"), (2, ""), (3, "tres")]
TEXT = "año\u2028uno\n\ntres\n"


def lines_of(tmp_path, content, name="file", encoding=None):
    (tmp_path / name).write_bytes(content)
    return list(InputFile(tmp_path / name, encoding).lines())


@pytest.mark.parametrize("name", ["file", "file.gz", "file.xz"])
@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_compression_is_told_by_content(tmp_path, compress, name):
    assert lines_of(tmp_path, compress(TEXT.encode()), name) == LINES


@pytest.mark.parametrize(
    "text", [TEXT[:-1], "\ufeff" + TEXT, TEXT.replace("\n", "\r\n"), TEXT.replace("\n", "\r")]
)
def test_line_ends_and_byte_order_mark(tmp_path, text):
    assert lines_of(tmp_path, text.encode()) == LINES


def test_a_stray_carriage_return_does_not_shift_lines(tmp_path):
    assert lines_of(tmp_path, b"a\rb\nc\n") == [(1, "a\rb"), (2, "c")]


def test_lines_and_characters_across_chunks(tmp_path):
    lines = ["é" * (i % 1999) for i in range(3000)] + ["é" * 1_500_000, "end"]
    for encoding in ("utf-8", "utf-16"):
        content = "\r\n".join(lines).encode(encoding)
        assert lines_of(tmp_path, content, encoding=encoding) == list(enumerate(lines, 1))


def test_undecodable_bytes_name_their_line(tmp_path):
    with pytest.raises(InputError, match=r"file, line 2: .* not UTF-8.*--encoding"):
        lines_of(tmp_path, b"one\na\xf1o\n")
    with pytest.raises(InputError, match=r"line 2: .* not CP1252"):
        lines_of(tmp_path, b"one\na\x81o\n", encoding="cp1252")
    with pytest.raises(InputError, match="--encoding"):
        lines_of(tmp_path, "one\ntwo\n".encode("utf-16-le"))
    with pytest.raises(InputError, match="not a known text encoding"):
        lines_of(tmp_path, b"", encoding="base64")
    assert lines_of(tmp_path, b"a\xf1o", encoding="latin-1") == [(1, "año")]


@pytest.mark.parametrize("suffix", COMPRESSED_SUFFIXES)
def test_compressed_output_is_repeatable_and_its_truncation_is_noticed(tmp_path, suffix):
    paths = [tmp_path / f"{name}{suffix}" for name in "ab"]
    for path in paths:
        with atomic_output(path) as stream:
            stream.write(TEXT * 100)
    content = paths[0].read_bytes()
    assert content == paths[1].read_bytes()
    assert len(content) < 200
    assert InputFile(paths[0]).read_blocks().decode() == TEXT * 100
    with pytest.raises(InputError, match="truncated or damaged"):
        lines_of(tmp_path, content[:-9])


@pytest.mark.parametrize("filling", [b"a", b"\n"])
def test_bombs_are_refused(tmp_path, filling):
    (tmp_path / "bomb").write_bytes(gzip.compress(filling * (8 << 20)) * 100)
    with pytest.raises(InputError, match="decompression bomb"):
        sum(1 for _ in InputFile(tmp_path / "bomb").blocks())


def test_overlong_line(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "MAX_DOCUMENT_BYTES", inputs.MIB)
    with pytest.raises(InputError, match=r"line 2: .*limit of 1 MiB"):
        lines_of(tmp_path, b"a\n" + b"b" * (3 << 20))


def test_missing_and_changed_files(tmp_path):
    with pytest.raises(InputError, match="absent: No such file"):
        InputFile(tmp_path / "absent")
    (tmp_path / "file").write_text("a")
    file = InputFile(tmp_path / "file")
    (tmp_path / "file").write_text("ab")
    with pytest.raises(InputError, match="changed"):
        file.read_bytes()


@posix
def test_a_pipe_can_be_read_twice_at_once(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=pipe.write_bytes, args=[gzip.compress(TEXT.encode())])
    writer.start()
    file = InputFile(pipe)
    writer.join()
    assert list(zip(file.lines(), file.lines(), strict=True)) == [(line, line) for line in LINES]


def test_a_failure_leaves_earlier_output_whole(tmp_path):
    (path := tmp_path / "out").write_text("earlier")
    with pytest.raises(KeyboardInterrupt), atomic_output(path) as stream:
        stream.write("later")
        raise KeyboardInterrupt
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("out", "earlier")]


@posix
def test_a_write_that_does_not_fit_names_the_file(tmp_path):
    import resource

    (path := tmp_path / "out").write_text("earlier")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError) as caught:
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, before[1]))
            with atomic_output(path) as stream:
                stream.write("x" * 5000)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert (caught.value.errno, caught.value.filename) == (errno.EFBIG, str(path))
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("out", "earlier")]


@posix
def test_links_permissions_and_pipes_survive(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    with atomic_output(link) as stream:
        stream.write("new")
    assert link.is_symlink()
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("new", 0o600)

    os.mkfifo(pipe := tmp_path / "pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(pipe.read_text()))
    reader.start()
    with atomic_output(pipe) as stream:
        stream.write("piped")
    reader.join()
    assert received == ["piped"]
    assert pipe.is_fifo()


@posix
def test_standard_output_is_appended_to_as_utf8(tmp_path):
    (path := tmp_path / "log").write_text("earlier ")
    code = (
        "from interlign.io.files import atomic_output\n"
        "for path in None, '/dev/stdout':\n"
        "    with atomic_output(path) as stream: stream.write('\\xf1')"
    )
    with path.open("a") as log:
        environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
        subprocess.run([sys.executable, "-c", code], stdout=log, env=environment, check=True)
    assert path.read_bytes() == "earlier ññ".encode()


@posix
@pytest.mark.parametrize(
    ("outputs", "inputs", "cause"),
    [
        (["./in"], ["in"], "also an input"),
        (["soft"], ["in"], "also an input"),
        (["hard"], ["in"], "also an input"),
        (["a", "folder/../a"], [], "two outputs"),
        (["-", "/dev/stdout"], [], "two outputs"),
        (["folder"], [], "not a folder"),
        (["absent/a"], [], "does not exist"),
        (["folder/page.html"], ["folder"], "inside the input folder"),
        ([], ["-", "-"], "only one"),
    ],
)
def test_refused_outputs(tmp_path, monkeypatch, outputs, inputs, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").touch()
    (tmp_path / "folder").mkdir()
    (tmp_path / "soft").symlink_to("in")
    (tmp_path / "hard").hardlink_to("in")
    check_outputs([None, "-", "a", "folder/p.tsv", os.devnull, os.devnull], ["in", "folder", "-"])
    with pytest.raises(InputError, match=cause):
        check_outputs(outputs, inputs)
