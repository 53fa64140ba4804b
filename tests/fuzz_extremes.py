"""Problems whose every setting is drawn on a log scale over its whole range, against the brute force.

The suite runs some dozens of seeds. For longer:  python -m tests.fuzz_extremes --seeds 0:2000
"""

import argparse
import itertools
import math
import random
import sys
import warnings
from collections import Counter

import mpmath
from mpmath import exp, fsum, log, mpf

from genbound import ModelSelection, analyze
from genbound.analysis import Analysis, Request
from genbound.bounds import BUILT_IN
from genbound.engines.budgets import Budgets
from genbound.engines.chain import Chain
from genbound.engines.selection.lineup import without_table
from genbound.errors import InputError
from genbound.settings import Settings
from genbound.spec import formula_bound
from tests import fuzz_formulas
from tests.support import brute_force
from tests.support.problems import figures_of, problem_of
from tests.support.typed_formulas import Definitions

MEASURES = {
    "chi2": "mean_w(mean_s((ratio - 1)^2))",
    "careless_chi2": "(mean_w(mean_s(ratio^2)) - 1) / delta",
    "information": "mean_s(mean_w(xlogy(ratio, ratio))) / delta",
    "sibson": "alpha / (alpha - 1) * log(mean_w(mean_s(ratio^alpha)^(1 / alpha)))",
    "variance": "mean_w(mean_z((loss - risk)^2))",
    "error": "mean_s(sum_w(posterior * (risk - training_loss)))",
    "hellinger": "mean_i(sqrt(mean_w(mean_z((sqrt(sample_ratio) - 1)^2)))) / delta",
    "entropy": "-sum_w(xlogy(marginal, marginal)) / delta",
    "saturating": "mean_s(1 - exp(-delta * divergence)) / delta",
    "of_mutual": "sqrt(1 - exp(-mutual)) / delta",
    "of_delta": "-log(1 - delta) / delta",
    "of_orders": "(2^(1 / m) - 1) * m + log(alpha) / (alpha - 1)",
}
BOUNDS = {
    "own-average": ("average", "(sqrt(1 + delta * mutual) - 1) / delta"),
    "own-pac-bayes": ("pac-bayes", "sqrt(log(1 + delta * prior_divergence) / delta / n)"),
    "own-single-draw": ("single-draw", "(1 - exp(-delta * abs(density))) / delta"),
}


def on_log_scale(rng, low, high, digits=3):
    return float(f"{10 ** rng.uniform(math.log10(low), math.log10(high)):.{digits}g}")


def up_to(rng, limit):
    """From 1 to the limit. Half are within 1e20 of 1, where a float's digits run out."""
    return on_log_scale(rng, 1, rng.choice([limit, min(limit, 1e20)]))


def law(rng, size, zeros=0.0):
    weights = [rng.randint(1, 20) / (up_to(rng, 1e298) if rng.random() < 0.25 else 1) for _ in range(size)]
    weights = [weight * (rng.random() >= zeros) for weight in weights]
    weights[rng.randrange(size)] = rng.randint(1, 20)
    return [weight / sum(weights) for weight in weights]


def table(rng, rows, columns, may_blur, may_tie):
    """Decimals or floats of full length, scaled, shifted and given a penalty; and their scale.

    Floats that differ only in their last digits count as equal, in ERM and in a supersample's pairs. The
    brute force has no such rule, so an offset leaves them more digits unless it `may_blur` them. Where they
    `may_tie`, so does a penalty beside tiny ones.
    """
    places = rng.choice([0, 1, 3, None])
    power = rng.choice([0, 0, rng.randint(-12, 12), rng.randint(-90, 80)])
    offset = 10 ** rng.randint(0, 14 - (places or 0)) * rng.choice([0, 0, 1, -1])
    if places is None and not may_blur:
        offset = max(min(offset, 10**5), -(10**5))

    def cell():
        if places is None:
            return (offset + rng.random()) * 10.0**power
        return float(f"{offset * 10**places + rng.randint(0, 10**places)}e{power - places}")

    loss = [[cell() for _ in range(columns)] for _ in range(rows)]
    penalty = float(f"{min(up_to(rng, 1e100) * 10.0**power, 1e100):.1g}")
    if places is None and may_tie and power < -6:
        penalty = min(penalty, 10.0 ** (power + 9))
    row, column = rng.randrange(rows), rng.randrange(columns)
    where = rng.choice([(), (), ("row",), ("row",), ("column",), ("row", "column")])
    for w, z in itertools.product(range(rows), range(columns)) if where else ():
        if (w == row or "row" not in where) and (z == column or "column" not in where):
            loss[w][z] = penalty
    return loss, 10.0**power


