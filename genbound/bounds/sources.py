"""What several built-in bounds share."""

from functools import partial

from genbound.bounds.bound import Bound

HD = "Hellström and Durisi (ISIT 2020)"
SUB_GAUSSIAN = "every hypothesis's loss is σ-sub-Gaussian"
BOUNDED = "the loss has range Δ"
FINITE_CGF = "the loss's cumulant generating function ψ is finite near 0"
PROVED_HERE = "proved in genbound's docs/proofs.md"

built_in = partial(Bound, proved=True, increasing=True, assumptions=SUB_GAUSSIAN)
"""A bound that is all of these, unless it says otherwise."""
