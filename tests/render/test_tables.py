"""What a cell says, and how a table keeps to 80 columns."""

import random
import re
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import pytest

from genbound import analyze, load
from genbound.notation.cells import cell
from genbound.render.formats.sheet import Row, Sheet
from genbound.render.formats.terminal import as_terminal
from genbound.render.views.comparison import comparison_sheet
from genbound.results.report import Figure

GIBBS = Path(__file__).parents[2] / "configs/gibbs.yaml"


@pytest.mark.parametrize(
    ("figure", "text"),
    [
        (Figure(0.12341, 0.12339, 0.12342, "enclosure"), "[0.1234]"),
        (Figure(0.2, 0.12349, 0.21001, "enclosure"), "[0.123, 0.211]"),
        (Figure(0.002, 0.000999, 0.00499, "enclosure"), "[0.0009, 0.0050]"),
        (Figure(1.235e-5, 1.2341e-5, 1.2359e-5, "enclosure"), "[1.234, 1.236]e-05"),
        (Figure(0.20004, 0.19, 0.21001, "confidence"), "~0.200 ± 0.011"),
        (Figure(5.7e-8, 3.7e-8, 7.7e-8, "confidence"), "~(5.7 ± 2.0)e-08"),
        (Figure(2e-7, 0, 1.6e-6, "confidence"), "~[0, 1.6]e-06"),
        (Figure(-0.01, -0.04, 0.02, "confidence"), "~-0.010 ± 0.030"),
        (Figure(-0.01, -0.04, 0.02, "confidence").size(), "~[0, 0.040]"),
        (Figure(1.5e-310, 0, 2.04e-310, "confidence"), "~(1.5 ± 1.5)e-310"),
        (Figure.rounded(3e-18, 1e-16), "≈ 0"),
        (Figure.rounded(3e-18, 0), "3.000e-18"),
        (Figure.rounded(1.23456e-13, 2e-16), "1.23e-13"),
    ],
)
def test_cells(figure, text):
    assert cell(figure) == text


def test_rounding_noise_is_not_printed_as_digits():
    shown = [cell(Figure.exact(value), 6, scale=1) for value in (3.33067e-16, 1.23456e-12, 1.23456e-3, 0)]
    assert shown == ["≈ 0", "1.23e-12", "0.00123456", "0"]


def test_an_interval_as_printed_covers_the_figure_and_keeps_its_sign():
    draw = random.Random(0)
    for _ in range(2000):
        unit = 10 ** draw.uniform(-30, 12)
        low = unit * draw.choice([0, draw.uniform(-1, 1)])
        high = low + unit * 10 ** draw.uniform(-2.5, 1)
        kind = draw.choice(["enclosure", "confidence"])
        text = cell(Figure(draw.uniform(low, high), low, high, kind))
        first, joint, second, power = re.fullmatch(
            r"~?[(\[]?(-?[\d.]+)(, | ± )(-?[\d.]+)[)\]]?(e[-+]\d+)?", text
        ).groups("")
        one, other = Decimal(first + power), Decimal(second + power)
        least, most = (one, other) if joint == ", " else (one - other, one + other)
        assert least <= low < high <= most, text
        assert least >= 0 or low < 0, text


def test_a_heading_breaks_between_facts():
    facts = ["n = 10,000,000", "δ = 0.05", "σ = 0.3019 (auto)", "estimated from 20,000 samples, seed 0"]
    assert as_terminal(Sheet(" · ".join(facts))).splitlines() == [" · ".join(facts[:3]), facts[3]]


@pytest.mark.parametrize(("width", "expected"), [(60, ["tightest, m = 3"]), (70, ["tightest", "m is 3."])])
def test_a_remark_that_would_wrap_moves_to_the_notes(width, expected):
    row = Row(["x" * width, "tightest, m = 3"], if_cramped=("tightest", "m is 3."))
    lines = as_terminal(Sheet(align="ll", rows=[row])).splitlines()
    assert [line.lstrip("x ") for line in lines if line] == expected


@pytest.mark.parametrize("command", ["compare", "exact"])
@pytest.mark.parametrize(
    "flags",
    [
        ("--engine", "sampling", "--samples", 2000, "--n", "1e8"),
        ("--engine", "typical", "--n", 60, "--left-out", "1e-3"),
    ],
)
def test_no_row_wraps(cli, command, flags):
    shown = cli(command, GIBBS, "--all", *flags)
    lines = shown.out.splitlines()
    assert shown.status == 0
    assert max(map(len, lines)) <= 80
    # The rest of a wrapped row would have no label. Only the header has none.
    assert [line for line in lines if line.startswith("   ") and "× truth" not in line] == []


def test_a_long_verdict_keeps_its_reason_apart(cli):
    Path("spec.yaml").write_bytes(GIBBS.read_bytes())
    lines = cli("check", "--max", "mi=1", "--engine", "sampling", "--samples", 1000).out.splitlines()
    assert lines[0] == "UNDECIDED  spec.yaml: mi cannot be checked:"
    assert "--allow-estimates" in lines[1]
    assert max(map(len, lines)) <= 80


def test_no_ratio_to_a_truth_that_is_mostly_rounding():
    report = analyze(load(GIBBS), bounds=["mi"])

    def ratio(rounding):
        blurred = replace(report, exact={"generalization_error": Figure.rounded(1e-10, rounding)})
        return comparison_sheet(blurred, ["mi"]).rows[1].cells[2]

    assert (ratio(0), ratio(1e-12)) == ("1.93e+09", "")
