"""A full disk, a closed stream and a lack of memory are nobody's bug."""

import errno
import subprocess
import sys
from pathlib import Path

import pytest

from tests.spec.writing import text


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs a device that is always full")
@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("--version >/dev/full", 2, "No space left"),
        ("--version >&-", 2, "input or output failed"),
        ("--unknown-flag 2>/dev/full", 2, ""),
        ("exact - <&-", 2, "cannot be read"),
        ("check --max mi=9 --delta 0.9 2>/dev/full", 0, ""),
        ("check --max mi=0 --delta 0.9 2>&-", 1, ""),
    ],
)
def test_streams_that_fail(tmp_path, line, status, message):
    (tmp_path / "spec.yaml").write_text(text())
    command = ["sh", "-c", f'"$0" -m genbound {line}', sys.executable]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (status, bool(message))
    assert message in done.stderr and "warning" not in done.stdout


@pytest.mark.parametrize(
    ("error", "platform", "status", "lines"),
    [
        (MemoryError(), "linux", 2, 1),
        (OSError(errno.EINVAL, "Invalid argument"), "linux", 2, 1),
        (OSError(errno.EINVAL, "Invalid argument"), "win32", 141, 0),
        (BrokenPipeError(), "linux", 141, 0),
    ],
)
def test_what_the_system_raises(cli, monkeypatch, error, platform, status, lines):
    def fail():
        monkeypatch.setattr(sys, "platform", platform)
        raise error

    monkeypatch.setattr("genbound.spec.json_schema", fail)
    outcome = cli("schema")
    assert (outcome.status, outcome.err.count("\n")) == (status, lines)
