"""A problem whose algorithm can be told, through files, to hang or to die at a given n."""

import json
import sys
import time
from pathlib import Path

import psutil

COMMAND = [sys.executable, "-m", "genbound", "sweep"]

_SPEC = """
n: 2
data: [0.6, 0.4]
loss: [[0, 1], [1, 0]]
algorithm: {kind: python, callable: "unruly.py:posterior", depends_on: counts}
"""
_CODE = """
import os, pathlib, time

def posterior(batch):
    print("chatter")
    folder, n = pathlib.Path({folder!r}), int(batch.counts[0].sum())
    if (folder / f"die-{{n}}").exists():
        os._exit(7)
    if (folder / f"hang-{{n}}").exists():
        (folder / "partial").write_text(str(os.getpid()))
        (folder / "partial").rename(folder / "hanging")
        while True:
            time.sleep(1)
    return (batch.counts + 1) / (n + 2)
"""


def write_unruly(folder):
    (folder / "unruly.yaml").write_text(_SPEC)
    (folder / "unruly.py").write_text(_CODE.format(folder=str(folder)))
    return ["unruly.yaml", "--allow-code", "--only", "mi,moment", "--format", "json"]


def until(condition):
    """The limit only keeps a broken run from hanging."""
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, "what was awaited never happened"
        time.sleep(0.02)
    return found


def hanging_worker(folder):
    until((folder / "hanging").exists)
    return psutil.Process(int((folder / "hanging").read_text()))


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def lines_of(text):
    return [json.loads(line) for line in (text.read_text() if isinstance(text, Path) else text).splitlines()]
