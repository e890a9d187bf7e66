import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from interlign import _core

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A shell starts background jobs with Ctrl-C ignored, which the tests of it would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

INSTRUCTION_SETS = ["baseline", "avx2", "avx512"]


@pytest.fixture(params=INSTRUCTION_SETS[: _core.runtime.best_isa() + 1])
def each_isa(request):
    """Run a test on every instruction set that this machine has."""
    _core.runtime.limit_isa(INSTRUCTION_SETS.index(request.param))
    yield
    _core.runtime.limit_isa(_core.runtime.best_isa())


@pytest.fixture(scope="session")
def data():
    """The public corpora (see docs/benchmarks.md); tests that need them skip without."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public corpora are not here")
    return folder


@pytest.fixture
def command(tmp_path):
    """Run `interlign ARGS...` in tmp_path and check its exit status."""

    def run(*args, status=0, **options):
        line = [sys.executable, "-m", "interlign", *map(str, args)]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True, encoding="utf-8", **options)
        assert done.returncode == status, done.stderr
        return done

    return run
