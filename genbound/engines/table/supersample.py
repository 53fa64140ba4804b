"""The full conditional mutual information, CMI = I(W; U | the pairs), by enumerating supersamples.

Given the pairs, the law of W is the mean of the posterior over every way to pick from them. Hide the picks
one pair at a time. Each step averages two laws, and by the chain rule it adds their Jensen–Shannon
divergence to the information. So a supersample costs one such step rather than 2^n posteriors, no term is
negative, and nothing cancels. A pair of equal outcomes hides nothing, and counts as a plain sample.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from genbound.engines.budgets import Budgets
from genbound.engines.engine import NOT_COMPUTED, Ask, Offer, Progress, Questions
from genbound.engines.table.blocks.alphabet import Alphabet
from genbound.engines.table.blocks.blur import entropy_margin, mean_blur
from genbound.engines.table.blocks.sources.every import every_dataset
from genbound.engines.table.blocks.sources.source import Source
from genbound.measures.answers import Answers, Refusal
from genbound.measures.questions import Question, Value
from genbound.measures.supersample import CONDITIONAL_MUTUAL
from genbound.numerics import Floats, Integers
from genbound.numerics.divergence import POSTERIOR_ROUNDING, js_terms, rounding_of_divergence
from genbound.numerics.lazy import lazy
from genbound.results.report import Figure, Method

_QUESTION = Value(CONDITIONAL_MUTUAL)
_MOST_HELD_CELLS = 1.5e7
_STEP_WORK = 2000
_CHUNK = 1 << 16


def supersample_digits(n: int, outcomes: int, *, ordered: bool = False) -> float:
    """log₁₀ of the number of supersamples that differ: sequences of unordered pairs, or their counts."""
    kinds = outcomes * (outcomes + 1) // 2
    if ordered:
        return n * math.log10(kinds)
    return (math.lgamma(n + kinds) - math.lgamma(n + 1) - math.lgamma(kinds)) / math.log(10)


class Supersample:
    name = None

    def __init__(self, alphabet: Alphabet, budgets: Budgets) -> None:
        self._alphabet, self._budgets = alphabet, budgets
        self._is_ordered = alphabet.is_ordered
        self._digits = supersample_digits(alphabet.n, alphabet.size, ordered=self._is_ordered)
        self._found: Figure | None = None

    @lazy
    def _source(self) -> Source:
        return every_dataset(self._alphabet, self._budgets)

    @lazy
    def _held_cells(self) -> int:
        """The size of the largest array of laws, with those that are made from it."""
        n, outcomes, width = self._alphabet.n, self._alphabet.size, self._alphabet.hypotheses + 1
        if outcomes == 1:
            return width
        if self._is_ordered:
            return self._source.size * (outcomes + 1) * width
        mixed = math.comb(outcomes, 2)
        return width * max(
            math.comb(hidden + mixed - 1, mixed - 1) * math.comb(n - hidden + outcomes - 1, outcomes - 1)
            for hidden in range(n + 1)
        )

    @property
    def _work(self) -> float:
        steps = self._alphabet.n * _STEP_WORK * (self._alphabet.size > 1)
        return self._source.work + steps + 10**self._digits * (self._alphabet.hypotheses + 1)

    @property
    def method(self) -> Method:
        megabytes = round(80 + 30 * self._held_cells / 1e6)
        return Method("supersample", round(10**self._digits), "supersamples", self._work, megabytes)

    def offer(self, question: Question[Any]) -> Offer | Refusal:
        if question != _QUESTION:
            return NOT_COMPUTED
        limit = self._budgets.limit
        if self._digits > math.log10(limit) or self._work > limit or self._held_cells > _MOST_HELD_CELLS:
            return Refusal(f"there are about 10^{self._digits:.0f} supersamples, too many to enumerate")
        return Offer("exact", self._work, "extra")

    def answer(self, questions: Questions, earlier: Ask, progress: Progress) -> Answers:
        if self._found is None:
            self._found = self._information(progress) if self._alphabet.size > 1 else Figure.exact(0)
        answers = Answers()
        answers.put(_QUESTION, self._found)
        return answers

    def _information(self, progress: Progress) -> Figure:
        source, alphabet = self._source, self._alphabet
        counts, posteriors = [], []
        for block in source.blocks():
            posteriors.append(block.posterior.probability.T)
            if not self._is_ordered:
                counts.append(block.datasets.counts[alphabet.outcomes].T)
        laws, data = np.concatenate(posteriors), alphabet.probabilities
        if self._is_ordered:
            found = _over_sequences(laws[None], np.ones(1), data)
        else:
            found = float(over_types(np.concatenate(counts), laws[:, None], data[None], progress)[0])
        # Each pair adds a divergence, whose root is off by no more than the posteriors are.
        varies = not alphabet.problem.algorithm.is_tabulated or (laws != laws[0]).any()
        rounding = rounding_of_divergence(found, POSTERIOR_ROUNDING * math.sqrt(alphabet.n) * varies)
        figure = Figure.rounded(found, rounding + entropy_margin(mean_blur(source), alphabet))
        if figure.kind == "exact":
            return figure
        most = min(figure.high, math.log(alphabet.hypotheses), alphabet.n * math.log(2))
        return Figure.between(max(figure.low, 0), most, "enclosure", found)


def _over_sequences(laws: Floats, masses: Floats, data: Floats) -> float:
    """What hiding the later picks adds. `laws` is indexed by the earlier pairs, the later samples and w."""
    earlier, later, hypotheses = laws.shape
    if later == 1:
        return 0.0
    if earlier > 1 and laws.size * len(data) > _CHUNK:
        halves = zip(np.array_split(laws, 2), np.array_split(masses, 2), strict=True)
        return sum(_over_sequences(*half, data) for half in halves)
    first, second = np.triu_indices(len(data), 1)
    mixed_masses = 2 * data[first] * data[second]
    laws = laws.reshape(earlier, len(data), -1, hypotheses)
    one, other = laws[:, first], laws[:, second]
    added = js_terms(one, other) @ np.ones(hypotheses)
    while added.shape[2] > 1:
        added = added.reshape(earlier, len(first), -1, len(data)) @ data
    hidden = np.concatenate([laws, (one + other) / 2], axis=1).reshape(-1, *laws.shape[2:])
    masses_after = np.outer(masses, np.concatenate([data**2, mixed_masses])).ravel()
    return float(masses @ added[:, :, 0] @ mixed_masses) + _over_sequences(hidden, masses_after, data)


def over_types(counts: Integers, laws: Floats, data: Floats, progress: Progress = lambda _: None) -> Floats:
    """The CMI of several problems whose algorithms ignore order. `data` has a row for each.

    `counts` has a row for every type, and `laws` holds the posteriors by type, problem and hypothesis. A
    supersample is the counts of its mixed pairs and the counts of its equal ones. Those with j mixed pairs
    come from those with j − 1, in which the last mixed pair is shown as either of its two outcomes.
    """
    n, outcomes = int(counts[0].sum()), counts.shape[1]
    first, second = np.triu_indices(outcomes, 1)
    log_data = np.log(data).T
    log_factorials = np.array([math.lgamma(count + 1) for count in range(n + 1)])
    order, successors = _graded(counts)
    others = counts[order, 1:]
    log_others = 2 * others @ log_data[1:] - log_factorials[others].sum(axis=1, keepdims=True)
    others_total = others.sum(axis=1)

    def log_equal_pairs(size: int) -> Floats:
        """Their share of the multinomial mass, for each type of `size` samples."""
        firsts = size - others_total[: math.comb(size + outcomes - 1, size)]
        logs = log_others[: len(firsts)] + 2 * np.outer(firsts, log_data[0])
        return np.asarray(logs + (log_factorials[n] - log_factorials[firsts])[:, None])

    laws, information = laws[order], np.zeros(laws.shape[:2])
    log_mixed, shown = np.zeros((1, len(data))), len(counts)
    total, mass = np.zeros(len(data)), np.exp(log_equal_pairs(n)).sum(axis=0)
    log_pair = math.log(2) + log_data[first] + log_data[second]
    for hidden, (parents, pairs, repeats) in enumerate(_multisets(len(first), n), start=1):
        log_mixed = log_mixed[parents] + log_pair[pairs] - np.log(repeats)[:, None]
        log_equal = log_equal_pairs(n - hidden)
        one, other = (
            (parents[:, None] * shown + successors[side[pairs], : len(log_equal)]).ravel()
            for side in (first, second)
        )
        laws, information = _averaged(laws, information, one, other)
        masses, shown = np.exp(log_mixed[:, None] + log_equal).reshape(information.shape), len(log_equal)
        total += np.einsum("ij,ij->j", masses, information)
        mass += masses.sum(axis=0)
        progress(hidden / n)
    # The masses add up to 1 but for the rounding of log n!, which they share.
    return np.asarray(total / mass)


def _averaged(laws: Floats, information: Floats, one: Integers, other: Integers) -> tuple[Floats, Floats]:
    """The laws, and the information, once a fair bit hides whether it was `one` or the `other`."""
    means = np.empty((len(one), *laws.shape[1:]))
    gathered = (information.take(one, axis=0) + information.take(other, axis=0)) / 2
    step = max(1, _CHUNK // laws[0].size)
    for start in range(0, len(one), step):
        part = slice(start, start + step)
        left, right = laws.take(one[part], axis=0), laws.take(other[part], axis=0)
        means[part] = (left + right) / 2
        gathered[part] += np.einsum("ijk->ij", js_terms(left, right))
    return means, gathered


def _graded(counts: Integers) -> tuple[Integers, Integers]:
    """An order of the types, and for each outcome the position that a type moves to when it is added.

    Types are numbered by the partial sums of every count but the first, in the combinatorial number system.
    The types of any smaller size are then the leading ones, with the first count making up the size.
    """
    sums = np.cumsum(counts[:, 1:], axis=1).T
    ranks, moves = np.zeros(len(counts), dtype=np.int64), np.zeros(counts.T.shape, dtype=np.int64)
    binomials = np.arange(counts[0].sum() + 2)
    for outcome, partial in enumerate(sums, start=1):
        ranks += binomials[partial]
        moves[outcome] = binomials[partial + 1] - binomials[partial]
        binomials = np.cumsum(binomials)
    moves[1:] = np.cumsum(moves[:0:-1], axis=0)[::-1]
    order = np.argsort(ranks)
    return order, (ranks + moves)[:, order]


def _multisets(kinds: int, largest: int) -> Iterator[tuple[Integers, Integers, Integers]]:
    """For each size from 1 up, its sorted lists of `kinds` things, in the order of their last entries.

    A list is given by the position of the shorter list that it extends, its last entry, and how many times
    it holds that entry.
    """
    last, repeats = np.zeros((2, 1), dtype=np.int64)
    for _ in range(largest):
        extended = np.searchsorted(last, np.arange(kinds), side="right")
        entries = np.repeat(np.arange(kinds), extended)
        parents = np.arange(len(entries)) - (np.cumsum(extended) - extended)[entries]
        last, repeats = entries, np.where(last[parents] == entries, repeats[parents], 0) + 1
        yield parents, last, repeats
