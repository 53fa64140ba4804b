import itertools
import math
from pathlib import Path

import pytest
from matplotlib import colors
from matplotlib.image import imread

from tests.render.plots.conftest import texts

# W is the one sample of a fair coin: the error is 1/2, and so is the total variation between the laws.
COPY = """
n: 1
data: [0.5, 0.5]
loss: [[0, 1], [1, 0]]
algorithm: erm
bounds:
  mine: {scenario: average, formula: "0.1", label: "Theorem 2 ($5 & $x_1)"}
"""


def legend_of(panel):
    return [text.get_text() for text in panel.get_legend().get_texts()]


@pytest.mark.parametrize(
    ("size", "inches"),
    [("4x3", (4, 3)), ("10.16 X 7.62cm", (4, 3)), ("254mm×3in", (10, 3)), ("289.08x216.81pt", (4, 3))],
)
def test_a_size_may_have_units(cli, drawn, size, inches):
    assert cli("compare", "--only", "mi", "--plot", "a.png", "--size", size).status == 0
    assert tuple(drawn[0].get_size_inches()) == pytest.approx(inches)


def test_a_style_sets_the_file_and_one_that_asks_for_tex_is_drawn_without(cli):
    style = "savefig.dpi: 50  # small\r\nfigure.figsize: 4, 3\r\ntext.usetex: True\r\n"
    Path("a.mplstyle").write_bytes(style.encode("utf-8-sig"))
    done = cli(
        "compare", "--only", "mi", "--plot", "a.png", "--style", "a.mplstyle", "--title", r"$\frac{$ 5%"
    )
    assert done.status == 0 and "text.usetex is ignored" in done.err
    assert imread("a.png").shape[:2] == (150, 200)


def test_a_style_colours_the_curves(sweep, drawn):
    Path("a.mplstyle").write_text("axes.prop_cycle: cycler(color=['red'])\ntext.color: blue")
    sweep("--over", "n=2,3", "--only", "mi", "--plot", "a.png", "--style", "a.mplstyle")
    assert [colors.to_hex(line.get_color()) for line in drawn[-1].axes[0].lines] == ["#0000ff", "#ff0000"]


@pytest.mark.parametrize(
    ("flags", "style", "cause"),
    [
        ("--size wide", "", "not a size"),
        ("--size 3,3", "", "not a size"),
        ("--size 800x600", "", "800 inches"),
        ("--size 4x0", "", "0 inches"),
        ("--title " + "x" * 301, "", "300 characters"),
        ("--style absent", "", "cannot be read"),
        ("--style s", "font.size: 8\nfont.sise: 8", "s:2: bad key font.sise"),
        ("--style s", "font.size: big", "s:1: font.size: "),
        ("--style s", "font.size 8", "s:1: missing colon"),
        ("--style s", "\x89PNG\x1a\x01", "no style file"),
        ("--style s", "savefig.dpi: 1e5", "pixels"),
        ("--style s", "image.cmap: nonesuch", "nonesuch"),
        (r"--style s --title $\nonesuch$", "text.parse_math: True", "nonesuch"),
        ("--overlay delta", "", "not swept"),
        ("--overlay n", "", "only key"),
        ("--over m=1..7 --overlay m", "", "7 values"),
    ],
)
def test_a_bad_value_is_refused_before_the_work(sweep, flags, style, cause):
    Path("s").write_text(style, encoding="utf-8")
    done = sweep("--over", "n=2,3", "--plot", "a.png", "--output", "a.jsonl", *flags.split())
    assert (done.status, done.out) == (2, "") and not list(Path().glob("a.*"))
    assert cause in " ".join(done.err.split())


@pytest.mark.parametrize("flag", ["--title", "--size", "--style", "--overlay"])
def test_a_flag_of_figures_needs_a_figure(sweep, flag):
    done = sweep("--over", "n=2", flag, "n")
    assert done.status == 2 and "Add --plot" in done.err


def test_a_title_replaces_the_heading_in_which_averages_have_no_delta(cli, drawn):
    for flags in (["mi"], ["union"], ["mi", "--title", "$5 or $6"], ["mi", "--title", ""]):
        cli("compare", "--plot", "a.png", "--force", "--only", *flags)
    average, tail, own, none = (figure.get_suptitle() for figure in drawn)
    assert "σ" in average and "δ" not in average and "δ = 0.05" in tail
    assert (own, none) == ("$5 or $6", "")


def test_a_label_survives_a_sweep_file_and_a_bound_that_equals_the_truth_shows(sweep, drawn):
    Path("spec.yaml").write_text(COPY)
    flags = "--over", "delta=0.1,0.2", "--only", "mine,total-variation", "--output", "a.jsonl", "--resume"
    sweep(*flags)
    assert "holds 2 of 2" in sweep(*flags, "--plot", "a.png").err
    (panel,) = drawn[0].axes
    assert legend_of(panel) == ["truth", "Theorem 2 ($5 & $x_1) † (refuted)", "total-variation = truth"]
    truth, _, equal = panel.lines
    assert [*truth.get_ydata(), *equal.get_ydata()] == pytest.approx([0.5] * 4, rel=1e-12)
    assert truth.get_zorder() < equal.get_zorder() and truth.get_linewidth() > 2 * equal.get_linewidth()


def test_an_overlay_gives_each_value_a_colour(sweep, drawn):
    grid = "--over", "delta=0.1,0.2,0.3", "--over", "n=2,4"
    sweep(*grid, "--overlay", "delta", "--only", "mi,union", "--plot", "a.png")
    average, tail = drawn[0].axes
    assert len(average.lines) == 2 and "the same for each δ" in texts(drawn[0])
    assert legend_of(tail) == ["truth", "union", "δ = 0.1", "δ = 0.2", "δ = 0.3"]
    swatches = tail.get_legend().get_lines()[2:]
    assert len({swatch.get_color() for swatch in swatches}) == 3
    for delta, line, swatch in zip((0.1, 0.2, 0.3), tail.lines[-3:], swatches, strict=True):
        union = [math.sqrt(math.log(4 * 2 / delta) / (2 * n)) for n in (2, 4)]
        assert list(line.get_ydata()) == pytest.approx(union, rel=1e-9)
        assert line.get_color() == swatch.get_color()


@pytest.mark.parametrize("flags", [["--all"], ["--size", "3.3", "--title", "a long title " * 9]])
def test_legends_are_small_and_nothing_collides(sweep, laid_out, flags):
    sweep("--over", "n=2,5", "--plot", "a.png", *flags)
    (figure,) = laid_out
    legends = [panel.get_legend().get_window_extent() for panel in figure.axes]
    assert max(box.height for box in legends) < figure.bbox.height / 5
    boxes = [*legends, *(panel.bbox for panel in figure.axes), *(t.get_window_extent() for t in figure.texts)]
    assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_a_cramped_figure_says_what_it_needs(cli, drawn):
    assert "cramped below a height of" in cli("compare", "--plot", "a.png", "--size", "3x2").err
