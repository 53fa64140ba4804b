"""A spec's own problem: tried first, varied, and linked to its bound."""

import json
import math
import shlex
from pathlib import Path

import pytest
import yaml

from genbound.spec import example_text

COIN = """\
n: 20
parameters: {p: 0.1, c: 0.39}
data: [1 - p, p]
loss: [[0, 1], [1, 0]]
algorithm: erm
bounds: {mine: {scenario: average, formula: c / sqrt(n)}}
"""
LARGE_LOSS = """\
n: 7
delta: 0.1
data: [0.5, 0.5]
loss: [[0, 10], [10, 0]]
algorithm: erm
bounds: {mine: {scenario: single-draw, formula: 1}}
"""
GIBBS = """\
n: 10
parameters: {beta: 2, lam: 1 / beta, factor: 2}
data: [0.5, 0.5]
loss: [[0, 1], [1, 0]]
algorithm: {kind: gibbs, temperature: lam}
bounds: {mine: {scenario: average, formula: beta / (factor * n)}}
"""


def verdict(cli, spec, *flags):
    outcome = cli("refute", "--spec", "-", *flags, "--format", "json", stdin=spec)
    assert outcome.status in (0, 1), outcome.err
    return json.loads(outcome.out)


def refusal(cli, spec, *flags):
    outcome = cli("refute", "--spec", "-", *flags, stdin=spec)
    assert (outcome.status, outcome.out) == (2, ""), outcome.err
    return " ".join(outcome.err.split())


@pytest.mark.parametrize("flags", ["", "--n 7 --delta 0.1 --algorithm erm --sigma 5 --assume mutual>0.5"])
def test_the_specs_own_problem_is_tried_first(cli, flags):
    found = verdict(cli, LARGE_LOSS, *flags.split())
    assert (found["refuted"], found["evaluations"], found["sigma"]) == (True, 1, 5)
    assert cli("compare", found["file"], "--get", "bounds.mine.refuted").out == "true\n"


@pytest.mark.parametrize(
    ("flag", "reason"),
    [
        ("--n=3", "its n is 7"),
        ("--delta=0.2", "its δ is 0.1"),
        ("--algorithm=gibbs", "not gibbs"),
        ("--sigma=0.5", "below the least valid"),
        ("--assume=loss_range<=1", "assumptions"),
    ],
)
def test_an_own_problem_that_the_flags_rule_out_is_left_out_with_the_reason(cli, flag, reason):
    found = verdict(cli, LARGE_LOSS, flag, "--budget", 100)
    assert not found["refuted"] and reason in found["notes"]["own_problem"]


def test_a_varied_key_reaches_a_narrow_failure_at_a_round_value(cli):
    found = verdict(cli, COIN, "--vary", "p=0.01..0.99")
    assert (found["refuted"], found["varied"]) == (True, {"p": 0.5})
    assert found["truth"] == pytest.approx(math.comb(20, 10) / 2**21)
    assert not verdict(cli, COIN.replace("0.39", "0.4"), "--vary", "p=0.01..0.99", "--budget", 60)["refuted"]


def test_a_parameter_that_must_be_whole_stays_whole_over_a_wide_range(cli):
    """The error of the memoriser is 1 − 1/k."""
    spec = (
        "n: 1\nparameters: {half: 1}\noutcomes: &k {from: 1, to: 2 * half, points: 2 * half}\n"
        "hypotheses: *k\ndata: uniform\nloss: {formula: w != z}\nalgorithm: erm\n"
    )
    flags = "--formula", 0.9, "--scenario", "average", "--vary", "half=0.5..100.5", "--budget", 50
    found = verdict(cli, spec, *flags)
    assert (found["without_value"], found["varied"]) == (0, {"half": 6})


def test_the_sharpest_ratio_at_the_end_of_a_range_says_that_it_still_grows(cli):
    """The sample mean's error is 2/n."""
    spec = "n: 10\nproblem: {kind: gaussian-mean}\nalgorithm: mean\n"
    flags = (
        "--formula",
        "1 / n^2",
        "--scenario",
        "average",
        "--vary",
        "n=2..1e6",
        "--sharpest",
        "--budget",
        30,
    )
    said = " ".join(cli("refute", "--spec", "-", *flags, stdin=spec).out.split())
    assert "at n = 1000000:" in said and "their ratio 2.000e+06" in said and "still grows as n rises" in said


