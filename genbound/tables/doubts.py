"""What a table to learn from leaves open, until `ignore`, `keep` or `text` declares it.

A file's reader and the library's `Dataset` ask the same questions, of the cells as text.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from genbound.errors import InputError, suggestion
from genbound.tables.cells import is_number, is_text, loosely, meaning, number_in

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+|#")
_INDEX = re.compile(r"|Unnamed: [\d.]+|__index_level_\d+__|rownames|\.\.\.1")
"""How pandas and R head the rows' numbers."""
# These three match a heading's words, in lower case with a space between them.
_ID = re.compile(r"(.* )?(id|uid|uuid|guid|identifier|idx)( .*)?|#|index|level \d+|row")
_ID_UNLESS_MEASURED = re.compile(r"key|nr|no|name|example|sample|.* (index|number)")
"""A "mass index" has fractions."""
_ID_IF_SELDOM_REPEATED = re.compile(r".*((?<!pa)id|num|number|nbr| no| nr| key|#|serial)")
"""Such as userid and S.No, but also education-num."""
_NEARLY_ALL = 0.9

Role = Literal["id", "in doubt", "feature"]


class Doubt(NamedTuple):
    row: int
    message: str
    cure: str


def column_named(name: str, names: Sequence[str], table: str, key: str, advice: str = "") -> str:
    """The column's own spelling. Capitals and spaces may differ, if that leaves only one."""
    if name in names:
        return name
    alike = [each for each in names if each.casefold().split() == name.casefold().split()]
    if len(alike) == 1:
        return alike[0]
    raise InputError(f"{table} has no column {name!r}", f"{suggestion(name, names)} {advice}".strip(), key)


def refuse_both(ignored: Iterable[str], kept: Iterable[str]) -> None:
    if both := sorted(set(ignored) & set(kept)):
        raise InputError(f"{both[0]!r} is under ignore too", "Keep one of the two.", "problem.keep")


def role_of(heading: str, column: Iterable[str]) -> Role:
    """A column is an id if it is headed like one and its cells all differ. The heading alone is a doubt."""
    if _INDEX.fullmatch(heading):
        return "id"
    words = " ".join(_WORDS.findall(heading)).lower()
    if not any(form.fullmatch(words) for form in (_ID, _ID_UNLESS_MEASURED, _ID_IF_SELDOM_REPEATED)):
        return "feature"
    cells = list(column)
    distinct = set(cells)
    if any(number_in(cell) % 1 > 0 for cell in distinct):
        return "in doubt" if _ID.fullmatch(words) else "feature"
    if _ID.fullmatch(words) or _ID_UNLESS_MEASURED.fullmatch(words):
        return "id" if len(distinct) == len(cells) else "in doubt"
    return "in doubt" if len(distinct) > _NEARLY_ALL * len(cells) else "feature"


def possible_id(name: str) -> InputError:
    return InputError(
        f"the column {name!r} may be an id, which in a sorted table gives the label away",
        "List it under ignore, or under keep if it is a feature. If several rows are of one subject, "
        "held-out rows are not new: leave one row for each.",
        "problem.ignore",
    )


def stray_word(name: str, cells: Sequence[str]) -> Doubt | None:
    """The first word of a column in which most rows, or most of the distinct values, are numbers."""
    counts = Counter(cells)
    words = {cell: count for cell, count in counts.items() if is_text(cell)}
    numbers = [count for cell, count in counts.items() if is_number(cell)]
    if not words or (sum(numbers) <= sum(words.values()) and len(numbers) <= len(words)):
        return None
    word = next(iter(words))
    cure = f"Write a number or a gap (NA) in its place or, if the column is text, list {name!r} under text."
    return Doubt(cells.index(word), f"{word[:40]!r} is a word in a column of numbers", cure)


def twin_class(name: str, cells: Sequence[str]) -> Doubt | None:
    """The first class that is an earlier one but for capitals, spaces, a full stop or a number's form."""
    spellings: dict[float | str, str] = {}
    for cell in dict.fromkeys(cells):
        if (twin := spellings.setdefault(meaning(loosely(cell)), cell)) != cell:
            cure = f"Spell it one way, or list {name!r} under text if they are two."
            return Doubt(cells.index(cell), f"{twin[:40]!r} and {cell[:40]!r} may be one class", cure)
    return None
