"""Near the ends of the ranges that the manual allows, a figure is right or says that it is not exact."""

import math

import mpmath
import numpy as np
import pytest
from scipy.stats import binom

from genbound import Problem, analyze
from genbound.algorithms import ERM, SGD, Constant, Gibbs
from genbound.spec import formula_bound, parse, read_number
from tests.fuzz_extremes import trial
from tests.support.brute_force import brute_force
from tests.support.problems import COIN, agrees, misses, problem_of

THREE = {"data": [0.5, 0.3, 0.2], "loss": [[0, 1, 1], [1, 0, 1], [1, 1, 0]]}
ROOT = math.sqrt(0.5)


def is_exactly(figure, truth):
    return figure.kind == "exact" and math.isclose(figure.value, truth, rel_tol=1e-9)


def error_of(problem):
    return analyze(problem, bounds=[]).exact["generalization_error"]


def measured(problem, texts, **settings):
    return analyze(problem, bounds=[], measures=texts, samples=2, **settings).measures


RARER_KINDS = [3216, 3320, 3728, 3827, 6211, 6531, 6667, 6761, 7650, 7663, 14120]
"""Each of these seeds needs an allowance for rounding that the first thousands do without."""


@pytest.mark.parametrize("seed", [*range(48), *RARER_KINDS])
def test_every_setting_on_a_log_scale(seed):
    missed, kinds = trial(seed)
    assert not missed
    assert kinds["refused"] or kinds.total() - kinds["null"] > 30


@pytest.mark.parametrize("delta", [1e-12, 1e-20, 1e-100])
def test_neyman_pearson_is_the_leakage_bound_below_every_mass(delta):
    report = analyze(Problem(n=3, **COIN, algorithm=ERM(noise=0.1)), bounds=["neyman-pearson"], delta=delta)
    assert is_exactly(report.bounds["neyman-pearson"].figure, math.sqrt(math.log(3.8 / delta) / 6))


@pytest.mark.parametrize("excess", [1e-3, 1e-5, 1e-9, 1e-12])
@pytest.mark.parametrize("engine", ["auto", "typical"])
def test_alpha_mutual_near_one(excess, engine):
    n, alpha = 200, 1 + mpmath.mpf(excess)
    masses = [mpmath.binomial(n, k) * mpmath.mpf(3) ** k / 4**n for k in range(n + 1)]
    chances = [1 / (1 + mpmath.exp(mpmath.mpf(2 * k - n) / n * 3)) for k in range(n + 1)]
    norms = (mpmath.fdot(masses, [abs(side - p) ** alpha for p in chances]) ** (1 / alpha) for side in (0, 1))
    truth = float(alpha / (alpha - 1) * mpmath.log(sum(norms)))
    problem = Problem(n=n, data=[0.25, 0.75], loss=COIN["loss"], algorithm=Gibbs(1 / 3))
    information = analyze(problem, bounds=[], alpha=1 + excess, engine=engine).information
    figure = information["alpha_mutual"]
    assert is_exactly(figure, truth) if engine == "auto" else figure.low <= truth <= figure.high
    assert figure.low >= information["mutual"].low * (1 - 1e-8)


@pytest.mark.parametrize(
    "loss",
    [
        [[0, 1], [1, 0], [1e15, 1e15]],
        [[0, 1], [1, 0], [1e100, math.pi * 1e90]],
        [[1e14, 1e14 + 1], [1e14 + 1, 1e14]],
        [[1e14, 1e14 + 1], [1e14 + 1, 1e14], [1e15 * math.pi, 1e15 * math.e]],
    ],
)
def test_no_third_row_or_offset_changes_a_tie(loss):
    assert is_exactly(error_of(Problem(n=5, data=[0.5, 0.5], loss=loss, algorithm=ERM())), 0.1875)


@pytest.mark.parametrize("unit", [1e-30, 0.1, 1 / 3, ROOT])
def test_a_penalty_that_two_rows_share_does_not_tie_them(unit):
    loss = [[0, unit, 1e20], [unit, 0, 1e20]]
    information = analyze(
        Problem(n=2, data=[0.25, 0.25, 0.5], loss=loss, algorithm=ERM()), bounds=[]
    ).information
    # They tie on two penalties, and on one of each other outcome.
    assert is_exactly(information["mutual"], (1 - 0.25 - 0.125) * math.log(2))


