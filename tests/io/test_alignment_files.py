import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from interlign import InputError
from interlign.io.tables.beads import format_bead, read_beads
from interlign.io.tables.links import Links, read_links
from interlign.io.tables.pairs import read_pairs
from interlign.io.writers.pairs import write_pairs, write_unmatched

COLUMNS = {
    "source": ["a", "b"],
    "target": np.array([7, 8]),
    "score": np.array([0.9, -1e-9], np.float32),
    "source_line": [1, 2],
    "target_line": [4, 3],
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file"


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        (None, "source\ttarget\tscore\na\t7\t0.900000\nb\t8\t0.000000\n"),
        ("jsonl", '{"source":"a","target":7,"score":0.9}\n{"source":"b","target":8,"score":0.0}\n'),
        ("bitextor", "1\t4\n2\t3\n"),
        ("wmt16", "a\t7\nb\t8\n"),
    ],
)
def test_layouts(path, layout, expected):
    write_pairs(COLUMNS, path, format=layout)
    assert path.read_bytes().decode() == expected


@pytest.mark.parametrize("suffix", [".tsv", ".tsv.gz", ".csv", ".jsonl", ".parquet"])
def test_awkward_ids_come_back(path, suffix):
    ids = ["a\tb", "line\nbreak", '"quoted"', 'in"side', "x,y", "# hash", " padded ", 2**70, "a\rb"]
    rank = list(range(len(ids)))
    texts = ['"One\n\ttwo'] * len(ids)
    columns = {"source": ids, "target": ids[::-1], "score": rank, "rank": rank}
    write_pairs({**columns, "source_text": texts}, path := path.with_suffix(suffix))
    names = list(map(str, ids))
    assert read_pairs(path)[:4] == (names, names[::-1], rank, rank)
    write_pairs({name: [] for name in columns}, path)
    assert read_pairs(path).source == []


def test_other_programs_read_our_tsv(path):
    columns = {"source": ["a\tb"], "target": ['"c'], "score": [1], "source_text": ['"x"\n\ny']}
    write_pairs(columns, path)
    assert pd.read_csv(path, sep="\t").to_numpy().tolist() == [["a\tb", '"c', 1, '"x" y']]
    with pytest.raises(InputError, match="wmt16 layout cannot hold"):
        write_pairs(columns, path, format="wmt16")


def test_unmatched(path):
    write_unmatched(["a"], [1], path)
    assert path.read_text() == "side\tid\nsource\ta\ntarget\t1\n"
    write_unmatched([], [1], path := path.with_suffix(".jsonl"))
    assert json.loads(path.read_text()) == {"side": "target", "id": 1}


@pytest.mark.parametrize(
    "content",
    [
        "a\t1\nb\t2\n",
        "a 1\nb 2",
        "\ufeffGold pairs;\r\n;\r\nSource ID;Target ID\r\na; 1\r\nb;2\r\n\r\n",
        "Gold pairs, checked in May\nsource,target\na,1\nb,2\n",
        "en,es\na,1\nb,2\n",
        "target\tsource\n1\ta\n2\tb\n",
        "a\t1\t0.5\nb\t2\t0.5\n",
        "source\ttarget\na\t1\nsource\ttarget\nb\t2\n",
    ],
)
def test_gold_layouts(path, content):
    path.write_bytes(content.encode())
    assert read_pairs(path)[:2] == (["a", "b"], ["1", "2"])


def test_pharaoh_and_naacl_agree(path):
    expected = [Links({(0, 0)}, {(0, 0), (1, 2), (2, 1)}), Links(set(), set())]
    expected.append(Links({(3, 4)}, {(3, 4)}))
    path.write_text("0-0 1?2 2p1\n\n3-4:0.95\n")
    assert read_links(path) == expected
    path.write_text("# gold\n0001 1 1 S\n0001 2 3 P\n1 3 2 P 0.5\n2 0 1 S\n\n3 4 5\n")
    assert read_links(path) == expected


def test_beads(path):
    beads = [((0,), (0, 1)), ((), (2,))]
    assert [format_bead(*bead) for bead in beads] == ["[0]:[0, 1]", "[]:[2]"]
    path.write_text("[0]:[0,1]:0.15\n\n[] : [2]\n")
    assert read_beads(path) == beads


@pytest.mark.parametrize(
    ("reader", "content"),
    [
        (read_pairs, "a\t1\nb\n"),
        (read_pairs, "source\ttarget\tscore\na\t1\thigh\n"),
        (read_pairs, '{"source": 1, "target": 2}\n{"source": 1}\n'),
        (read_links, "0-0\n0-x\n"),
        (read_links, "1 1 1\n999999999 1 1\n"),
        (read_links, "1 1 1\n1 2 2 X\n1 3 3\n"),
        (read_beads, "[0]:[0]\n[1]:[\n"),
    ],
)
def test_bad_lines_are_named(path, reader, content):
    path.write_text(content)
    with pytest.raises(InputError, match="file, line 2: "):
        reader(path)


@pytest.mark.parametrize("name", ["x.tmx", "x.XLSX", "x.json.gz"])
def test_an_extension_of_another_format_needs_the_format_named(tmp_path, name):
    with pytest.raises(InputError, match="cannot write"):
        write_pairs(COLUMNS, tmp_path / name)
    assert not list(tmp_path.iterdir())
    write_pairs(COLUMNS, tmp_path / name, format="tsv")
    assert read_pairs(tmp_path / name).source == ["a", "b"]


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_pairs_from_a_table(table):
    pairs = read_pairs(table({"target": ["x", "y"], "source": [1, 2], "score": [0.5, 1.0]}))
    assert pairs[:3] == (["1", "2"], ["x", "y"], [0.5, 1.0])


@pytest.mark.parametrize("suffix", [".tsv", ".csv"])
def test_ids_keep_any_white_space_at_their_ends(tmp_path, suffix):
    ids, path = ["a\u3000", "\xa0b", "c\t", "d "], tmp_path / f"pairs{suffix}"
    write_pairs({"source": ids, "target": ids}, path)
    assert read_pairs(path)[:2] == (ids, ids)
