"""The `bounds` command."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument

from genbound.cli.completion import bound_names
from genbound.cli.messages import tell
from genbound.cli.options import OutputFlags

_COLUMNS = (
    "name",
    "family",
    "scenario",
    "formula",
    "assumptions",
    "source",
    "proved",
    "data_dependent",
    "side",
    "known_false",
)
_NOTATION = (
    "r(c) = sqrt(2σ²c/n). I is the mutual information, ι its density, D(S) = KL(P(W|S) ‖ P_W), M_m the "
    "density's m-th central moment, 𝓛 the maximal leakage and Δ the range of the loss. ψ± inverts the loss's "
    "cumulant generating function, and π is bound_prior. In a supersample, U_i picks from pair i, Λ_i is "
    "that pair's two losses, ΔΛ_i their difference, and CMI = I(W;U | the pairs). W₁ is the Wasserstein "
    "distance."
)
_OF_ONE = (
    "W is the hypothesis, P_W its law and S the dataset of n samples. ι = log P(W|S)/P_W(W) is the "
    "information density, and Δ the range of the loss. A bound that is not on average may fail with "
    "probability δ."
)


def _is_a_name(text: str) -> bool:
    """Unless a file has it, or it looks like a file's."""
    path = Path(text)
    looks_like_a_file = (
        text == "-" or len(path.parts) > 1 or path.suffix.lower() in (".yaml", ".yml", ".json")
    )
    return not looks_like_a_file and (os.path.isdir(text) or not os.path.exists(text))


def bounds(
    output: OutputFlags,
    source: Annotated[
        str | None,
        Argument(
            metavar="[NAME | SPEC]",
            help="One bound or family; or a spec, whose own bounds are listed too.",
            autocompletion=bound_names,
        ),
    ] = None,
) -> None:
    """List each bound: its formula, assumptions and source."""
    from genbound.bounds.registry import BUILT_IN, Registry
    from genbound.render.formats.sheet import CsvValue, Row, Sheet, Symbols
    from genbound.render.output import Output
    from genbound.render.views.formulas import meanings, statement_of
    from genbound.results.json import SCHEMA
    from genbound.results.report import KNOWN_FALSE, standing
    from genbound.spec import load

    name = source if source and _is_a_name(source) else None
    resolved = load(source).resolve() if source and not name else None
    registry = Registry(resolved.bounds if resolved else ())
    listed = registry.everything()
    if name:
        families = list(dict.fromkeys(bound.family for bound in listed if bound.family))
        is_family = name in families
        listed = registry.family(name) if is_family else registry.named([name], "NAME", also=families)
        listed.sort(key=lambda bound: bound.name != name)
    tell(registry.failures.values(), ())
    records: list[list[CsvValue]] = [
        [
            b.name,
            b.family,
            b.scenario,
            b.statement,
            b.assumptions,
            b.source,
            b.proved,
            b.data_dependent,
            b.side,
            b.name in KNOWN_FALSE,
        ]
        for b in listed
    ]

    def sheets() -> Iterator[Sheet]:
        rows = []
        for b in listed:
            marks = [
                b.scenario,
                *["upper side"] * (b.side == "upper"),
                *["data-dependent"] * b.data_dependent,
            ]
            marks += filter(None, [standing(b.name, proved=b.proved)])
            formula = Symbols(b.statement) if b is BUILT_IN.get(b.name) else b.statement
            facts = [("formula", statement_of(b) if name else formula)]
            facts += [("where" * (not at), line) for at, line in enumerate(meanings(b) if name else ())]
            facts += [("assumes", b.assumptions), ("source", b.source)]
            if b.family and output.output_format not in ("latex", "tabular"):
                facts.append(("command", f"genbound {b.family}"))
            lines = [Row([f"  {label}", text]) for label, text in facts if text]
            if output.output_format == "table":
                # A column of names would take a quarter of a terminal's width from every formula.
                yield Sheet(f"{b.name} · {', '.join(marks)}", (), "ll", lines)
            else:
                rows += [Row([b.name, ", ".join(marks)], "bold", starts_group=True), *lines]
        yield Sheet("", (), "ll", rows, [Symbols(_OF_ONE if name else _NOTATION)])

    entries = {str(record[0]): dict(zip(_COLUMNS[1:], record[1:], strict=True)) for record in records}
    tree = {"schema": SCHEMA, "bounds": entries, "notes": registry.failures}
    Output(output.output_format, output.get).write(tree, sheets(), _COLUMNS, records)
