"""An example plugin: the mean of D over its top δ is at most I/δ, since D is never negative."""

from math import log

from genbound import Bound

BOUND = Bound(
    name="markov",
    scenario="pac-bayes",
    needs=["mutual"],
    formula=lambda a: a.radius(a.mutual / a.delta + log(2 / a.delta)),
    statement="r(I/δ + log 2/δ)",
    assumptions="every hypothesis's loss is σ-sub-Gaussian",
    source="pac-bayes-shortfall, relaxed",
    proved=True,
    increasing=True,
)
