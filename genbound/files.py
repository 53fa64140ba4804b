"""Decoding users' files, and writing without clobbering them."""

import json


def decoded(content: bytes) -> str:
    """UTF-8, -16 or -32, as JSON and YAML have them. A byte outside them can spoil a name, but no number."""
    return content.decode(json.detect_encoding(content), errors="replace")