def algorithm(rng, kind, n, hypotheses, outcomes, scale):
    if kind == "gibbs":
        factor = rng.choice([on_log_scale(rng, 0.01, 10), up_to(rng, 1e100), 1 / up_to(rng, 1e100)])
        keys = {"temperature": max(scale * factor, 1e-100), "prior": law(rng, hypotheses, 0.1)}
    elif kind == "erm":
        noise = rng.choice([0, 0, 1 / up_to(rng, 1e100), 1 - 1 / up_to(rng, 1e15)])
        keys = {"ties": rng.choice(["uniform", "first"]), "noise": noise}
    elif kind == "counts":
        types = (c for c in itertools.product(range(n + 1), repeat=outcomes) if sum(c) == n)
        keys = {"rows": {counts: law(rng, hypotheses, 0.2) for counts in types}}
    elif kind == "constant":
        keys = {"distribution": law(rng, hypotheses, 0.2)}
    else:
        steps = [[law(rng, hypotheses, 0.2) for _ in range(hypotheses)] for _ in range(outcomes)]
        keys = {"start": law(rng, hypotheses, 0.2), "transitions": steps}
    return {"kind": kind, **keys}


def places(rng, count):
    """The hypotheses as numbers, with an offset or a far one."""
    offset = rng.choice([0, 10 ** rng.randint(0, 13)])
    numbers = [float(f"{10 * offset + each}e-1") for each in rng.sample(range(30), count)]
    if rng.random() < 0.3:
        numbers[0] = (offset + 10) * up_to(rng, 1e50)
    return numbers


def extreme_case(seed):
    rng = random.Random(seed)
    n = round(on_log_scale(rng, 5, 200)) if seed % 4 == 3 else rng.randint(1, 3)
    hypotheses, outcomes = rng.randint(2, 4), 2 if n > 8 else rng.randint(2, 3)
    kind = rng.choice(["gibbs", "gibbs", "gibbs", "erm", "erm", "counts", "constant"] + ["online"] * (n < 5))
    loss, scale = table(rng, hypotheses, outcomes, may_blur=n > 4 and kind != "erm", may_tie=kind == "erm")
    return {
        "n": n,
        "data": law(rng, outcomes),
        "loss": loss,
        "hypotheses": places(rng, hypotheses),
        "algorithm": algorithm(rng, kind, n, hypotheses, outcomes, scale),
        "delta": rng.choice([0.99 / up_to(rng, 1e99)] * 4 + [1 - 0.5 / up_to(rng, 1e11)]),
        "m": on_log_scale(rng, 1, rng.choice([20, 1e6])),
        "alpha": 1 + on_log_scale(rng, 1e-12, rng.choice([1, 9e5])),
        "engine": rng.choice(["auto", "auto", "typical"]) if n > 4 else "auto",
    }


def digits_needed(case):
    """Rounding is magnified by 1/δ, the temperature and the ratios of the losses, at worst under a root.

    The rarest outcome must show beside 1, too.
    """
    sizes = [1, *(abs(x) for row in case["loss"] for x in row if x), case["algorithm"].get("temperature", 1)]
    factors = max(sizes), 1 / min(sizes), 1 / case["delta"], max(case["hypotheses"])
    return 100 + round(3 * sum(map(math.log10, factors)) - 2 * math.log10(min(case["data"]) or 1))


def least_sigma(every):
    """The best of a grid in log t, narrowed about its peak. Rare outcomes put the peak far out."""

    def ratio(atoms, t):
        return 2 * log(fsum(p * exp(t * x) for p, x in atoms)) / t**2

    best = mpf(0)
    for row, risk in zip(every.loss, every.true_risks, strict=True):
        values = [row[z] - risk for z in every.support]
        if not (spread := max(values) - min(values)):
            continue
        for sign in (1, -1):
            atoms = [(every.data[z], sign * x / spread) for z, x in zip(every.support, values, strict=True)]
            with mpmath.workdps(50):
                grid = [mpf(k) / 4 for k in (-100, *range(-20, 40))]
                for _ in range(14):
                    height, at = max((ratio(atoms, exp(x)), i) for i, x in enumerate(grid))
                    grid = mpmath.linspace(grid[max(at - 1, 0)], grid[min(at + 1, len(grid) - 1)], 7)
            best = max(best, height * spread**2)
    return mpmath.sqrt(best)


