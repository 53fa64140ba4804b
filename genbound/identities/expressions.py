"""The identities. Each term comes from its own definition, never from solving the identity for it."""

import math
from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import ArrayLike

from genbound.errors import InputError
from genbound.identities.terms import add_up, scaled
from genbound.identities.worst_case import check_beta
from genbound.measures.answers import Answers, Refused
from genbound.measures.information import LAUTUM, MUTUAL
from genbound.measures.questions import AgainstGibbs, AgainstWorstCase, Question, TiltedDivergences, Value
from genbound.measures.risks import GENERALIZATION_ERROR
from genbound.problems.arrays import distribution
from genbound.problems.protocol import LearningProblem
from genbound.results.report import Figure, Identity

_ERROR, _MUTUAL, _LAUTUM = Value(GENERALIZATION_ERROR), Value(MUTUAL), Value(LAUTUM)


@dataclass(frozen=True)
class References:
    """The free choices in the identities."""

    beta: float = 1.0
    data: ArrayLike | None = None
    """P_S, by default the data distribution."""
    temperature: float | None = None
    """The reference Gibbs algorithm's λ, by default the algorithm's own or else 1."""
    prior: ArrayLike | None = None


def _optional_law(values: ArrayLike | None, key: str) -> tuple[float, ...] | None:
    return None if values is None else tuple(distribution(values, key).tolist())


class Identities:
    def __init__(self, problem: LearningProblem, references: References) -> None:
        self._n, count = problem.n, problem.constants.hypothesis_count
        self._worst = AgainstWorstCase(
            check_beta(references.beta), _optional_law(references.data, "reference")
        )
        self._own_temperature = problem.constants.temperature or math.inf
        temperature = references.temperature
        if temperature is None:
            temperature = self._own_temperature if self._own_temperature < math.inf else 1.0
        if not 1e-100 <= temperature <= 1e100:
            raise InputError(
                f"it is {temperature:g}", "Give a finite number above 0.", "reference-temperature"
            )
        prior = _optional_law(references.prior, "reference-prior")
        if prior is not None and (len(prior) != count or not all(prior)):
            cure = f"Give a positive probability for each of the {count} hypotheses."
            raise InputError("it does not have full support", cure, "reference-prior")
        self._against = AgainstGibbs(temperature, prior)

    @property
    def questions(self) -> list[Question[Any]]:
        return [_ERROR, _MUTUAL, _LAUTUM, self._worst, self._against]

    def evaluate(self, answers: Answers) -> dict[str, Identity]:
        return {
            "gibbs": self._gibbs(answers),
            "gibbs-reference": self._gibbs_reference(answers),
            **self._worst_case(answers),
        }

    def _gibbs(self, answers: Answers) -> Identity:
        """λ(I + Lau), which is the error of a Gibbs algorithm."""
        temperature = self._own_temperature
        if temperature == math.inf:
            return Identity(Figure.null("the algorithm is not a Gibbs algorithm of finite temperature"))
        terms = {
            "mutual": scaled(answers.figure(_MUTUAL), temperature),
            "lautum": scaled(answers.figure(_LAUTUM), temperature),
        }
        return add_up(terms, answers.figure(_ERROR), temperature, {"temperature": temperature})

    def _gibbs_reference(self, answers: Answers) -> Identity:
        """λI + λ E[KL(P_W ‖ G_S) − KL(P(·|S) ‖ G_S)], which is the error of any algorithm."""
        temperature = self._against.temperature
        from_marginal = answers.part(self._against, lambda found: found.from_marginal)
        from_posterior = answers.part(self._against, lambda found: found.from_posterior)
        terms = {
            "mutual": scaled(answers.figure(_MUTUAL), temperature),
            "marginal_to_reference": scaled(from_marginal, temperature),
            "posterior_to_reference": scaled(from_posterior, -temperature),
        }
        return add_up(terms, answers.figure(_ERROR), temperature, {"temperature": temperature})

    def _worst_case(self, answers: Answers) -> dict[str, Identity]:
        """C[P_S] − βI₁ and C[P_{Z|W}] + βLau₁, and the printed forms, which have I/n and Lau/n instead.

        C[P] = β E_W[KL(P_{Z|W} ‖ T_W[P]) − KL(P_Z ‖ T_W[P])].
        """
        beta = self._worst.beta
        try:
            found = answers[self._worst]
        except Refused as reason:
            found = TiltedDivergences._make(Figure.null(str(reason)) for _ in TiltedDivergences._fields)
        of_reference = found.conditional_to_tilted_reference, found.data_to_tilted_reference
        of_conditional = found.conditional_to_tilted_conditional, found.data_to_tilted_conditional

        def identity(pair: tuple[Figure, Figure], as_printed: bool, **last: Figure) -> Identity:
            terms = {"conditional_to_worst": scaled(pair[0], beta), "data_to_worst": scaled(pair[1], -beta)}
            return add_up(terms | last, answers.figure(_ERROR), beta, {"beta": beta}, as_printed=as_printed)

        lautum = identity(of_conditional, False, sample_lautum=scaled(found.sample_lautum, beta))
        if found.sample_lautum.low == math.inf:
            why = "it reads ∞ − ∞: some sample rules out a possible hypothesis, so Lau₁ is infinite"
            lautum = replace(lautum, figure=Figure.null(why))
        return {
            "worst-case-mutual": identity(
                of_reference, False, sample_mutual=scaled(found.sample_mutual, -beta)
            ),
            "worst-case-lautum": lautum,
            "worst-case-mutual-2024": identity(
                of_reference, True, mutual=scaled(answers.figure(_MUTUAL), -beta / self._n)
            ),
            "worst-case-lautum-2024": identity(
                of_conditional, True, lautum=scaled(answers.figure(_LAUTUM), beta / self._n)
            ),
        }
