"""Which engine a question goes to."""

from dataclasses import dataclass, field

from genbound.engines.budgets import Budgets
from genbound.engines.chain import Chain
from genbound.engines.engine import NOT_COMPUTED, Offer
from genbound.measures.answers import Refusal
from genbound.measures.information import LAUTUM, MUTUAL
from genbound.measures.questions import Value
from genbound.results.report import Figure, Method

FIRST, SECOND = Value(MUTUAL), Value(LAUTUM)


@dataclass(eq=False)
class Scripted:
    name: str
    offers: dict
    reply: object = field(default_factory=lambda: Figure.exact(1))
    leans_on: tuple = ()
    asked: list = field(default_factory=list)

    @property
    def method(self):
        return Method(self.name, 1, "steps", 10, 100)

    def offer(self, question):
        return self.offers.get(question, NOT_COMPUTED)

    def answer(self, questions, earlier, progress):
        self.asked.append(list(questions))
        answers = earlier(self.leans_on)
        for question in questions:
            answers.put(question, self.reply)
        return answers


def test_the_surest_offer_wins_and_then_the_cheapest():
    sampled = Scripted("sampled", {FIRST: Offer("confidence", 1), SECOND: Offer("confidence", 1)})
    dear = Scripted("dear", {FIRST: Offer("exact", 100)})
    cheap = Scripted("cheap", {FIRST: Offer("exact", 10)})
    chain = Chain([sampled, dear, cheap], Budgets())
    chain.answer([FIRST, SECOND])
    assert (sampled.asked, dear.asked, cheap.asked) == ([[SECOND]], [], [[FIRST]])
    method = chain.method([FIRST, SECOND])
    assert (method.engine, [other.engine for other in method.others], method.work) == (
        "cheap",
        ["sampled"],
        20,
    )


def test_a_refused_question_joins_the_next_engines_own():
    unsure = Scripted("unsure", {FIRST: Offer("exact", 1)}, Refusal("it did not converge"))
    sampled = Scripted("sampled", {FIRST: Offer("confidence", 1), SECOND: Offer("confidence", 1)})
    chain = Chain([unsure, sampled], Budgets())
    assert chain.answer([FIRST, SECOND]).figure(FIRST).value == 1
    assert (sampled.asked, chain.method([FIRST]).engine) == ([[FIRST, SECOND]], "sampled")


def test_an_engines_own_reason_is_preferred():
    engines = [Scripted("one", {FIRST: Refusal("too many pairs")}), Scripted("other", {})]
    answers = Chain(engines, Budgets()).answer([FIRST, SECOND])
    assert (answers.figure(FIRST).reason, answers.figure(SECOND).reason) == (
        "too many pairs",
        NOT_COMPUTED.reason,
    )


def test_an_engine_that_was_leaned_on_is_listed():
    early = Scripted("early", {FIRST: Offer("exact", 1)})
    late = Scripted("late", {SECOND: Offer("confidence", 1)}, leans_on=(FIRST,))
    chain = Chain([early, late], Budgets())
    chain.answer([SECOND])
    assert [other.engine for other in chain.method([SECOND]).others] == ["early"]


def test_a_dear_extra_waits_to_be_named():
    chain = Chain([Scripted("dear", {FIRST: Offer("exact", 50, is_extra=True)})], Budgets(extra=10))
    assert "--only" in chain.answer([FIRST]).figure(FIRST).reason
    assert chain.answer([FIRST], named=[FIRST]).figure(FIRST).value == 1
