"""Small problems, of which loops and sweeps are made: against the NumPy baseline in the same run."""

import math
import statistics
import sys
import timeit
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import genbound
from benchmarks import baseline
from benchmarks.engines import baseline_run
from benchmarks.process import GENBOUND, median_run
from genbound.algorithms import Gibbs

FOUR = ("mi", "moment", "leakage", "strong-converse")
PROBLEMS, MOST_RATIO = 200, 10
GIBBS = Path(__file__).parents[1] / "configs" / "gibbs.yaml"
POINTS, MOST_SHARE = 1000, 1 / 2


def small_spec(seed: int) -> dict[str, Any]:
    random = np.random.default_rng(seed)
    outcomes, hypotheses, n = (int(random.integers(2, most + 1)) for most in (3, 8, 20))
    return {
        "n": n,
        "data": random.dirichlet(np.full(outcomes, 2)).tolist(),
        "loss": random.random((hypotheses, outcomes)).round(2).tolist(),
        "algorithm": {"kind": "gibbs", "temperature": 10 ** random.uniform(-1.7, 0.5)},
        "sigma": 0.5,
    }


def four_bounds(spec: dict[str, Any]) -> dict[str, float | None]:
    problem = genbound.Problem(**spec | {"algorithm": Gibbs(spec["algorithm"]["temperature"])})
    return {name: bound.value for name, bound in genbound.analyze(problem, bounds=FOUR, m=3).bounds.items()}


def in_a_loop() -> bool:
    times, is_right = [], True
    for spec in map(small_spec, range(PROBLEMS)):
        expected = baseline.figures(spec)
        for name, value in four_bounds(spec).items():
            is_right &= math.isclose(value or 0, expected[f"bounds.{name}.value"], rel_tol=1e-6, abs_tol=1e-7)
        calls = partial(four_bounds, spec), partial(baseline.figures, spec)
        times.append([min(timeit.repeat(call, number=1, repeat=3)) for call in calls])
    ratio = statistics.median(ours / theirs for ours, theirs in times)
    verdict = "WRONG RESULT" if not is_right else "ok" if ratio <= MOST_RATIO else "MISSED"
    milliseconds = 1e3 * statistics.median(ours for ours, _ in times)
    print(
        f"analyze with four bounds on {PROBLEMS} problems: {milliseconds:.1f} ms, "
        f"{ratio:.1f} × the baseline's function (at most {MOST_RATIO}): {verdict}"
    )
    return verdict == "ok"


def in_a_sweep() -> bool:
    unit = baseline_run().seconds
    run = median_run([GENBOUND, "sweep", str(GIBBS), "--over", f"temperature=log:0.02:5:{POINTS}"])
    holds = run.seconds <= MOST_SHARE * unit
    print(
        f"{POINTS:,} points swept: {run.seconds:.1f} s, {run.seconds / unit:.2f} B (at most {MOST_SHARE}): "
        + ("ok" if holds else "MISSED")
    )
    return holds


def main() -> bool:
    return all([in_a_loop(), in_a_sweep()])


if __name__ == "__main__":
    sys.exit(not main())
