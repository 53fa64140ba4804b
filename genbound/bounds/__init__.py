"""The bounds: a file per family, and the registry."""

from genbound.bounds.bound import Bound, Measures, NotApplicable
from genbound.bounds.registry import BUILT_IN

__all__ = ["BUILT_IN", "Bound", "Measures", "NotApplicable"]
