"""The ready-made problems under `problem`, each of which stands for the data and the loss."""

from typing import NamedTuple

import numpy as np

from genbound.errors import InputError
from genbound.numerics import Floats
from genbound.problems.selection import MAX_MODELS, error_patterns
from genbound.spec.building.axes import Axis, named_axis
from genbound.spec.building.scope import Scope, checked_law, too_rare
from genbound.spec.faults import each, needed, together
from genbound.spec.limits import check_table_size
from genbound.spec.schema import model


class DataAndLoss(NamedTuple):
    """A problem without its sample size and algorithm."""

    outcomes: Axis
    hypotheses: Axis
    data: Floats
    loss: Floats
    error_rates: Floats | None = None
    """Those of independent models, whose patterns of errors are the outcomes."""


def build_family(family: model.FamilyForm, declared: Axis | None, scope: Scope) -> DataAndLoss:
    if family["kind"] == "model-selection":
        return _model_selection(family, declared, scope)
    assert family["kind"] == "thresholds", "the other kinds have no table"
    if declared:
        raise InputError("the thresholds are the hypotheses", "Remove this key.", "hypotheses")
    return _thresholds(family, scope)


def _thresholds(family: model.ThresholdsForm, scope: Scope) -> DataAndLoss:
    points, noise = together(
        lambda: scope.whole(family["points"], "problem.points", least=1),
        lambda: scope.probability(family.get("noise", "0"), "problem.noise"),
    )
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


def models_of(
    risks: model.RisksForm, count: str | None, key: str, declared: Axis | None, scope: Scope
) -> tuple[Axis, list[tuple[object, str]]]:
    """The models of a selection, and the text of each one's risk."""
    size = None if count is None else scope.whole(count, "problem.models", least=1)
    if size and size > MAX_MODELS:
        raise InputError(f"it is past the limit of {MAX_MODELS:,}", "Use fewer.", "problem.models")
    if isinstance(risks, dict):
        models = declared or named_axis("hypotheses", list(risks), key)
    elif isinstance(risks, list):
        models = declared or Axis("hypotheses", len(risks), key)
    elif declared or size:
        models = declared or Axis("hypotheses", needed(size), "problem.models")
    else:
        cure = "Add their number, as in models: 500, or give a list."
        raise InputError("one number does not say how many models there are", cure, key)
    if size not in (None, models.size):
        cure = "Remove this key: it is needed only beside one number."
        raise InputError(f"it is {size:,}, but {models.origin} gives {models.size:,}", cure, "problem.models")
    return models, models.arrange([risks] * models.size if isinstance(risks, str) else risks, key)


def _model_selection(family: model.ModelSelectionForm, declared: Axis | None, scope: Scope) -> DataAndLoss:
    key, rates = "problem.error_rates", family["error_rates"]
    models, cells = models_of(rates, family.get("models"), key, declared, scope)
    exact = each(
        lambda cell: scope.probability(cell[1], key if cell[1] is rates else f"{key}.{cell[0]}"), cells
    )
    chances = np.array([[float(1 - rate), float(rate)] for rate in exact])
    patterns, factors, loss = error_patterns(chances)
    data = factors.prod(axis=0)
    if (factors.all(axis=0) & (data == 0)).any():
        raise too_rare(key)
    outcomes = Axis("outcomes", len(patterns), "problem", patterns)
    return DataAndLoss(outcomes, models, checked_law(data, key), loss, chances[:, 1])
