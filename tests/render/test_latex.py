"""LaTeX output, as far as it can be judged without TeX."""

import re
from pathlib import Path

import pytest

from genbound.render.formats.latex import as_latex, for_latex
from genbound.render.formats.sheet import Row, Sheet, Symbols
from genbound.spec import example_text


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("ηθμτ", r"\ensuremath{\eta}\ensuremath{\theta}\ensuremath{\mu}\ensuremath{\tau}"),
        ("50% a_b", r"50\% a\_b"),
        ("ę猫Я", "e{[}U+732B{]}{[}U+042F{]}"),
        ("a--b", "a-{}-b"),
        ("7.48e-04", r"$7.48{\times}10^{-4}$"),
        ("[-1.5e+06, -0.25]", r"{[}$-1.5{\times}10^{6}$, $-0.25${]}"),
        ("lr=1e-3 run-1e-3 3e5f pac-bayes-2020", "lr=1e-3 run-1e-3 3e5f pac-bayes-2020"),
    ],
)
def test_text(text, latex):
    assert for_latex(text) == latex


def test_every_character_becomes_ascii_that_needs_no_package():
    latex = for_latex("".join(map(chr, range(0x3000))))
    assert latex.isascii()
    assert not re.search(r"\\(mathbb|mathfrak|cyr|CYR|guil|k\b|dh\b|th\b|dj\b|ding)", latex)


def test_long_text_wraps_and_long_tables_are_cut_into_pages():
    rows = [Row([f"row {at}", "word " * 30]) for at in range(60)]
    tables = as_latex(Sheet("", ["name", "text"], "ll", rows)).split(r"\begin{tabular}")[1:]
    assert len(tables) > 3 and all(table.count(r"\hline") == 3 and "name & text" in table for table in tables)
    assert sum(table.count(r"\parbox") for table in tables) == 60


def test_a_wide_table_shrinks_before_it_is_split():
    def tables(columns):
        header = ["n", *["strong-converse"] * columns]
        latex = as_latex(Sheet("", header, "r" * len(header), [Row(["10", *["0.1234"] * columns])]))
        assert latex.count("0.1234") == columns
        return latex.count(r"\begin{tabular}"), "size" in latex

    assert [tables(columns) for columns in (3, 7, 12)] == [(1, False), (1, True), (2, True)]


@pytest.mark.parametrize("command", ["compare", "compare --n 500", "bounds"])
def test_no_terminal_hints(cli, command):
    Path("spec.yaml").write_text(example_text("online-walk"), encoding="utf-8")
    assert re.search("--[a-z]|genbound mi", cli(*command.split()).out)
    assert not re.search(r"-(\{\})?-[a-z]|genbound mi", cli(*command.split(), "--format", "latex").out)


def test_a_certificate_keeps_its_assumptions_without_the_advice(cli):
    latex = cli("certify", "--errors", 7, "--n", 285, "--format", "latex").out
    assert "chosen on these examples." in latex and "candidates" not in latex


def test_only_the_programs_own_symbols_get_scripts():
    assert for_latex(Symbols("P_W, D^m, bound_prior")) == (
        r"P\textsubscript{W}, D\textsuperscript{m}, bound\_prior"
    )
    assert for_latex("P_W") == r"P\_W"


def test_every_power_of_ten_is_raised():
    assert for_latex("(5.7 ± 2.0)e-08").endswith(r"2.0)${\times}10^{-8}$")
    assert for_latex("[1.2, 3.4]e-05").endswith(r"3.4{]}${\times}10^{-5}$")
    assert for_latex("about 10^38 types") == "about $10^{38}$ types"


def test_a_table_of_every_bound_is_one_tabular():
    sheet = Sheet("", ["", "value"], "lr", [Row([f"bound {index}", "0.5"]) for index in range(38)])
    assert as_latex(sheet).count(r"\begin{tabular}") == 1
