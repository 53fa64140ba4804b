"""Work is saved on figures that nobody sees, and those that are seen stay the same."""

import json
import pickle

import pytest

import genbound
from benchmarks.ordinary_specs import ordinary_spec
from genbound.algorithms import ERM, Function, Gibbs
from genbound.analysis import Analysis, Request
from genbound.analysis.needless import NEVER_BELOW
from genbound.bounds import BUILT_IN
from genbound.render.views.comparison import headline_names, shown_only_if_tightest
from genbound.results.report import SCENARIOS
from genbound.settings import Settings
from genbound.spec import parse

EVERY = list(BUILT_IN.values())
FOR_A_TABLE = Request(EVERY, if_tightest=shown_only_if_tightest(EVERY))
OF_MOMENTS = {"alpha-mi", "pac-bayes-moment", "moment-converse", "moment-tight"}
LOSS = [[0, 1, 0.3], [1, 0, 0.4], [0.5, 0.5, 0.2]]


def three_labels(algorithm, n=12):
    return genbound.Problem(n=n, data=[0.4, 0.35, 0.25], loss=LOSS, algorithm=algorithm)


def values_shown(report, table):
    names = [*map(report.tightest, SCENARIOS), *sorted(headline_names(table))]
    return [value for name in names if name and (value := report.bounds[name].value) is not None]


def small_problem(seed):
    spec = ordinary_spec(seed)
    return parse(json.dumps(spec | {"n": min(spec["n"], 2 + seed % 4)})).resolve().problem


@pytest.mark.parametrize("seed", range(36))
def test_the_table_shows_the_same_and_no_rival_is_above_its_bound(seed):
    problem, settings = small_problem(seed), Settings(delta=[0.05, 0.3, 1e-3][seed % 3], samples=500)
    whole = Analysis(problem, settings).report(Request(EVERY))
    spared = Analysis(problem, settings).report(FOR_A_TABLE)
    assert values_shown(spared, spared) == pytest.approx(values_shown(whole, spared), rel=1e-9, abs=1e-7)
    assert [bound.is_idle for bound in spared.bounds.values()] == [b.is_idle for b in whole.bounds.values()]
    for name in headline_names(spared):
        failure = spared.bounds[name].failure_probability
        assert failure.value == pytest.approx(whole.bounds[name].failure_probability.value, abs=1e-12)
    for name, rival in NEVER_BELOW.items():
        if None not in (whole.bounds[name].value, whole.bounds[rival].value):
            assert whole.bounds[rival].figure.low <= whole.bounds[name].value * (1 + 1e-9) + 1e-7


@pytest.mark.parametrize(
    ("engine", "also_spared"), [("types", set(NEVER_BELOW)), ("typical", OF_MOMENTS), ("sampling", set())]
)
def test_a_bound_is_spared_only_if_its_rival_is_sure(engine, also_spared):
    report = Analysis(three_labels(Gibbs(0.1), n=60), Settings(engine=engine, samples=500)).report(
        FOR_A_TABLE
    )
    spared = {name for name, bound in report.bounds.items() if "was not computed" in bound.figure.reason}
    assert spared == {bound.name for bound in EVERY if bound.data_dependent} - {"pac-bayes"} | also_spared


@pytest.mark.parametrize("flags", [["--all"], ["--format", "json"], ["--format", "csv"]])
def test_what_shows_every_bound_computes_them_all(cli, flags):
    cli("init")
    shown = cli("compare", *flags)
    assert all(name in shown.out for name in BUILT_IN)
    assert "was not computed" not in shown.out


@pytest.fixture
def analyses(monkeypatch):
    made = []
    monkeypatch.setattr("genbound.api.Analysis", lambda *given: made.append(given) or Analysis(*given))
    return made


@pytest.mark.parametrize("engine", ["types", "sampling"])
@pytest.mark.parametrize("algorithm", [Gibbs(0.1), ERM(noise=0.1)])
def test_the_library_computes_what_no_bound_needs_when_it_is_read(analyses, algorithm, engine):
    settings = {"engine": engine, "samples": 500, "alpha": 3, "m": 4}
    whole = genbound.analyze(three_labels(algorithm), **settings)
    information, exact = dict(whole.information), dict(whole.exact)
    analyses.clear()
    report = genbound.analyze(three_labels(algorithm), bounds=["mi"], **settings)
    assert not report.method.others
    assert report.information["mutual"] == information["mutual"]
    assert "alpha_mutual" in report.information
    assert len(analyses) == 1
    assert report.information["lautum"] == information["lautum"]
    assert len(analyses) == 2
    assert pickle.loads(pickle.dumps(report)).information == dict(report.information) == information
    assert dict(report.exact) == exact
    assert len(analyses) == 4


def test_an_algorithm_that_changes_afterwards_changes_no_figure():
    algorithm = Gibbs(0.1)
    report = genbound.analyze(three_labels(algorithm), bounds=["mi"])
    algorithm.temperature = 5.0
    expected = genbound.analyze(three_labels(Gibbs(0.1)))
    assert report.information["lautum"] == expected.information["lautum"]


def test_code_that_changes_afterwards_changes_no_figure():
    sharpness = [5]

    def posterior(batch):
        weights = 2.0 ** (-sharpness[0] * batch.risks)
        return weights / weights.sum(axis=1, keepdims=True)

    problem = three_labels(Function(posterior, depends_on="risks"))
    report, expected = genbound.analyze(problem, bounds=["mi"]), genbound.analyze(problem).information
    sharpness[0] = 0
    assert report.information["alpha_mutual"].value == pytest.approx(expected["alpha_mutual"].value)
    assert expected["alpha_mutual"].value > 0.01
