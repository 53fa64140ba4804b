"""A report at the prompt and in a notebook."""

from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from genbound import Figure, analyze, load


@pytest.fixture(scope="module")
def report():
    """The majority of three fair coins, whose error is 1/4."""
    return analyze(load(Path(__file__).parents[2] / "configs/majority-vote.yaml"))


def test_the_repr_is_a_short_table(report):
    lines = repr(report).splitlines()
    assert len(lines) <= 20
    assert max(map(len, lines)) <= 80
    assert ["generalization_error", "0.2500"] in [line.split() for line in lines]
    assert sum("tightest" in line for line in lines) == 3


def test_an_estimate_is_marked_in_both_forms(report):
    sampled = replace(report, exact={"generalization_error": Figure(0.25, 0.24, 0.26, "confidence")})
    for shown in (repr(sampled), sampled._repr_html_()):
        assert "~0.250 ± 0.010" in shown
        assert "99% confidence" in shown


def test_names_stay_text(report):
    name = '<b onclick="x">a&amp;b</b>\x1b'
    own = replace(report.bounds["mi"], built_in=False, proved=False)
    named = replace(report, name=name, algorithm=name, bounds={name: own})
    spelt = name.replace("\x1b", r"\x1b")
    page = ElementTree.fromstring(named._repr_html_().replace("<br>", "<br/>"))
    for shown in (repr(named), "".join(page.itertext())):
        assert shown.count(spelt) == 3
        assert "unproved" in shown
