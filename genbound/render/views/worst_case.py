"""Worst-case data distributions, and Lemma 2's terms."""

from collections.abc import Iterator, Sequence

from genbound.identities.worst_case import WorstCase
from genbound.notation.cells import cell, plain
from genbound.notation.numbers import number
from genbound.problems.finite import Problem
from genbound.render.formats.sheet import CsvValue, Row, Sheet, Symbols
from genbound.render.output import Output
from genbound.render.views.figures import reasons
from genbound.results.json import SCHEMA, Ledger

_TERMS = {
    "p2_to_worst": "KL(P2‖T)",
    "p1_to_worst": "−KL(P1‖T)",
    "p2_to_reference": "−KL(P2‖P_S)",
    "p1_to_reference": "KL(P1‖P_S)",
}
_FIGURES = ("beta", "reference_risk", "risk", "divergence")


def write_worst_cases(
    problem: Problem, cases: Sequence[WorstCase], radius: float | None, output: Output
) -> None:
    ledger, hypotheses = Ledger(), {}
    records: list[list[CsvValue]] = []
    for case in cases:
        figures = {name: getattr(case, name) for name in _FIGURES}
        law = dict(zip(problem.outcomes, case.distribution, strict=True))
        hypotheses[case.hypothesis] = {**figures, "distribution": law}
        figures |= {f"distribution.{outcome}": probability for outcome, probability in law.items()}
        if case.lemma:
            lemma = ledger.identity(f"hypotheses.{case.hypothesis}.lemma_2", case.lemma)
            hypotheses[case.hypothesis] |= {"gap": case.gap, "lemma_2": lemma}
            figures |= {"gap": case.gap, "lemma_2": lemma["value"], **lemma["terms"]}
        records += [[problem.name, case.hypothesis, name, value] for name, value in figures.items()]
    tree = {"schema": SCHEMA, "name": problem.name, "radius": radius, "hypotheses": hypotheses}
    tree |= {"intervals": ledger.intervals, "notes": ledger.notes}
    output.write(tree, _sheets(problem, cases, radius), ("spec", "hypothesis", "name", "value"), records)


def _sheets(problem: Problem, cases: Sequence[WorstCase], radius: float | None) -> Iterator[Sheet]:
    at = f"β = {cases[0].beta:g}" if radius is None else f"KL radius {radius:g}"
    notes: list[str] = [
        Symbols(
            "T(z) ∝ P_S(z) exp(ℓ(w,z)/β) has the highest risk of all data distributions "
            "that are as near to the reference P_S."
        )
    ]
    if any(case.beta == 0 for case in cases):
        notes.append("β = 0: the radius is past the largest useful one, so T is the worst outcome.")
    rows = [
        Row(
            [
                case.hypothesis,
                number(case.beta),
                *(plain(risk, scale=problem.largest_loss) for risk in (case.reference_risk, case.risk)),
                plain(case.divergence, scale=1),
            ]
        )
        for case in cases
    ]
    header = ["hypothesis", "β", *map(Symbols, ("risk under P_S", "risk under T", "KL(T‖P_S)"))]
    yield Sheet(f"{problem.name} · worst-case data at {at}", header, "lrrrr", rows, notes)
    rows = [Row([case.hypothesis, *map(number, case.distribution)]) for case in cases]
    yield Sheet(
        "T, a column per outcome", ["hypothesis", *problem.outcomes], "l" + "r" * len(problem.outcomes), rows
    )
    if lemmas := [(case, case.lemma) for case in cases if case.lemma]:
        rows = [
            Row(
                [
                    case.hypothesis,
                    *(cell(lemma.terms[key], scale=case.beta) if lemma.terms else "n/a" for key in _TERMS),
                    cell(lemma.figure, scale=case.beta),
                    plain(case.gap or 0.0, scale=problem.largest_loss),
                ]
            )
            for case, lemma in lemmas
        ]
        why = reasons((case.hypothesis, lemma.figure) for case, lemma in lemmas)
        title = "The gap R(P1) − R(P2) as four terms, each times β"
        yield Sheet(title, ["hypothesis", *map(Symbols, _TERMS.values()), "sum", "gap"], "lrrrrrr", rows, why)
