"""The ready-made problems under `problem`, each of which stands for the data and the loss."""

from typing import NamedTuple

import numpy as np

from genbound.errors import InputError
from genbound.numerics import Floats
from genbound.spec.building.axes import Axis, named_axis
from genbound.spec.building.scope import Scope, checked_law, too_rare
from genbound.spec.faults import Faults, each, needed
from genbound.spec.limits import check_table_size
from genbound.spec.schema import model


class DataAndLoss(NamedTuple):
    """A problem without its sample size and algorithm."""

    outcomes: Axis
    hypotheses: Axis
    data: Floats
    loss: Floats


def build_family(family: model.FamilyForm, declared: Axis | None, scope: Scope) -> DataAndLoss:
    if family["kind"] == "model-selection":
        return _model_selection(family["error_rates"], declared, scope)
    if declared:
        raise InputError("the thresholds are the hypotheses", "Remove this key.", "hypotheses")
    return _thresholds(family, scope)


def _thresholds(family: model.ThresholdsForm, scope: Scope) -> DataAndLoss:
    faults = Faults()
    count = faults.attempt(lambda: scope.whole(family["points"], "problem.points", least=1))
    flip = faults.attempt(lambda: scope.probability(family.get("noise", "0"), "problem.noise"))
    faults.raise_any()
    points, noise = needed(count), needed(flip)
    check_table_size(points + 1, 2 * points, "problem.points")
    x, label = np.repeat(np.arange(1, points + 1), 2), np.tile([0, 1], points)
    data = np.where(label == (2 * x > points), float((1 - noise) / points), float(noise / points))
    loss = (x > np.arange(points + 1)[:, None]) != label
    names = tuple(f"x{at}y{y}" for at, y in zip(x, label, strict=True))
    thresholds = tuple(map(str, range(points + 1)))
    return DataAndLoss(
        Axis("outcomes", len(names), "problem", names),
        Axis("hypotheses", len(thresholds), "problem", thresholds),
        checked_law(data, "problem.noise"),
        loss.astype(np.float64),
    )


def _model_selection(rates: model.RowForm, declared: Axis | None, scope: Scope) -> DataAndLoss:
    key = "problem.error_rates"
    check_table_size(len(rates), 2 ** len(rates), key)
    models = declared or (
        named_axis("hypotheses", list(rates), key)
        if isinstance(rates, dict)
        else Axis("hypotheses", len(rates), key)
    )
    exact = each(lambda cell: scope.probability(cell[1], f"{key}.{cell[0]}"), models.arrange(rates, key))
    errs = np.arange(2**models.size) >> np.arange(models.size)[::-1, None] & 1
    factors = np.take_along_axis(np.array([[float(1 - rate), float(rate)] for rate in exact]), errs, axis=1)
    data = factors.prod(axis=0)
    if (factors.all(axis=0) & (data == 0)).any():
        raise too_rare(key)
    patterns = tuple(f"{pattern:0{models.size}b}" for pattern in range(len(data)))
    outcomes = Axis("outcomes", len(patterns), "problem", patterns)
    return DataAndLoss(outcomes, models, checked_law(data, key), errs.astype(np.float64))
