"""Chooses the engine. Budgets count work rather than time, so the choice is the same on every machine."""

import math
from collections.abc import Callable

from genbound.algorithms.stepwise import Stepwise
from genbound.engines.blocks.alphabet import Alphabet
from genbound.engines.blocks.passes import Passes
from genbound.engines.blocks.sources.sampling import Sampling, sample_work
from genbound.engines.blocks.sources.sequences import Sequences, sequence_digits
from genbound.engines.blocks.sources.source import Source
from genbound.engines.blocks.sources.totals import Totals
from genbound.engines.blocks.sources.types import Types
from genbound.engines.blocks.sources.typical import Typical
from genbound.engines.engine import Engine
from genbound.engines.recursion import Recursion
from genbound.errors import InputError
from genbound.problems.finite import Problem
from genbound.settings import Settings

BUDGET = 1.5e8
"""The work that `auto` spends on an exact or an enclosed answer."""
SAMPLING_BUDGET = 5e7
LIMIT = 2e10
"""The work past which even an engine that was asked for by name refuses."""
MOST_DEFAULT_SAMPLES, FEWEST_DEFAULT_SAMPLES = 1_000_000, 1000
LONGEST_SAMPLED_SEQUENCE = 1_000_000
LEFT_OUT_AIMS = (1e-16, 1e-11, 1e-7)
"""How much the typical engine aims to leave out, at δ = 0.05; it takes the first that it can afford."""


def choose_engine(problem: Problem, settings: Settings) -> Engine:
    alphabet = Alphabet(problem)
    ordered = problem.algorithm.depends_on == "order"
    if settings.engine == "auto":
        for build in [_sequences] if ordered else [_types, _typical]:
            if source := build(alphabet, settings, BUDGET):
                return Passes(source, settings.workers)
        if isinstance(problem.algorithm, Stepwise):
            return _recursion(alphabet, problem.algorithm, settings)
        return Passes(_sampling(alphabet, settings), settings.workers)
    if settings.engine == "sampling":
        return Passes(_sampling(alphabet, settings), settings.workers)
    if ordered and settings.engine != "sequences":
        raise InputError(
            f"{settings.engine} ignores the order of the samples, on which this algorithm depends",
            "Use auto, sequences or sampling.",
            "engine",
        )
    if source := _BY_NAME[settings.engine](alphabet, settings, LIMIT):
        return Passes(source, settings.workers)
    raise InputError(
        f"{_size(alphabet, settings.engine)} × {len(problem.loss):,} hypotheses is too large for the engine "
        f"{settings.engine}, whose limit is {LIMIT:.0e} cells of work",
        "Use --engine auto, which encloses or estimates what it cannot enumerate, or a smaller n.",
        "n",
    )


def _size(alphabet: Alphabet, engine: str) -> str:
    if engine == "sequences":
        return f"{alphabet.size}^{alphabet.n} (about 10^{sequence_digits(alphabet):.0f}) sequences"
    count = "over 1e+300" if alphabet.type_count is None else f"{alphabet.type_count:.3g}"
    return f"the typical part of {count} types" if engine == "typical" else f"{count} types"


def _sequences(alphabet: Alphabet, _: Settings, most_work: float) -> Source | None:
    if sequence_digits(alphabet) > math.log10(most_work) or alphabet.n > LONGEST_SAMPLED_SEQUENCE:
        return None
    source = Sequences(alphabet)
    return source if source.work <= most_work else None


def _types(alphabet: Alphabet, _: Settings, most_work: float) -> Source | None:
    count = alphabet.type_count
    types = Types(alphabet, count) if count is not None and count <= most_work else None
    if types and types.work < BUDGET / 1000:
        return types
    affordable = [source for source in (types, Totals.of(alphabet)) if source and source.work <= most_work]
    return min(affordable, key=lambda source: source.work, default=None)


def _typical(alphabet: Alphabet, settings: Settings, most_work: float) -> Source | None:
    if settings.left_out is not None:
        return Typical.of(alphabet, settings.left_out, most_work)
    # Tails are only as well known as the mass left out is small beside δ.
    finer = min(1.0, settings.delta / 1e-4)
    attempts = (Typical.of(alphabet, aim * finer, most_work) for aim in LEFT_OUT_AIMS)
    return next(filter(None, attempts), None)


def _sampling(alphabet: Alphabet, settings: Settings) -> Source:
    each = sample_work(alphabet)
    affordable = min(MOST_DEFAULT_SAMPLES, SAMPLING_BUDGET / each)
    samples = settings.samples or max(FEWEST_DEFAULT_SAMPLES, int(float(f"{affordable:.1g}")))
    ordered = alphabet.problem.algorithm.depends_on == "order"
    if ordered and alphabet.n > LONGEST_SAMPLED_SEQUENCE:
        cure = f"Where order matters, sampling takes n up to {LONGEST_SAMPLED_SEQUENCE:,}."
        raise InputError(f"sequences of {alphabet.n:,} samples are too long to draw", cure, "n")
    if samples * each > LIMIT:
        raise InputError(
            f"{samples:,} samples take {samples * each:.2g} cells of work, past the limit of {LIMIT:.0e}",
            f"Use --samples {int(LIMIT / each):,} or fewer, or a smaller problem.",
            "samples",
        )
    return Sampling(alphabet, samples, settings.seed)


def _recursion(alphabet: Alphabet, algorithm: Stepwise, settings: Settings) -> Engine:
    problem = alphabet.problem
    if (work := Recursion(problem, algorithm, None).method.work) > LIMIT:
        raise InputError(
            f"{problem.n:,} steps take {work:.2g} cells of work, past the limit of {LIMIT:.0e}",
            f"Use n up to {float(f'{0.9 * problem.n * LIMIT / work:.2g}'):,.0f}, or fewer hypotheses.",
            "n",
        )
    rest = Passes(_sampling(alphabet, settings), settings.workers) if settings.samples else None
    return Recursion(problem, algorithm, rest)


_BY_NAME: dict[str, Callable[[Alphabet, Settings, float], Source | None]] = {
    "sequences": _sequences,
    "types": _types,
    "typical": _typical,
}
