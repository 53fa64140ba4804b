"""The function of a `python` algorithm: the only place where anything in a spec runs."""

import hashlib
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import lru_cache
from types import ModuleType

from numpy.typing import ArrayLike

from genbound.algorithms import Batch
from genbound.errors import InputError, suggestion
from genbound.formula import shortened
from genbound.spec.faults import at_key
from genbound.spec.limits import MAX_CODE_BYTES
from genbound.spec.reading.files import Attachments

_KEY = "algorithm.callable"


class SourceFunction:
    """A function that is kept as its file's source, so that it can be sent to another process."""

    def __init__(self, code: bytes, source: str, name: str) -> None:
        self._code, self._source, self.__name__ = code, source, name
        self._function()

    def __call__(self, batch: Batch) -> ArrayLike:
        return self._function()(batch)

    def _function(self) -> Callable[[Batch], ArrayLike]:
        functions: dict[str, Callable[[Batch], ArrayLike]] = {
            name: item for name, item in vars(_module(self._code, self._source)).items() if callable(item)
        }
        if self.__name__ not in functions:
            cure = suggestion(self.__name__, functions) if functions else "Define it there."
            raise InputError(f"{self._source} has no function {self.__name__}", cure, _KEY)
        return functions[self.__name__]


def load_function(reference: str, attachments: Attachments, *, allow_code: bool) -> SourceFunction:
    file, _, name = (part.strip() for part in reference.rpartition(":"))
    if not file or not name.isidentifier():
        raise InputError(f"{shortened(reference)} names no function", "Write file.py:function.", _KEY)
    if not allow_code:
        cure = "If you trust the file, pass --allow-code (allow_code=True in Python)."
        raise InputError(f"this would run the Python code in {shortened(file)}", cure, _KEY)
    with at_key(_KEY):
        return SourceFunction(attachments.read(file, MAX_CODE_BYTES), attachments.shown(file), name)


@lru_cache(maxsize=16)
def _module(code: bytes, source: str) -> ModuleType:
    module = ModuleType(f"genbound_algorithm_{hashlib.sha256(code).hexdigest()[:16]}")
    module.__file__ = source
    # Dataclasses look their module up by name.
    sys.modules[module.__name__] = module
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(code, source, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == source
        ]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        message = f"loading it raised {type(error).__name__}: {error}"
        raise InputError(message, "Mend the file.", _KEY, source, line) from error
    return module
