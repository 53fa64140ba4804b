"""`--get` computes only what it prints."""

import pytest

from genbound.analysis import References, Request
from genbound.bounds import BUILT_IN

WHOLE = Request.whole(list(BUILT_IN.values()), References())


@pytest.mark.parametrize(
    ("path", "bounds", "listed"),
    [
        ("exact.generalization_error", [], (["generalization_error"], [])),
        ("intervals.information.mutual.high", [], ([], ["mutual"])),
        ("sigma", [], ([], [])),
        ("bounds.mi-tail.value", ["mi-tail"], ([], ["mutual"])),
        ("bounds.mi-tail.failure_probability", ["mi-tail"], (["single_draw_quantile"], ["mutual"])),
    ],
)
def test_a_path_narrows_the_request(path, bounds, listed):
    narrowed = WHOLE.narrowed_to(path)
    assert ([bound.name for bound in narrowed.bounds], narrowed.listed, narrowed.references) == (
        bounds,
        listed,
        None,
    )


@pytest.mark.parametrize("path", ["engine", "exact.eror", "bounds.nothing.value", ""])
def test_any_other_path_keeps_it_whole(path):
    assert WHOLE.narrowed_to(path) is WHOLE


@pytest.mark.parametrize(
    "path",
    [
        "exact.single_draw_quantile",
        "bounds.moment.value",
        "bounds.density.value",
        "bounds.moment.failure_probability",
    ],
)
def test_the_number_is_that_of_the_whole_report(cli, path):
    cli("init")
    expected = cli("compare", "--format", "json").json
    for key in path.split("."):
        expected = expected[key]
    assert float(cli("compare", "--get", path).out) == expected
