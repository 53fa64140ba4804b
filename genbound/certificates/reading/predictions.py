"""Losses from a column of true labels and a column of predictions for each model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from genbound.certificates.reading.declaration import ZERO_ONE
from genbound.tables.cells import is_missing, number_in
from genbound.tables.grid import Block, Grid

# Larger whole numbers can differ and still be the same float.
_LARGEST_EXACT = 2.0**53
# These mark a missing number, but are ordinary names of classes.
_ALSO_CLASSES = ("none", "-", "?", ".")


def class_in(cell: str) -> float | str:
    """What a cell predicts. Numbers go by value, so that 1, 1.0 and True agree, and text by its spelling."""
    number = number_in(cell)
    return number if abs(number) < _LARGEST_EXACT else cell


def losses_of_predictions(
    grid: Grid, label: str, models: Sequence[str], loss: str, asides: Sequence[str]
) -> Iterator[Block]:
    columns = [label, *models]
    if loss == ZERO_ONE:
        for block in grid.blocks((), columns, asides):
            classes = _numbered_classes(block, columns, grid)
            yield replace(block, values=(classes[:, 1:] != classes[:, :1]).astype(np.float64))
        return
    for block in grid.blocks(columns, asides=asides):
        # An overflow is a loss beyond any range, and is then refused or clipped.
        with np.errstate(over="ignore"):
            distances = np.abs(block.values[:, 1:] - block.values[:, :1])
            losses = distances if loss == "absolute" else distances**2
        yield replace(block, values=losses)


def _numbered_classes(block: Block, columns: Sequence[str], grid: Grid) -> np.ndarray:
    """Rows × `columns` of integers that are equal where the classes are."""
    numbers: dict[float | str, int] = {}
    numbered = []
    for column in columns:
        cells = block.texts[column]
        spellings = dict.fromkeys(cells, 0)
        for cell in spellings:
            if fault := _fault_in(cell):
                raise grid.fault(*fault, block.lines[cells.index(cell)], column)
            spellings[cell] = numbers.setdefault(class_in(cell), len(numbers))
        numbered.append(np.fromiter(map(spellings.__getitem__, cells), np.int64))
    return np.column_stack(numbered)


def _fault_in(cell: str) -> tuple[str, str] | None:
    """Two cells that are missing, or garbled, would match and count as a right answer."""
    if is_missing(cell) and cell.lower() not in _ALSO_CLASSES:
        cure = "Give every example a label, and a model that gave no answer a word that is no class."
        return f"{cell!r} marks a missing value" if cell else "the cell is empty", cure
    if "\ufffd" in cell:
        return f"{cell[:40]!r} is not UTF-8, so classes cannot be told apart", "Save the file as UTF-8."
    return None
