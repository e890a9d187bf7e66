"""What every benchmark needs: where the data is, timing, and tables."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT))  # For the jobs and sets of training/.
DATA = Path(os.environ.get("INTERLIGN_DATA", Path(__file__).parents[2] / "shared" / "data"))
INTERLIGN = [sys.executable, "-m", "interlign"]

# These pin OpenBLAS to older kernels, which would slow the peers. Import this before NumPy.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)


@dataclass
class Usage:
    seconds: float
    cpu_seconds: float
    peak_mb: float


# A child inherits its parent's peak memory, so a small process in between does the measuring.
_MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, used = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(status != 0)
"""


def run_process(*line, repeats=1):
    """Run a command to its end; gives the usage of its fastest run."""
    runs = []
    for _ in range(repeats):
        with tempfile.TemporaryFile("w+") as errors:
            measured = [sys.executable, "-c", _MEASURE, *map(str, line)]
            done = subprocess.run(measured, stdout=subprocess.PIPE, stderr=errors)
            if done.returncode:
                errors.seek(0)
                raise RuntimeError(f"{line} failed:\n{errors.read()}")
        runs.append(Usage(*map(float, done.stdout.split())))
    return min(runs, key=lambda usage: usage.seconds)


def best_time(call, repeats=3):
    """The seconds of the fastest call, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def print_table(title, header, rows):
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
