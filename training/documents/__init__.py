"""The document scorer's weights, from none.

A run's rounds depend on the weights in use. So a first lot of jobs runs on a linear score of the
overlap, and the lot that the shipped weights are fitted to runs on the weights fitted to the first.
"""

import itertools
from dataclasses import asdict, replace
from pathlib import Path
from random import Random

LOTS = (
    {"random_job": 350, "grid_job": 70},
    {"random_job": 3000, "grid_job": 700, "book_job": 400, "large_job": 50},
)
"""How many jobs each function of jobs.py makes."""
DATA = "Wikipedia (en, de, ko), LibreOffice's help (en, de, ru, zh), Europarl (en, de)"


def build(output: Path, *, toy: bool) -> None:
    from threadpoolctl import threadpool_limits

    from training.documents import jobs
    from training.documents.fitting import FitConfig, fit, starting_weights
    from training.documents.recording import record

    config = FitConfig(epochs=30, batch=2) if toy else FitConfig()
    lots = [{"toy_job": 8}] * 2 if toy else LOTS
    weights, seeds = starting_weights(), itertools.count()
    with threadpool_limits(1):
        for lot in lots:
            makers = (getattr(jobs, name) for name, count in lot.items() for _ in range(count))
            made = (make(Random(next(seeds))) for make in makers)
            weights = fit([example for job in made for example in record(job, weights)], config)
    provenance = {"data": "toy" if toy else DATA, "jobs": list(lots), **asdict(config)}
    path = output / "documents" / "evidence" / "text.weights"
    path.parent.mkdir(parents=True, exist_ok=True)
    replace(weights, provenance=provenance).save(path)
