"""Metrics on ten million simulated scores, beside scikit-learn's `roc_curve`.

    python -m benchmarks.evaluation.speed

Each job has a process of its own, so that its peak memory, scores included, is its own.
"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks.common import print_table
from vestigia import evaluation

PROBES, SUBJECTS = 10_000, 1_000


def roc_curve(scores, truth):
    from sklearn.metrics import roc_curve

    labels = (truth[:, None] == np.arange(SUBJECTS)).ravel()
    return lambda: roc_curve(labels, scores.ravel())


def plain_functions(scores, truth):
    own = truth[:, None] == np.arange(SUBJECTS)

    def job():
        genuine, impostor = scores[own], scores[~own]
        evaluation.eer(genuine, impostor)
        evaluation.fnmr_at_fmr(genuine, impostor, 0.001)
        evaluation.det_curve(genuine, impostor)
        evaluation.cmc(scores, truth, range(SUBJECTS))

    return job


def everything(scores, truth):
    from_matrix = evaluation.ScoreTable.from_matrix
    return lambda: evaluation.evaluate_scores(from_matrix(scores, truth, range(SUBJECTS)))


def measure(prepare):
    random = np.random.default_rng(0)
    scores, truth = random.normal(size=(PROBES, SUBJECTS)), np.arange(PROBES) % SUBJECTS
    scores[np.arange(PROBES), truth] += 3
    job = prepare(scores, truth)
    start = time.process_time()
    job()
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


if __name__ == "__main__":
    jobs = {
        "scikit-learn `roc_curve`": roc_curve,
        "`eer`, `fnmr_at_fmr`, `det_curve` and `cmc`, in turn": plain_functions,
        "`evaluate_scores`: every figure, with intervals": everything,
    }
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        results = list(pool.map(measure, jobs.values()))
    print_table(
        ["Job", "CPU seconds", "Against `roc_curve`", "Peak MB"],
        (
            [name, f"{cpu_s:.2f}", f"{cpu_s / results[0][0]:.2f}×", f"{peak_mb:.0f}"]
            for name, (cpu_s, peak_mb) in zip(jobs, results, strict=True)
        ),
    )
