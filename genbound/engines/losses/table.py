"""A loss table with what is built from it, each part when it is first needed."""

from genbound.engines.losses.atoms import Atoms
from genbound.engines.losses.cumulants import Cumulants
from genbound.engines.losses.pairs import Pairs
from genbound.numerics import Floats
from genbound.numerics.lazy import lazy


class LossTable:
    def __init__(self, loss: Floats, data: Floats) -> None:
        """`data` are the probabilities of the columns, all positive."""
        self.loss, self.data = loss, data

    @lazy
    def atoms(self) -> Atoms:
        return Atoms(self.loss, self.data)

    @lazy
    def cumulants(self) -> Cumulants:
        return Cumulants(self.atoms)

    @lazy
    def pairs(self) -> Pairs:
        return Pairs(self.atoms)
