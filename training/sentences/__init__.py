"""Builds interlign/sentences/default.weights from none.

Translations are hidden among other sentences of Europarl, the Canadian Hansards and LibreOffice's
help. The dictionaries are the built-in lexicon, CC-CEDICT and Debian's
dict-freedict-eng-{spa,deu,fra,rus}.
"""

from pathlib import Path

from threadpoolctl import threadpool_limits

from training.sentences import data, fitting


def build(output: Path, *, toy: bool) -> None:
    with threadpool_limits(1):
        jobs = list(data.toy_jobs() if toy else data.jobs())
        weights = fitting.fit(jobs, steps=300 if toy else 12_000)
    weights.provenance["data"] = ["made-up languages"] if toy else data.SOURCES
    (output / "sentences").mkdir(parents=True, exist_ok=True)
    weights.save(output / "sentences" / "default.weights")
