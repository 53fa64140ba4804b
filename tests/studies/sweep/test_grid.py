import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genbound.errors import InputError
from genbound.studies.sweep.grid import Grid, read_axis


@pytest.mark.parametrize(
    ("key", "text", "expected"),
    [
        ("n", "10, 20,1e2,20", "10 20 100"),
        ("n", "2..5,9", "2 3 4 5 9"),
        ("n", "3..1", "3 2 1"),
        ("n", "log:1:10:10", "1 2 3 4 5 6 8 10"),
        ("hypotheses.points", "lin:2:4:7", "2 3 4"),
        ("p", "lin:0:1:6", "0 0.2 0.4 0.6 0.8 1"),
        ("p", "lin:0:0.25:5", "0 0.0625 0.125 0.1875 0.25"),
        ("p", "lin:-0.1:0.2:4", "-0.1 0 0.1 0.2"),
        ("p", "lin:0:1:4", "0 0.333 0.667 1"),
        ("p", "1/3,25%", "1/3 25%"),
        ("delta", "log:1e-6:0.01:5", "1e-6 1e-05 0.0001 0.001 0.01"),
        ("temperature", "0,log:0.1:10:5", "0 0.1 0.316 1 3.16 10"),
        ("m", "1..2,inf", "1 2 inf"),
    ],
)
def test_values(key, text, expected):
    assert list(read_axis(key, text).values.values()) == expected.split()


@settings(max_examples=30, deadline=None)
@given(st.floats(1e-8, 1e8), st.floats(1.001, 1e6), st.integers(2, 40))
def test_rounding_keeps_a_range_within_a_hundredth_of_its_spacing(first, ratio, count):
    last = first * ratio
    linear = np.array(list(read_axis("x", f"lin:{first!r}:{last!r}:{count}").values))
    assert np.abs(linear - np.linspace(first, last, count)).max() <= 0.01001 * (last - first) / (count - 1)
    geometric = np.array(list(read_axis("x", f"log:{first!r}:{last!r}:{count}").values))
    assert np.abs(geometric / np.geomspace(first, last, count) - 1).max() <= 0.01001 * math.log(ratio) / (
        count - 1
    )


@pytest.mark.parametrize(
    ("key", "text", "cause"),
    [
        ("n", "2.5", "not a whole number"),
        ("n", "1:10", "lin:FROM:TO:COUNT"),
        ("n", "1,,2", "missing"),
        ("p", "0.1..0.5", "lin:FROM:TO:COUNT"),
        ("p", "1..2..3", "two whole numbers"),
        ("p", "log:0:1:5", "not positive"),
        ("p", "lin:0:1:1", "fewer than 2"),
        ("p", "lin:0:inf:3", "infinite"),
        ("p", "lin:0:1:1e12", "limit of 10,000"),
        ("n", "1..1e12", "limit of 10,000"),
        ("p", "nan", "nan"),
    ],
)
def test_bad_values(key, text, cause):
    with pytest.raises(InputError, match=cause) as caught:
        read_axis(key, text)
    assert f"--over {key}" in str(caught.value)


def test_the_last_key_changes_fastest():
    grid = Grid([read_axis("n", "5,2"), read_axis("p", "0.1,0.2")])
    assert grid.points() == [(5, 0.1), (5, 0.2), (2, 0.1), (2, 0.2)]


def test_the_limit_is_on_the_whole_grid():
    with pytest.raises(InputError, match="10,100 points"):
        Grid([read_axis("n", "1..101"), read_axis("m", "1..100")])
