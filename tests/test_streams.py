"""Every file that was asked for is written, whatever happens to a pipe."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and signals")

INTERLIGN = [sys.executable, "-m", "interlign"]


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a").write_text("Lisbon has 47 whales.\n")
    (tmp_path / "b").write_text("Lisboa tiene 47 ballenas.\n")


@pytest.mark.parametrize(
    "arguments", ["align a b --unmatched x", "words a b --grid x", "sentences a b -o x"]
)
def test_closed_pipes(inputs, tmp_path, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*INTERLIGN, *arguments.split()], stdout=writing, stderr=writing)
    os.close(writing)
    assert done.returncode == (0 if "-o" in arguments.split() else 141)
    assert (tmp_path / "x").stat().st_size


@pytest.mark.parametrize("redirection", ["2>&- >&- <&-", "2>/dev/full"])
def test_closed_or_full_standard_error(inputs, tmp_path, redirection):
    line = ["sh", "-c", f'"$@" {redirection}', "sh", *INTERLIGN, "align", "a", "b", "-o", "x"]
    assert subprocess.run(line).returncode == 0
    assert (tmp_path / "x").read_text().startswith("source\ttarget")


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_draft(tmp_path, name):
    (tmp_path / "p").write_text("a\tb\n")
    code = f"""
import os, signal, sys
signal.signal(signal.{name}, signal.SIG_DFL)
os.fsync = lambda descriptor: signal.raise_signal(signal.{name})
sys.argv = "interlign evaluate documents p p -o x".split()
from interlign.cli import main
main()
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path)
    assert done.returncode == 128 + getattr(signal, name)
    assert [path.name for path in tmp_path.iterdir()] == ["p"]
