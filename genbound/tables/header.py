"""Whether a table's first row holds names or losses."""

import re
from collections.abc import Sequence
from itertools import pairwise

from genbound.errors import InputError
from genbound.tables.cells import is_missing, is_number, is_text, number_in
from genbound.tables.records import Record

_LABEL_NAME = re.compile(
    r"(?i:|#|unnamed: \d+(\.\d+)?|level_\d+|__index_level_\d+__|id|idx|index|uu?id|key|nr|no\.?|name|row"
    r"|example|sample|outcome|hypothesis|z|.*[ _.-](id|idx|index|number))|.*[a-z]I[Dd]"
)
_LONGEST_NUMERIC_NAME = 8


def is_label_name(name: str) -> bool:
    """Whether a column so headed usually identifies the rows, as pandas' unnamed index does."""
    return bool(_LABEL_NAME.fullmatch(name.strip()))


def is_header(first: Record, below: list[Record], only_it_is_quoted: bool, source: str, cure: str) -> bool:
    """Raises InputError, with `cure`, where the row could as well be either."""
    cells = [cell.strip() for cell in first.cells[: first.length]]
    # Text above a column of text is no sign of a header, unless it is the usual name of such a column.
    labelled = {at for at in range(len(cells)) if below and all(is_text(row.cell(at)) for row in below)}
    figures = [cell for at, cell in enumerate(cells) if at not in labelled]
    if not figures or any(map(is_text, figures)) or any(is_label_name(cells[at]) for at in labelled):
        return True
    if not cells[0]:
        # An empty corner is pandas' index unless the column repeats itself, as one of losses would.
        index = [row.cell(0) for row in below]
        if len(set(index)) == len(index) and len(set(cells)) == len(cells):
            return True
    if any(map(is_missing, figures)) or len(set(figures)) < len(figures):
        return False
    if only_it_is_quoted and not labelled:
        return True
    if not _could_be_names(figures):
        return False
    losses = [cell for row in below for cell in row.cells if is_number(cell)]
    if are_positions(figures) and losses:
        unlike_in_form = not any(cell.strip().isdigit() for cell in losses)
        unlike_in_size = len(figures) > 2 and all(0 <= number_in(cell) <= 1 for cell in losses)
        if unlike_in_form or unlike_in_size:
            return True
    shown = ", ".join(cells[:5]) + (", …" if len(cells) > 5 else "")
    raise InputError(f"the first row ({shown}) may hold column names or losses", cure, "", source, first.line)


def are_positions(cells: Sequence[str]) -> bool:
    """Whether these are the 0, 1, 2… that pandas writes for want of names, or R's 1, 2, 3…"""
    return any(list(cells) == [str(at + start) for at in range(len(cells))] for start in (0, 1))


def _could_be_names(cells: list[str]) -> bool:
    """Numbers that name columns are positions or a grid: short, and in order."""
    if len(cells) == 1 or cells == ["1", "0"]:
        return cells == ["0"]
    if any(len(cell) > _LONGEST_NUMERIC_NAME or cell.isalpha() for cell in cells):
        return False
    steps = [after - before for before, after in pairwise(map(number_in, cells))]
    return all(step > 0 for step in steps) or all(step < 0 for step in steps)
