"""Equal rows of a table."""

import numpy as np

from genbound.numerics import Floats, Integers


def distinct_rows(table: Floats | Integers) -> tuple[Integers, Integers]:
    """The position of the first of each set of equal rows, and for every row which of those sets it is in.

    Rows are compared as bytes, since `np.unique(axis=0)` compares long ones a hundred times more slowly.
    """
    rows = np.ascontiguousarray(table + 0)  # Adding 0 turns −0.0 into 0.0.
    as_bytes = rows.view(np.dtype((np.void, rows[0].nbytes))).ravel()
    _, first, sets = np.unique(as_bytes, return_index=True, return_inverse=True)
    return first, sets.ravel()
