"""Numbers and distributions as they are typed on a command line."""

from collections.abc import Sequence
from dataclasses import replace

from genbound.errors import InputError
from genbound.numerics import Floats
from genbound.spec.building.axes import Axis
from genbound.spec.building.scope import Scope


def read_number(text: str, key: str, *, allow_infinite: bool = False) -> float:
    """A number or a formula without names, such as 1e-3, 5% or 1/3. `key` names it in errors."""
    return Scope({}).number(text, key, allow_infinite=allow_infinite)


def read_whole(text: str, key: str) -> int:
    return Scope({}).whole(text, key)


def read_distribution(text: str, names: Sequence[str], key: str) -> Floats:
    """Probabilities of the outcomes `names`, from `0.2,0.8`, `[1/3, 2/3]`, `uniform` or `a=0.2,b=0.8`."""
    outcomes = Axis("outcomes", len(names), "the problem", tuple(names))
    if (text := text.strip()).lower() == "uniform":
        return outcomes.law("uniform", key, Scope({}))
    entries = _entries(text[1:-1] if text[:1] + text[-1:] in ("[]", "{}") else text)
    pairs = [entry.rpartition("=" if "=" in entry else ":") for entry in entries]
    named = {name.strip().strip("\"'"): value.strip() for name, mark, value in pairs if mark}
    if named and len(named) < len(entries):
        raise InputError("an entry has no name, or a name is repeated", "Name each once: a=0.2,b=0.8.", key)
    try:
        return outcomes.law(named or entries, key, Scope({}))
    except InputError as error:
        raise InputError.of(replace(fault, key=key) for fault in error.faults) from None


def _entries(text: str) -> list[str]:
    """The text split at its commas, except those inside parentheses."""
    entries: list[list[str]] = []
    depth = 0
    for piece in text.split(","):
        if depth <= 0:
            entries.append([])
        entries[-1].append(piece)
        depth += piece.count("(") - piece.count(")")
    return [",".join(pieces).strip() for pieces in entries]