def test_a_python_algorithm_is_varied_and_its_counterexample_runs_from_another_folder(cli):
    """Betting on the one sample with probability `heed`, and else at random, errs by heed/2."""
    for folder in ("mine", "found"):
        Path(folder).mkdir()
    Path("mine/losses.csv").write_text("a,b\n0,1\n1,0\n")
    Path("mine/learner.py").write_text(
        "def bet(batch):\n    return 0.5 + batch.parameters['heed'] * (0.5 - batch.risks)\n"
    )
    Path("mine/spec.yaml").write_text(
        "n: 1\nparameters: {heed: 0.1}\ndata: uniform\nloss: {file: losses.csv}\n"
        "algorithm: {kind: python, callable: 'learner.py:bet', depends_on: risks}\n"
        "bounds: {mine: {scenario: average, formula: 0.31}}\n"
    )
    command = "refute", "--spec", "mine/spec.yaml", "--vary", "heed=0..1", "--output", "found/it.yaml"
    assert "--allow-code" in cli(*command, "--budget", 5).err
    outcome = cli(*command, "--allow-code")
    assert yaml.safe_load(Path("found/it.yaml").read_text())["parameters"] == {"heed": 0.7}
    assert "REFUTED" in cli(*shlex.split(outcome.out.splitlines()[-1])[1:]).out


def test_a_real_learner_cannot_be_varied_since_it_is_only_sampled(cli):
    flags = "cmi-kl", "--vary", "n=5..50", "--allow-code", "--budget", 3
    assert "can only be sampled" in refusal(cli, example_text("nearest-neighbours"), *flags)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--vary p", "n=10..1000"),
        ("--vary p=0.5", "LOW..HIGH"),
        ("--vary p=0.9..0.1", "lower end first"),
        ("--vary p=0..1 --vary p=0..0.5", "varied twice"),
        ("--vary pp=0..1", "error: --vary pp: the spec has no such key or parameter. Did you mean p?"),
        ("--vary name=0..1", "no effect"),
        ("--vary p=2..3", "<stdin>:3: data"),
        ("--vary n=1.2..1.8", "must be whole"),
        ("--vary n=1..9 --n 3", "both varied and fixed"),
        ("--vary p=0..1 --algorithm gibbs", "not gibbs"),
        ("--vary p=0..1 --assume mutual>9", "no problem met the assumptions"),
    ],
)
def test_a_range_that_cannot_be_searched_says_why(cli, flags, words):
    assert words in refusal(cli, COIN, *flags.split(), "--budget", 5)


def test_an_algorithm_that_shares_a_parameter_with_the_bound_goes_to_every_problem(cli):
    """Gibbs errs by at most β/2n, and ERM by more."""
    assert not verdict(cli, GIBBS, "--budget", 3200)["refuted"]
    found = verdict(cli, GIBBS.replace("factor: 2", "factor: 4.5").replace("0.5, 0.5", "0.9, 0.1"))
    assert found["refuted"] and found["algorithm"].startswith("Gibbs, temperature 0.5")
    assert yaml.safe_load(found["spec"])["algorithm"]["temperature"] == "lam"
    assert "which is gibbs" in refusal(cli, GIBBS, "--algorithm", "erm")


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        ("[[0, 1], [1, 0]]", "[[0, lam], [lam, 0]]", ":4: loss"),
        ("n: 10", "n: 5 * beta", ":1: n"),
        ("{kind: gibbs, temperature: lam}", "{kind: sgd, start: 0, update: z, noise: lam}", ":5: algorithm"),
    ],
)
def test_a_link_that_cannot_be_kept_is_refused(cli, old, new, key):
    said = refusal(cli, GIBBS.replace(old, new))
    assert f"{key}: it shares beta with mine" in said and "--vary" in said
