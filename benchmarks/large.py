"""Real sample sizes, as ratios to the NumPy baseline, with what `--dry-run` foretold of each."""

import json
import math
import random
import tempfile
from pathlib import Path

from benchmarks.engines import SPEED, Tree, baseline_run, is_sampled
from benchmarks.process import GENBOUND, median_run, timed

GIBBS = Path(__file__).parents[1] / "configs" / "gibbs.yaml"
MOST_MEGABYTES = 500
# The error on speed.json, from a calculation that shares no code with genbound.
ERRORS = {10**6: 1.3732546744806144e-07, 10**9: 1.373150741892936e-10}
# Release 0.1.0 enclosed every figure of gibbs.yaml up to here.
LAST_ENCLOSED = 888_041


def problems() -> dict[str, tuple[Tree, float]]:
    """Each with how many times faster than the baseline its full `compare` must be."""
    speed, draw = json.loads(SPEED.read_text()), random.Random(0)
    table = [[round(draw.random(), 2) for _ in range(20)] for _ in range(12)]
    many = {"n": 10**7, "data": "uniform", "loss": table, "algorithm": {"kind": "gibbs", "temperature": 0.1}}
    sgd = {
        "n": 100,
        "outcomes": [0, 1],
        "data": [0.7, 0.3],
        "hypotheses": {"from": 0, "to": 1, "points": 9},
        "loss": {"formula": "(w - z)^2"},
        "algorithm": {"kind": "sgd", "start": 0.5, "update": "w - 0.5 * (w - z)", "noise": 0.15},
    }

    def thresholds(points: int, n: int) -> Tree:
        return {"n": n, "problem": {"kind": "thresholds", "points": points, "noise": 0.1}, "algorithm": "erm"}

    return {
        **{f"speed.json, n = 1e{power}": (speed | {"n": 10**power}, 2) for power in (4, 6, 9)},
        "20 outcomes, n = 1e7": (many, 2),
        "noisy SGD, n = 100": (sgd, 2),
        "8 thresholds, n = 100": (thresholds(8, 100), 2),
        "8 thresholds, n = 1e4": (thresholds(8, 10**4), 2),
        "999 thresholds, n = 100": (thresholds(999, 100), 1),
    }


def the_error_alone(baseline: float) -> bool:
    held = []
    for n, error in ERRORS.items():
        run = median_run(
            [GENBOUND, "exact", str(SPEED), "--n", str(n), "--get", "exact.generalization_error"]
        )
        is_right = math.isclose(float(run.output), error, rel_tol=1e-8)
        held.append(is_right and baseline / run.seconds >= 15 and run.megabytes < MOST_MEGABYTES)
        verdict = "ok" if held[-1] else "MISSED" if is_right else "WRONG RESULT"
        print(
            f"the error alone, n = {n:.0e}: {run.seconds:.2f} s, B/{baseline / run.seconds:.1f} "
            f"(target B/15), {run.megabytes:.0f} MB, {float(run.output):.9e}  {verdict}"
        )
    return all(held)


def full_compare(label: str, arguments: list[str], target: float, baseline: float) -> bool:
    command = [GENBOUND, "compare", *arguments, "--format", "json"]
    foretold, run = json.loads(timed([*command, "--dry-run"]).output)["method"], timed(command)
    result, speedup = json.loads(run.output), baseline / run.seconds
    engines = "+".join([result["engine"], *(other["engine"] for other in result["method"].get("others", []))])
    is_right = not (label.startswith("gibbs.yaml") and result["n"] <= LAST_ENCLOSED and is_sampled(result))
    holds = is_right and speedup >= target and run.megabytes < MOST_MEGABYTES
    print(
        f"{label:32}{engines:22}{run.seconds:8.2f}{speedup:8.1f}{target:7}{run.megabytes:5.0f}"
        f"{foretold['megabytes']:10}{foretold['work']:9.1e}  "
        + ("ok" if holds else "MISSED" if is_right else "WRONG RESULT")
    )
    return holds


def main() -> bool:
    baseline = baseline_run().seconds
    held = [the_error_alone(baseline)]
    print(
        f"{'a full compare':32}{'engines':22}{'seconds':>8}{'B/time':>8}{'target':>7}{'MB':>5}"
        "  foretold     work"
    )
    with tempfile.TemporaryDirectory() as folder:
        for label, (tree, target) in problems().items():
            (spec := Path(folder) / "problem.json").write_text(json.dumps(tree))
            held.append(full_compare(label, [str(spec)], target, baseline))
    for n in sorted([5000, 800_000, *(round(10 ** (half / 2)) for half in range(2, 19))]):
        held.append(full_compare(f"gibbs.yaml, n = {n:,}", [str(GIBBS), "--n", str(n)], 2, baseline))
    return all(held)
