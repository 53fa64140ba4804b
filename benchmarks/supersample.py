"""The full CMI as a ratio to the NumPy baseline, and what the bounds since 0.1.0 add to a full `compare`."""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.engines import SPEED, Tree, random_walk
from benchmarks.process import GENBOUND, Run, median_run

SPEEDUP = 2
MOST_ADDED = 0.15

# In one process, so that the two take turns; the least of three CPU times each, since noise only adds.
ADDED = """
import sys, time
import genbound
from genbound.analysis import Analysis, Request
from genbound.bounds import BUILT_IN
from genbound.bounds.names import RESERVED

start_up = time.process_time()
def seconds(bounds):
    started = time.process_time()
    resolved = genbound.load(sys.argv[1]).resolve()
    Analysis(resolved.problem, resolved.settings).report(Request.whole(bounds))
    return start_up + time.process_time() - started

every = list(BUILT_IN.values())
rounds = [(seconds([b for b in every if b.name in RESERVED]), seconds(every)) for _ in range(3)]
print(*map(min, zip(*rounds)))
"""


def gibbs(n: int, outcomes: int) -> Tree:
    """speed.json's 16 hypotheses, on its first outcomes."""
    speed = json.loads(SPEED.read_text())
    tables = {"data": {"counts": speed["data"][:outcomes]}, "loss": [row[:outcomes] for row in speed["loss"]]}
    return speed | tables | {"n": n}


def is_right(result: Tree) -> bool:
    """Exact, and between the limits that hold in theory: the sum of the evaluated informations, and I."""
    cmi, evaluated, mutual = (
        result["bounds"][bound]["ingredients"][measure]
        for bound, measure in (
            ("cmi", "conditional_mutual"),
            ("cmi-kl", "evaluated_mutual"),
            ("mi", "mutual"),
        )
    )
    return not result["intervals"] and 0 < result["n"] * evaluated <= cmi <= mutual


def full_cmi(spec: Path, baseline: Run) -> bool:
    verdicts = []
    print(f"{'--only cmi':34}{'seconds':>8}{'B/time':>8}{'target':>7}{'MB':>5}")
    for outcomes, n in ((2, 200), (3, 15), (2, 2000), (3, 40)):
        spec.write_text(json.dumps(gibbs(n, outcomes)))
        command = [GENBOUND, "compare", str(spec), "--format", "json", "--only"]
        run = median_run([*command, "cmi"])
        checked = json.loads(median_run([*command, "cmi,cmi-kl,mi"], repeats=1).output)
        speedup = baseline.seconds / run.seconds
        verdicts.append("WRONG RESULT" if not is_right(checked) else "ok" if speedup >= SPEEDUP else "MISSED")
        label = f"{outcomes} outcomes, n = {n}"
        print(f"{label:34}{run.seconds:8.2f}{speedup:8.1f}{SPEEDUP:7}{run.megabytes:5.0f}  {verdicts[-1]}")
    return set(verdicts) == {"ok"}


def added_time(spec: Path) -> None:
    """It is shown beside its aim and fails nothing, since noise alone is of that size."""
    problems = {
        "speed.json": json.loads(SPEED.read_text()),
        "999 thresholds, n = 100": {
            "n": 100,
            "problem": {"kind": "thresholds", "points": 999},
            "algorithm": "erm",
        },
        "online, 50 hypotheses, n = 10^4": random_walk(50),
    }
    print(f"{'compare, in CPU seconds':34}{'0.1.0':>8}{'all':>8}{'added':>7}  (aim: under {MOST_ADDED:.0%})")
    for label, problem in problems.items():
        spec.write_text(json.dumps(problem))
        run = median_run([sys.executable, "-c", ADDED, str(spec)], repeats=1)
        before, after = map(float, run.output.split())
        print(f"{label:34}{before:8.2f}{after:8.2f}{after / before - 1:7.0%}")


def main() -> bool:
    baseline = median_run([sys.executable, "-m", "benchmarks.baseline", str(SPEED)], repeats=1)
    print(f"the NumPy baseline: B = {baseline.seconds:.1f} s")
    with tempfile.TemporaryDirectory() as folder:
        holds = full_cmi(spec := Path(folder) / "problem.json", baseline)
        added_time(spec)
    return holds


if __name__ == "__main__":
    sys.exit(not main())
