import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genbound.errors import InputError
from genbound.formula import MAX_DEPTH, MAX_LENGTH, parse_formula


def value(text, **variables):
    return parse_formula(text).number(variables)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1e-3", Fraction(1, 1000)),
        ("-.5", Fraction(-1, 2)),
        ("5%", Fraction(1, 20)),
        ("2.5 %", Fraction(1, 40)),
        ("1_000", 1000),
        ("010", 10),
        ("1.E2", 100),
        ("0e999999999999", 0),
        ("−2 × 3", -6),
        ("-2^2", -4),
        ("(-2)^2", 4),
        ("2^3^2", 512),
        ("2**-1", Fraction(1, 2)),
        ("2 * -3", -6),
        ("8/4/2", 1),
        ("7 - 2 - 1", 4),
        ("1 + 2 * 3", 7),
        ("1 + 1 == 2", 1),
        ("(3 < 2) + (2 <= 2) + (2 != 2) + (3 ≥ 2)", 2),
        ("min(3, 1, 2) + max(4, 5) + abs(-6)", 12),
        ("9^0.5", 3),
        ("1 - 0.7 - 0.3", 0),
        ("1 - 3 * (1/3)", 0),
        ("1 - (1 - 1e-30)", Fraction(1, 10**30)),
        ("(1 > 2) * exp(-1000)", 0),
        (".inf", math.inf),
    ],
)
def test_a_number_is_exact(text, expected):
    assert value(text) == expected


def test_functions_and_variables():
    expected = math.sqrt(2 * math.pi) + math.log(9) / math.exp(0.5)
    assert value("sqrt(2 * pi) + log(n) / exp(lambda)", n=Fraction(9), **{"lambda": 0.5}) == pytest.approx(
        expected, rel=1e-15
    )


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "empty"),
        ("2n", "operator"),
        ("0,05", "point"),
        ("1:30", "unexpected ':'"),
        ("0x10", "unexpected"),
        ("10 % 3", "unexpected"),
        ("1 +", "ends too soon"),
        ("(1", "parentheses"),
        ("1 = 1", "=="),
        ("0 < 1 < 2", "Multiply"),
        ("sqr(2)", "Did you mean sqrt"),
        ("log(8, 2)", "several arguments"),
        ("max(1)", "two or more"),
        ("2²", "unexpected"),
        ("rat", "Did you mean rate"),
        ("nan", "NaN"),
        ("0/0", "NaN"),
        ("sqrt(-1) > 0", "NaN"),
        ("9^9^9", "too large"),
        ("1/9^9^9", "too large"),
        ("10^400", "too large"),
        ("1e999999999", "too large"),
        ("1e-400", "too small"),
        ("exp(-1000)", "too small"),
        ("0.1^400", "too small"),
        ("__import__('os')", "not a function"),
        ("rate.real", "unexpected"),
        ("1+" * MAX_LENGTH + "1", "limit"),
        ("(" * (MAX_DEPTH + 1) + "1" + ")" * (MAX_DEPTH + 1), "limit"),
    ],
)
def test_refusals_say_why(text, complaint):
    with pytest.raises(InputError, match=complaint):
        value(text, rate=1.0)


def test_the_limits_themselves_are_allowed():
    assert value("(" * MAX_DEPTH + "1" + ")" * MAX_DEPTH) == 1
    assert value("1+" * (MAX_LENGTH // 2 - 1) + "10") == MAX_LENGTH // 2 + 9


def test_arrays_broadcast_and_comparisons_are_numbers():
    formula = pickle.loads(pickle.dumps(parse_formula("(w > z) + (w >= z) - (w < z)")))
    table = formula.array({"w": np.array([[0], [1]]), "z": np.array([0, 1])})
    assert table.tolist() == [[1, -1], [2, 1]]


def test_rounding_does_not_decide_a_comparison():
    tenths = np.arange(11) / 10
    table = parse_formula("abs(w - z) > 0.1").array({"w": tenths[:, None], "z": tenths})
    assert table.tolist() == [[abs(w - z) > 1 for z in range(11)] for w in range(11)]


def test_arrays_let_nan_and_infinity_through():
    z = np.array([-1, 0, math.inf])
    np.testing.assert_equal(parse_formula("log(z)").array({"z": z}), [math.nan, -math.inf, math.inf])
    np.testing.assert_equal(parse_formula("log(z) > 1").array({"z": z}), [math.nan, 0, 1])
    np.testing.assert_equal(parse_formula("z == inf").array({"z": z}), [0, 0, 1])
    np.testing.assert_equal(parse_formula("max(0 * log(z), 1)").array({"z": z}), [math.nan] * 3)


def joined(parts):
    signs = st.sampled_from([" + ", " - ", " * ", " / "])
    return st.one_of(
        st.tuples(parts, signs, parts).map("".join),
        parts.map("({})".format),
        parts.map("-{}".format),
        parts.map("({})^2".format),
    )


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.recursive(st.sampled_from("abc"), joined, max_leaves=8))
def test_precedence_is_that_of_python(text):
    variables = {"a": Fraction(2, 3), "b": Fraction(-7, 5), "c": Fraction(11, 10)}
    try:
        expected = eval(text.replace("^", "**"), {}, variables)
    except ZeroDivisionError:
        return
    assert value(text, **variables) == expected
