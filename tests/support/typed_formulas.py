"""Typed formulas from their definitions: Python's own evaluation, on one mpmath number at a time.

An array is a function of the place (w, s, z, i), and a reduction runs that function over one of the four.
"""

import operator
import re
from functools import cache

import mpmath
from mpmath import exp, fsum, inf, log, mpf, sqrt

from tests.support.brute_force import Enumeration, dot, exact, kl, normalised
from tests.support.precision import noise


class Array:
    def __init__(self, axes, at):
        self.axes = "".join(axis for axis in "wszi" if axis in axes)
        self._at = cache(lambda *place: at(dict(zip(self.axes, place, strict=True))))

    def __call__(self, place):
        return self._at(*(place[axis] for axis in self.axes))


def lifted(function):
    def apply(*operands):
        arrays = [x if isinstance(x, Array) else Array("", lambda _, x=x: x) for x in operands]
        return Array("".join(x.axes for x in arrays), lambda place: function(*(x(place) for x in arrays)))

    return apply


def times(a, b):
    return a * b if a and b else mpf(0)


def root(x):
    """That of mere rounding is 0. A number far below any power of the rounding is a true one."""
    return sqrt(x) if abs(x) > noise() or 0 < x < noise() ** 100 else mpf(0)


def bounded_exp(x):
    if 1e300 < abs(x) < inf:
        raise ArithmeticError("the result's own exponent would fill the memory")
    return exp(x)


def whole(rounded):
    def of(x):
        if abs(x) > 1e8 or 0 < abs(x) < noise():
            raise ArithmeticError("a float cannot tell it from a whole number")
        if noise() < (off := abs(x - mpmath.nint(x))) <= abs(x) / 10**12:
            raise ArithmeticError("it counts as whole in an array, but not as a single number")
        return mpmath.nint(x) if off <= noise() else rounded(x)

    return of


def above(a, b):
    if 0 < abs(a - b) < noise() ** 2:
        raise ArithmeticError("too near to tell from rounding, and too small to be that")
    return mpf(a > b + 1e-12 * min(abs(a), abs(b)) + noise())


for _name, _function in {
    **{name: getattr(operator, name) for name in ("add", "sub", "truediv", "pow")},
    "mul": times,
}.items():
    setattr(Array, f"__{_name}__", lifted(_function))
    setattr(Array, f"__r{_name}__", lifted(lambda a, b, function=_function: function(b, a)))
Array.__neg__ = lifted(operator.neg)
Array.__gt__ = lifted(above)
Array.__lt__ = lifted(lambda a, b: above(b, a))


