"""Users' names kept as text in each format."""

import re

from genbound.notation.names import printable


def for_csv(text: str) -> str:
    """`text` as a spreadsheet will not run it."""
    return "'" + printable(text) if text.lstrip().startswith(("=", "+", "-", "@")) else printable(text)


def for_markdown(text: str) -> str:
    escaped = re.sub(r"([\\`*_\[\]|~$#!])", r"\\\1", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
