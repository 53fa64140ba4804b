"""A source of weighted datasets, cut into blocks that can be made in any order on any thread."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from genbound.algorithms.stepwise import Stepwise
from genbound.engines.budgets import Budgets
from genbound.engines.engine import Offer
from genbound.engines.table.blocks.alphabet import Alphabet
from genbound.engines.table.blocks.block import Block
from genbound.engines.table.blocks.datasets import Counted
from genbound.engines.table.blocks.uncertainty import Uncertainty
from genbound.measures.answers import Refusal
from genbound.numerics import Floats
from genbound.results.report import Method
from genbound.settings import Settings

COUNTLESS = 10**300
"""It stands for any larger size, so that a size and its work can be floats."""

PROGRAM_MEGABYTES = 70
_WORKING_MEGABYTES = 90
_TABLE_COPIES = 15


class Source(ABC):
    """Making one only counts its size. What its blocks share is built by `prepare`."""

    engine: str
    unit: str
    uncertainty = Uncertainty()
    own_bytes = 0
    """The memory that it holds apart from its blocks."""
    has_counts = True
    """Whether a dataset's counts are its very own, and not their means given its losses."""

    def __init__(self, alphabet: Alphabet, budgets: Budgets, size: int, work: float, width: int = 0) -> None:
        """`width` is the number of cells in which a dataset itself is held, if that exceeds its counts."""
        self.alphabet = alphabet
        self.budgets = budgets
        self.size = size
        self.work = work
        self.block_size = max(8, budgets.block_cells // max(alphabet.hypotheses, alphabet.size, width, 4))

    @classmethod
    @abstractmethod
    def of(cls, alphabet: Alphabet, budgets: Budgets, settings: Settings) -> "Source | Refusal":
        """The source for these settings, or why there is none for this problem."""

    @classmethod
    def _order_matters(cls) -> Refusal:
        reason = f"{cls.engine} ignores the order of the samples, on which this algorithm depends"
        return Refusal(reason, "Use auto, sequences or sampling.", "engine")

    @property
    def offer(self) -> Offer:
        task = f"visiting {self._size_in_words()} × {self.alphabet.hypotheses:,} hypotheses"
        cure = "Use --engine auto, which encloses or estimates what it cannot enumerate, or a smaller n."
        return Offer(self.uncertainty.kind, self.work, task=task, cure=cure, key="n")

    def _size_in_words(self) -> str:
        return f"{'over ' * (self.size >= COUNTLESS)}{self.size:.3g} {self.unit}"

    @abstractmethod
    def datasets(self, start: int, stop: int) -> tuple[Counted, Floats]:
        """The datasets of one block, and the logarithms of their weights."""

    def datasets_from(self, start: int) -> tuple[Counted, Floats]:
        """Those of the block that begins there. The last block may be short."""
        return self.datasets(start, min(start + self.block_size, self.size))

    def block(self, start: int) -> Block:
        datasets, log_masses = self.datasets_from(start)
        problem = self.alphabet.problem
        return Block(datasets, log_masses, problem.algorithm.posterior(problem, datasets))

    def blocks(self) -> Iterator[Block]:
        """All of them in turn, on one thread."""
        self.prepare()
        return map(self.block, range(0, self.size, self.block_size))

    def prepare(self) -> None:  # noqa: B027
        """Work that blocks share, done before the first of them. It may correct `size`, or raise Refused."""

    def once_solved(self, datasets: Counted) -> Counted:
        """What later passes need of a block's datasets, once its posteriors are known."""
        return datasets

    def pilot(self) -> "Source":
        """Where the marginal comes from."""
        return self

    @property
    def table_work(self) -> float:
        """That of reading the loss table itself, for σ, ties and witnesses, which no engine can save."""
        return 8.0 * self.alphabet.problem.loss.size

    @property
    def room_for_posteriors(self) -> float:
        """Filling fresh memory takes as long as computing a Gibbs posterior, so few of those are kept."""
        is_quick = self.alphabet.problem.algorithm.temperature is not None
        return self.budgets.kept_posteriors / (10 if is_quick else 1)

    @property
    def keeps_divergences(self) -> bool:
        return 8 * self.size <= self.budgets.kept_posteriors / 2

    def room_for_datasets(self, posteriors: float) -> float:
        """Beside so many bytes of posteriors."""
        budgets = self.budgets
        return min(
            budgets.kept_datasets, 0.8 * (budgets.kept_datasets + budgets.kept_posteriors) - posteriors
        )

    @property
    def _megabytes(self) -> int:
        """About the peak memory."""
        alphabet, size = self.alphabet, float(self.size)
        problem = alphabet.problem
        working = _WORKING_MEGABYTES * min(1, size * (alphabet.hypotheses + alphabet.size) / 2e6)
        posteriors = size * problem.algorithm.posterior_bytes(problem)
        datasets = size * (8 + alphabet.size * np.min_scalar_type(alphabet.n).itemsize)
        kept = posteriors * (posteriors <= self.room_for_posteriors)
        kept += datasets * (datasets <= self.room_for_datasets(kept))
        if isinstance(problem.algorithm, Stepwise):
            kept += problem.algorithm.remembered_bytes(problem)
        tables = _TABLE_COPIES * problem.loss.nbytes + self.own_bytes
        return round(PROGRAM_MEGABYTES + working + (kept + tables) / 1e6)

    @property
    def method(self) -> Method:
        return Method(self.engine, self.size, self.unit, self.work + self.table_work, self._megabytes)
