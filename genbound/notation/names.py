"""Users' names, kept as text."""

import unicodedata


def printable(text: str) -> str:
    """`text` on one line, with control characters spelt out so that none reaches a terminal."""
    if text.isprintable():
        return text
    return "".join(
        repr(character)[1:-1] if unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") else character
        for character in text
    )
