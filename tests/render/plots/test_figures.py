import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from genbound.render.plots.scales import Extent, tick_text
from genbound.spec import example_text
from tests.render.plots.conftest import texts
from tests.studies.sweep.support import lines_of

ODD = r"""
name: "costs $5 or $\\frac{"
n: 3
data: [0.7, 0.3]
loss: [[0, 1], [1, 0]]
algorithm: {kind: erm, noise: 0}
bounds:
  "_$x^$": {scenario: average, formula: sqrt(2 * sigma^2 * lautum / n)}
"""


def test_each_scenario_has_its_own_truth_and_unproved_bounds_are_dashed(sweep, drawn):
    done = sweep(
        "--over", "n=20,2,5", "--only", "mi,pac-bayes-2020,moment", "--plot", "a.png", "--format", "json"
    )
    lines = sorted(lines_of(done.out), key=lambda line: line["n"])
    expected = [
        ("generalization_error", "mi", "-"),
        ("pac_bayes_quantile", "pac-bayes-2020", "--"),
        ("single_draw_quantile", "moment", "-"),
    ]
    for panel, (truth, name, style) in zip(drawn[0].axes[:3], expected, strict=True):
        black, bound = panel.get_lines()
        assert (list(black.get_xdata()), panel.get_xscale()) == ([2, 5, 20], "log")
        assert list(black.get_ydata()) == [line["exact"][truth] for line in lines]
        assert list(bound.get_ydata()) == [line["bounds"][name]["value"] for line in lines]
        assert bound.get_linestyle() == style


def test_no_two_bounds_of_a_panel_share_a_marker(sweep, drawn):
    sweep("--over", "m=2,inf", "--all", "--plot", "a.png")
    for panel in drawn[0].axes[:3]:
        markers = [line.get_marker() for line in panel.get_lines()[1:]]
        assert len(set(markers)) == len(markers) > 3
        assert [label.get_text() for label in panel.get_xticklabels()] == ["2", "∞"]


def test_a_band_spans_the_interval(sweep, drawn):
    flags = "--only", "mi", "--engine", "sampling", "--samples", 3000, "--format", "json"
    lines = lines_of(sweep("--over", "n=3,4", *flags, "--plot", "a.png").out)
    (outline,) = drawn[0].axes[0].collections[0].get_paths()
    intervals = {line["n"]: line["intervals"]["exact.generalization_error"] for line in lines}
    assert set(map(tuple, outline.vertices)) == {
        (n, i[end]) for n, i in intervals.items() for end in ("low", "high")
    }
    assert "99% confidence" in texts(drawn[0])


def test_zeros_and_infinities_stand_at_the_edges(sweep, drawn):
    Path("spec.yaml").write_text(ODD)
    assert sweep("--over", "noise=0,0.01,0.9,1,2", "--only", "_$x^$", "--plot", "a.png").status == 2
    panel = drawn[0].axes[0]
    low, high = panel.get_ylim()
    edges = [
        (line.get_marker(), *line.get_xydata().ravel()) for line in panel.lines if line.get_marker() in "^v"
    ]
    assert (panel.get_yscale(), edges) == ("log", [("v", 1, low), ("^", 0, high), ("v", 1, low)])
    assert "_$x^$ †" in texts(drawn[0]) and "Infinite" in texts(drawn[0])


def test_a_second_key_makes_rows(sweep, drawn):
    done = sweep("--over", "delta=0.1,0.2", "--over", "n=2..4", "--only", "union", "--plot", "a.png")
    assert done.status == 0
    for panel, delta in zip(drawn[0].axes[:2], (0.1, 0.2), strict=True):
        assert panel.get_title().endswith(f"δ = {delta}")
        union = [math.sqrt(math.log(4 * 2 / delta) / (2 * n)) for n in (2, 3, 4)]
        assert list(panel.lines[1].get_ydata()) == pytest.approx(union, rel=1e-9)


def test_a_fine_grid_makes_maps(sweep, drawn):
    sweep("--over", "n=7..1", "--over", "delta=lin:0.1:0.8:8", "--only", "union", "--plot", "a.png")
    union = np.sqrt(np.log(4 * 2 / np.linspace(0.1, 0.8, 8)) / (2 * np.arange(1, 8)[:, None]))
    assert np.asarray(drawn[0].axes[1].images[0].get_array()) == pytest.approx(union, rel=1e-9)


