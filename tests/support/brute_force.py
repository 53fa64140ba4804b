"""Every figure straight from its definition, over all sequences, in 60-digit arithmetic."""

import itertools
from fractions import Fraction
from functools import cache

import mpmath
from mpmath import exp, fsum, inf, log, mpf, sqrt

from tests.support import modern_bounds

mpmath.mp.dps = 60
NOISE = mpf(10) ** -45


def exact(numbers):
    """Floats as the simple fractions that they stand for."""
    fractions = [Fraction(x).limit_denominator(1000) for x in numbers]
    return [
        mpf(f.numerator) / f.denominator if float(f) == x else mpf(x)
        for f, x in zip(fractions, numbers, strict=True)
    ]


def normalised(weights):
    return [weight / fsum(weights) for weight in weights]


def dot(left, right):
    return fsum(x * y for x, y in zip(left, right, strict=True) if x)


def kl(p, q):
    total = fsum(inf if b == 0 else a * log(a / b) for a, b in zip(p, q, strict=True) if a)
    return total if total > NOISE else mpf(0)


def rounded_gaussian(mean, noise, size):
    edges = [-inf, *(i + mpf(1) / 2 for i in range(size - 1)), inf]
    if not noise:
        return [mpf(low < mean <= high) for low, high in itertools.pairwise(edges)]
    ends = [((low - mean) / noise, (high - mean) / noise) for low, high in itertools.pairwise(edges)]
    return [mpmath.ncdf(-a) - mpmath.ncdf(-b) if a > 0 else mpmath.ncdf(b) - mpmath.ncdf(a) for a, b in ends]


def posterior(algorithm, dataset, risks, outcomes):
    size, kind = len(risks), algorithm["kind"]
    if kind == "gibbs":
        weights = zip(exact(algorithm["prior"]), risks, strict=True)
        return normalised([q * exp(-risk / algorithm["temperature"]) for q, risk in weights])
    if kind == "erm":
        best = [w for w in range(size) if risks[w] - min(risks) < NOISE]
        best, noise = best[:1] if algorithm["ties"] == "first" else best, mpf(algorithm["noise"])
        return [(1 - noise) * (w in best) / len(best) + noise / size for w in range(size)]
    if kind == "constant":
        return normalised(exact(algorithm["distribution"]))
    if kind in ("kernel", "counts"):
        return normalised(
            exact(
                algorithm["rows"][dataset if kind == "kernel" else tuple(map(dataset.count, range(outcomes)))]
            )
        )
    law = exact(algorithm["start"]) if kind == "online" else rounded_gaussian(algorithm["start"], 0, size)
    for step, z in enumerate(dataset, start=1):
        if kind == "online":
            rows = [exact(row) for row in algorithm["transitions"][z]]
        else:
            targets = [w - mpf(algorithm["rate"]) / step * (w - z) for w in range(size)]
            rows = [rounded_gaussian(target, mpf(algorithm["noise"]), size) for target in targets]
        law = [dot(law, column) for column in zip(*rows, strict=True)]
    return normalised(law)


def tail(pairs, threshold):
    return fsum(mass for value, mass in pairs if value > threshold + NOISE)


def fill(pairs, room):
    """The sum of value × mass over the top `room` of mass, for pairs with the largest value first."""
    total = 0
    for value, mass in pairs:
        if room <= mass:
            return total + value * room
        total, room = total + value * mass, room - mass
    return total


def largest(holds, low, high):
    for _ in range(70):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low


