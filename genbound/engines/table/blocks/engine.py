"""The engine that answers every question by passes over one source of datasets."""

from dataclasses import replace
from typing import Any

from genbound.engines.budgets import Budgets
from genbound.engines.engine import NOT_COMPUTED, Ask, Offer, Progress, Questions
from genbound.engines.table.blocks.alphabet import Alphabet
from genbound.engines.table.blocks.context import FullSurvey
from genbound.engines.table.blocks.passes import Passes
from genbound.engines.table.blocks.plans.catalogue import has_plan
from genbound.engines.table.blocks.sources.source import Source
from genbound.engines.table.blocks.sources.types import Types
from genbound.engines.table.channels import PER_SAMPLE, per_sample_offer
from genbound.measures.answers import Answers, Refusal, Refused
from genbound.measures.questions import OverDatasets, Question, SampleDensities, SampleLaw, Value
from genbound.numerics.lazy import lazy
from genbound.results.report import Method
from genbound.settings import Settings

_USUAL_COST = 10
"""A source's work allows for all the built-in measures, which take about this many times its posteriors."""
_NEEDS_EVERY_DATASET = Refusal("its formula runs over every dataset, and they are not all visited here")


class BlockEngine:
    def __init__(
        self, source: type[Source], alphabet: Alphabet, budgets: Budgets, settings: Settings
    ) -> None:
        self.name = source.engine
        self._source_class = source
        self._alphabet = alphabet
        self._budgets = budgets
        self._settings = settings

    @lazy
    def _source(self) -> Source | Refusal:
        return self._source_class.of(self._alphabet, self._budgets, self._settings)

    @lazy
    def _usual(self) -> Offer:
        assert isinstance(self._source, Source), "it has not refused"
        return self._source.offer

    @lazy
    def _passes(self) -> Passes:
        assert isinstance(self._source, Source), "it has made an offer"
        return Passes(self._source, self._settings.workers)

    @property
    def method(self) -> Method:
        return self._passes.source.method

    def offer(self, question: Question[Any]) -> Offer | Refusal:
        if not has_plan(question):
            return NOT_COMPUTED
        if isinstance(self._source, Refusal):
            return self._source
        if (
            isinstance(question, OverDatasets)
            and question.reads_samples != "no"
            and not self._source.has_counts
        ):
            return NOT_COMPUTED
        return offer_for(question, self._alphabet, self._usual)

    def answer(self, questions: Questions, earlier: Ask, progress: Progress) -> Answers:
        try:
            return self._passes.answer(questions, earlier, progress)
        except Refused as reason:
            return Answers.refusing(questions, Refusal(str(reason)))


class Unmerged(BlockEngine):
    """Every type, for a formula that tells apart outcomes which the other engines have merged."""

    def __init__(self, merged: Alphabet, budgets: Budgets, settings: Settings) -> None:
        super().__init__(Types, merged, budgets, settings)
        self._is_needed = merged.is_merged

    def offer(self, question: Question[Any]) -> Offer | Refusal:
        if not (
            self._is_needed and isinstance(question, OverDatasets) and question.reads_samples == "outcomes"
        ):
            return NOT_COMPUTED
        if self._alphabet.is_merged:
            self._alphabet = Alphabet(self._alphabet.problem, merge=False)
        return super().offer(question)


def offer_for(question: Question[Any], alphabet: Alphabet, usual: Offer) -> Offer | Refusal:
    """The `usual` offer of passes over a source, unless the question takes more than those can give."""
    measure = question.measure if isinstance(question, Value) else None
    if isinstance(question, OverDatasets):
        if usual.kind == "confidence" or (usual.kind != "exact" and question.needs_every_dataset):
            return _NEEDS_EVERY_DATASET
        if question.reads_samples == "outcomes" and alphabet.is_merged:
            return NOT_COMPUTED
        return replace(usual, work=usual.work * max(1, question.cost / _USUAL_COST))
    if question == SampleDensities() and usual.kind == "confidence":
        return Refusal("it needs P(W | Z_i) exactly, and that could only be sampled here")
    if usual.kind != "exact":
        if question == FullSurvey():
            return NOT_COMPUTED
        if alphabet.is_ordered and (measure in PER_SAMPLE or question == SampleLaw()):
            return Refusal("sampling does not estimate per-sample measures where order matters")
    if measure is None:
        return usual
    return per_sample_offer(measure, alphabet.table, alphabet.n if alphabet.is_ordered else 1, usual)
