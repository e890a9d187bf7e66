import subprocess
import sys

import pytest

from interlign.io.archive import write_archive


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["words.txt"], "needs -d"),
        (["-d", "saved"], "--model"),
        (["-o", "x.tmx"], "interlign sentences"),
        (["--unmatched", "x.xlsx"], "cannot write .xlsx"),
    ],
)
def test_slips_are_named_before_any_work(command, tmp_path, more, cause):
    write_archive(tmp_path / "saved", "documents", 1, {}, {})
    (tmp_path / "a.txt").write_text("one\n")
    done = command("align", "a.txt", "a.txt", *more, status=2)
    assert cause in done.stderr
    assert (done.stderr.count("\n"), done.stdout) == (1, "")


def test_text_field_may_be_repeated(command, tmp_path):
    (tmp_path / "a.csv").write_text("Article ID,Title,Body\n7,Lisbon,47 whales\n")
    (tmp_path / "b.csv").write_text("Article ID,Title,Body\n9,Lisboa,47 ballenas\n")
    fields = "--text-field", "Title", "--text-field", "Body"
    done = command("align", "a.csv", "b.csv", *fields, "--with-text", "--top", 1)
    assert done.stdout.splitlines()[1].startswith("7\t9\t")
    assert "Lisbon 47 whales" in done.stdout


def test_public_modules_load_on_first_use():
    done = python(
        "import sys, interlign; assert 'numpy' not in sys.modules\n"
        "interlign.report.write_grids, interlign.solvers.linear_assignment"
    )
    assert done.returncode == 0, done.stderr


def test_sentences_do_not_wait_for_the_document_aligner():
    done = python(
        "import sys, interlign; interlign.align_sentences(['In 1755.'], ['Im Jahr 1755.'])\n"
        "assert not {'interlign.documents.pipeline', 'interlign.documents.model'} & {*sys.modules}"
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("module", ["click", "logging", "numpy"])
def test_ctrl_c_during_an_import(module):
    done = python(f"""
import signal, sys
def interrupt(event, args):
    if event == "import" and args[0] == {module!r}:
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(interrupt)
sys.argv = ["interlign", "align", "a", "b"]
from interlign.cli import main
main()
""")
    assert (done.returncode, done.stderr.strip()) == (130, "")
