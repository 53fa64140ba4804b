"""Hard cases against the figures that make_reference.py computes over all datasets, at m = 3 and α = 2."""

import json
from functools import reduce
from pathlib import Path

import pytest

from tests.support.problems import agrees

CASES = json.loads(Path(__file__).with_name("reference.json").read_text())


@pytest.mark.parametrize("name", CASES)
def test_reference_figures(cli, name):
    flags, spec = ("-", "--m", 3, "--alpha", 2, "--format", "json"), json.dumps(CASES[name]["spec"])
    tree = cli("exact", *flags, stdin=spec).json | cli("compare", *flags, stdin=spec).json
    assert not tree["intervals"]
    for path, want in CASES[name]["figures"].items():
        got = reduce(dict.get, path.split("."), tree)
        assert got == want or agrees(got, want), path
