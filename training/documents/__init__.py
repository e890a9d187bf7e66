"""The document scorer's weights, from none.

A run's rounds depend on the weights in use. So a first lot of jobs runs on a linear score of the
overlap, and the lot that the shipped weights are fitted to runs on the weights fitted to the first.
"""

import itertools
from dataclasses import asdict, replace
from pathlib import Path
from random import Random

JOBS, GRID_JOBS = (500, 3000), 600
DATA = "Wikipedia (en, de, ko), LibreOffice's help (en, de, ru, zh), Europarl (en, de)"


def build(output: Path, *, toy: bool) -> None:
    from threadpoolctl import threadpool_limits

    from training.documents import jobs
    from training.documents.fitting import FitConfig, fit, starting_weights
    from training.documents.recording import record

    config = FitConfig(epochs=30, batch=2) if toy else FitConfig()
    lots = [[jobs.toy_job] * 8] * 2 if toy else [[jobs.random_job] * count for count in JOBS]
    lots[1] = lots[1] + [jobs.grid_job] * (0 if toy else GRID_JOBS)
    weights, seeds = starting_weights(), itertools.count()
    with threadpool_limits(1):
        for lot in lots:
            made = (make(Random(next(seeds))) for make in lot)
            weights = fit([example for job in made for example in record(job, weights)], config)
    provenance = {"data": "toy" if toy else DATA, "jobs": list(map(len, lots)), **asdict(config)}
    path = output / "documents" / "evidence" / "text.weights"
    path.parent.mkdir(parents=True, exist_ok=True)
    replace(weights, provenance=provenance).save(path)