def brute_force(case, sigma, m, alpha):
    n, (delta,), sigma = case["n"], exact([case["delta"]]), mpf(sigma)
    data, loss = normalised(exact(case["data"])), [exact(row) for row in case["loss"]]
    hypotheses, support = range(len(loss)), [z for z, p in enumerate(data) if p]
    possible = [row[z] for row in loss for z in support]
    spread, tie = max(possible) - min(possible), max(map(abs, possible)) / 10**12
    true_risks = [dot(data, row) for row in loss]
    datasets = list(itertools.product(support, repeat=n))
    masses = [mpmath.fprod(data[z] for z in s) for s in datasets]
    risks = [[fsum(row[z] for z in s) / n for row in loss] for s in datasets]
    posts = [posterior(case["algorithm"], s, r, len(data)) for s, r in zip(datasets, risks, strict=True)]
    marginal = [dot(masses, column) for column in zip(*posts, strict=True)]
    cells = [
        (mass * post[w], log(post[w] / marginal[w]), true_risks[w] - risk[w])
        for mass, post, risk in zip(masses, posts, risks, strict=True)
        for w in hypotheses
        if post[w]
    ]
    joint, densities, gaps = zip(*cells, strict=True)
    mean_gaps = [dot(post, true_risks) - dot(post, risk) for post, risk in zip(posts, risks, strict=True)]
    divergences = [kl(post, marginal) for post in posts]
    mutual, empirical = dot(masses, divergences), dot(masses, list(map(dot, posts, risks)))
    leakage = log(fsum(map(max, zip(*posts, strict=True))))
    moment = dot(joint, [abs(x - mutual) ** m for x in densities]) ** (mpf(1) / m)
    powers = [dot(masses, [p**alpha for p in column]) for column in zip(*posts, strict=True)]
    sibson = alpha / mpf(alpha - 1) * log(fsum(power ** (1 / mpf(alpha)) for power in powers))
    laws = {
        "pac-bayes": list(zip(map(abs, mean_gaps), masses, strict=True)),
        "single-draw": list(zip(map(abs, gaps), joint, strict=True)),
    }

    def channel(i, z):
        weights = [mass * (s[i] == z) / data[z] for mass, s in zip(masses, datasets, strict=True)]
        return [dot(weights, column) for column in zip(*posts, strict=True)]

    def js(p, q):
        middle = [(a + b) / 2 for a, b in zip(p, q, strict=True)]
        return (kl(p, middle) + kl(q, middle)) / 2

    def quantile(pairs):
        return min(x for x, _ in pairs if tail(pairs, x) <= delta + NOISE)

    def r(c, count=n):
        return sqrt(2 * sigma**2 * max(c, 0) / count)

    channels = [[(data[z], channel(i, z)) for z in support] for i in range(n)]
    each = [fsum(p * kl(row, marginal) for p, row in rows) for rows in channels]
    variation = fsum(
        p * abs(a - b) / 2 for rows in channels for p, row in rows for a, b in zip(row, marginal, strict=True)
    )
    root_js = fsum(p * q * sqrt(2 * js(a, b)) for rows in channels for p, a in rows for q, b in rows)
    q = min(max((empirical - min(possible)) / (spread or 1), 0), 1)
    q = mpmath.nint(q) if abs(q - mpmath.nint(q)) < NOISE else q
    reach = max(
        largest(lambda p, q=q: kl([q, 1 - q], [p, 1 - p]) <= fsum(each) / n, q, 1) - q for q in (q, 1 - q)
    )
    atoms = list(zip(densities, joint, strict=True))
    converse = min(
        x + log(2 / (delta - above)) for x in densities if (above := tail(atoms, x)) < delta - NOISE
    )
    columns = [sorted(zip(column, masses, strict=True), reverse=True) for column in zip(*posts, strict=True)]
    safe = largest(lambda room: fsum(fill(column, room) for column in columns) <= delta, mpf(0), mpf(1))
    divergence_moment = dot(masses, [d**m for d in divergences]) ** (mpf(1) / m)
    largest_divergences = sorted(zip(divergences, masses, strict=True), reverse=True)
    two, half = log(2 / delta), (delta / 2) ** (mpf(1) / m)
    law = {z: data[z] for z in support}
    ordered = case["algorithm"]["kind"] in ("kernel", "online", "sgd")
    cmi = modern_bounds.conditional_mutual(n, law, dict(zip(datasets, posts, strict=True)), ordered=ordered)
    evaluated, differenced = (
        [modern_bounds.pair_information(dict(zip(support, rows, strict=True)), loss, f) for rows in channels]
        for f in (lambda a, b: (a, b), lambda a, b: (a - b,))
    )
    radii = cache(lambda c: modern_bounds.cgf_radii(law, loss, marginal, mpf(c)))
    midpoint_reach = max(
        largest(lambda p, q=q: kl([q, 1 - q], [(p + q) / 2, 1 - (p + q) / 2]) <= fsum(evaluated) / n, q, 1)
        - q
        for q in (q, 1 - q)
    )
    bounds = {
        "average": {
            "mi-cgf": max(radii(float(mutual / n))),
            "individual-cgf": max(map(fsum, zip(*map(radii, map(float, each)), strict=True))) / n,
            "cmi": spread * sqrt(2 * cmi / n),
            "evaluated-cmi": spread * fsum(sqrt(2 * x) for x in evaluated) / n,
            "loss-difference-cmi": spread * fsum(sqrt(2 * x) for x in differenced) / n,
            "cmi-kl": spread * midpoint_reach,
            "mi": r(mutual),
            "individual-mi": fsum(sqrt(2 * sigma**2 * x) for x in each) / n,
            "individual-cmi": spread * root_js / n,
            "total-variation": spread * variation / n,
            "binary-kl": spread * reach,
        },
        "pac-bayes": {
            "pac-bayes-moment": r(divergence_moment / half + two),
            "pac-bayes-shortfall": r(fill(largest_divergences, delta) / delta + two),
        },
        "single-draw": {
            "mi-tail": r((mutual - delta * log(delta) - (1 - delta) * log(1 - delta)) / delta + log(2)),
            "alpha-mi": r(sibson + log(2) - alpha / mpf(alpha - 1) * log(delta)),
            "moment": r(mutual + moment / half + two),
            "moment-converse": r(mutual + moment / half + log(4 / delta)),
            "moment-tight": r(mutual + moment / delta ** (mpf(1) / m) + two),
            "leakage": r(leakage + 2 * two),
            "leakage-converse": r(leakage + log(4 / delta) + two),
            "leakage-tight": r(leakage + two),
            "max-information": r(max(densities) + two),
            "union": r(log(len(loss)) + two),
            "strong-converse": r(converse),
            "neyman-pearson": r(log(2 / safe)),
        },
    }
    figures = {
        "exact.generalization_error": dot(joint, gaps),
        "exact.population_risk": dot(marginal, true_risks),
        "exact.empirical_risk": empirical,
        "exact.pac_bayes_quantile": quantile(laws["pac-bayes"]),
        "exact.single_draw_quantile": quantile(laws["single-draw"]),
        "information.mutual": mutual,
        "information.lautum": dot(masses, [kl(marginal, post) for post in posts]),
        "information.individual_mutual": fsum(each) / n,
        "information.alpha_mutual": sibson,
        "information.maximal_leakage": leakage,
        "information.max_information": max(densities),
        "information.central_moment": moment,
    }
    for scenario, values in bounds.items():
        for name, value in values.items():
            figures[f"bounds.{name}.value"] = value
            if scenario in laws:
                figures[f"bounds.{name}.failure_probability"] = tail(laws[scenario], value + tie)
    forms = {"-2020": lambda x: r(x - log(delta))} | (
        {"": lambda x: r(x + log(sqrt(n) / delta), n - 1)} if n > 1 else {}
    )

    def add_data_dependent(name, scenario, values):
        rows = list(zip(values, laws[scenario], strict=True))
        figures[f"bounds.{name}.value"] = fsum(mass * bound for bound, (_, mass) in rows)
        failure = fsum(mass for bound, (gap, mass) in rows if gap > bound + tie)
        figures[f"bounds.{name}.failure_probability"] = failure

    for name, scenario, information in (
        ("pac-bayes", "pac-bayes", divergences),
        ("density", "single-draw", densities),
    ):
        for suffix, form in forms.items():
            add_data_dependent(name + suffix, scenario, map(form, information))
    prior = normalised(exact(case.get("bound_prior") or case["algorithm"].get("prior") or [1] * len(loss)))
    shares = [min(max((x - min(possible)) / (spread or 1), 0), 1) for x in map(dot, posts, risks)]
    fixed = [
        modern_bounds.fixed_prior_forms(n, delta, kl(post, prior), share)
        for post, share in zip(posts, shares, strict=True)
    ]
    for name in fixed[0]:
        add_data_dependent(name, "pac-bayes", [spread and spread * each[name] for each in fixed])
    return {path: float(value) for path, value in figures.items()}
