"""A learning problem with a loss table, and what an algorithm must provide to be part of one."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from genbound.errors import InputError
from genbound.numerics import Flags, Floats, Integers
from genbound.numerics.logspace import log_of
from genbound.problems.arrays import distribution, numbers
from genbound.problems.line import Line, numbers_named
from genbound.problems.losses import LossReading
from genbound.problems.posterior import Posterior
from genbound.problems.protocol import Constants, LearningProblem, Sigma
from genbound.problems.subgaussian import sigma_by_rule

MAX_N = 10**11
MAX_LOSS = 1e100

Dependence = Literal["risks", "counts", "order"]

_LEAST_SAFE_LOG = -450
"""A probability above e to this may be multiplied by a small loss or divergence, and still be a float."""


class Excess(NamedTuple):
    """Differences of empirical risks, as `steps` times `unit`."""

    steps: Floats
    """A new array, which the caller may overwrite."""
    unit: float
    most_steps: int | None
    """Given only if the steps are whole numbers, as in a decimal table, and so free of rounding."""


class Datasets(Protocol):
    """A batch of datasets, one per column."""

    @property
    def size(self) -> int: ...

    @property
    def risks(self) -> Floats:
        """Empirical risks, a row per hypothesis."""

    @property
    def counts(self) -> Integers:
        """How often each outcome occurs, a row per outcome."""

    @property
    def sequences(self) -> Integers:
        """Outcomes' positions, a row per sample."""

    def excess_risks(self, among: Flags | None = None) -> Excess:
        """Each empirical risk less the least of those `among` the hypotheses."""

    def least_risks(self) -> Flags:
        """The hypotheses that have the least empirical risk, or tie with it."""


class Reach(NamedTuple):
    """What an algorithm's structure tells about log P(w|s) over all possible datasets, per hypothesis."""

    ceiling: Floats
    floor: Floats
    """At most every log P(w|s), so −∞ if the hypothesis may be ruled out."""
    positive_floor: Floats
    """At most every finite log P(w|s)."""
    witnesses: Integers | None = None
    """Counts, a column per dataset, at which the posterior is likely to be extreme."""


class Usual(NamedTuple):
    """Limits on each log P(w|s) that hold on all datasets but those of probability RARE/2."""

    floor: Floats
    ceiling: Floats
    mean_ceiling: Floats | float = 0.0
    """A sure ceiling on log P_W(w)."""


class Algorithm(ABC):
    """A law of the hypothesis given the dataset."""

    depends_on: Dependence
    """The least that it must be shown: empirical risks, the outcomes' counts, or their order too."""
    temperature: float | None = None
    """That of a Gibbs algorithm."""
    prior: Floats | None = None
    """That of a Gibbs algorithm, unless it is uniform."""
    is_tabulated = True
    """Whether posteriors that are equal in truth come out as equal floats, with no noise from arithmetic."""

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def check(self, problem: "Problem") -> None:
        """Raise InputError unless the algorithm fits the problem."""

    @abstractmethod
    def posterior(self, problem: "Problem", datasets: Datasets) -> Posterior: ...

    def work(self, problem: "Problem") -> float:
        """The cost of one posterior, where a Gibbs posterior costs one per hypothesis."""
        return len(problem.loss)

    def posterior_bytes(self, problem: "Problem") -> int:
        """About the memory that one posterior takes."""
        return 16 * len(problem.loss)

    def reach(self, problem: "Problem", seen: Floats) -> Reach:
        """Valid limits on the posterior; `seen` is the largest log P(w|s) found so far."""
        unknown = np.full(len(problem.loss), -np.inf)
        return Reach(np.zeros(len(problem.loss)), unknown, unknown)

    def rough_reach(self, problem: "Problem") -> Reach:
        """The floors of `reach`, with no search for its ceilings."""
        return self.reach(problem, np.zeros(len(problem.loss)))

    def usual(self, problem: "Problem") -> Usual:
        return Usual(np.full(len(problem.loss), -np.inf), np.zeros(len(problem.loss)))

    def candidates(self, problem: "Problem") -> Flags:
        """The hypotheses whose empirical risks can sway it."""
        return np.ones(len(problem.loss), dtype=np.bool_)


