"""A small table, read whole."""

import io
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from genbound.errors import InputError
from genbound.tables.grid import RowBlock
from genbound.tables.records import chunks
from genbound.tables.stream import STATISTICS, TableStream

_SPARE_LINES = 1000
_STRAY_INDEX = re.compile(r"|index|level_\d+|Unnamed: [\d.]+")


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    """The header's names, or "column 1", "column 2", … where there is no header."""
    row_names: tuple[str, ...] | None
    values: NDArray[np.float64]
    """Rows × columns, all finite."""
    notes: tuple[str, ...]
    """What was skipped, and how anything doubtful was read."""


def read_table(
    content: bytes, source: str, *, max_cells: int, max_bytes: int, header: bool | None = None
) -> Table:
    """Read a CSV file's bytes; `source` names it in errors.

    `header` says whether the first row holds names. Left as None it is judged from the table, and a row of
    numbers that could be either, such as 0, 0.5, 1, is an InputError.
    """
    if len(content) > max_bytes:
        raise InputError(f"the file is larger than {max_bytes:,} bytes", "Use a smaller table.", file=source)
    too_large = InputError(f"the table has over {max_cells:,} cells", "Use a smaller table.", file=source)
    # Counting lines refuses most such tables without parsing them.
    if (lines := content.count(b"\n") - _SPARE_LINES) > max_cells:
        raise too_large
    stream = TableStream(chunks(io.BytesIO(content), source), source, header)
    layout = stream.layout
    labels = layout.label_column
    remarks = [at for at in layout.columns if layout.is_remarks(at)]
    columns = [at for at in layout.columns if at != labels and at not in remarks]
    if not columns:
        raise InputError("the table has no columns of losses", "Add a column of numbers.", file=source)
    if lines * len(columns) > max_cells:
        raise too_large
    for at in columns:
        if _STRAY_INDEX.fullmatch(layout.names[at]):
            cure = "Delete the column if it is an index; otherwise give it a name of its own."
            raise InputError("this may be an index", cure, stream.key(at), source, layout.first_row_line - 1)
    blocks: list[RowBlock] = []
    cells = 0
    names = tuple(map(layout.name, columns))
    asides = [] if labels is None else [layout.name(labels)]
    for block in stream.blocks(names, asides=asides):
        blocks.append(block)
        cells += block.values.size
        if cells > max_cells:
            raise too_large
    if not blocks:
        raise InputError("the table has no rows of losses", "Add a line for each row.", file=source)
    notes = (*stream.notes, *(f"skipped {stream.key(at)}, which holds remarks" for at in remarks))
    if labels is not None:
        notes += (f"read {stream.key(labels)} as the rows' names, not as losses",)
    row_names = tuple(label for block in blocks for label in block.texts[asides[0]]) if asides else None
    if row_names and STATISTICS.fullmatch(row_names[-1]):
        notes += (f"read the last row, {row_names[-1]!r}, as losses; delete it if it sums up the others",)
    values = np.concatenate([block.values for block in blocks])
    values.flags.writeable = False
    return Table(names, row_names, values, notes)
