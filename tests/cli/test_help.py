"""The help, its examples, completion, and the way from check to certify and back."""

import json
import re
import shlex
from pathlib import Path

import pytest

from genbound.cli.app import COMMANDS
from genbound.settings import ENGINES


@pytest.fixture(autouse=True)
def narrow(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def test_each_command_is_listed_whole_on_one_line(cli):
    shown = cli("--help").out
    for name, entry in COMMANDS.items():
        summary = entry.run.__doc__.splitlines()[0]
        assert re.search(f"^  {name} +{re.escape(summary)}$", shown.split(f"{entry.job}:")[1], re.MULTILINE)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples_and_no_python(cli, name):
    shown = cli(name, "--help").out
    assert f"Examples:\n  genbound {name} " in shown
    assert not re.search(r"<\w+|\[\[", shown)
    assert max(map(len, shown.splitlines())) <= 80


def test_help_names_every_engine(cli):
    assert ", ".join(ENGINES) in " ".join(cli("compare", "--help").out.split())


@pytest.mark.parametrize("name", COMMANDS)
def test_the_examples_run(cli, name):
    cli("init")
    Path("losses.csv").write_text("a,b\n1,1\n" + "0,1\n0,0\n" * 50)
    Path("predictions.csv").write_text("y,old,new\n" + "cat,dog,cat\ndog,dog,dog\n" * 50)
    Path("results.jsonl").write_text('{"passed": true}\n' * 99 + '{"passed": false}\n')
    quickly = {"refute": ["--budget", "300"], "sweep": ["--dry-run"]}.get(name, [])
    for example in COMMANDS[name].examples:
        done = cli(name, *shlex.split(example.partition(">")[0]), *quickly)
        assert done.status in ((0, 1) if name == "refute" else (0,)), (example, done.err)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ce", ["certify"]),
        ("init maj", ["majority-vote"]),
        ("refute neym", ["neyman-pearson"]),
        ("compare --only mi,unio", ["mi,union"]),
        ("sweep --n 5 --seed oops --engine sam", ["sampling"]),
        ("check --max generali", ["generalization_error"]),
        ("exact --format ma", ["markdown"]),
        ("compare spe", []),
    ],
)
def test_completion(cli, monkeypatch, typed, offered):
    monkeypatch.setenv("_GENBOUND_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"genbound {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert cli().out.split() == offered


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("check losses.csv", "genbound certify losses.csv"),
        ("check losses.csv --max-risk 0.1", "genbound certify losses.csv"),
        ("compare losses.csv", "genbound certify losses.csv"),
        ("certify spec.yaml", "genbound check spec.yaml"),
        ("certify spec.yaml --max mi=1", "genbound check spec.yaml"),
        ("certify spec.json", "genbound check spec.json"),
    ],
)
def test_the_wrong_file_gets_one_error_that_names_the_right_command(cli, line, wanted):
    cli("init")
    Path("losses.csv").write_text("a,b\n0,1\n1,1\n")
    spec = {"n": 2, "data": [0.5, 0.5], "loss": [[0, 1], [1, 0]], "algorithm": "erm"}
    Path("spec.json").write_text(json.dumps(spec))
    refused = cli(*line.split())
    assert (refused.status, refused.out, refused.err.count("\n")) == (2, "", 1)
    assert wanted in refused.err


def test_a_name_alone_refuses_nothing(cli):
    cli("init", "--output", "spec.csv")
    assert cli("check", "spec.csv", "--max", "mi=1").status == 0
    assert "certify" not in cli("check", "absent.csv").err
