"""Running sums."""

import numpy as np

from genbound.numerics import Floats


def totals_before(increments: Floats) -> Floats:
    """Running totals along each row that leave out each entry itself."""
    totals = np.zeros_like(increments)
    np.cumsum(increments[:, :-1], axis=1, out=totals[:, 1:])
    return totals