def truths(case, measures):
    by_types = case["n"] > 4
    typed = Definitions(case, by_types)
    typed.names |= dict(zip(("m", "alpha"), brute_force.exact([case["m"], case["alpha"]]), strict=True))
    sigma = least_sigma(typed.every)
    found = brute_force.figures_of(case, typed.every, sigma, case["m"], case["alpha"])
    if not by_types:
        found |= brute_force.modern_figures_of(case, typed.every)
    for name, text in measures.items():
        found[f"measures.{name}"] = fuzz_formulas.truths(lambda text=text: [typed.value(text)])[0]
    for name, (scenario, text) in BOUNDS.items():
        paths = f"bounds.{name}.value", f"bounds.{name}.failure_probability"
        if scenario == "average":
            found[paths[0]] = float(typed.value(text))
        else:
            found |= zip(paths, map(float, typed.mean_and_failure(text, scenario, "both")), strict=True)
    return found | {"sigma": float(sigma)}


def keeps_its_promise(path, figure, truth):
    if figure.kind == "exact" and path.startswith("bounds") and path.endswith("value"):
        # A bound near zero is promised less, since a root magnifies rounding.
        is_near_zero = (
            truth is not None and figure.value is not None and max(abs(truth), abs(figure.value)) < 1e-7
        )
        return is_near_zero or fuzz_formulas.holds(figure, truth)
    return figure.kind == "confidence" or fuzz_formulas.holds(figure, truth)


def trial(seed):
    return (selection_trial if seed % 8 == 6 else table_trial)(seed)


def table_trial(seed):
    case, rng = extreme_case(seed), random.Random(seed)
    measures = MEASURES | {f"random_{i}": fuzz_formulas.formula(rng, "") for i in range(3)}
    settings = {key: case[key] for key in ("delta", "m", "alpha", "engine")}
    own = [formula_bound(name, *written) for name, written in BOUNDS.items()]
    try:
        problem = problem_of(case)
    except InputError:
        return {}, Counter(refused=1)
    with warnings.catch_warnings(action="error"):
        report = analyze(problem, measures=measures, samples=100, **settings)
        figures = figures_of(report) | figures_of(analyze(problem, bounds=own, samples=100, **settings))
    figures |= {f"measures.{name}": figure for name, figure in report.measures.items()}
    with mpmath.workdps(digits_needed(case)):
        expected = truths(case, measures)
    assert abs(report.sigma - expected["sigma"]) <= 1e-9 * report.sigma + problem.constants.doubt
    return verdict(figures, expected, report)


def verdict(figures, expected, report):
    """The figures that miss the truth, by path; and how many there were of each kind."""
    checked = {path: figure for path, figure in figures.items() if expected.get(path) is not None}
    missed = {
        path: (figure, expected[path])
        for path, figure in checked.items()
        if not keeps_its_promise(path, figure, expected[path])
    }
    missed |= {
        name: "refuted"
        for name, bound in report.bounds.items()
        if bound.proved and bound.refuted and bound.failure_probability.kind != "confidence"
    }
    return missed, Counter("null" if figure.value is None else figure.kind for figure in checked.values())


def selection_trial(seed):
    """The engines that need no table, on a few 0-1 models whose table the brute force can still visit."""
    case, rng = extreme_case(seed), random.Random(seed)
    n, count = rng.randint(1, 4), rng.randint(2, 3)
    rates = [
        rng.choice([0.5 / up_to(rng, 1e80), 1 - 0.5 / up_to(rng, 1e12), rng.random()]) for _ in range(count)
    ]
    rates = rng.choice([rates, rates[:1] * count])
    patterns = list(itertools.product((0, 1), repeat=count))
    case |= {
        "n": n,
        "data": [math.prod(r if errs else 1 - r for r, errs in zip(rates, x, strict=True)) for x in patterns],
        "loss": [list(row) for row in zip(*patterns, strict=True)],
        "hypotheses": list(range(count)),
        "algorithm": algorithm(rng, "erm", n, count, len(patterns), 1),
    }
    problem = ModelSelection(n=n, error_rates=rates, algorithm=problem_of(case).algorithm)
    settings = Settings(samples=100, **{key: case[key] for key in ("delta", "m", "alpha")})
    chain = Chain(without_table(problem, settings, Budgets()), Budgets())
    report = Analysis(problem, settings, chain).report(Request.whole(list(BUILT_IN.values())))
    with mpmath.workdps(digits_needed(case) + 500):
        every = brute_force.Enumeration(case, by_types=True)
        expected = brute_force.figures_of(case, every, report.sigma, case["m"], case["alpha"])
    return verdict(figures_of(report), expected, report)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", default="0:200")
    tally = Counter()
    for seed in range(*map(int, parser.parse_args().seeds.split(":"))):
        try:
            missed, kinds = trial(seed)
        except Exception as error:
            missed, kinds = {"raised": repr(error)}, Counter()
        tally += kinds + Counter(missed=len(missed))
        for path, miss in missed.items():
            print(f"seed {seed}: {path}: {miss}", flush=True)
    print(dict(tally))
    return int("missed" in tally)


if __name__ == "__main__":
    sys.exit(main())
