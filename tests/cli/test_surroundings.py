"""A full disk, a closed stream and a lack of memory are nobody's bug."""

import errno
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import genbound
from tests.spec.writing import text

WITH_A_NOTE = "--set hypotheses=[0,1] --set loss.formula=w*z"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs a device that is always full")
@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("--version >/dev/full", 2, "No space left"),
        ("--version >&-", 2, "input or output failed"),
        ("--unknown-flag 2>/dev/full", 2, ""),
        ("exact - <&-", 2, "cannot be read"),
        (f"check --max mi=9 {WITH_A_NOTE} 2>/dev/full", 0, ""),
        (f"check --max mi=0 {WITH_A_NOTE} 2>&-", 1, ""),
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


def test_a_sweep_saves_its_plot_though_the_pipe_closes(cli, monkeypatch, tmp_path):
    def close(*_):
        raise BrokenPipeError

    (tmp_path / "spec.yaml").write_text(text())
    monkeypatch.setattr("genbound.cli.commands.sweep_output.write_results", close)
    assert cli("sweep", "--over", "n=1,2", "--only", "mi", "--plot", "curve.svg").status == 141
    assert "<svg" in (tmp_path / "curve.svg").read_text()


def test_patterns_are_expanded_where_the_shell_does_not(cli, monkeypatch, tmp_path):
    for name, n in (("b.yaml", 3), ("a[1].yaml", 2), ("a1.yaml", 5), ("2x2", 1)):
        (tmp_path / name).write_text(text(n=n))
    assert cli("exact", "*.yaml", "--get", "n").status == 2
    assert cli("exact", "b.yaml", "--get", "n").out == "3\n"
    monkeypatch.setattr("genbound.cli.help.sys", SimpleNamespace(platform="win32"))
    assert cli("exact", "*.yaml", "--get", "n").out.split() == ["5", "2", "3"]
    assert cli("exact", "a[1].yaml", "--n", "2*2", "--get", "n").out == "4\n"
    assert "*.json" in cli("exact", "*.json").err
    assert "no spec was named" in cli("exact", "--get", "n").err


@pytest.mark.parametrize(
    "line", ["compare spec.yaml", "exact spec.yaml spec.yaml", "worst-case", "certify --errors 1 --n 9"]
)
def test_a_result_given_as_a_spec_is_named_in_one_line(cli, tmp_path, line):
    (tmp_path / "spec.yaml").write_text(text())
    (tmp_path / "result.json").write_text(cli(*line.split(), "--format", "json").out)
    outcome = cli("compare", "result.json")
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert "a result that genbound printed" in outcome.err


def test_editors_can_complete_the_public_names():
    assert [name for name in dir(genbound) if not name.startswith("_")] == genbound.__all__
