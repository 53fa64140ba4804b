"""A full `compare` on the problems that need no table, as a ratio to the NumPy baseline in the same run."""

import json
import math
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.engines import SPEED, Tree, error_of
from benchmarks.process import GENBOUND, median_run

MEGABYTES = 300
EXACT_SPEEDUP, SAMPLED_SPEEDUP = 8, 2
"""How many times faster than the baseline a run must be, without and with sampling."""


class Case(NamedTuple):
    label: str
    n: int
    problem: Tree
    algorithm: Tree | str
    error: float
    """From a separate calculation."""
    delta: float = 0.05


_MEAN, _COINS, _NORMALS = (
    {"kind": kind} for kind in ("gaussian-mean", "model-selection", "gaussian-selection")
)
_GIBBS = {"kind": "gibbs", "temperature": 0.04, "prior": {"mean": 0, "std": 2}}
_LANGEVIN = {
    "kind": "sgd",
    "start": 0,
    "update": "w - 0.5 / sqrt(t) * (w - z)",
    "noise": "sqrt(0.05 / sqrt(t))",
    "epochs": 3,
}
_ABSOLUTE = _MEAN | {"loss": "absolute"}
_UNEQUAL = [0.18, 0.2, 0.2, 0.21, *[0.25] * 26]

CASES = [
    Case("sample mean", 10, _MEAN | {"dimension": 2}, "erm", 0.4),
    Case(
        "Gibbs, normal prior",
        50,
        _MEAN | {"mean": 1, "std": 0.5, "dimension": 2},
        _GIBBS,
        0.01990049751243781,
    ),
    Case(
        "Langevin, 3 epochs",
        12,
        _MEAN | {"mean": 1, "std": 1.5, "dimension": 2},
        _LANGEVIN,
        0.7480790197387831,
    ),
    Case("noisy mean, n = 100", 100, _ABSOLUTE, {"kind": "mean", "noise": 0.1}, 0.007939345404274276),
    Case(
        "noisy mean, n = 10^9",
        10**9,
        _ABSOLUTE | {"std": 2, "dimension": 10},
        {"kind": "mean", "noise": 1e-5},
        6.1686555195226196e-09,
        0.001,
    ),
    Case("1,000 equal normals", 100, _NORMALS | {"means": 0, "models": 1000}, "erm", 0.3241435769133443),
    Case("5 unequal normals", 16, _NORMALS | {"means": [0, 0.1, 0.1, 0.4, 1]}, "erm", 0.22321635170440904),
    Case(
        "500 equal error rates",
        1000,
        _COINS | {"error_rates": 0.2, "models": 500},
        "erm",
        0.03753222729887707,
    ),
    Case("30 unequal error rates", 200, _COINS | {"error_rates": _UNEQUAL}, "erm", 0.03608250452612657),
]


def main() -> bool:
    baseline = median_run([sys.executable, "-m", "benchmarks.baseline", str(SPEED)])
    print(f"the NumPy baseline: B = {baseline.seconds:.1f} s")
    print(f"{'problem':26}{'samples':>9}{'seconds':>9}{'B/time':>8}{'target':>7}{'MB':>5}")
    verdicts = []
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder) / "problem.json"
        for case in CASES:
            spec.write_text(
                json.dumps({key: getattr(case, key) for key in ("n", "delta", "problem", "algorithm")})
            )
            run = median_run([GENBOUND, "compare", str(spec), "--format", "json"])
            result, speedup = json.loads(run.output), baseline.seconds / run.seconds
            samples = result["method"].get("samples", 0)
            target = SAMPLED_SPEEDUP if samples else EXACT_SPEEDUP
            fits = speedup >= target and run.megabytes < MEGABYTES
            is_right = math.isclose(error_of(result), case.error, rel_tol=1e-9)
            verdicts.append("WRONG RESULT" if not is_right else "ok" if fits else "MISSED")
            print(
                f"{case.label:26}{samples:9,}{run.seconds:9.2f}{speedup:8.1f}{target:7}{run.megabytes:5.0f}"
                f"  {verdicts[-1]}"
            )
    return set(verdicts) == {"ok"}
