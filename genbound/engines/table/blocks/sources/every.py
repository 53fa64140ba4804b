"""The plain enumeration of a problem's datasets, for whoever needs each one with its own counts."""

from genbound.engines.budgets import Budgets
from genbound.engines.table.blocks.alphabet import Alphabet
from genbound.engines.table.blocks.sources.sequences import Sequences
from genbound.engines.table.blocks.sources.source import Source
from genbound.engines.table.blocks.sources.types import Types


def every_dataset(alphabet: Alphabet, budgets: Budgets) -> Source:
    """Sequences if order matters to the algorithm, and else types."""
    return (Sequences if alphabet.is_ordered else Types)(alphabet, budgets)
