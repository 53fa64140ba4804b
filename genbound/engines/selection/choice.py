"""The information in ERM's choice, where the law of each model's posterior is known.

The T best models of a dataset each have the posterior (1 − η)/T + η/K, and the others η/K. So the law follows
from P_W alone where there is one winner, and from the law of T where all K models are alike.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from genbound.engines.selection.models import Models, of_the_others
from genbound.engines.tails import measures as tails
from genbound.engines.tails.atoms import Atoms
from genbound.engines.tails.law import TailLaw
from genbound.engines.tails.picture import picture, picture_thresholds
from genbound.measures.answers import Refused
from genbound.numerics import Floats
from genbound.numerics.divergence import exp_remainder, kl_terms
from genbound.numerics.logspace import log_of, log_sum
from genbound.numerics.span import Span
from genbound.results.report import DensityLaw, Figure

_ROUNDING = 1e-13
"""The relative error of I, as a sum over a law that came from quadrature or from long sums."""
_UNFELT = 1e-15
"""Mass left out cannot move a tail of δ by its last digit, if it is at most this share of δ."""
_LARGEST_EXPONENT = 600


@dataclass(frozen=True, eq=False)
class Choice:
    """Tables have a row per class of models, and a column for each value above 0 that a posterior takes."""

    copies: Floats
    log_marginal: Floats
    table: Floats
    """ι."""
    log_chances: Floats
    """Of the datasets on which one model of the class has that ι."""
    divergences: Atoms
    least: float
    largest: float
    """The ends of ι over all datasets, the ones that are left out included."""
    largest_divergence: float
    leakage: float
    left_out: float
    noise: float = 0

    def _narrow(self, low: float, high: float, rounding: float = 0) -> Figure:
        """A figure ≥ 0 that is exact if its ends are close. A bound may still magnify their distance.

        Near 1, the last bit of η is a digit of 1 − η, and a figure goes as that or as its square.
        """
        rounding += 3e-16 * low * self.noise / (1 - self.noise or 1)
        return Figure.between(max(low - rounding, 0), high + rounding, "enclosure", low).sharpened()

    @cached_property
    def _log_classes(self) -> Floats:
        return np.asarray(self.log_marginal + np.log(self.copies))

    @cached_property
    def _log_given(self) -> Floats:
        """The law of ι, given that a model of the class is chosen."""
        return self.log_chances + self.table

    @cached_property
    def densities(self) -> Atoms:
        logs = self._log_given + self._log_classes[:, None]
        return Atoms(self.table[logs > -np.inf], logs[logs > -np.inf])

    @cached_property
    def _mean(self) -> float:
        """From D, whose terms do not cancel as those of ι may."""
        return self.least if self.least == self.largest else self.divergences.mean()

    def mutual(self) -> Figure:
        return self._narrow(self._mean, self._mean + self.left_out * self.largest)

    def lautum(self) -> Figure:
        """The mean of −ι under the product law, where e^ι − 1 has mean 0. No posterior may be 0."""
        masses = np.exp(self.log_chances + self._log_classes[:, None])
        found = float(np.vdot(masses, exp_remainder(self.table)))
        return self._narrow(found, found + self.left_out * (math.exp(self.largest) - self.least))

    def alpha_mutual(self, alpha: float) -> Figure:
        """α/c · log E exp(cR(W)/α), for c = α − 1 and the Rényi divergence R(w) = log E[exp(cι) | w]/c."""
        if alpha == math.inf:
            return Figure.exact(self.leakage)
        low, high = (
            Atoms(self._renyi(alpha - 1, left_out), self._log_classes).exponential_mean(1 - 1 / alpha)
            for left_out in (0, self.left_out)
        )
        cancelled = -float(self.densities.mass @ np.minimum(self.densities.values, 0))
        return self._narrow(low, max(min(high, self.leakage), low), _ROUNDING * cancelled)

    def _renyi(self, rate: float, left_out: float) -> Floats:
        """Summing exp − 1 keeps the digits of a small rate. What is `left_out` counts as the largest ι."""
        logs = np.column_stack([self._log_given, np.minimum(log_of(left_out) - self._log_classes, 0)])
        exponents = rate * np.column_stack([self.table, np.full(len(logs), self.largest)])
        if exponents.max() > _LARGEST_EXPONENT:
            return np.maximum(log_sum(logs + exponents, axis=1), 0) / rate
        return np.asarray(np.log1p(np.maximum(np.vecdot(np.exp(logs), np.expm1(exponents)), 0)) / rate)

    def _norm(self, atoms: Atoms, m: float, centre: float, reach: float, rounding: float = 0) -> Figure:
        if m == math.inf or self.least == self.largest:
            return self._narrow(reach, reach, rounding)
        return self._narrow(atoms.norm(m, centre), atoms.norm(m, centre, self.left_out, reach), rounding)

    def central_moment(self, m: float) -> Figure:
        mean = self._mean
        doubt = (_ROUNDING * mean + self.left_out * self.largest) * (self.least < self.largest)
        return self._norm(self.densities, m, mean, max(self.largest - mean, mean - self.least), doubt)

    def divergence_moment(self, m: float) -> Figure:
        return self._norm(self.divergences, m, 0, self.largest_divergence)

    def _check_depth(self, delta: float) -> None:
        if self.left_out > _UNFELT * delta:
            raise Refused("δ is too small for the counts that were visited")

    def divergence_shortfall(self, delta: float) -> Figure:
        found = float(tails.top_integral(self.divergences.tail, delta).span.high) / delta
        most = self.largest_divergence
        return self._narrow(found, min(found + self.left_out * most / delta, max(most, found)))

    def _converse(self, delta: float) -> tails.Converse:
        self._check_depth(delta)
        return tails.strong_converse(self.densities.tail, delta)

    def converse_exponent(self, delta: float) -> Figure:
        return Figure.exact(float(self._converse(delta).exponent.span.high))

    def converse_threshold(self, delta: float) -> Figure:
        return Figure.exact(float(self._converse(delta).threshold))

    def testing_exponent(self, delta: float) -> Figure:
        """From the law of each model's posterior, apart from its atom at 0, which carries nothing."""
        self._check_depth(delta)
        posteriors = np.exp(self.table + self.log_marginal[:, None])
        law = TailLaw.of_atoms(posteriors, np.exp(self.log_chances))
        return Figure.exact(float(tails.testing_exponent(law, delta, copies=self.copies).span.high))

    def density_law(self, delta: float) -> DensityLaw:
        thresholds = picture_thresholds(self.least, self.largest, self.leakage, delta)
        return picture(thresholds, Span.of(self.densities.tail.reaching(thresholds)), "exact")


