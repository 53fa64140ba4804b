"""The value of an Expression, from arrays that are all at hand."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from genbound.formula.evaluation import COMPARISONS
from genbound.measures.arrays import LOGARITHMS
from genbound.measures.typed import intervals, reductions
from genbound.measures.typed.expression import Expression, parts_of
from genbound.measures.typed.reductions import Weights
from genbound.numerics.span import Span

NEGLIGIBLE = 1e-130
"""Only a figure below this can show what it lost to underflow, whatever the size of the losses."""


class Arithmetic(NamedTuple):
    apply: Callable[..., Span]
    reduced: Callable[[str, Span, Weights], Span]
    merged: Callable[[str, Span, Span], Span]


ON_INTERVALS = Arithmetic(intervals.apply, reductions.reduced, reductions.merged)
AS_A_GUIDE = ON_INTERVALS._replace(apply=intervals.on_values)
"""Plain floats, with no allowance for rounding, for a search whose finds are confirmed afterwards."""


def evaluate(
    roots: Sequence[Expression],
    known: Mapping[Expression, Span],
    read: Callable[[str], Span],
    weights: Callable[[str], Weights] | None = None,
    arithmetic: Arithmetic = ON_INTERVALS,
) -> list[Span]:
    """`read` gives an array or a number by its name, and `weights` those of a reduction's `weighing`.

    A probability or a ratio of two is read as its logarithm, which does not underflow.
    """
    parts = parts_of(roots, known)
    uses = Counter([*roots, *(operand for part in parts for operand in part.operands)])
    found = dict(known)
    for part in parts:
        operands = [found[operand] for operand in part.operands]
        if part.number is not None:
            found[part] = intervals.of_number(part.number, is_rounded=arithmetic is not AS_A_GUIDE)
        elif part.is_read and part.name in LOGARITHMS:
            found[part] = arithmetic.apply("exp", read(LOGARITHMS[part.name]))
        elif part.is_read:
            found[part] = read(part.name)
        elif part.weighing:
            assert weights, "a reduction needs them"
            found[part] = arithmetic.reduced(part.name, operands[0], weights(part.weighing))
        elif (
            part.name in ("log", "xlogy")
            and part.operands[-1].name in LOGARITHMS
            and part.operands[-1] not in known
        ):
            log = read(LOGARITHMS[part.operands[-1].name])
            found[part] = log if part.name == "log" else arithmetic.apply("*", operands[0], log)
        elif part.name in COMPARISONS:
            found[part] = arithmetic.apply(part.name, *map(_as_compared, part.operands, operands))
        else:
            found[part] = arithmetic.apply(part.name, *operands)
        # An array is let go after its last use, so that a long formula needs no more memory than a short one.
        for operand in part.operands:
            uses[operand] -= 1
            if not uses[operand]:
                del found[operand]
    return [found[root] for root in roots]


def _as_compared(part: Expression, span: Span) -> Span:
    """A figure that is 0 but for a possible underflow compares as 0, so `empirical_risk == 0` is decided."""
    is_figure = part.is_read and not part.axes and span.value.size == 1
    return Span.of(0) if is_figure and span.value == 0 and max(-span.low, span.high) < NEGLIGIBLE else span
