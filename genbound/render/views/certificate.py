"""A certificate as a sentence with its comparisons beneath, as JSON and as CSV."""

import math
import sys
from collections.abc import Iterator
from dataclasses import asdict
from decimal import Decimal

from genbound.certificates.results import Certificate, Gate, Optimism, RiskBound, counted
from genbound.render.formats.sheet import Row, Sheet
from genbound.render.formats.text import Direction, number, printable
from genbound.render.output import Output
from genbound.results.json import SCHEMA

_CSV_FIELDS = (
    "method",
    "model",
    "n",
    "candidates",
    "errors",
    "empirical_risk",
    "kl",
    "confidence",
    "risk_bound",
)
_WHY_NULL = {
    "certificate.model": "no single named model is certified",
    "certificate.errors": "errors are counted only for one model with a 0-1 loss",
    "certificate.kl": "only the PAC-Bayes methods have one",
    "certificate.posterior": "only a PAC-Bayes method on a table has one",
    "certificate.prior_weight": "it is for one model under --prior",
    "certificate.posterior_samples": "--posterior-samples was not given",
    "gate": "--max-risk was not given",
    "optimism": "--optimism was not given",
}


def certificate_tree(certificate: Certificate) -> dict[str, object]:
    fields = asdict(certificate)
    fields["loss_range"] = list(certificate.loss_range)
    beside = {
        "comparison": {other.pop("method"): other for other in fields.pop("comparison")},
        "gate": fields.pop("gate"),
        "optimism": fields.pop("optimism"),
        "input": list(fields.pop("notes")),
        "warnings": list(fields.pop("warnings")),
    }
    values = {f"certificate.{name}": value for name, value in fields.items()} | beside
    notes = {path: reason for path, reason in _WHY_NULL.items() if values[path] is None}
    return {"schema": SCHEMA, "certificate": fields, **beside, "notes": notes}


def write_certificate(certificate: Certificate, output: Output) -> None:
    sheets = list(_beneath(certificate))
    if output.is_table and not sys.stdout.isatty():
        # Unwrapped, so that `head -1` and `grep` get the whole sentence.
        print(printable(sentence(certificate)), end="\n\n")
    else:
        sheets.insert(0, Sheet(sentence(certificate)))
    record = [getattr(certificate, name) for name in _CSV_FIELDS]
    output.write(certificate_tree(certificate), sheets, _CSV_FIELDS, [record])


def sentence(certificate: Certificate) -> str:
    c = certificate
    if c.errors is None:
        seen = f"mean loss {_risk(c, c.empirical_risk)} on {counted(c.n, 'example')}"
    else:
        seen = f"{counted(c.errors, 'error')} in {c.n:,}"
    if c.kl is not None:
        seen += f", KL {c.kl:.5g}"
    subject = "Gibbs posterior" if c.posterior else c.model
    risk = "true risk" if c.model or c.kl is None else "the posterior's mean true risk"
    # Decimals keep the confidence from being printed as 100% when δ is tiny.
    spent = Decimal(f"{1 - c.confidence:.12g}" if c.posterior_samples else repr(c.delta))
    confidence = f"{(100 - 100 * spent).normalize():f}%" if spent >= 1e-9 else f"1 − {spent:.3g}"
    allowances = [counted(c.candidates, "candidate")] if c.candidates > 1 else []
    if c.prior_weight is not None:
        allowances = [f"its prior weight of {c.prior_weight:.4g} among {counted(c.candidates, 'candidate')}"]
    if c.posterior_samples:
        allowances.append(f"an estimate from {counted(c.posterior_samples, 'sampled model')}")
    return (
        (f"{subject}: " if subject else "")
        + f"{seen}; {risk} at most {_risk(c, c.risk_bound, 'up')} with {confidence} confidence"
        + (f", allowing for {' and '.join(allowances)}" if allowances else "")
    )


def verdict(certificate: Certificate, gate: Gate) -> str:
    """Whether the gate passed, and what would pass if it did not."""
    c = certificate
    limit = f"{100 * gate.max_risk:.12g}%" if c.errors is not None else f"{gate.max_risk:.12g}"
    if gate.passed:
        return f"Passed: the certificate is within the limit of {limit}."
    if gate.passing_errors is not None:
        fewer = f"At most {counted(gate.passing_errors, 'error')} in {c.n:,} would pass."
    elif gate.passing_empirical_risk is not None:
        fewer = f"A mean loss of at most {_risk(c, gate.passing_empirical_risk, 'down')} would pass."
    else:
        fewer = f"No result on {counted(c.n, 'row')} could pass."
    rate = "mean loss" if c.errors is None else "error rate"
    if gate.passing_rows is None:
        more = f"More rows would not help at this {rate}."
    else:
        more = f"At this {rate}, a fresh set of about {gate.passing_rows:,} rows would pass."
    return f"Failed: the certificate is above the limit of {limit}. {fewer} {more}"


def _beneath(certificate: Certificate) -> Iterator[Sheet]:
    c = certificate
    if c.gate:
        yield Sheet(notes=[verdict(c, c.gate)])
    yield Sheet(notes=[" ".join(_assumptions(c))])
    yield Sheet(
        "For comparison only: taking the least of these would cost confidence",
        ("method", "risk at most", "mean loss", "of" if c.model or c.posterior else ""),
        "lrrl",
        [
            Row((other.method, _risk(c, other.risk_bound, "up"), _risk(c, other.empirical_risk), _of(other)))
            for other in c.comparison
        ],
    )
    if c.optimism:
        yield Sheet("Optimism: an estimate, not a guarantee", notes=[_optimism(c, c.optimism)])


def _assumptions(c: Certificate) -> Iterator[str]:
    low, high = c.loss_range
    if c.risk_bound >= high:
        yield "The certificate is vacuous: no loss is larger."
    yield f"Method: {c.method}. It assumes i.i.d. examples, losses in [{low:.15g}, {high:.15g}],"
    if c.kl is not None and not (c.model or c.posterior):
        yield "and a prior that was fixed without seeing these examples."
    elif c.candidates == 1:
        yield "and one model that was not trained, tuned or chosen on these examples."
        yield "If you tried others on them, give --candidates."
    else:
        yield "and candidates that were not trained or tuned on these examples."
        yield "Those that you tried and discarded count too."


def _of(bound: RiskBound) -> str:
    return f"the best Gibbs posterior, KL {bound.kl:.3g}" if bound.posterior else bound.model or ""


def _optimism(c: Certificate, optimism: Optimism) -> str:
    size, error = optimism.value, optimism.standard_error
    amount = (
        f"{size:.2g} ± {error:.1g}" if c.errors is None else f"{100 * size:.2g} ± {100 * error:.1g} points"
    )
    return (
        f"Taking the rows as the population, the lowest mean loss understates its model's risk by {amount}, "
        f"and {optimism.model} wins again in {100 * optimism.wins_again:.1f} ± "
        f"{100 * optimism.wins_again_standard_error:.1f}% of {optimism.resamples:,} resamples. Each ± is one "
        "standard error of the resampling alone; other rows would give other figures."
    )


def _risk(c: Certificate, value: float, direction: Direction = "nearest") -> str:
    if c.errors is not None:
        return number(100 * value, 3, direction) + "%"
    low, high = c.loss_range
    # A narrow range far from 0 needs more digits to say as much.
    return number(value, 4 + max(0, round(math.log10(max(-low, high) / (high - low)))), direction)
