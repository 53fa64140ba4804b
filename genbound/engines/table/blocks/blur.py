"""What rounding does to a Gibbs posterior, whose exponents are empirical risks over the temperature.

Decimal losses have exact totals, so this concerns other tables, and only where λ is so small, or an offset so
large, that the last bits of a risk show. Even then they show only on datasets where two risks nearly tie.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from genbound.engines.table.blocks.alphabet import Alphabet
from genbound.engines.table.blocks.block import Block
from genbound.engines.table.blocks.sources.source import Source
from genbound.engines.table.blocks.sums import Sum
from genbound.engines.table.blocks.uncertainty import Blurred, Uncertainty
from genbound.numerics import Floats
from genbound.numerics.logspace import log_of
from genbound.problems.posterior import Posterior

_LEVELS = 2e-11 * 10.0 ** np.arange(10)
"""Errors in a log-posterior, of which the first is too small to show in an exact figure."""
_SMALL_DOUBT = 1e-6
"""Exponents that are off by less than this move a posterior in proportion, but for a share of 1e-5."""
_WEIGHTLESS = -700


def _doubts(alphabet: Alphabet) -> Floats:
    algorithm = alphabet.problem.algorithm
    if algorithm.temperature is None:
        return np.zeros(1)
    return np.asarray(
        alphabet.doubt.max(axis=1) * algorithm.candidates(alphabet.problem) / algorithm.temperature
    )


def exponent_doubts(alphabet: Alphabet) -> Floats | None:
    """The most by which each hypothesis's exponent may be off; None where that is too little to follow."""
    doubts = _doubts(alphabet)
    return doubts if 2 * doubts.max() > _LEVELS[0] else None


def unfollowed_blur(alphabet: Alphabet) -> float:
    """How far a log-posterior may be off where that is too little to follow, yet may show in a maximum."""
    blur = 2 * float(_doubts(alphabet).max())
    return 0.0 if blur > _LEVELS[0] else blur


def weightless_blur(alphabet: Alphabet, log: Floats | float = _WEIGHTLESS) -> Floats:
    """How far ι may be off where a probability's `log` is too low for its blur to be followed; else 0.

    No mean can feel such a cell, but a ratio or a very high moment may.
    """
    doubts = exponent_doubts(alphabet)
    return np.where((log <= _WEIGHTLESS) & (log > -np.inf), 0.0 if doubts is None else 4 * doubts.max(), 0.0)


def shifted(block: Block, temperature: float, side: Literal[-1, 1]) -> Block:
    """Each P(w|s) at its least or its most: w's exponent off one way, and all others' the other."""

    def compute() -> Block:
        log, doubt = block.posterior.log, side * block.datasets.risk_doubts / temperature
        if np.abs(doubt).max() < _SMALL_DOUBT:
            return Block(block.datasets, block.log_mass, _to_first_order(block.posterior, doubt))
        own, rivals = log + doubt, log - doubt
        nothing = np.full((1, log.shape[1]), -np.inf)
        before = np.logaddexp.accumulate(np.vstack([nothing, rivals[:-1]]))
        after = np.logaddexp.accumulate(np.vstack([nothing, rivals[:0:-1]]))[::-1]
        moved = own - np.logaddexp(own, np.logaddexp(before, after))
        return Block(block.datasets, block.log_mass, Posterior(moved, np.exp(moved)))

    return block.shared(("shifted", side), compute)


def _to_first_order(posterior: Posterior, doubt: Floats) -> Posterior:
    """log P(w|s) moves by Σ P(v|s) (d_w + d_v) over the rivals v, with no logarithm to take.

    What is of second order is under five times the largest doubt, as a share of that, and is added on.
    """
    weighted = posterior.probability * doubt
    move = (doubt - 2 * weighted + weighted.sum(axis=0)) * (1 + 10 * _SMALL_DOUBT)
    return Posterior(np.minimum(posterior.log + move, 0), np.minimum(posterior.probability * (1 + move), 1))


def mean_blur(source: Source) -> float:
    """The mean total variation by which a posterior may be off, over a source of every dataset."""
    temperature = source.alphabet.problem.algorithm.temperature
    if temperature is None or exponent_doubts(source.alphabet) is None:
        return 0.0
    total = 0.0
    for block in source.blocks():
        least, most = (shifted(block, temperature, side).posterior.probability for side in (-1, 1))
        total += float(np.abs(most - least).sum(axis=0) @ block.mass) / 2
    return min(total, 1)


def entropy_margin(blur: float, alphabet: Alphabet) -> float:
    """How far that moves a difference of two mean entropies of W, by Fannes's inequality for each."""
    return 2 * blur * math.log(math.e * alphabet.hypotheses / blur) if blur else 0.0


@dataclass(frozen=True)
class MassBlurredBeyond(Sum):
    """For each level, the mass of the datasets on which a posterior of any weight may be off by more."""

    temperature: float

    def of(self, block: Block) -> Floats:
        least, most = (shifted(block, self.temperature, side).posterior.log for side in (-1, 1))
        errors = np.subtract(most, least, out=np.zeros_like(most), where=most > _WEIGHTLESS).max(axis=0)
        # A dataset whose mass underflows still decides the maxima and the high moments.
        masses: Floats = np.maximum(block.mass, 1e-300) @ (errors[:, None] > _LEVELS)
        return masses


def with_blur(uncertainty: Uncertainty, masses: Floats) -> Uncertainty:
    """Takes the level at which the error and the mass beyond it are together least."""
    masses = np.exp(uncertainty.log_mean(log_of(masses), 0.0, among=len(masses)).high)
    if masses[0] == 0:
        return uncertainty
    best = int((_LEVELS + masses).argmin())
    return Blurred(uncertainty, math.expm1(_LEVELS[best]), float(masses[best]))
