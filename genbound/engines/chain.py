"""The one scheduler: it alone decides which engine answers a question.

Each question goes to the surest offer that is within its budget, and among equally sure ones to the cheapest.
An exact offer that is quick is taken at once. If the engine refuses after all, or fails, the rule is applied
again to the others; if its answer is rough, to the others that offer as much. `--engine` leaves only that
engine, with sampling for what it cannot answer, and lifts its budget to the limit.
"""

import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, get_args

from genbound.engines.budgets import Budgets
from genbound.engines.engine import NOT_COMPUTED, Engine, Offer, Progress, Promise, Questions
from genbound.errors import EngineWarning, InputError
from genbound.measures.answers import Answers, Refusal
from genbound.measures.questions import Question, Value
from genbound.measures.risks import GENERALIZATION_ERROR
from genbound.results.report import Method

_ERROR = Value(GENERALIZATION_ERROR)
_PROMISES = get_args(Promise)
_LONG = 2
"""Work is announced if it is this many times the most that an exact engine may take unasked."""
_NOT_AN_ENGINES_FAULT = (InputError, MemoryError, Warning)
"""A warning is raised only where it was made an error, as the tests do to take the net away."""


class Bid(NamedTuple):
    engine: Engine
    offer: Offer

    @property
    def rank(self) -> tuple[int, float]:
        """The least is the best: the surest, and then the cheapest."""
        return _PROMISES.index(self.offer.kind), self.offer.work


@dataclass
class _Asked:
    """How one question has fared so far."""

    question: Question[Any]
    is_named: bool
    tried: list[Engine] = field(default_factory=list)
    rough: Promise | None = None
    """What was promised for the rough answer that it has, if it has one."""


