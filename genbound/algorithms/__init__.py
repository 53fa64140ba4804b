"""The algorithms that a problem can hold."""

from genbound.algorithms.affine_sgd import AffineSGD
from genbound.algorithms.constant import Constant
from genbound.algorithms.erm import ERM
from genbound.algorithms.function import Batch, Function
from genbound.algorithms.gibbs import Gibbs
from genbound.algorithms.kernel import Kernel
from genbound.algorithms.linear import SampleMean
from genbound.algorithms.normal_gibbs import NormalGibbs
from genbound.algorithms.online import Online
from genbound.algorithms.sgd import SGD

__all__ = [
    "ERM",
    "SGD",
    "AffineSGD",
    "Batch",
    "Constant",
    "Function",
    "Gibbs",
    "Kernel",
    "NormalGibbs",
    "Online",
    "SampleMean",
]
