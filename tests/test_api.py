"""The public functions and their results are ordinary, typed Python."""

import copy
import pickle
import subprocess
import sys

import pytest

import interlign

SOURCE = ["A night train will connect Lisbon and Madrid.", "Biologists counted 47 whales."]
TARGET = ["Los biólogos contaron 47 ballenas.", "Un tren nocturno unirá Lisboa y Madrid."]


@pytest.mark.parametrize("method", ["auto", "paper"])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_results_and_models_pickle(method, clone):
    result = interlign.align(SOURCE, TARGET, method=method, languages=("en", "es"))
    twin = clone(result)
    assert twin.pairs == result.pairs and len(twin.pairs) == 2
    assert twin.explain(0, 1) == result.explain(0, 1) != []
    assert (clone(result.model).transform(SOURCE) == twin.model.transform(SOURCE)).all()
    assert clone(interlign.align) is interlign.align


@pytest.mark.parametrize(
    "options",
    [
        {"capacity": 0.6},
        {"method": "word-by-word", "rank": 9},
        {"method": "paper", "train": [[]] * 3},
    ],
    ids=str,
)
def test_an_option_that_the_method_ignores_is_refused(options):
    with pytest.raises(interlign.InputError, match="applies only to"):
        interlign.align(SOURCE, TARGET, **options)


def test_an_ablation_is_a_config():
    config = interlign.AutoConfig(stems=False, rounds=1)
    assert (
        interlign.align(SOURCE, TARGET, config=config).pairs
        != interlign.align(SOURCE, TARGET).pairs
    )


def test_a_type_checker_finds_slips(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "user.py").write_text(
        "import interlign\n"
        "result: interlign.Result = interlign.align(['a'], 'b.jsonl', method='paper', top=2)\n"
        "interlign.algin([], [])\n"
        "interlign.align(3, [])\n"
        "interlign.align([], None)\n"
        "interlign.align([], [], method='papre')\n"
    )
    line = [sys.executable, "-m", "mypy", "--strict", "user.py"]
    found = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True).stdout.splitlines()
    assert {row.split(":")[1] for row in found if row.startswith("user.py")} == set("3456")
