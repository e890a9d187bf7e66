"""The document scorer's weights, from none.

A run's rounds depend on the weights in use. So a first lot of jobs runs on a linear score of the
overlap, and the lot that the shipped weights are fitted to runs on the weights fitted to the first.
"""

from dataclasses import asdict, replace
from pathlib import Path
from random import Random

JOBS = (500, 3000)
DATA = "Wikipedia (en, de, ko), LibreOffice's help (en, de, ru, zh), Europarl (en, de)"


def build(output: Path, *, toy: bool) -> None:
    from threadpoolctl import threadpool_limits

    from training.documents import jobs
    from training.documents.fitting import FitConfig, fit, starting_weights
    from training.documents.recording import record

    make, counts = (jobs.toy_job, (8, 8)) if toy else (jobs.random_job, JOBS)
    config = FitConfig(epochs=30, batch=2) if toy else FitConfig()
    weights, first = starting_weights(), 0
    with threadpool_limits(1):
        for count in counts:
            seeds, first = range(first, first + count), first + count
            weights = fit(
                [e for seed in seeds for e in record(make(Random(seed)), weights)], config
            )
    provenance = {"data": "toy" if toy else DATA, "jobs": counts, **asdict(config)}
    path = output / "documents" / "evidence" / "text.weights"
    path.parent.mkdir(parents=True, exist_ok=True)
    replace(weights, provenance=provenance).save(path)
