"""What a worker does: from a spec and the overrides of a few points to their reports."""

import hashlib
import pickle
import threading
import traceback
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from genbound.analysis import Analysis, Request
from genbound.bounds.registry import Registry
from genbound.errors import InputError, PluginError
from genbound.measures import exact_names
from genbound.problems.protocol import LearningProblem
from genbound.results.report import Method, Report
from genbound.settings import Settings
from genbound.spec import Resolved, Spec
from genbound.studies.sweep.shown import with_paths

Overrides = Mapping[str, object]

BATCH = 8
"""The points that share passes hold their histograms in memory together, and are lost together in a kill."""


class InternalError(RuntimeError):
    """The traceback of an unforeseen error, as text: the error itself may not survive pickling."""


class PreparedPoint:
    def __init__(self, problem: LearningProblem, settings: Settings, request: Request) -> None:
        self.job = settings, request
        self._problem, self._digest = problem, digest_of(problem)

    @cached_property
    def analysis(self) -> Analysis:
        return Analysis(self._problem, self.job[0])

    @cached_property
    def method(self) -> Method:
        """As it is foreseen, whether or not the `analysis` has begun."""
        return Analysis(self._problem, self.job[0]).plan(self.job[1])

    def may_share_with(self, other: "PreparedPoint") -> bool:
        """Whether one analysis serves both without a digit changing.

        The methods must agree too, because a small δ makes the typical engine visit more datasets.
        """
        return self._digest == other._digest and self.method == other.method


class _Memory(threading.local):
    """Each worker's last analysis, which its next batch takes up if the problem is the same."""

    last: PreparedPoint | None = None


_memory = _Memory()


@dataclass(frozen=True)
class Study:
    """All that points have in common. Bounds go by name, since their formulas cannot be pickled."""

    spec: Spec
    overrides: Overrides
    settings: Settings
    """δ, m, α and the side are not read: each point has its own."""
    bounds: Sequence[str] = ()
    whole: bool = True
    """Whether to report every measure, rather than those that the bounds need."""
    for_tables: Collection[str] | None = None
    """If nothing but tables and plots is made: the bounds that they show only as the tightest."""
    shown: Sequence[str] = ()
    """Paths of the JSON that are wanted besides."""
    only_shown: bool = False
    """Whether nothing else is."""
    unlisted: Sequence[str] = ()
    """Measures that the earlier points of a resumed file do not have."""

    def resolve(self, point: Overrides) -> Resolved:
        return self.spec.resolve({**self.overrides, **point})

    def prepare(self, point: Overrides) -> PreparedPoint:
        resolved = self.resolve(point)
        own = resolved.settings
        settings = replace(self.settings, delta=own.delta, m=own.m, alpha=own.alpha, side=own.side)
        bounds = Registry(resolved.bounds).named(self.bounds)
        if not self.whole:
            request = Request(bounds, by_name=True)
        elif self.for_tables is None:
            request = Request.whole(bounds)
        else:
            request = Request(bounds, exact_names(), if_tightest=self.for_tables)
        request = replace(request, measures=resolved.measures, unlisted=self.unlisted)
        if self.shown:
            request = with_paths(Request() if self.only_shown else request, self.shown, resolved)
        return PreparedPoint(resolved.problem, settings, request)


def digest_of(problem: LearningProblem) -> bytes:
    """Equal digests mean equal problems. The converse may fail, which costs only time."""
    return hashlib.sha256(pickle.dumps(problem)).digest()


def _sharing(points: Iterable[PreparedPoint]) -> Iterator[list[PreparedPoint]]:
    """Runs of neighbours that one analysis serves."""
    alike: list[PreparedPoint] = []
    for point in points:
        if alike and (len(alike) == BATCH or not point.may_share_with(alike[0])):
            yield alike
            alike = []
        alike.append(point)
    yield alike


def evaluate(study: Study, points: Sequence[Overrides]) -> list[Report]:
    reports: list[Report] = []
    try:
        for alike in _sharing(map(study.prepare, points)):
            shared = _memory.last if _memory.last and _memory.last.may_share_with(alike[0]) else alike[0]
            # An analysis that an error cuts short is not kept.
            _memory.last = None
            reports += shared.analysis.reports([point.job for point in alike])
            _memory.last = shared
    except (InputError, PluginError, MemoryError):
        raise
    except (Exception, SystemExit):
        raise InternalError(traceback.format_exc()) from None
    return reports