def test_compare_draws_each_bound_at_its_value(cli, drawn):
    Path("spec.yaml").write_text(example_text("gibbs"), encoding="utf-8")
    bounds = cli("compare", "--all", "--plot", "a.png", "--format", "json").json["bounds"]
    found = {}
    for panel in drawn[0].axes:
        names = [label.get_text().split()[0] for label in panel.get_yticklabels()]
        dots = (line.get_xydata()[0] for line in panel.lines if line.get_marker() == "o")
        found |= {names[int(row)]: value for value, row in dots if row}
    assert found == {name: bound["value"] for name, bound in bounds.items()}


def test_the_strong_converse_says_when_its_law_is_estimated(cli, drawn):
    for engine in ("types", "sampling"):
        assert (
            cli("strong-converse", "--engine", engine, "--samples", 200, "--plot", f"{engine}.png").status
            == 0
        )
    assert ["law is estimated" in texts(figure) for figure in drawn] == [False, True]
    assert sum(bar.get_height() for bar in drawn[0].axes[0].patches) == pytest.approx(1, abs=0.002)


def test_a_law_that_no_engine_gives_is_refused_with_the_reason(cli):
    Path("spec.yaml").write_text(example_text("noisy-sgd"), encoding="utf-8")
    done = cli("strong-converse", "--n", 10**6, "--plot", "a.png")
    assert done.status == 2 and "--samples" in done.err and not Path("a.png").exists()


@pytest.mark.parametrize(
    ("command", "name", "start"),
    [
        ("compare --only _$x^$,pac-bayes --n 1", "a.svg", b"<?xml"),
        ("strong-converse --set loss=[[1,1],[1,1]]", "a.PNG", b"\x89PNG"),
        ("mi --set algorithm=constant", "a.pdf", b"%PDF"),
    ],
)
def test_odd_names_and_degenerate_problems_render_alike_every_time(cli, command, name, start):
    Path("spec.yaml").write_text(ODD)
    done = cli(*command.split(), "--plot", name)
    assert (done.status, done.err) == (0, f"note: wrote {name}\n")
    content = Path(name).read_bytes()
    assert content.startswith(start)
    assert "--force" in cli(*command.split(), "--plot", name).err
    Path(name).write_text("old")
    assert cli(*command.split(), "--plot", name, "--force").status == 0
    assert Path(name).read_bytes() == content


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("compare --plot a.jpg", ".png, .svg or .pdf"),
        ("compare --plot nowhere/a.png", "no folder"),
        ("compare a.yaml b.yaml --plot a.png", "one spec"),
        ("sweep --over n=1..3 --over m=1..3 --over alpha=2..4 --plot a.png", "9 rows"),
    ],
)
def test_a_figure_that_cannot_be_made_is_refused_before_the_work(cli, command, cause):
    done = cli(*command.split())
    assert (done.status, done.out) == (2, "")
    assert cause in done.err


@pytest.mark.parametrize("command", ["compare", "strong-converse", "sweep --over n=2"])
def test_a_missing_matplotlib_names_the_cure(cli, monkeypatch, command):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    done = cli(*command.split(), "--plot", "a.png")
    assert (done.status, done.out) == (2, "")
    assert 'pip install ".[plot]"' in done.err


def test_extras_are_imported_only_when_used(tmp_path):
    script = """
import sys
from genbound.cli import run
assert run(["sweep", "--help"]) == 0 and "numpy" not in sys.modules
assert run(["compare"]) == 0 and run(["sweep", "--over", "n=2", "--dry-run"]) == 0
assert not {"matplotlib", "dask", "distributed"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_rounding_noise_is_not_magnified():
    extent = Extent.of([0, 2e-17, 5e-16, None, math.inf], sigma=0.5)
    assert (extent.is_logarithmic, extent.low) == (False, 0) and extent.high >= 0.5
    assert Extent.of([2e-17, 5e-16], sigma=1e-15).is_logarithmic


def test_ticks():
    assert list(map(tick_text, [0, 0.02, 1e-4, 2.5e6, -1e5, 1000])) == [
        "0",
        "0.02",
        "10⁻⁴",
        "2.5×10⁶",
        "−10⁵",
        "1000",
    ]
