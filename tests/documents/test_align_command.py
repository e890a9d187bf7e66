import json
import subprocess
import sys
from pathlib import Path

import pytest

NEWS = Path(__file__).parents[2] / "examples" / "news"
ALIGN = "align", NEWS / "en.jsonl", NEWS / "es.jsonl", "-d", NEWS / "en-es.tsv"


def test_pairs_go_to_standard_output_and_the_summary_beside_it(command):
    done = command(*ALIGN)
    header, *rows = (line.split("\t") for line in done.stdout.splitlines())
    assert header == ["source", "target", "score"]
    assert (
        sorted("\t".join(row[:2]) for row in rows) == (NEWS / "gold.tsv").read_text().splitlines()
    )
    assert "source (en): 9 documents, 1 unmatched; dictionary coverage" in done.stderr
    assert "target (es)" in done.stderr
    assert "8 pairs" in done.stderr


def test_every_output(command, tmp_path):
    outputs = "--unmatched", "rest.tsv", "--save-model", "model", "--save-dictionary", "learned.tsv"
    assert not command(*ALIGN, "-o", "pairs.jsonl", "--with-text", *outputs).stdout
    rows = [json.loads(line) for line in (tmp_path / "pairs.jsonl").read_bytes().splitlines()]
    assert {row["source"]: row for row in rows}["train"]["target_text"].startswith("Un tren")
    assert (tmp_path / "rest.tsv").read_text() == "side\tid\nsource\tchess\ntarget\ttormenta\n"
    assert "and\ty\t" in (tmp_path / "learned.tsv").read_text(encoding="utf-8")
    lines = command(*ALIGN[:3], "--model", "model", "--format", "bitextor").stdout.splitlines()
    assert len(lines) == 8
    assert "9\t1" in lines


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["-d", "absent.tsv"], "absent.tsv"),
        (["-o", NEWS / "en.jsonl"], "also an input"),
        (["--vocabulary", "many"], "vocabulary"),
        (["--format", "xls"], "format"),
        (["--model", NEWS / "gold.tsv"], "model"),
    ],
)
def test_bad_input_gets_one_line(command, more, cause):
    done = command(*ALIGN, *more, status=2)
    assert cause in done.stderr
    assert done.stderr.count("\n") == 1
    assert not done.stdout


def test_help_and_import_load_nothing_heavy():
    code = (
        "import sys, interlign.cli.commands; sys.exit(bool({'numpy', 'rich'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
