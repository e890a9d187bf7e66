"""Each input of the text networks has a known value on one small job.

After a deliberate change, refit the weights and run this file as a script to renew the values.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import interlign
from interlign.documents.evidence import inputs, text
from interlign.documents.evidence.stats import MEASURES

EXPECTED = Path(__file__).with_name("saved") / "features.json"

SOURCE = [
    "Tromso harbour gets 3 cranes and 14 boats. "
    "The harbour, the harbour of Kowalski, is open in 2031. Acme Bolt Cargo Dyna 7 9",
    "Tromso school gets 3 rooms. The school is open. Ergo Acme 8",
    "Lisbon market sells fish and boats to Kowalski",
    "The snow closes 14 roads near Geneva, and the snow stays",
    "A market is open",
]
TARGET = [
    "Тромсё порт получает 14 лодок и 3 крана. Порт Ковальски открыт для лодок. "
    "Cargo Bolt Acme 9 7 8",
    "Школа Тромсё получает 3 комнаты. Школа открыта с 8. Dyna Acme Ergo",
    "Рынок Лиссабон продаёт рыбу",
    "Снег закрывает 14 дорог у Женева",
    "Рынок открыт и порт открыт",
    "Рыбу продаёт школа",
]
WORDS = (
    "harbour порт gets получает cranes крана boats лодок open открыт school школа rooms комнаты "
)
WORDS += "market рынок sells продаёт fish рыбу snow снег roads дорог and и"


def measured():
    graphs, build = [], text.pair_graph
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "pair_graph", lambda *a: graphs.append(build(*a)) or graphs[-1])
        entries = list(zip(WORDS.split()[::2], WORDS.split()[1::2], strict=True))
        entries.append(("the snow closes", "снег закрывает"))
        interlign.align(SOURCE, TARGET, entries, languages=("und", "zxx"), no_lexicon=True)
    graph = graphs[0]
    prior = np.array([np.zeros(len(MEASURES)), np.ones(len(MEASURES))], np.float32)
    margins = inputs.MarginFeatures(graph, 5 + 6 * graph.column("overall"))
    stats = margins.stats()
    usual = stats.estimate(prior, 1)
    edges = margins.contenders
    columns = np.hstack([graph.pair_inputs(usual, edges), margins.inputs(usual, slice(None))])
    columns = columns[np.lexsort(graph.at(graph.idf_sums, edges))]
    weights = np.linspace(0.5, 1.5, len(columns)) / len(columns)
    values = [*(weights @ columns), *graph.run_inputs(stats, prior), *margins.tail_inputs()]
    return dict(zip(text.INPUTS["second"], map(float, values), strict=True))


@pytest.fixture(scope="module")
def values():
    return measured()


@pytest.mark.parametrize("name", text.INPUTS["second"])
def test_an_input_keeps_its_value(values, name):
    assert values[name] == pytest.approx(json.loads(EXPECTED.read_text())[name], abs=2e-4)


def test_no_two_features_could_trade_places_unnoticed(values):
    assert np.diff(sorted(values[name] for name in MEASURES[:-1])).min() > 4e-4


if __name__ == "__main__":
    EXPECTED.write_text(
        json.dumps({k: round(v, 4) for k, v in measured().items()}, indent=0) + "\n"
    )
