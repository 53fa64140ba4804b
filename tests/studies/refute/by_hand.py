"""A written counterexample checked from its definitions, with none of genbound's code."""

from fractions import Fraction
from itertools import product

import numpy as np
import yaml


def _numbers(values):
    return np.vectorize(lambda value: float(Fraction(str(value))))(np.array(values, dtype=object))


def _posterior(algorithm, risks, counts):
    form = {"kind": algorithm} if isinstance(algorithm, str) else algorithm
    if form["kind"] == "kernel":
        return _numbers(next(row["posterior"] for row in form["rows"] if row["counts"] == counts))
    if form["kind"] == "gibbs":
        weights = np.exp(-risks / _numbers(form["temperature"]))
        return weights / weights.sum()
    noise = 1 if form["kind"] == "constant" else _numbers(form.get("noise", 0))
    best = risks <= risks.min() + 1e-12
    return (1 - noise) * best / best.sum() + noise / len(risks)


class ByHand:
    """Arrays have a row for each sequence of outcomes and a column for each hypothesis."""

    def __init__(self, text):
        spec = yaml.safe_load(text)
        data, loss = _numbers(spec["data"]), _numbers(spec["loss"])
        self.n, self.delta = spec["n"], float(_numbers(spec["delta"]))
        sequences = [list(s) for s in product(range(len(data)), repeat=self.n)]
        risks = np.array([loss[:, s].mean(axis=1) for s in sequences])
        counts = [[s.count(z) for z in range(len(data))] for s in sequences]
        self.mass = np.array([[data[s].prod()] for s in sequences])
        self.posterior = np.array(
            [_posterior(spec["algorithm"], *x) for x in zip(risks, counts, strict=True)]
        )
        self.joint, self.gaps = self.mass * self.posterior, loss @ data - risks
        self.density = np.log(np.where(self.joint > 0, self.posterior / self.joint.sum(axis=0), 1))
        self.mutual = (self.joint * self.density).sum()
        self.lautum = -(self.mass * self.joint.sum(axis=0) * self.density).sum()
        t = np.linspace(-60, 60, 24_000)[:, None]
        moments = np.exp(t[:, :, None] * (loss - (loss @ data)[:, None])) @ data
        self.variance_proxy = (2 * np.log(moments) / t**2).max()

    def radius(self, c):
        return np.sqrt(2 * self.variance_proxy * np.maximum(c, 0) / self.n)

    def over_posterior(self, cells):
        return (self.posterior * cells).sum(axis=1, keepdims=True)