@pytest.mark.parametrize(
    ("rows", "chance"),
    [
        ([[0.1, 0.2], [0.3, 0]], 0.5),
        ([[1 / 3, 1 / 6], [0.5, 0]], 0.5),
        ([[math.log(2), math.log(3)], [math.log(6), 0]], 0.5),
        ([[0.1, 0.2], [0.300000000000001, 0]], 0.75),
        ([[1e-30, 1], [2e-30, 1]], 0.875),
    ],
)
@pytest.mark.parametrize("third", [[5, 5], [math.pi, math.e], [1e15, 1e15]])
def test_risks_tie_as_they_were_typed(rows, chance, third):
    report = analyze(Problem(n=2, data=[0.5, 0.5], loss=[*rows, third], algorithm=ERM()), bounds=[])
    assert agrees(report.marginal[0].value, chance)


def test_a_penalty_hides_no_failure():
    problem = Problem(n=1, data=[0.5, 0.5], loss=[*COIN["loss"], [1e15, 0]], algorithm=Constant([1, 0, 0]))
    low = [
        formula_bound("flat", "single-draw", "0.4"),
        formula_bound("by-density", "single-draw", "0.4 + density"),
        formula_bound("by-array", "pac-bayes", "0.4 + 0 * sum_w(posterior)"),
    ]
    for bound in analyze(problem, bounds=low).bounds.values():
        assert bound.refuted and agrees(bound.failure_probability.value, 1)
    erm = Problem(n=5, data=[0.5, 0.5], loss=[*COIN["loss"], [1e15, 1e15]], algorithm=ERM())
    assert analyze(erm, bounds=[formula_bound("low", "average", "0.18")]).bounds["low"].refuted


@pytest.mark.parametrize(
    ("hypotheses", "table", "n", "truth"),
    [
        ([0, 1, 2, 1e16], THREE | {"loss": [*THREE["loss"], [2, 2, 2]]}, 4, 0.2859),
        ([1000000000.1, 1000000000.2, 1000000000.4], COIN | {"loss": [[0, 1], [1, 1], [1, 0]]}, 1, 1.5),
    ],
)
def test_wasserstein_beside_a_far_hypothesis_or_an_offset(hypotheses, table, n, truth):
    report = analyze(Problem(n=n, **table, hypotheses=hypotheses, algorithm=ERM()), bounds=["wasserstein"])
    assert is_exactly(report.bounds["wasserstein"].figure, truth)


def test_total_variation_keeps_its_digits_beside_a_penalty():
    """One sample moves the rare winner's probability by the chance that the other 60 are split evenly."""
    problem = Problem(n=61, data=[0.9, 0.1], loss=[*COIN["loss"], [1e9, 1e9]], algorithm=ERM())
    figure = analyze(problem, bounds=["total-variation"]).bounds["total-variation"].figure
    assert is_exactly(figure, 1e9 * 2 * 0.9 * 0.1 * binom.pmf(30, 60, 0.1))


@pytest.mark.parametrize(
    "changes",
    [
        {"loss": [[0.3, 0.2], [0.4, 0.1]], "data": [1 - 1e-7, 1e-7], "n": 3, "temperature": 1e-18},
        {"loss": [[0, 1], [1, 0], [2e37, 2e37]], "temperature": 1e40},
        {"loss": [[2e19, 1, 1], [2e19, 1, 0], [2e19, 0, 1]], "data": [1e-198, 0.6, 0.4]},
        {"loss": [[3e11, 3e8], [3e11, 0]], "data": [6e-18, 1], "temperature": 1e5},
        {"loss": [[2e33, -1e42], [1e33, -1e42]], "data": [1 - 1e-9, 1e-9], "temperature": 1e33},
    ],
    ids=["cold lautum", "likely penalty", "rare penalty", "nearly certain loss", "rare reward"],
)
def test_losses_that_once_cost_other_figures_their_digits(changes):
    case = {"n": 2, "data": [0.5, 0.5], "delta": 0.05} | changes
    case["algorithm"] = {"kind": "gibbs", "temperature": case.get("temperature", 1)}
    case["algorithm"]["prior"] = np.full(len(case["loss"]), 1 / len(case["loss"])).tolist()
    report = analyze(problem_of(case), m=3, alpha=2)
    with mpmath.workdps(400):
        assert not misses(report, brute_force(case, report.sigma, 3, 2))


