"""The identities. Each term comes from its own definition, never from solving the identity for it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from genbound.algorithms import Gibbs
from genbound.engines.blocks.context import figure_of
from genbound.engines.blocks.plans.catalogue import SAMPLE_LAW, Question
from genbound.engines.blocks.plans.channel import SampleLaw
from genbound.engines.blocks.plans.cross import AgainstGibbs
from genbound.errors import InputError
from genbound.identities.terms import add_up, scaled
from genbound.identities.worst_case import check_beta, log_tilted, reference_measure
from genbound.measures.names import Measure
from genbound.numerics import Floats
from genbound.numerics.divergence import kl_terms
from genbound.numerics.logspace import log_of, log_sum
from genbound.numerics.span import Span
from genbound.problems.finite import Problem, distribution
from genbound.results.report import Figure, Identity

_ERROR, _MUTUAL, _LAUTUM = Measure("generalization_error"), Measure("mutual"), Measure("lautum")


@dataclass(frozen=True)
class References:
    """The free choices in the identities."""

    beta: float = 1.0
    data: ArrayLike | None = None
    """P_S, by default the data distribution."""
    temperature: float | None = None
    """The reference Gibbs algorithm's λ, by default the algorithm's own or else 1."""
    prior: ArrayLike | None = None


class Identities:
    def __init__(self, problem: Problem, references: References) -> None:
        self._problem, self._beta = problem, check_beta(references.beta)
        self._reference_data = reference_measure(problem, references.data)
        algorithm = problem.algorithm
        self._own_temperature = algorithm.temperature if isinstance(algorithm, Gibbs) else math.inf
        temperature = references.temperature
        if temperature is None:
            temperature = self._own_temperature if self._own_temperature < math.inf else 1.0
        if not 1e-100 <= temperature <= 1e100:
            raise InputError(
                f"it is {temperature:g}", "Give a finite number above 0.", "reference-temperature"
            )
        prior = None if references.prior is None else distribution(references.prior, "reference-prior")
        if prior is not None and (len(prior) != len(problem.loss) or not prior.all()):
            cure = f"Give a positive probability for each of the {len(problem.loss)} hypotheses."
            raise InputError("it does not have full support", cure, "reference-prior")
        self._against = AgainstGibbs(Gibbs(temperature, prior))

    @property
    def questions(self) -> list[Question]:
        return [_ERROR, _MUTUAL, _LAUTUM, SAMPLE_LAW, self._against]

    def evaluate(self, answers: Mapping[Question, Any]) -> dict[str, Identity]:
        return {
            "gibbs": self._gibbs(answers),
            "gibbs-reference": self._gibbs_reference(answers),
            **self._worst_case(answers),
        }

    def _gibbs(self, answers: Mapping[Question, Any]) -> Identity:
        temperature = self._own_temperature
        if temperature == math.inf:
            return Identity(Figure.null("the algorithm is not a Gibbs algorithm of finite temperature"))
        terms = {"mutual": answers[_MUTUAL], "lautum": answers[_LAUTUM]}
        terms = {name: scaled(term, temperature) for name, term in terms.items()}
        return add_up(terms, answers[_ERROR], temperature, {"temperature": temperature})

    def _gibbs_reference(self, answers: Mapping[Question, Any]) -> Identity:
        temperature, found = self._against.gibbs.temperature, answers[self._against]
        marginal, posterior = (found, found) if isinstance(found, Figure) else found
        terms = {
            "mutual": scaled(answers[_MUTUAL], temperature),
            "marginal_to_reference": scaled(marginal, temperature),
            "posterior_to_reference": scaled(posterior, -temperature),
        }
        return add_up(terms, answers[_ERROR], temperature, {"temperature": temperature})

    def _worst_case(self, answers: Mapping[Question, Any]) -> dict[str, Identity]:
        beta, n, law = self._beta, self._problem.n, answers[SAMPLE_LAW]
        if isinstance(law, Figure):
            fixed = own = {"conditional_to_worst": law, "data_to_worst": law}
            sample_mutual = sample_lautum = law
        else:
            given = _GivenHypothesis(self._problem, law)
            fixed = given.tilted_terms(Span.of(log_of(self._reference_data)), beta)
            own = given.tilted_terms(given.conditional, beta)
            sample_mutual = given.mean_divergence(given.conditional, given.data)
            sample_lautum = given.mean_divergence(given.data, given.conditional)
            if not law.tiny_entries_known:
                sample_lautum = Figure.null("it depends on probabilities too small for the recursion")
                own["data_to_worst"] = sample_lautum

        def identity(shared: dict[str, Figure], name: str, last: Figure, *, as_printed: bool) -> Identity:
            return add_up(
                {**shared, name: last}, answers[_ERROR], beta, {"beta": beta}, as_printed=as_printed
            )

        lautum = identity(own, "sample_lautum", scaled(sample_lautum, beta), as_printed=False)
        if sample_lautum.low == math.inf:
            reason = "it reads ∞ − ∞: some sample rules out a possible hypothesis, so Lau₁ is infinite"
            lautum = replace(lautum, figure=Figure.null(reason))
        return {
            "worst-case-mutual": identity(
                fixed, "sample_mutual", scaled(sample_mutual, -beta), as_printed=False
            ),
            "worst-case-lautum": lautum,
            "worst-case-mutual-2024": identity(
                fixed, "mutual", scaled(answers[_MUTUAL], -beta / n), as_printed=True
            ),
            "worst-case-lautum-2024": identity(
                own, "lautum", scaled(answers[_LAUTUM], beta / n), as_printed=True
            ),
        }


class _GivenHypothesis:
    """log P(Z_J = z | W = w): a row per possible hypothesis and a column per outcome."""

    def __init__(self, problem: Problem, law: SampleLaw) -> None:
        rows = np.flatnonzero(law.marginal.high > -np.inf)
        self._loss, self._kind = problem.loss[rows], law.kind
        self._marginal = law.marginal.map(lambda x: x[rows])
        self.data = Span.of(log_of(problem.data))

        def on_all_outcomes(joint: Floats) -> Floats:
            full = np.full(self._loss.shape, -np.inf)
            full[:, problem.support] = joint[rows]
            return full

        self.conditional = _normalised(law.joint.map(on_all_outcomes))

    def mean_divergence(self, log_p: Span, log_q: Span) -> Figure:
        """E_W KL(p ‖ q). An infinite divergence counts however unlikely its hypothesis is."""

        def weighted(divergences: Floats, log_weights: Floats) -> Floats:
            infinite = divergences == np.inf
            terms = np.where(infinite, 0, divergences) * np.exp(log_weights)
            return np.asarray(np.inf if (infinite & (log_weights > -np.inf)).any() else terms.sum())

        return figure_of(
            log_p.apart(log_q, kl_terms).sum(axis=1).combine(self._marginal, weighted), self._kind
        )

    def tilted_terms(self, reference: Span, beta: float) -> dict[str, Figure]:
        """The two terms of C[reference]."""
        worst = _normalised(reference.map(lambda log: log_tilted(log, self._loss, 1 / beta, reference.high)))
        return {
            "conditional_to_worst": scaled(self.mean_divergence(self.conditional, worst), beta),
            "data_to_worst": scaled(self.mean_divergence(self.data, worst), -beta),
        }


def _normalised(logs: Span) -> Span:
    """Each row over its sum."""

    def over(entries: Floats, totals: Floats) -> Floats:
        with np.errstate(invalid="ignore"):
            return np.where(entries == -np.inf, -np.inf, np.minimum(entries + totals, 0))

    return logs.combine(-logs.map(lambda x: log_sum(x, axis=1)[:, None]), over)
