"""Input that is valid, but would be misread without a word."""

import re
from pathlib import Path

import pytest

from tests.spec.writing import problem, resolved, text

SAMPLED = "--engine", "sampling", "--samples", 100


@pytest.fixture
def coin(cli):
    Path("spec.yaml").write_text(text(algorithm="{kind: gibbs, temperature: 0.2}"))


@pytest.mark.parametrize(
    ("command", "path", "kind"),
    [
        (["exact", *SAMPLED], "exact.generalization_error", "99% confidence"),
        (["compare", "--n", 400, "--engine", "typical", "--left-out", 0.01], "bounds.mi.value", "enclosure"),
        (["check", "--max", "mi=9", "--allow-estimates", *SAMPLED], "checks.mi.value", "99% confidence"),
        (["sweep", "--over", "n=3", "--workers", 1, "--only", "mi", *SAMPLED], "bounds.mi.value", "at n = 3"),
    ],
)
def test_get_gives_an_interval_on_standard_error(cli, coin, command, path, kind):
    interval = cli(*command, "--format", "json").json["intervals"][path]
    outcome = cli(*command, "--get", path)
    assert interval["low"] <= float(outcome.out) <= interval["high"]
    assert f"[{interval['low']}, {interval['high']}]" in outcome.err and kind in outcome.err


def test_get_is_silent_on_an_exact_figure(cli, coin):
    assert cli("exact", "--get", "exact.generalization_error").err == ""


@pytest.mark.parametrize(
    "command",
    [
        "check --max leakage=5 --delta {}",
        "mi --set delta={}",
        "sweep --only mi --workers 1 --over delta=0.1,{}",
        "refute mi --budget 50 --delta {}",
    ],
)
def test_a_delta_that_looks_like_a_confidence(cli, coin, command):
    outcome = cli(*command.format("95%").split())
    assert outcome.status == 0 and re.search(r"warning: δ = 0\.95 .* give δ = 0\.05", outcome.err)
    assert "warning" not in cli(*command.format("0.5").split()).err


def test_a_verdict_shows_delta_where_it_matters(cli, coin):
    limits = [f"--max={name}=5" for name in ("mi", "leakage", "empirical_risk", "pac_bayes_quantile")]
    lines = cli("check", "--delta", 0.1, *limits).out.splitlines()
    assert [line.endswith("at δ = 0.1") for line in lines] == [False, True, False, True]


def test_a_repeated_merge_says_which_won():
    spec = resolved(algorithm="\n  <<: {kind: gibbs, temperature: 1}\n  <<: {temperature: 0.2}")
    assert spec.problem.algorithm.temperature == 1
    assert re.match(r"coin.yaml:6: algorithm: << is repeated.* earlier one wins", *spec.warnings)


def test_a_parameter_that_nothing_reads():
    keys = {"parameters": "{p: q, q: 0.5, idle: eps, eps: 1}", "data": "[p, 1 - p]"}
    assert resolved(**keys).warnings == resolved({"q": 0.1}, **keys).warnings == ()
    for overrides, name in (({"eps": 2}, "eps"), ({"parameters.idle": 2}, "idle"), ({"p": 0.1, "q": 0}, "q")):
        (warning,) = resolved(overrides, **keys).warnings
        assert f"nothing reads the parameter {name}," in warning


@pytest.mark.parametrize("command", ["exact", "bounds spec.yaml", "sweep --over n=2 --dry-run"])
def test_a_spec_in_a_windows_code_page_opens_with_a_warning(cli, command):
    Path("spec.yaml").write_bytes(text(data="{café: 0.5, thé: 0.5}").encode("cp1252"))
    outcome = cli(*command.split())
    assert outcome.status == 0 and re.match(r"warning: spec.yaml:2: .* Save .* UTF-8", outcome.err)


def test_so_does_its_loss_table(cli):
    Path("losses.csv").write_bytes("café,thé\n0,1\n1,0\n".encode("cp1252"))
    outcome = cli("exact", "-", stdin=text(loss="{file: losses.csv}"))
    assert outcome.status == 0 and re.search(r"warning: losses.csv: .* Save .* UTF-8", outcome.err)


@pytest.mark.parametrize("nothing", ["", "null", "~"])
def test_a_key_without_a_value_takes_its_default(nothing):
    keys = dict.fromkeys(("sigma", "delta", "m", "name", "hypotheses", "version"), nothing)
    spec = resolved(**keys, algorithm=f"\n  kind: erm\n  noise: {nothing}")
    assert (spec.problem.sigma, spec.problem.name, spec.problem.algorithm.noise) == ("auto", "coin", 0)
    assert (spec.settings.delta, spec.settings.m) == (0.05, None)


def test_null_lifts_a_limit_and_restores_a_default():
    assert resolved(check="{mi: null, union: 1}").limits == {"union": 1}
    assert resolved({"check.mi": "null"}, check="{mi: 1, union: 1}").limits == {"union": 1}
    assert problem({"sigma": None}, sigma="range").sigma == "auto"
    gibbs = "{kind: gibbs, temperature: 2}"
    assert problem({"inverse_temperature": "null"}, algorithm=gibbs).algorithm.temperature == 2