class Definitions:
    def __init__(self, case, by_types=False):
        self.every = every = Enumeration(case, by_types)
        posts, marginal, channels = every.posts, every.marginal, every.channels()
        hypotheses = len(marginal)
        prior = normalised(
            exact(case.get("bound_prior") or case["algorithm"].get("prior") or [1] * hypotheses)
        )
        self._weights = {
            "w": marginal,
            "s": every.masses,
            "z": [every.data[z] for z in every.support],
            "i": [1 / mpf(every.n)] * every.n,
        }

        def over_marginal(probability, w):
            is_same = abs(probability - marginal[w]) <= noise() * marginal[w]
            return mpf(1) if is_same else probability / marginal[w]

        arrays = {
            "posterior": Array("ws", lambda at: posts[at["s"]][at["w"]]),
            "ratio": Array("ws", lambda at: over_marginal(posts[at["s"]][at["w"]], at["w"])),
            "training_loss": Array("ws", lambda at: every.risks[at["s"]][at["w"]]),
            "divergence": Array("s", lambda at: kl(posts[at["s"]], marginal)),
            "prior_divergence": Array("s", lambda at: kl(posts[at["s"]], prior)),
            "posterior_loss": Array("s", lambda at: dot(posts[at["s"]], every.risks[at["s"]])),
            "sample_ratio": Array(
                "izw", lambda at: over_marginal(channels[at["i"]][at["z"]][1][at["w"]], at["w"])
            ),
            "loss": Array("wz", lambda at: every.loss[at["w"]][every.support[at["z"]]]),
            "hypothesis": Array("w", lambda at: exact(case.get("hypotheses") or range(hypotheses))[at["w"]]),
            "outcome": Array("z", lambda at: mpf(every.support[at["z"]])),
            "marginal": Array("w", lambda at: marginal[at["w"]]),
            "prior": Array("w", lambda at: prior[at["w"]]),
            "risk": Array("w", lambda at: dot(every.data, every.loss[at["w"]])),
        }
        functions = {
            "sqrt": root,
            "log": log,
            "exp": bounded_exp,
            "abs": lambda x: max(x, -x),  # Unlike abs, this refuses the root of a negative number.
            "floor": whole(mpmath.floor),
            "ceil": whole(mpmath.ceil),
            "min": min,
            "max": max,
            "xlogy": lambda x, y: times(x, log(y)) if x else mpf(0),
        }
        self.names = {
            **arrays,
            **{name: lifted(function) for name, function in functions.items()},
            **{
                f"{how}_{axis}": self._reduction(how, axis)
                for how in ("mean", "max", "sum")
                for axis in "wszi"
            },
            "density": lifted(log)(arrays["ratio"]),
            "mean_sample": self._mean_sample,
            "e": +mpmath.e,
            "n": mpf(every.n),
            "delta": exact([case["delta"]])[0],
            "number": lambda text: lifted(lambda: mpf(text))(),
        }
        self.names["mutual"] = self.array("mean_s(divergence)")

    def _reduction(self, how, axis):
        def reduce(operand):
            array = lifted(lambda x: x)(operand)

            def at(place):
                weights = enumerate(self._weights[axis])
                terms = [(p, array(place | {axis: k})) for k, p in weights if p or how == "sum"]
                return (
                    max(x for _, x in terms)
                    if how == "max"
                    else fsum(x * (p if how == "mean" else 1) for p, x in terms)
                )

            return Array(array.axes.replace(axis, ""), at)

        return reduce

    def _mean_sample(self, operand):
        array, every = lifted(lambda x: x)(operand), self.every
        if "z" not in array.axes:
            return array

        def at(place):
            return (
                fsum(array(place | {"z": every.support.index(z)}) for z in every.datasets[place["s"]])
                / every.n
            )

        return Array(array.axes.replace("z", "s"), at)

    def array(self, text):
        python = re.sub(r"(?<![\w.])\d+(\.\d+)?", lambda found: f"number('{found[0]}')", text).replace(
            "^", "**"
        )
        return lifted(lambda x: x)(eval(python, dict(self.names)))

    def value(self, text):
        return self.array(text)({})

    def gaps(self, scenario, side):
        """Each place that can occur, with its probability and its gap, or that gap's size."""
        gap = self.array(
            "risk - training_loss"
            if scenario == "single-draw"
            else "sum_w(posterior * (risk - training_loss))"
        )
        for s, (mass, post) in enumerate(zip(self.every.masses, self.every.posts, strict=True)):
            for w, chance in enumerate(post) if scenario == "single-draw" else [(None, 1)]:
                if chance:
                    place = {"w": w, "s": s}
                    yield place, mass * chance, gap(place) if side == "upper" else abs(gap(place))

    def quantile(self, scenario, side):
        law = [(gap, mass) for _, mass, gap in self.gaps(scenario, side)]
        delta = self.names["delta"] + noise()
        return min(
            x for x in {gap for gap, _ in law} if fsum(p for gap, p in law if gap > x + noise()) <= delta
        )

    def mean_and_failure(self, text, scenario, side):
        bound, floor = self.array(text), -inf if side == "upper" else 0
        ties = Array("w", lambda at: self.every.ties[at["w"]])
        tie = ties if scenario == "single-draw" else self.names["sum_w"](self.names["posterior"] * ties)
        cells = [(mass, gap - tie(at), max(bound(at), floor)) for at, mass, gap in self.gaps(scenario, side)]
        return fsum(mass * x for mass, _, x in cells), fsum(
            mass for mass, gap, x in cells if gap > x + noise()
        )
