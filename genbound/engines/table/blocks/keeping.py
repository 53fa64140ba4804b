"""What one pass keeps for the next, as far as memory allows. Keeping changes no digit."""

from typing import NamedTuple

from genbound.engines.table.blocks.block import Block, Reference
from genbound.engines.table.blocks.datasets import Counted
from genbound.engines.table.blocks.sources.source import Source
from genbound.numerics import Floats
from genbound.problems.posterior import Posterior


class _Weighted(NamedTuple):
    datasets: Counted
    log_masses: Floats


class KeptBlocks:
    """Makes a source's blocks. Datasets and posteriors are each kept if those of all blocks would fit."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._weighted: dict[int, _Weighted] = {}
        self._posteriors: dict[int, Posterior] = {}
        self._divergences: dict[int, dict[Reference, Floats]] = {}

    def block(self, start: int) -> Block:
        source = self._source
        if start in self._weighted:
            kept, log_masses = self._weighted[start]
            datasets = kept.to_keep()
        else:
            datasets, log_masses = source.datasets_from(start)
        if start in self._posteriors:
            posterior = self._posteriors[start].to_keep()
        else:
            posterior = source.alphabet.problem.algorithm.posterior(source.alphabet.problem, datasets)
            self._keep(start, _Weighted(datasets, log_masses), posterior)
        divergences = self._divergences.setdefault(start, {}) if source.keeps_divergences else None
        return Block(datasets, log_masses, posterior, divergences)

    def _keep(self, start: int, weighted: _Weighted, posterior: Posterior) -> None:
        source = self._source
        blocks = source.size / weighted.datasets.size
        keeps_posterior = posterior.nbytes * blocks <= source.room_for_posteriors
        if keeps_posterior:
            self._posteriors[start] = posterior.to_keep()
        if start not in self._weighted:
            datasets = (
                source.once_solved(weighted.datasets) if keeps_posterior else weighted.datasets
            ).to_keep()
            room = source.room_for_datasets(keeps_posterior * posterior.nbytes * blocks)
            if (datasets.nbytes + weighted.log_masses.nbytes) * blocks <= room:
                self._weighted[start] = _Weighted(datasets, weighted.log_masses)
