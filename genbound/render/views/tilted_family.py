"""The worst-case data of a problem that has no table, by their parameters."""

from typing import Any

from genbound.identities.tilted_families import TiltedFamily
from genbound.notation.numbers import number
from genbound.render.formats.sheet import CsvValue, Row, Sheet, Symbols
from genbound.render.output import Output
from genbound.results.json import SCHEMA

_FIGURES = {
    "beta": "β",
    "reference_risk": "risk under P_Z",
    "risk": "risk under T",
    "divergence": "KL(T‖P_Z)",
}
_MOST_ROWS = 50


def write_tilted_family(name: str, family: TiltedFamily, radius: float | None, output: Output) -> None:
    columns: dict[str, list[Any]] = {key: getattr(family, key).tolist() for key in _FIGURES}
    columns |= {f"distribution.{key}": values.tolist() for key, values in family.parameters.items()}
    absent = list(columns)[2:] if family.absence else []
    columns |= {key: [None] * len(family.hypotheses) for key in absent}
    rows = dict(zip(family.hypotheses, zip(*columns.values(), strict=True), strict=True))
    hypotheses = {
        w: {
            **dict(zip(_FIGURES, row, strict=False)),
            "distribution": dict(zip(family.parameters, row[4:], strict=True)),
        }
        for w, row in rows.items()
    }
    notes = {f"hypotheses.{w}.{key}": family.absence for w in rows for key in absent}
    tree = {
        "schema": SCHEMA,
        "name": name,
        "radius": radius,
        "hypotheses": hypotheses,
        "intervals": {},
        "notes": notes,
    }
    records: list[list[CsvValue]] = [
        [name, w, *pair] for w, row in rows.items() for pair in zip(columns, row, strict=True)
    ]
    output.write(tree, [_sheet(name, family, rows, radius)], ("spec", "hypothesis", "name", "value"), records)


def _sheet(name: str, family: TiltedFamily, rows: dict[str, tuple[Any, ...]], radius: float | None) -> Sheet:
    at = f"β = {family.beta[0]:g}" if radius is None else f"KL radius {radius:g}"
    title = f"{name} · worst-case data at {at}"
    notes: list[str] = [
        Symbols(
            "T(z) ∝ P_Z(z) exp(ℓ(w,z)/β) has the highest risk of all data distributions "
            "that are as near to P_Z."
        )
    ]
    if family.absence:
        return Sheet(
            title, notes=[*notes, f"But {family.absence}."], hints=["Give a larger --beta, or --radius."]
        )
    notes.append(family.description)
    alike: dict[tuple[Any, ...], list[str]] = {}
    for w, row in rows.items():
        alike.setdefault(row, []).append(w)
    lines = [
        Row([first + (f" and {len(rest):,} alike" if rest else ""), *map(number, row)])
        for row, (first, *rest) in list(alike.items())[:_MOST_ROWS]
    ]
    header = [
        "hypothesis",
        *map(Symbols, _FIGURES.values()),
        *(f"T's {key.replace('_', ' ')}" for key in family.parameters),
    ]
    hints = (
        [f"--format csv gives the other {len(alike) - _MOST_ROWS:,} rows."] if len(alike) > _MOST_ROWS else []
    )
    return Sheet(title, header, "l" + "r" * (len(header) - 1), lines, notes, hints)