def among_equals(models: Models, sizes: Floats, log_mass: Floats, left_out: float) -> Choice:
    """From the law of the size T of the tie. A model is in it with probability T/K, and P_W is 1/K."""
    count, noise = models.size, models.noise

    def of_tie(size: Floats) -> tuple[Floats, Floats]:
        """ι of a model in the tie, and D."""
        density = np.log1p((1 - noise) * (count - size) / size)
        if not noise:
            return density, density
        return density, (size * kl_terms(density, 0) + (count - size) * kl_terms(math.log(noise), 0)) / count

    densities, divergences = of_tie(sizes)
    log_chances = log_mass + np.log(sizes / count)
    if noise:
        densities = np.append(densities, math.log(noise))
        log_chances = np.append(log_chances, log_sum(log_mass + log_of((count - sizes) / count)))
    # Models that never err, or always do, always tie all together.
    varies = models.risks[0] not in (0, 1) and count > 1
    largest, largest_divergence = of_tie(np.array(1.0 if varies else count))
    return Choice(
        copies=models.counts,
        log_marginal=-np.log(models.counts),
        table=densities[None],
        log_chances=log_chances[None],
        divergences=Atoms(divergences, log_mass),
        least=math.log(noise) if noise and varies else 0,
        largest=float(largest),
        largest_divergence=float(largest_divergence),
        leakage=models.leakage,
        left_out=left_out * varies,
        noise=noise,
    )


def of_one_winner(models: Models, log_wins: Floats, left_out: float = 0) -> Choice:
    """From the chance p that a model of each class wins. Without noise, ι = D = −log p."""
    if models.noise:
        return _of_one_winner_and_noise(models, log_wins, left_out)
    log_wins, copies = log_wins[log_wins > -np.inf], models.counts[log_wins > -np.inf]
    densities = np.abs(log_wins)
    largest = float(densities.max())
    return Choice(
        copies=copies,
        log_marginal=log_wins,
        table=densities[:, None],
        log_chances=log_wins[:, None],
        divergences=Atoms(densities, log_wins + np.log(copies)),
        least=float(densities.min()),
        largest=largest,
        largest_divergence=largest,
        leakage=models.leakage,
        left_out=0,
    )


def _of_one_winner_and_noise(models: Models, log_wins: Floats, left_out: float) -> Choice:
    """P_W = (1 − η)p + η/K. A win puts a posterior (1 − η)(1 − p) above that, and a loss (1 − η)p below."""
    log_kept, log_floor = log_of(1 - models.noise), math.log(models.noise) - math.log(models.size)
    log_wins = np.minimum(log_wins, 0)
    log_losses = log_of(-np.expm1(log_wins))
    log_marginal = np.logaddexp(log_kept + log_wins, log_floor)
    won = np.logaddexp(0, log_kept + log_losses - log_marginal)
    lost = -np.logaddexp(0, log_kept + log_wins - log_floor)
    of_winner, of_loser = (_term(log_marginal, density) for density in (won, lost))
    divergences = of_winner + of_the_others(models.counts * of_loser, of_loser)
    can_win = models.can_win
    return Choice(
        copies=models.counts,
        log_marginal=log_marginal,
        table=np.column_stack([won * can_win, lost]),
        log_chances=np.column_stack([log_wins, log_losses]),
        divergences=Atoms(divergences, log_wins + np.log(models.counts)),
        least=float(lost.min()) if can_win @ models.counts > 1 else 0,
        largest=float(won[can_win].max()),
        largest_divergence=float(divergences[can_win].max()),
        leakage=models.leakage,
        left_out=left_out,
        noise=models.noise,
    )


def _term(log_marginal: Floats, density: Floats) -> Floats:
    """A model's term of D. It is taken from ι itself where that is small, lest it be lost beside log P_W."""
    near = np.exp(log_marginal) * kl_terms(np.minimum(density, 1), 0)
    return np.where(density < 1, near, kl_terms(log_marginal + density, log_marginal))