class Chain:
    def __init__(self, engines: Sequence[Engine], budgets: Budgets, chosen: str = "auto") -> None:
        """`chosen` is the `--engine`."""
        self.engines = [e for e in engines if chosen == "auto" or e.name in (chosen, "sampling", None)]
        self._budgets = budgets
        self._chosen = chosen
        self._answered_by: dict[Question[Any], Engine] = {}
        self._leaned_on: dict[Engine, list[Engine]] = {engine: [] for engine in self.engines}
        self._failed: dict[Engine, Exception] = {}
        self._announced: set[Engine] = set()
        self.announce: Callable[[str], None] = lambda _: None
        """It is told of long work before that starts."""

    def check(self) -> None:
        """Raises InputError unless the chosen engine, or with `auto` any, offers to find the error."""
        engines = [engine for engine in self.engines if self._chosen in ("auto", engine.name)]
        found = self._best_bid(engines, _Asked(_ERROR, is_named=False))
        if not isinstance(found, Refusal):
            return
        if self._failed:
            raise next(iter(self._failed.values()))
        if found is NOT_COMPUTED:
            message = f"{self._chosen} works on a loss table, and this problem has none"
            raise InputError(message, "Use auto.", "engine")
        raise InputError(found.reason, found.cure, found.key)

    def answer(
        self, questions: Questions, progress: Progress = lambda _: None, named: Collection[Question[Any]] = ()
    ) -> Answers:
        """`named` are the questions of bounds that the user asked for by name, which may take more work."""
        return self._answer(self.engines, questions, progress, named)

    def promise(self, question: Question[Any]) -> Promise | None:
        """The kind of answer that the question would get, if any."""
        bid = self._best_bid(self.engines, _Asked(question, is_named=False))
        return bid.offer.kind if isinstance(bid, Bid) else None

    def _best_bid(self, engines: Sequence[Engine], asked: _Asked) -> Bid | Refusal:
        """The rule. Where nothing is on offer, it gives the reason of the last engine that had one."""
        bids: list[Bid] = []
        refusal = NOT_COMPUTED
        is_fatal = False
        for position, engine in enumerate(engines):
            offer = NOT_COMPUTED if engine in asked.tried else self._offer(engine, asked.question)
            if isinstance(offer, Refusal):
                refusal = refusal if offer is NOT_COMPUTED else offer
            elif offer.work > (budget := self._budget(engine, offer, asked)):
                refusal = _too_dear(offer, budget, self._budgets.limit)
                is_fatal |= offer.purpose == "essential"
            elif offer.needs is None or self._is_on_offer(engines[:position], offer.needs):
                bids.append(Bid(engine, offer))
                if offer.kind == "exact" and offer.work <= self._budgets.quick:
                    break
        if is_fatal and not bids:
            raise InputError(refusal.reason, refusal.cure, refusal.key)
        return min(bids, key=lambda bid: bid.rank, default=refusal)

    def _budget(self, engine: Engine, offer: Offer, asked: _Asked) -> float:
        budgets = self._budgets
        if offer.purpose == "extra":
            return budgets.limit if asked.is_named else budgets.extra
        if offer.purpose == "essential" or engine.name == self._chosen:
            return budgets.limit
        return budgets.effort if offer.purpose == "shortcut" else budgets.whole

    def _is_on_offer(self, engines: Sequence[Engine], question: Question[Any]) -> bool:
        return isinstance(self._best_bid(engines, _Asked(question, is_named=False)), Bid)

    def _answer(
        self, engines: Sequence[Engine], questions: Questions, progress: Progress, named: Collection[object]
    ) -> Answers:
        answers = Answers()
        waiting = [_Asked(question, question in named) for question in dict.fromkeys(questions)]
        while bids := self._next_bids(engines, waiting, answers):
            # An engine gets all its questions at once, since they share its passes over the datasets. The
            # best bidder goes first, so that what it refuses can join the questions of the next.
            engine = min((bid for _, bid in bids), key=lambda bid: bid.rank).engine
            own = [(asked, bid.offer) for asked, bid in bids if bid.engine is engine]
            waiting = [asked for asked, bid in bids if bid.engine is not engine]
            for asked, _ in own:
                asked.tried.append(engine)
            self._announce_if_long(engine, max((offer for _, offer in own), key=lambda offer: offer.work))
            found = self._run(engine, [asked for asked, _ in own], engines, progress)
            for asked, offer in own:
                if found.was_given(asked.question) or not asked.rough:
                    answers.copy(asked.question, found)
                    self._answered_by[asked.question] = engine
                if found.is_rough(asked.question):
                    asked.rough = offer.kind
                if found.is_rough(asked.question) or not found.was_given(asked.question):
                    waiting.append(asked)
        return answers

    def _announce_if_long(self, engine: Engine, offer: Offer) -> None:
        usual = self._budgets.whole
        if offer.work > _LONG * usual and engine not in self._announced:
            self._announced.add(engine)
            cure = offer.cure_within(usual)
            quicker = f" To be quicker, {cure[0].lower()}{cure[1:]}" if cure else ""
            self.announce(f"this may take long: {offer.task} is {offer.work:.2g} cells of work.{quicker}")

    def _next_bids(
        self, engines: Sequence[Engine], waiting: list[_Asked], answers: Answers
    ) -> list[tuple[_Asked, Bid]]:
        """For the questions that some engine will still take. The others keep what they were last told."""
        bids = []
        for asked in waiting:
            bid = self._best_bid(engines, asked)
            if isinstance(bid, Refusal):
                if asked.question not in answers:
                    answers.put(asked.question, bid)
            elif asked.rough in (None, bid.offer.kind):
                bids.append((asked, bid))
        return bids

    def _offer(self, engine: Engine, question: Question[Any]) -> Offer | Refusal:
        if engine not in self._failed:
            try:
                return engine.offer(question)
            except _NOT_AN_ENGINES_FAULT:
                raise
            except Exception as error:
                self._give_up(engine, error)
        return _failure(engine)

    def _run(
        self, engine: Engine, own: list[_Asked], engines: Sequence[Engine], progress: Progress
    ) -> Answers:
        """The net: a fault in an engine ends the run only if no other engine can stand in for it."""
        questions = [asked.question for asked in own]
        try:
            return engine.answer(questions, partial(self._ask_before, engine, progress), progress)
        except _NOT_AN_ENGINES_FAULT:
            raise
        except Exception as error:
            # An engine that asked an earlier one for help can do without it.
            is_only_helping = len(engines) < len(self.engines)
            if not (is_only_helping or any(isinstance(self._best_bid(engines, asked), Bid) for asked in own)):
                raise
            self._give_up(engine, error)
        return Answers.refusing(questions, _failure(engine))

    def _give_up(self, engine: Engine, error: Exception) -> None:
        self._failed[engine] = error
        warnings.warn(
            f"{_failure(engine).reason} with {type(error).__name__}: {error}. Others answer in its place, "
            "perhaps less surely. This is a fault in genbound; please report it.",
            EngineWarning,
            stacklevel=2,
        )

    def _ask_before(self, engine: Engine, progress: Progress, questions: Questions) -> Answers:
        answers = self._answer(self.engines[: self.engines.index(engine)], questions, progress, ())
        helpers = [self._answered_by[question] for question in questions if answers.was_given(question)]
        self._leaned_on[engine] = list(dict.fromkeys(self._leaned_on[engine] + helpers))
        return answers

    def method(self, questions: Questions, named: Collection[Question[Any]] = ()) -> Method:
        """How the questions were answered, or would be. The first one's engine leads."""
        return _joined(self._methods(questions, named) or self._methods([_ERROR], ()))

    def _methods(self, questions: Questions, named: Collection[Question[Any]]) -> list[Method]:
        used: list[Engine] = []
        for question in questions:
            if question in self._answered_by:
                used.append(self._answered_by[question])
            elif isinstance(bid := self._best_bid(self.engines, _Asked(question, question in named)), Bid):
                used.append(bid.engine)
        for engine in reversed(self.engines):
            used += self._leaned_on[engine] if engine in used else []
        # Engines of one name are ways to do one job, and the first speaks for them all.
        methods: dict[str, Method] = {}
        for engine in dict.fromkeys(used):
            if engine not in self._failed and (method := engine.method):
                methods.setdefault(method.engine, method)
        return list(methods.values())


def _failure(engine: Engine) -> Refusal:
    return Refusal(f"the engine {engine.name or type(engine).__name__} failed")


def _too_dear(offer: Offer, budget: float, limit: float) -> Refusal:
    work = f"{offer.work:.2g}" if offer.work < 1e300 else "over 1e+300"
    allowed = f"the limit of {limit:.0e}" if budget == limit else f"the {budget:.2g} that it is allowed"
    can_be_named = offer.purpose == "extra" and offer.work <= limit
    cure = "--only with its name allows more." if can_be_named else offer.cure_within(budget)
    return Refusal(f"{offer.task} takes {work} cells of work, past {allowed}", cure, offer.key)


def _joined(methods: list[Method]) -> Method:
    """The first engine's method, with the work and the memory of them all."""
    first, *others = methods
    for other in others:
        first = replace(
            first,
            work=first.work + other.work,
            megabytes=max(first.megabytes, other.megabytes),
            left_out=first.left_out or other.left_out,
            samples=first.samples or other.samples,
            seed=other.seed if first.seed is None else first.seed,
        )
    return replace(first, others=tuple(others))
