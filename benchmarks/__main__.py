"""Runs the benchmarks, and exits 1 if a target is missed."""

import argparse
import subprocess
import sys
from pathlib import Path

from benchmarks import continuous, engines, formulas, large, ordinary, peers, refute


def in_own_process(module: str) -> bool:
    """A child's peak memory counts its parent's, so what builds large inputs runs apart."""
    return subprocess.run([sys.executable, "-m", f"benchmarks.{module}"], check=False).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {
        "engines": lambda: engines.main(options.table),
        "small": lambda: in_own_process("small"),
        "ordinary": ordinary.main,
        "large": large.main,
        "supersample": lambda: in_own_process("supersample"),
        "continuous": continuous.main,
        "formulas": formulas.main,
        "refute": refute.main,
        "peers": peers.main,
        "reading": lambda: in_own_process("reading"),
        "certify": lambda: in_own_process("certify"),
        "learner": lambda: in_own_process("learner"),
    }
    parser.add_argument("--part", action="append", choices=parts)
    parser.add_argument("--table", type=Path, help="a CSV of 0-1 losses, in place of the one that is built")
    options = parser.parse_args()
    held = []
    for name in options.part or parts:
        print(f"\n== {name}", flush=True)
        held.append(parts[name]())
        sys.stdout.flush()
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
