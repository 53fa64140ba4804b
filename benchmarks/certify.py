"""`genbound certify` on a million rows and 100 models, against numpy.loadtxt reading them in chunks.

`--method betting` is held against the default method in the same run.
"""

import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.process import Run, timed

ROWS, MODELS = 1_000_000, 100
MAX_MEGABYTES, MAX_RATIO, MAX_BETTING_RATIO = 300, 1.5, 2
_DISTINCT_ROWS = 10_000

_BASELINE = """
import sys
from itertools import islice
import numpy as np
with open(sys.argv[1]) as file:
    next(file)
    sums = rows = 0
    while lines := list(islice(file, 10_000)):
        sums = sums + np.loadtxt(lines, delimiter=",").sum(axis=0)
        rows += len(lines)
print(sums[int(sys.argv[2]) :].min() / rows)
"""


def write_table(path: Path, cell: Callable[[float], str], indexed: bool) -> None:
    """Rows repeat, since formatting 10⁸ numbers would take longer than the benchmark does."""
    draws = np.random.default_rng(0).random((_DISTINCT_ROWS, MODELS))
    rows = [",".join(map(cell, row)) for row in draws.tolist()]
    with path.open("w") as file:
        file.write("," * indexed + ",".join(f"model{at}" for at in range(MODELS)) + "\n")
        file.writelines(f"{f'{at},' * indexed}{rows[at % _DISTINCT_ROWS]}\n" for at in range(ROWS))


def measure(label: str, cell: Callable[[float], str], indexed: bool) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "losses.csv")
        write_table(path, cell, indexed)
        reading = [sys.executable, "-c", _BASELINE, str(path), str(int(indexed))]
        certifying = [sys.executable, "-m", "genbound", "certify", str(path), "--format", "json"]
        baseline, default = timed(reading), timed(certifying)
        betting = timed([*certifying, "--method", "betting"])
    least_mean = float(baseline.output)
    return all(
        [
            report(label, default, least_mean, "loadtxt", baseline, MAX_RATIO),
            report(f"{label}, betting", betting, least_mean, "the default", default, MAX_BETTING_RATIO),
        ]
    )


def report(label: str, run: Run, least_mean: float, rival: str, baseline: Run, max_ratio: float) -> bool:
    certificate = json.loads(run.output)["certificate"]
    agrees = (certificate["n"], certificate["candidates"]) == (ROWS, MODELS) and bool(
        np.isclose(certificate["empirical_risk"], least_mean, rtol=1e-9, atol=0)
    )
    ratio = run.seconds / baseline.seconds
    holds = agrees and run.megabytes < MAX_MEGABYTES and ratio <= max_ratio
    print(
        f"certify, {label}: {run.seconds:.1f} s, {ratio:.2f} × {rival}'s {baseline.seconds:.1f} s "
        f"(at most {max_ratio}), {run.megabytes:.0f} MB (under {MAX_MEGABYTES}): "
        + ("ok" if holds else "MISSED" if agrees else "WRONG RESULT")
    )
    return holds


def main() -> bool:
    zero_one = measure("0-1 losses with an index", lambda draw: "1" if draw < 0.1 else "0", indexed=True)
    real = measure("losses of three decimals", lambda draw: f"{draw**4:.3f}", indexed=False)
    return zero_one and real


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
