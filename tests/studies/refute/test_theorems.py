"""Theorems as papers state them: with measures of their own, for one side, and under assumptions."""

import json
import re
from pathlib import Path

import pytest
import yaml

from genbound.spec import example_text, examples

MANUAL = (Path(__file__).parents[3] / "docs/formulas.md").read_text(encoding="utf-8")
FALLS_AT = dict(re.findall(r"^\| `([\w-]+)` \|.*\| (0\.\d+) \|$", MANUAL, re.MULTILINE))
NOT_ALWAYS_FINITE = ("steinke-private", "empirical-bernstein")
"""The first is infinite for plain ERM, and the second needs n ≥ 2."""
FITS = "--scenario", "average", "--assume", "empirical_risk == 0"


def verdict(cli, *arguments, budget=1500):
    outcome = cli("refute", *arguments, "--budget", budget, "--format", "json")
    found = json.loads(outcome.out)
    assert outcome.status == found["refuted"]
    return found


def save(name, factor=1, **keys):
    spec = yaml.safe_load(example_text(name))
    bound = spec["bounds"][name]
    bound |= {"formula": f"{factor} * ({bound['formula']})", **keys}
    Path("spec.yaml").write_text(yaml.safe_dump(spec), encoding="utf-8")
    return "--spec", "spec.yaml"


def test_the_manual_lists_the_whole_gallery():
    assert set(FALLS_AT) == {name for name, title in examples().items() if title.startswith("Gallery")}


@pytest.mark.parametrize("name", FALLS_AT)
def test_a_published_bound_stands_and_a_smaller_twin_falls(cli, name):
    stands = verdict(cli, *save(name))
    assert not stands["refuted"] and stands["counted"] >= (1000 if name in NOT_ALWAYS_FINITE else 1490)
    assert stands["counted"] + stands["without_value"] == 1500
    falls = verdict(cli, *save(name, FALLS_AT[name]), budget=20_000)
    assert falls["refuted"] and not falls["holds_on_upper_side"]
    assert cli("compare", falls["file"], "--only", name, "--format", "json").json["bounds"][name]["refuted"]


def test_a_failure_on_the_lower_side_alone_names_the_flag(cli):
    spec = save("catoni", side="both")
    outcome = cli("refute", *spec)
    assert outcome.status == 1 and "--side upper" in outcome.out
    assert not verdict(cli, *spec, "--side", "upper")["refuted"]


def test_a_negative_bound_on_the_upper_side_is_not_read_as_zero(cli):
    flags = "--side", "upper", "--algorithm", "constant", "--n", 1, "--scenario", "single-draw"
    found = verdict(cli, "--formula=-0.01", *flags, "--assume", "loss_range == 0", budget=20_000)
    assert (found["refuted"], found["truth"], found["ratio"]) == (True, 0, None)


def test_a_theorem_stands_under_its_assumption_alone(cli):
    theorem = "--formula", "conditional_mutual / (n * log(2))"
    assert verdict(cli, *theorem, *FITS[:2])["refuted"]
    found = verdict(cli, *theorem, *FITS)
    assert not found["refuted"] and 0 < found["counted"] < found["evaluations"]


@pytest.mark.parametrize(
    ("assumptions", "path", "least", "most"),
    [
        (["empirical_risk == 0"], "exact.empirical_risk", 0, 0),
        (["mutual > 0.300", "mutual < 0.301"], "information.mutual", 0.3, 0.301),
        (["(max_s(divergence) > 2) * (n > 1)"], "information.max_information", 2, 1000),
    ],
)
def test_the_search_steers_to_a_counterexample_that_meets_a_narrow_assumption(
    cli, assumptions, path, least, most
):
    flags = [f"--assume={formula}" for formula in assumptions]
    found = verdict(cli, "--formula", "mutual / (10 * n)", "--scenario", "average", *flags, budget=20_000)
    assert found["refuted"]
    assert least <= float(cli("exact", found["file"], "--get", path).out) <= most


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--assume", "mutual < 0"], "no problem met the assumptions"),
        (["--assume", "ratio < 2"], "an assumption may not"),
        (["--assume", "mutal < 2"], "Did you mean mutual"),
        (["--side", "lower"], "upper"),
    ],
)
def test_what_cannot_be_tried_exits_2(cli, flags, words):
    outcome = cli("refute", "mi", *flags, "--budget", 300)
    assert (outcome.status, outcome.out) == (2, "")
    assert words in outcome.err and flags[0] in outcome.err
