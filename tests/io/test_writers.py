import csv

import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from interlign.io.collections import open_collection
from interlign.io.files import write_outputs
from interlign.io.tables.pairs import read_pairs
from interlign.io.writers.pairs import write_pairs
from interlign.io.writers.table import write_table


@given(st.lists(st.text("=+-@'a\",\t\n ", min_size=1), min_size=1, max_size=4))
@example(["=1+1", "'=1", "-5", "@a", "'a", "\t=1"])
def test_no_cell_of_a_csv_is_a_formula_and_each_is_read_back(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    write_table(["id", "text"], [[list(range(len(texts))), texts]], path, "csv")
    with path.open(newline="") as lines:
        assert not any(row[1].lstrip().startswith(tuple("=+-@")) for row in csv.reader(lines))
    assert next(open_collection(path, name="").batches()).texts == texts


def test_numbers_and_tsv_stay_as_they_are(tmp_path):
    pairs = {"source": ["=a", "-b"], "target": [-1, 2], "score": [-0.5, 1.0]}
    for name, line in ("p.tsv", "=a\t-1\t-0.500000"), ("p.csv", "'=a,-1,-0.500000"):
        write_pairs(pairs, tmp_path / name)
        assert (tmp_path / name).read_text().split("\n")[1] == line
        assert read_pairs(tmp_path / name)[:3] == (["=a", "-b"], ["-1", "2"], [-0.5, 1])


def test_a_parquet_column_may_turn_out_to_be_mixed_in_its_last_block(tmp_path):
    blocks = ([ids, np.ones(len(ids))] for ids in ([1, 2], [], ["x"]))
    write_table(["id", "score"], blocks, tmp_path / "t", "parquet")
    assert pq.read_table(tmp_path / "t").to_pydict() == {"id": ["1", "2", "x"], "score": [1] * 3}


def test_files_are_written_before_pipes_and_despite_failures():
    written = []

    def fail(path):
        written.append(path)
        raise BrokenPipeError

    with pytest.raises(BrokenPipeError):
        write_outputs(("-", fail), ("a", fail), (None, fail), ("b", written.append))
    assert written == ["a", "b", "-"]


@pytest.mark.parametrize("first_id", [0, 1, 1000])
def test_bitextor_pairs_are_told_from_numeric_ids(tmp_path, first_id):
    random = np.random.default_rng(first_id)
    ids, order = (random.permutation(40) + first_id for _ in range(2))
    texts = {int(key): "x" * (10 + 50 * n) for n, key in enumerate(ids)}
    sides = [open_collection(side, name="") for side in (texts, {int(k): texts[k] for k in order})]
    pairs = {"source": ids, "target": ids, "source_line": np.arange(40) + 1}
    pairs["target_line"] = np.argsort(order)[ids - first_id] + 1
    for format in ("bitextor", "wmt16"):
        write_pairs(pairs, tmp_path / "p", format=format)
        found = read_pairs(tmp_path / "p", collections=sides)
        assert found.source == found.target == list(map(str, ids))