def test_the_error_of_one_very_rare_dataset_is_no_noise():
    """The first row wins only if no sample is the second outcome, and its gap is then its true risk."""
    problem = Problem(n=200, data=[0.5, 0.5], loss=[[0, 1e80], [1, 1]], algorithm=ERM())
    assert is_exactly(error_of(problem), 0.5**200 * 0.5e80)


@pytest.mark.parametrize(
    ("spec", "texts"),
    [
        (
            "n: 2000, data: [0.9, 0.1], loss: [[0, 1], [1, 0]], algorithm: erm",
            ["mutual", "generalization_error"],
        ),
        (
            "n: 3, data: [0.5, 0.5], loss: [[0, 0], [1, 0.5]], algorithm: {kind: gibbs, temperature: 1e-4}",
            [
                "empirical_risk",
                "lautum",
                "bounds.mi",
                "mean_s(posterior_loss)",
                "max_s(posterior_above_least)",
            ],
        ),
        (
            "n: 5000, problem: {kind: gaussian-selection, means: [0, 1]}, algorithm: erm",
            ["generalization_error", "population_risk"],
        ),
    ],
)
def test_a_figure_that_underflows_has_no_logarithm_of_minus_infinity(spec, texts):
    """Each is positive, and below e^-1000."""
    figures = measured(parse(f"{{{spec}}}"), {f"of_{at}": f"log({text})" for at, text in enumerate(texts)})
    assert [figure.value for figure in figures.values()] == [None] * len(texts)


@pytest.mark.parametrize(("n", "logarithm"), [(5, -math.inf), (2000, None)])
def test_a_true_zero_compares_as_one_at_any_size(n, logarithm):
    problem = Problem(n=n, data=[0.5, 0.5], loss=[[0, 0], [0, 1]], algorithm=ERM())
    texts = {
        "fits": "empirical_risk == 0",
        "always": "max_s(posterior_loss) == 0",
        "far": "log(empirical_risk)",
    }
    figures = measured(problem, texts)
    assert is_exactly(figures["fits"], 1) and is_exactly(figures["always"], 1)
    assert figures["far"].value == logarithm


@pytest.mark.parametrize("size", [1e-13, 1e-80])
def test_tiny_losses_beside_a_penalty_stay_apart(size):
    """Each row's pair of losses names it, so the pair tells as much as the hypothesis does."""
    loss = [[size * ROOT, 7000], [size * math.pi, 7000]]
    case = {"n": 1, "data": [0.5, 0.5], "loss": loss}
    problem = problem_of(case | {"algorithm": {"kind": "counts", "rows": {(1, 0): [1, 0], (0, 1): [0, 1]}}})
    assert is_exactly(measured(problem, {"it": "evaluated_mutual"})["it"], math.log(2) / 2)


def test_a_far_hypothesis_does_not_move_the_rounding_of_sgd():
    def error(grid):
        loss = [[(min(w, 2) - z) ** 2 for z in (0, 1)] for w in grid]
        sgd = SGD(grid, [0, 1], 0, lambda w, z, t: 0.7 * z + 0 * w, 0)
        return error_of(Problem(n=1, data=[0.5, 0.5], loss=loss, algorithm=sgd))

    assert is_exactly(error([0, 1]), 0.5) and is_exactly(error([0, 1, 1e15]), 0.5)


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("sqrt(1 - exp(-1 / n^2))", 1e-9),
        ("-log(1 - delta) / delta", 1.0000000000005),
        ("n * log(n / (n - 1))", 1.0000000005),
        ("(1 - exp(-1e-20)) * 1e20", 1),
        ("log(2^n) / n", math.log(2)),
    ],
)
def test_scalar_steps_keep_their_digits(text, truth):
    problem = Problem(n=10**9, **THREE, algorithm=Gibbs(0.1))
    own = formula_bound("own", "average", text)
    report = analyze(problem, bounds=[own], measures={"own": text}, delta=1e-12, samples=2)
    assert is_exactly(report.measures["own"], truth) and is_exactly(report.bounds["own"].figure, truth)


