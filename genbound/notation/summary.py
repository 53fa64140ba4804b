"""A short table for a repr: as text, and as HTML for a notebook."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

from genbound.notation.names import printable

SummaryLine = tuple[str, str, str]
"""A name, its value and a remark."""

_LONGEST_NAME = 30


@dataclass(frozen=True)
class Summary:
    """All of its text is literal: nothing in it is read as markup."""

    heading: Sequence[str]
    groups: Mapping[str, Sequence[SummaryLine]]
    notes: Sequence[str] = ()

    def as_text(self) -> str:
        rows = [row for group in self.groups.values() for row in group]
        names = min(_LONGEST_NAME, max((len(name) for name, _, _ in rows), default=0))
        values = max((len(value) for _, value, _ in rows), default=0)
        lines = [*self.heading]
        for title, group in self.groups.items():
            lines += [
                title,
                *(f"  {name:{names}}  {value:>{values}}  {remark}" for name, value, remark in group),
            ]
        return "\n".join(printable(line).rstrip() for line in (*lines, *self.notes))

    def as_html(self) -> str:
        rows = []
        for title, group in self.groups.items():
            rows.append(f'<tr><th colspan="3" style="text-align: left">{_literal(title)}</th></tr>')
            rows += [f"<tr>{''.join(map(_html_cell, row, ('left', 'right', 'left')))}</tr>" for row in group]
        heading, notes = ("<br>".join(map(_literal, lines)) for lines in (self.heading, self.notes))
        # The classes keep MathJax from typesetting what stands between two dollar signs in a name.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{heading}</b></p>'
            f"<table>{''.join(rows)}</table><p>{notes}</p></div>"
        )


def _literal(text: str) -> str:
    return escape(printable(text))


def _html_cell(text: str, side: str) -> str:
    return f'<td style="text-align: {side}; padding: 0.15em 0.8em">{_literal(text)}</td>'
