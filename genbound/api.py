"""The library's entry point."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace

from numpy.typing import ArrayLike

from genbound.algorithms import ERM, AffineSGD, Constant, Gibbs, Kernel, NormalGibbs, Online, SampleMean
from genbound.analysis import Analysis, References, Request
from genbound.bounds import Bound
from genbound.bounds.registry import Registry
from genbound.measures import INFORMATION, exact_names
from genbound.measures.risks import GENERALIZATION_ERROR
from genbound.problems.protocol import LearningProblem, checked_problem
from genbound.results.deferred import DeferredFigures
from genbound.results.report import Figure, Report, warning_lines
from genbound.settings import Settings
from genbound.sides import Side
from genbound.spec import Resolved, Spec, formula_measures

_REPEATABLE = (ERM, Gibbs, Constant, Kernel, Online, SampleMean, NormalGibbs, AffineSGD)
"""The algorithms that call none of the user's code, which might give other answers another time."""


def analyze(
    problem: LearningProblem | Spec | Resolved,
    *,
    bounds: Iterable[str | Bound] | None = None,
    delta: float | None = None,
    m: float | None = None,
    alpha: float | None = None,
    side: Side | None = None,
    measures: Mapping[str, str] | None = None,
    identities: bool = False,
    beta: float = 1.0,
    reference: ArrayLike | None = None,
    reference_temperature: float | None = None,
    reference_prior: ArrayLike | None = None,
    engine: str = "auto",
    samples: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    left_out: float | None = None,
) -> Report:
    """The exact error, the information measures and `bounds` (names or Bounds; by default all there are).

    The keywords are the command line's flags. δ, m, α and the side override a spec's own, and `measures` are
    formulas by name, beside the spec's. Bad input raises InputError.
    A plugin that cannot be loaded is a warning, and a bound whose formula fails is null with the reason.
    """
    resolved = problem.resolve() if isinstance(problem, Spec) else problem
    subject: LearningProblem
    if isinstance(resolved, Resolved):
        subject, settings, registry = resolved.problem, resolved.settings, Registry(resolved.bounds)
    else:
        subject, settings, registry = checked_problem(resolved), Settings(), Registry()
    settings = replace(
        settings,
        delta=settings.delta if delta is None else delta,
        m=settings.m if m is None else m,
        alpha=settings.alpha if alpha is None else alpha,
        side=settings.side if side is None else side,
        engine=engine,
        samples=samples,
        seed=seed,
        workers=workers,
        left_out=left_out,
    )
    if bounds is None:
        chosen = registry.everything()
    else:
        wanted = [bounds] if isinstance(bounds, str) else bounds
        chosen = [b if isinstance(b, Bound) else registry.named([b], "bounds")[0] for b in wanted]
    for reason in registry.failures.values():
        warnings.warn(reason, stacklevel=2)
    references = References(beta, reference, reference_temperature, reference_prior) if identities else None
    request = Request.whole(chosen, references, by_name=bounds is not None)
    own = (resolved.measures if isinstance(resolved, Resolved) else {}) | formula_measures(
        measures or {}, registry.own
    )
    report = _report(subject, settings, replace(request, marginal=True, measures=own))
    for line in warning_lines([report.method]):
        warnings.warn(line, stacklevel=2)
    return report


def _report(problem: LearningProblem, settings: Settings, request: Request) -> Report:
    """Apart from the error, what no bound needs waits until it is read.

    It then comes from a new analysis, so that a report does not hold on to an engine's memory.
    """
    if type(problem.algorithm) not in _REPEATABLE:
        return Analysis(problem, settings).report(request)
    report = Analysis(problem, settings).report(
        replace(request, exact=[GENERALIZATION_ERROR.name], information=())
    )
    # The caller may go on to change the algorithm.
    kept = copy(problem)
    vars(kept)["algorithm"] = copy(problem.algorithm)

    def compute(names: Sequence[str]) -> Mapping[str, Figure]:
        found = Analysis(kept, settings).report(Request(exact=names, information=names))
        return {**found.exact, **found.information}

    return replace(
        report,
        exact=DeferredFigures(exact_names(problem.particular_measures()), report.exact, compute),
        information=DeferredFigures(INFORMATION, report.information, compute),
    )
