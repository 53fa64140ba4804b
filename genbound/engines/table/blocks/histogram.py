"""The upper tail of a statistic in bounded memory: bins at first, then the very atoms inside a window."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from genbound.engines.table.blocks.block import Block
from genbound.engines.table.blocks.plan import Reduction
from genbound.engines.tails.law import TailLaw
from genbound.numerics import Flags, Floats, Integers
from genbound.numerics.lazy import lazy

_PADDING = 2
"""Rows of atoms, padded to the longest, may take this many times the room of the atoms themselves."""


class Weighted(NamedTuple):
    """A statistic's values with their probabilities. The other arrays broadcast against the values."""

    values: Floats
    mass: Floats
    """It runs along the last axis."""
    gain: Floats | None = None
    """What the values add to a sum that is taken over the tail."""
    group: Integers = np.zeros(1, dtype=np.int64)
    """Each group has its own histogram."""

    def heavier_than(self, weightless: float) -> "Weighted":
        """Without the lighter values, if they are so many that leaving them out saves work."""
        is_held = self.mass > weightless
        if np.count_nonzero(is_held) > self.mass.size / 4:
            return self
        held = np.flatnonzero(is_held)
        gain = None if self.gain is None else self.gain.take(held, axis=-1)
        group = self.group.take(held) if self.group.shape == self.mass.shape else self.group
        return Weighted(self.values.take(held, axis=-1), self.mass.take(held), gain, group)

    def at(self, places: Integers) -> "Weighted":
        """The values at these places of the flattened array."""
        rows, columns = np.divmod(places, self.values.shape[-1]) if self.values.ndim > 1 else (places, places)
        group = self.group.take(rows, mode="clip")
        gain = None if self.gain is None else self.gain.take(places)
        return Weighted(self.values.take(places), self.mass.take(columns), gain, group)

    @property
    def amounts(self) -> list[Floats]:
        """The mass of each value, and its gain if it has one."""
        mass = (
            self.mass
            if self.mass.shape == self.values.shape
            else np.broadcast_to(self.mass, self.values.shape)
        )
        return [mass] if self.gain is None else [mass, self.gain]

    def totals_where(self, are_counted: Flags, groups: int) -> Floats:
        """The `amounts` of some of the values, summed in each group."""
        if self.values.ndim == 1 and groups > 1:
            counted = self.at(np.flatnonzero(are_counted))
            return _binned(counted.group, counted.amounts, groups)
        weights = are_counted.astype(np.float64)
        totals = (
            [weights @ self.mass]
            if self.gain is None
            else [weights @ self.mass, np.vecdot(self.gain, weights)]
        )
        return np.reshape(totals, (-1, groups))


def _binned(index: Integers, amounts: Iterable[Floats], size: int) -> Floats:
    """A row for each amount: its total in each of so many bins, given each value's bin."""
    rows = [
        np.bincount(index.ravel(), amount.ravel(), size).astype(np.float64, copy=False) for amount in amounts
    ]
    return np.stack(rows) if rows[1:] else rows[0][None]


def _joined(bins: list[Floats]) -> Floats:
    return np.concatenate(bins, axis=1)


@dataclass(frozen=True)
class Statistic:
    compute: Callable[..., Weighted]
    arguments: tuple[object, ...] = ()


class Atoms(NamedTuple):
    group: Integers
    value: Floats
    amounts: Floats
    """A row of masses, and one of gains if there are any."""

    @classmethod
    def distinct(cls, pieces: list["Atoms"]) -> "Atoms":
        """Equal values joined, in order of group and then of falling value."""
        atoms = cls(*(np.concatenate(part, axis=-1) for part in zip(*pieces, strict=True)))
        # NumPy sorts floats, and then small whole numbers, several times faster than it sorts by two keys.
        order = np.argsort(-atoms.value)
        if last_group := atoms.group.max(initial=0):
            order = order[
                np.argsort(atoms.group[order].astype(np.min_scalar_type(last_group)), kind="stable")
            ]
        return cls(atoms.group[order], atoms.value[order], atoms.amounts[:, order]).with_runs_joined()

    def with_runs_joined(self) -> "Atoms":
        if not self.group.size:
            return self
        is_new = (self.value[1:] != self.value[:-1]) | (self.group[1:] != self.group[:-1])
        starts = np.concatenate([[True], is_new]).nonzero()[0]
        return Atoms(self.group[starts], self.value[starts], np.add.reduceat(self.amounts, starts, axis=1))


