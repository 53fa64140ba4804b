"""genbound as a whole process, as a ratio to the NumPy baseline in the same run."""

import json
import math
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, reduce
from pathlib import Path
from typing import Any

from benchmarks.process import GENBOUND, Run, median_run, median_runs, timed

SPEED = Path(__file__).with_name("speed.json")
FOUR = ("--only", "mi,moment,leakage,strong-converse", "--m", "3")
IMPORTS = "import numpy, scipy.special, typer, rich.table, pydantic"
BILLION = 10**9 + 1

Tree = dict[str, Any]


@dataclass(frozen=True)
class Case:
    label: str
    spec: Tree
    command: tuple[str, ...]
    speedup: float
    """How many times faster than the baseline it must be."""
    megabytes: int
    is_right: Callable[[Tree], bool]


def error_of(result: Tree) -> float:
    return float(result["exact"]["generalization_error"])


def is_sampled(result: Tree) -> bool:
    return any(interval["kind"] == "confidence" for interval in result["intervals"].values())


def random_walk(hypotheses: int) -> Tree:
    """An online estimate of a coin's bias that steps toward each sample with probability 1/2."""

    def moves(direction: int) -> list[list[float]]:
        targets = [min(max(v + direction, 0), hypotheses - 1) for v in range(hypotheses)]
        return [[((w == v) + (w == to)) / 2 for w in range(hypotheses)] for v, to in enumerate(targets)]

    loss = [[(w / (hypotheses - 1) - z) ** 2 for z in (0, 1)] for w in range(hypotheses)]
    algorithm = {"kind": "online", "transitions": [moves(-1), moves(1)]}
    return {"n": 10_000, "data": [0.55, 0.45], "loss": loss, "algorithm": algorithm}


def cases(baseline: dict[str, float], table: Path) -> list[Case]:
    speed, four = json.loads(SPEED.read_text()), ("compare", *FOUR)

    def matches_baseline(result: Tree) -> bool:
        found = {path: reduce(lambda node, key: node.get(key), path.split("."), result) for path in baseline}
        shared = [(value, baseline[path]) for path, value in found.items() if isinstance(value, float)]
        return len(shared) >= 7 and all(math.isclose(*pair, rel_tol=1e-9) for pair in shared)

    # C(2j, j)/4^j = (1 − 1/8j + …)/√(πj), and the next term is below 1e-19 here.
    half = (BILLION - 1) // 2
    coin_error = (1 - 1 / (8 * half)) / math.sqrt(math.pi * half) / 2
    coin = {"n": BILLION, "data": [0.5, 0.5], "loss": [[0, 1], [1, 0]], "algorithm": "erm"}
    thresholds = {"n": 50, "problem": {"kind": "thresholds", "points": 8, "noise": 0.1}, "algorithm": "erm"}
    cancer = {"n": 285, "data": "uniform", "loss": {"file": str(table)}, "algorithm": "erm"}
    return [
        Case(
            "speed.json, n = 200", speed, four, 18, 300, lambda r: matches_baseline(r) and not r["intervals"]
        ),
        Case("the same, every bound", speed, ("compare", "--m", "3"), 1, 400, matches_baseline),
        Case("the same, each at its best order", speed, ("compare",), 1, 400, lambda r: not r["intervals"]),
        Case("speed.json, n = 1000", speed | {"n": 1000}, four, 1, 500, lambda r: not is_sampled(r)),
        Case(
            "fair coin, n = 10^9 + 1",
            coin,
            four,
            4,
            500,
            lambda r: math.isclose(error_of(r), coin_error, rel_tol=1e-8),
        ),
        Case("thresholds on 8 points, n = 50", thresholds, four, 2, 500, lambda r: r["engine"] == "sampling"),
        Case("breast cancer table, n = 285", cancer, four, 2, 500, lambda r: 0.004 < error_of(r) < 0.008),
        Case(
            "online, 50 hypotheses, n = 10^4",
            random_walk(50),
            ("exact",),
            1,
            500,
            lambda r: "exact.generalization_error" not in r["intervals"],
        ),
    ]


def start_up(folder: Path) -> bool:
    spec = folder / "small.yaml"
    timed([GENBOUND, "init", "--output", str(spec)])
    runs = median_runs([GENBOUND, "compare", str(spec)], [sys.executable, "-c", IMPORTS], repeats=9)
    ours, imports = (run.seconds for run in runs)
    holds = ours <= 1.5 * imports
    print(
        f"a small compare: {ours:.2f} s, {ours / imports:.2f} × the imports' {imports:.2f} s (at most 1.5): "
        + ("ok" if holds else "MISSED")
    )
    return holds


@cache
def baseline_run() -> Run:
    baseline = median_run([sys.executable, "-m", "benchmarks.baseline", str(SPEED)])
    print(f"the NumPy baseline: B = {baseline.seconds:.1f} s, {baseline.megabytes:.0f} MB")
    return baseline


def main(table: Path | None = None) -> bool:
    baseline = baseline_run()
    print(f"{'problem':34}{'engine':10}{'seconds':>8}{'B/time':>8}{'target':>7}{'MB':>5}{'error':>13}")
    with tempfile.TemporaryDirectory() as name:
        folder, verdicts = Path(name), []
        if table is None:
            timed([sys.executable, "-m", "benchmarks.cancer_table", str(table := folder / "cancer.csv")])
        for case in cases(json.loads(baseline.output), table.resolve()):
            (spec := folder / "problem.json").write_text(json.dumps(case.spec))
            run = median_run([GENBOUND, *case.command, str(spec), "--format", "json"])
            result, speedup = json.loads(run.output), baseline.seconds / run.seconds
            fits = speedup >= case.speedup and run.megabytes < case.megabytes
            verdicts.append("WRONG RESULT" if not case.is_right(result) else "ok" if fits else "MISSED")
            print(
                f"{case.label:34}{result['engine']:10}{run.seconds:8.2f}{speedup:8.1f}{case.speedup:7}"
                f"{run.megabytes:5.0f}{error_of(result):13.5e}  {verdicts[-1]}"
            )
        return start_up(folder) and set(verdicts) == {"ok"}