@pytest.mark.parametrize(
    ("scenario", "text"),
    [("average", "(1 - exp(-delta * mutual)) / delta"), ("pac-bayes", "log(1 + delta * divergence) / delta")],
)
def test_steps_that_cancel_beside_a_measure_give_an_enclosure(scenario, text):
    problem = Problem(n=1, **COIN, algorithm=ERM())
    figure = analyze(problem, bounds=[formula_bound("own", scenario, text)], delta=1e-12).bounds["own"].figure
    assert figure.kind == "enclosure" and figure.low <= math.log(2) <= figure.high < 0.7


def test_numbers_and_tables_in_a_spec_keep_their_digits():
    assert read_number("1 - exp(-1e-20)", "flag") == pytest.approx(1e-20, rel=1e-14, abs=0)
    assert read_number("log(1 + 1e-12)", "flag") == pytest.approx(1e-12 - 5e-25, rel=1e-14, abs=0)
    assert read_number("sqrt(2)^2 - 2", "flag") == 0

    def table(offset):
        grid = f"{{from: {offset}, to: {offset + 1}, points: 11}}"
        text = f"n: 2\noutcomes: {grid}\nhypotheses: {grid}\ndata: uniform\nalgorithm: erm\n"
        return parse(text + "loss: {formula: abs(w - z)}").resolve().problem.loss

    assert np.allclose(
        table(10**9), np.abs(np.arange(11)[:, None] - np.arange(11)) / 10, rtol=1e-15, atol=1e-20
    )


@pytest.mark.parametrize("engine", ["auto", "strided"])
def test_strides_are_not_trusted_with_a_narrow_peak(engine):
    n, offsets = 10**7, np.arange(-10, 11)
    problem = Problem(n=n, data=[0.5, 0.5], loss=[[0, 1], [0, 1]], algorithm=Gibbs(0.1))
    texts = {
        "peak": "mean_w(mean_s(exp(-(n * (risk - training_loss) - 100)^2)))",
        "pole": "mean_w(mean_s(1 / (1e-3 + (n * (risk - training_loss) - 100)^2)))",
        "smooth": "mean_w(mean_s(log(1 + training_loss)))",
    }
    found = measured(problem, texts, engine=engine)
    assert is_exactly(found["smooth"], math.log(1.5) - 0.25 / n / 2 / 1.5**2)
    if engine == "strided":
        assert found["peak"].value is None and found["pole"].value is None
    else:
        truth = binom.pmf(n // 2 - 100 + offsets, n, 0.5) @ np.exp(-(offsets**2))
        assert found["peak"].low * (1 - 1e-9) <= truth <= found["peak"].high * (1 + 1e-9) < truth * (1 + 1e-6)


def test_a_measure_that_strides_cannot_serve_leaves_its_neighbour_alone():
    texts = {"chi2": "mean_w(mean_s((ratio - 1)^2))", "root": "mean_s(sqrt(divergence))"}
    problem = Problem(n=10**9, **THREE, algorithm=Gibbs(0.1))
    both, alone = measured(problem, texts), measured(problem, {"chi2": texts["chi2"]})
    assert both["root"].value is None and both["chi2"].kind == "exact" and both["chi2"] == alone["chi2"]


@pytest.mark.parametrize("n", [301, 3001])
def test_chi_squared_of_a_winner_too_rare_for_floats(n):
    """A learner that is a function of the data has one less than its number of hypotheses."""
    problem = Problem(n=n, data=[0.99, 0.01], loss=COIN["loss"], algorithm=ERM())
    assert is_exactly(measured(problem, {"chi2": "mean_w(mean_s((ratio - 1)^2))"})["chi2"], 1)


@pytest.mark.parametrize("n", [1, 2, 3, 4])
@pytest.mark.parametrize("algorithm", ["erm", "constant", "{kind: erm, ties: first}"])
def test_the_default_table_names_the_same_tightest_as_the_whole(cli, n, algorithm):
    spec = f"n: {n}\ndata: [0.5, 0.5]\nloss: [[0, 1], [1, 0]]\nalgorithm: {algorithm}"

    def named(*flags):
        lines = cli("compare", "-", *flags, stdin=spec).out.splitlines()
        return [line.split()[0] for line in lines if "tightest" in line]

    assert len(named()) == 3 and named() == named("--all")