def check_n_and_sigma(n: int, sigma: Sigma) -> None:
    if not (1 <= n <= MAX_N and n == int(n)):
        raise InputError(f"{n} is not a sample size", f"Give a whole number from 1 to {MAX_N:.0e}.", "n")
    if sigma not in ("auto", "range") and (isinstance(sigma, str) or not 0 <= sigma < math.inf):
        raise InputError(f"{sigma} is not a valid σ", "Give auto, range or a number ≥ 0.", "sigma")


def names_of(names: Sequence[object] | None, count: int, key: str) -> tuple[str, ...]:
    labels = tuple(map(str, range(count) if names is None else names))
    if len(labels) != count:
        raise InputError(f"{len(labels)} are named, but the problem has {count}", "Name each once.", key)
    if len(set(labels)) != count:
        raise InputError("two have the same name", "Give each its own name.", key)
    return labels


@dataclass(frozen=True, eq=False, init=False)
class Problem(LearningProblem):
    """n i.i.d. outcomes from `data`, a `loss` with a row per hypothesis, and an algorithm.

    `sigma` is the sub-Gaussian constant that bounds use: "auto" (the least valid), "range" or a number.
    `bound_prior` is the prior of `pac-bayes-kl` and `mcallester`: by default a Gibbs algorithm's, or uniform.
    """

    kind = "table"

    n: int
    data: Floats
    loss: Floats
    algorithm: Algorithm
    sigma: Sigma
    name: str
    outcomes: tuple[str, ...]
    hypotheses: tuple[str, ...]
    bound_prior: Floats | None
    hypothesis_values: Floats | None
    outcome_values: Floats | None
    """The numbers that they stand for, where their names do not tell, as a grid's give only six digits."""

    def __init__(
        self,
        *,
        n: int,
        data: ArrayLike,
        loss: ArrayLike,
        algorithm: Algorithm,
        sigma: Sigma = "auto",
        name: str = "problem",
        outcomes: Sequence[object] | None = None,
        hypotheses: Sequence[object] | None = None,
        bound_prior: ArrayLike | None = None,
        hypothesis_values: Floats | None = None,
        outcome_values: Floats | None = None,
    ) -> None:
        check_n_and_sigma(n, sigma)
        probabilities, table = distribution(data, "data"), numbers(loss, "loss", 2)
        _check_table(table, len(probabilities))
        if not isinstance(algorithm, Algorithm):
            raise InputError("this is not an algorithm", "Use one from genbound.algorithms.", "algorithm")
        vars(self).update(
            n=int(n),
            data=probabilities,
            loss=table,
            algorithm=algorithm,
            sigma=sigma,
            name=name,
            outcomes=names_of(outcomes, table.shape[1], "outcomes"),
            hypotheses=names_of(hypotheses, table.shape[0], "hypotheses"),
            bound_prior=None if bound_prior is None else checked_bound_prior(bound_prior, len(table)),
            hypothesis_values=hypothesis_values,
            outcome_values=outcome_values,
        )
        algorithm.check(self)

    @cached_property
    def support(self) -> Integers:
        """The positions of the outcomes of positive probability."""
        return np.flatnonzero(self.data)

    @cached_property
    def possible_loss(self) -> Floats:
        return self.loss if len(self.support) == len(self.data) else self.loss[:, self.support]

    @cached_property
    def table(self) -> LossReading:
        """Over the possible outcomes."""
        return LossReading.of(self.possible_loss)

    @cached_property
    def _above_likeliest(self) -> Floats:
        """Each loss less its row's on the likeliest outcome, lest an offset or a rare loss cost digits."""
        units = self.table.units
        return np.asarray((units - units[:, self.data[self.support].argmax(), None]) / self.table.scale)

    @cached_property
    def population_risks(self) -> Floats:
        return np.asarray(self.loss[:, self.data.argmax()] + self._above_likeliest @ self.data[self.support])

    @cached_property
    def log_bound_prior(self) -> Floats:
        prior = self.algorithm.prior if self.bound_prior is None else self.bound_prior
        return np.full(len(self.loss), -math.log(len(self.loss))) if prior is None else log_of(prior)

    @cached_property
    def gaps(self) -> Floats:
        """R(w) − ℓ(w,z), over the possible outcomes."""
        return (self._above_likeliest @ self.data[self.support])[:, None] - self._above_likeliest

    @cached_property
    def rescaled_risks(self) -> Floats:
        """The true risks, where the least loss is 0 and the largest 1."""
        return self.table.rescaled(from_above=False) @ self.data[self.support]

    @cached_property
    def leader(self) -> int:
        """The hypothesis of least true risk among those that can sway the algorithm."""
        rows = np.flatnonzero(self.algorithm.candidates(self))
        rough = rows[self.population_risks[rows].argmin()]
        return int(
            rows[((self.table.units[rows] - self.table.units[rough]) @ self.data[self.support]).argmin()]
        )

    @cached_property
    def usual(self) -> Usual:
        return self.algorithm.usual(self)

    @property
    def loss_range(self) -> float:
        return self.table.range

    @cached_property
    def largest_loss(self) -> float:
        return float(np.abs(self.possible_loss).max())

    def numbers(self, role: str) -> Floats | None:
        """What each `hypothesis`, or each possible `outcome`, stands for; None unless all are numbers."""
        if role == "hypothesis":
            return (
                numbers_named(self.hypotheses) if self.hypothesis_values is None else self.hypothesis_values
            )
        values = numbers_named(self.outcomes) if self.outcome_values is None else self.outcome_values
        return None if values is None else values[self.support]

    @cached_property
    def line(self) -> Line | None:
        return Line.of(self.numbers("hypothesis"))

    def _lipschitz(self) -> tuple[float, float]:
        """The steepest slope of the loss between neighbouring hypotheses, and how far that may be off."""
        if self.line is None:
            return math.inf, 0.0
        table, order = self.table, self.line.order
        rises = np.abs(np.diff(table.units[order], axis=0)) / table.scale
        doubts = table.doubt[order[1:]] + table.doubt[order[:-1]]
        return self.line.steepest(rises.max(axis=1), (rises + doubts).max(axis=1))

    @cached_property
    def constants(self) -> Constants:
        table, varies = self.table, self.table.spreads > 0
        lipschitz, lipschitz_doubt = self._lipschitz()
        return Constants(
            sigma=sigma_by_rule(self.sigma, table.above_row_least, self.data[self.support]),
            loss_range=table.range,
            hypothesis_count=len(self.loss),
            loss_scale=float(table.spreads[varies].min()) if varies.any() else 0.0,
            temperature=self.algorithm.temperature,
            doubt=float(table.doubt[varies].max(initial=0)),
            lipschitz=lipschitz,
            range_doubt=2 * float(table.doubt.max()),
            lipschitz_doubt=lipschitz_doubt,
            least_loss=float(self.possible_loss.min()),
        )

    def _may_underflow(self, on_one_dataset: bool) -> bool:
        """A posterior that is read from a table is a float already, whether or not its floor is known."""
        reach = self.algorithm.rough_reach(self)
        counts = reach.positive_floor > -np.inf if self.algorithm.is_tabulated else reach.ceiling > -np.inf
        of_the_dataset = 0 if on_one_dataset else self.n * math.log(self.data[self.support].min())
        return bool(of_the_dataset + reach.positive_floor[counts].min(initial=0) < _LEAST_SAFE_LOG)

    def describe_size(self) -> str:
        return f"{len(self.loss):,} hypotheses, {len(self.data):,} outcomes"

    def outcome_names(self) -> tuple[str, ...]:
        return self.outcomes

    def tilts(self, beta: float) -> None:
        return None


def checked_bound_prior(given: ArrayLike, hypotheses: int) -> Floats:
    if len(prior := distribution(given, "bound_prior")) != hypotheses:
        message = f"it has {len(prior)} probabilities, but there are {hypotheses} hypotheses"
        raise InputError(message, "Give one for each.", "bound_prior")
    return prior


def _check_table(loss: Floats, outcomes: int) -> None:
    rows, columns = loss.shape
    if columns != outcomes:
        cure = "It looks transposed: write" if rows == outcomes else "Write"
        raise InputError(
            f"the table has {columns} columns, but there are {outcomes} outcomes",
            f"{cure} a row per hypothesis and a column per outcome.",
            "loss",
        )
    largest = np.abs(loss).max()
    if largest > MAX_LOSS or 0 < largest < 1 / MAX_LOSS:
        raise InputError(
            f"the largest loss has size {largest:g}", f"Rescale it to within {MAX_LOSS:.0e} of 1.", "loss"
        )
