"""The laws that the library hands out, against the measures that the engines compute."""

import numpy as np
import pytest
from scipy.special import rel_entr

from genbound import InputError, Laws, Problem, analyze
from genbound.algorithms import ERM, Online
from tests.support.problems import COIN, problem_of, random_case


@pytest.mark.parametrize("seed", range(21))
def test_measures_made_from_the_laws_are_those_of_the_report(seed):
    problem = problem_of(random_case(seed))
    laws, report = Laws(problem), analyze(problem, bounds=[])
    assert laws.marginal == pytest.approx([figure.value for figure in report.marginal])
    (batch,) = laws.batches()
    gaps = (batch.posteriors * (problem.loss @ problem.data - batch.risks)).sum(axis=1)
    found = {
        "generalization_error": batch.probabilities @ gaps,
        "mutual": batch.probabilities @ rel_entr(batch.posteriors, laws.marginal).sum(axis=1),
        "individual_mutual": (rel_entr(laws.given_sample, laws.marginal).sum(axis=2) @ problem.data).mean(),
    }
    figures = {**report.exact, **report.information}
    assert found == pytest.approx({name: figures[name].value for name in found}, abs=1e-12)


def test_positions_come_in_order_even_past_enumeration():
    keeps_last = Online([[row] * 2 for row in np.eye(2)])
    laws = Laws(Problem(n=100, algorithm=keeps_last, **COIN))
    assert laws.given_sample[-1] == pytest.approx(np.eye(2))
    assert laws.given_sample[:-1] == pytest.approx(0.5)
    with pytest.raises(InputError, match="too many datasets"):
        laws.batches()


def test_many_batches_hold_every_dataset_once():
    batches = list(Laws(Problem(n=70_000, algorithm=ERM(), **COIN)).batches())
    assert len(batches) > 1
    assert sorted(np.concatenate([batch.counts[:, 0] for batch in batches])) == list(range(70_001))
    assert sum(batch.probabilities.sum() for batch in batches) == pytest.approx(1)


def test_a_sampled_marginal_has_intervals():
    report = analyze(Problem(n=5, algorithm=ERM(), **COIN), bounds=[], engine="sampling", samples=500)
    assert [(p.kind, p.low < 0.5 < p.high) for p in report.marginal] == [("confidence", True)] * 2
