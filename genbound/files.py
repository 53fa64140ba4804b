"""Decoding users' files, and writing without clobbering them."""

import codecs
import io
import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import TextIO


def decoded(content: bytes) -> str:
    """UTF-8, -16 or -32, as JSON and YAML have them. A byte outside them can spoil a name, but no number."""
    return content.decode(json.detect_encoding(content), errors="replace")


def decoded_pieces(pieces: Iterator[bytes]) -> Iterator[str]:
    """The same for a file that is read piece by piece."""
    first = next(pieces, b"")
    return codecs.iterdecode(chain([first], pieces), json.detect_encoding(first), errors="replace")


class LossyStream(io.TextIOWrapper):
    """For standard error: a message that cannot be written is lost, and changes no result or exit status."""

    def __init__(self, stream: TextIO) -> None:
        super().__init__(stream.buffer, "utf-8", "backslashreplace", line_buffering=True)

    def write(self, text: str) -> int:
        with suppress(OSError):
            super().write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError):
            super().flush()