@dataclass(frozen=True)
class Window:
    """`count` equal bins from `low` to `high` in each group of a statistic."""

    statistic: Statistic
    low: tuple[float, ...]
    high: tuple[float, ...]
    count: int
    weightless: float = 0
    """Values no heavier than this may be passed over."""

    @lazy
    def _low(self) -> Floats:
        return np.array(self.low)

    @lazy
    def _high(self) -> Floats:
        return np.array(self.high)

    @lazy
    def _width(self) -> Floats:
        return np.maximum((self._high - self._low) / self.count, 1e-300)

    def _weighted(self, block: Block) -> Weighted:
        return self.statistic.compute(block, *self.statistic.arguments)

    def _in_bins(self, amounts: Floats) -> TailLaw:
        """`amounts` are by group, and by bin from the bottom up."""
        edges = self._low[:, None] + self._width[:, None] * np.arange(self.count, -1, -1)
        return TailLaw(edges[:, :-1], edges[:, 1:], *amounts[:, :, ::-1])

    def _whole_law(self, inside: TailLaw, above: Floats, floor: float, ceiling: float) -> TailLaw:
        """With a first bin for all above the window, and a last for all below, whose mass is not counted."""
        low, high = self._low[:, None], self._high[:, None]
        nothing = np.zeros_like(low)
        return TailLaw(
            top=_joined([np.maximum(high, ceiling), inside.top, low]),
            bottom=_joined([high, inside.bottom, np.minimum(low, floor)]),
            mass=_joined([above[0, :, None], inside.mass, nothing]),
            gain=None if inside.gain is None else _joined([above[1, :, None], inside.gain, nothing]),
        )


class Histogram(Window, Reduction[Floats]):
    """The amounts by group and by bin from the bottom up, with one more bin on each side of the window."""

    def of(self, block: Block) -> Floats:
        weighted, groups = self._weighted(block).heavier_than(self.weightless), len(self.low)
        position = weighted.values - self._low[weighted.group]
        position *= (1 / self._width)[weighted.group]
        position += 1
        index = np.clip(position, 0, self.count + 1, out=position).astype(np.int64)
        if groups > 1:
            index += weighted.group * (self.count + 2)
        return _binned(index, weighted.amounts, groups * (self.count + 2)).reshape(-1, groups, self.count + 2)

    def merge(self, earlier: Floats, later: Floats) -> Floats:
        earlier += later
        return earlier

    def law(self, amounts: Floats, floor: float, ceiling: float) -> TailLaw:
        """A law for each group. Every value lies from `floor` to `ceiling`."""
        return self._whole_law(self._in_bins(amounts[:, :, 1:-1]), amounts[:, :, -1], floor, ceiling)


@dataclass
class Zoomed:
    above: Floats
    """The amounts above the window, by group."""
    atoms: list[Atoms]
    size: int
    """How many values the atoms have."""
    bins: Floats | None = None
    """If the atoms proved too many, the amounts of all but the latest, by group and bin."""


@dataclass(frozen=True)
class Zoom(Window, Reduction[Zoomed]):
    """The very values inside a narrow window; or their histogram, if more than `most_atoms` differ."""

    worth_keeping = False
    most_atoms: int = 0

    def of(self, block: Block) -> Zoomed:
        weighted = self._weighted(block)
        is_above = weighted.values > self._high[weighted.group]
        inside = weighted.at(np.flatnonzero((weighted.values >= self._low[weighted.group]) ^ is_above))
        inside = inside.at(np.flatnonzero(inside.mass > self.weightless))
        atoms = Atoms(inside.group, inside.values, np.stack(inside.amounts)).with_runs_joined()
        return Zoomed(weighted.totals_where(is_above, len(self.low)), [atoms], atoms.value.size)

    def merge(self, earlier: Zoomed, later: Zoomed) -> Zoomed:
        earlier.above += later.above
        earlier.atoms += later.atoms
        earlier.size += later.size
        if earlier.size > self.most_atoms:
            self._condense(earlier, room=self.most_atoms * 3 // 4)
        return earlier

    def finish(self, total: Zoomed) -> Zoomed:
        self._condense(total, room=self.most_atoms)
        return total

    def _condense(self, found: Zoomed, room: int) -> None:
        """Joins equal values. If that leaves too many, they go into bins, and so do all that come later."""
        if found.bins is None:
            found.atoms = [Atoms.distinct(found.atoms)]
            found.size = found.atoms[0].value.size
            widest = np.bincount(found.atoms[0].group, minlength=1).max()
            if found.size <= room and widest * len(self.low) <= _PADDING * self.most_atoms:
                return
            found.bins = np.zeros((*found.above.shape, self.count))
        if found.atoms:
            group, value, amounts = (np.concatenate(part, axis=-1) for part in zip(*found.atoms, strict=True))
            position = np.minimum((value - self._low[group]) / self._width[group], self.count - 1)
            index = position.astype(np.int64) + group * self.count
            found.bins += _binned(index, amounts, found.bins[0].size).reshape(found.bins.shape)
        found.atoms = []
        found.size = 0

    def law(self, found: Zoomed, floor: float, ceiling: float) -> TailLaw:
        inside = self._of_atoms(found.atoms[0]) if found.bins is None else self._in_bins(found.bins)
        return self._whole_law(inside, found.above, floor, ceiling)

    def _of_atoms(self, atoms: Atoms) -> TailLaw:
        """A bin of no width per atom, each group's row padded with empty ones."""
        if len(self.low) == 1:
            values = atoms.value[None]
            return TailLaw(values, values, *atoms.amounts[:, None])
        sizes = np.bincount(atoms.group, minlength=len(self.low))
        column = np.arange(atoms.group.size) - (np.cumsum(sizes) - sizes)[atoms.group]
        values = np.repeat(self._low[:, None], sizes.max(), axis=1)
        values[atoms.group, column] = atoms.value
        amounts = np.zeros((len(atoms.amounts), *values.shape))
        amounts[:, atoms.group, column] = atoms.amounts
        return TailLaw(values, values, *amounts)
