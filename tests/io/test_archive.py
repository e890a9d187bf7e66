import zlib

import numpy as np
import pytest

from interlign import InputError
from interlign.io.archive import archive_kind, read_archive, write_archive

ARRAYS = {
    "matrix": np.arange(6, dtype=">f4").reshape(2, 3).T,
    "empty": np.zeros((0, 4), np.int64),
    "scalar": np.array(True),
    "words": ["año", "", "a\nb\0"],
}


@pytest.fixture
def model(tmp_path):
    write_archive(tmp_path / "model", "word", 2, {"b": [1, None], "a": np.float32(0.5)}, ARRAYS)
    return tmp_path / "model"


def test_round_trip(model):
    version, meta, arrays = read_archive(model, "word", 3)
    assert (archive_kind(model), version, meta) == ("word", 2, {"a": 0.5, "b": [1, None]})
    assert arrays["words"] == ARRAYS["words"]
    for name in ("matrix", "empty", "scalar"):
        assert np.array_equal(arrays[name], ARRAYS[name])
        assert arrays[name].flags.aligned and arrays[name].flags.writeable


def test_same_content_gives_same_bytes(model, tmp_path):
    arrays = dict(reversed(ARRAYS.items()))
    write_archive(tmp_path / "other", "word", 2, {"a": 0.5, "b": [1, None]}, arrays)
    assert (tmp_path / "other").read_bytes() == model.read_bytes()


def test_foreign_and_newer_files(model):
    with pytest.raises(InputError, match="a word model, not a document model"):
        read_archive(model, "document", 2)
    with pytest.raises(InputError, match="newer interlign"):
        read_archive(model, "word", 1)
    with pytest.raises(InputError, match="not an interlign model"):
        archive_kind(__file__)


def test_truncation_and_changed_bytes_are_noticed(model):
    content = model.read_bytes()
    for i in range(0, len(content), 3):
        for damaged in (content[:i], content[:i] + bytes([content[i] ^ 4]) + content[i + 1 :]):
            model.write_bytes(damaged)
            with pytest.raises(InputError):
                read_archive(model, "word", 9)


def test_objects_are_not_stored(tmp_path):
    with pytest.raises(TypeError):
        write_archive(tmp_path / "model", "word", 1, {}, {"a": np.array([{}])})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'"<i4"', b'"(,4"'),
        (b'"<i4"', b"12345"),
        (b"[3]", b"[4]"),
        (b'["a"]', b"[123]"),
    ],
)
def test_a_wrong_header_under_a_right_checksum(tmp_path, old, new):
    write_archive(path := tmp_path / "m", "k", 1, {}, {"n": np.zeros(3, np.int32), "s": ["a"]})
    content = path.read_bytes()[:-4].replace(old, new)
    path.write_bytes(content + zlib.crc32(content).to_bytes(4, "little"))
    with pytest.raises(InputError, match="damaged"):
        read_archive(path, "k", 1)
