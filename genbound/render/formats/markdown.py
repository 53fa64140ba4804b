"""A Sheet as Markdown."""

from collections.abc import Iterable

from genbound.render.formats.sheet import Row, Sheet
from genbound.render.formats.text import for_markdown


def as_markdown(sheet: Sheet) -> str:
    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(cells) + " |"

    def cells(row: Row) -> Iterable[str]:
        texts = (for_markdown(cell.strip()) for cell in sheet.padded(row))
        return (f"**{text}**" if text and row.starts_group else text for text in texts)

    rule = line("---:" if side == "r" else ":---" for side in sheet.align)
    table = "\n".join([line(cells(Row(sheet.header))), rule, *(line(cells(row)) for row in sheet.rows)])
    title = [f"**{for_markdown(sheet.title)}**"] if sheet.title else []
    return "\n\n".join(
        [*title, *([table] if sheet.rows else []), *map(for_markdown, (*sheet.notes, *sheet.hints))]
    )
