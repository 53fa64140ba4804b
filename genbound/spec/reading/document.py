"""YAML or JSON text to a tree.

It is built from the parser's events, so every scalar stays as typed (`no`, `010`, `1e-3`), repeated keys are
seen, and a limit stops the reading at once. An alias shares its tree, but counts at its full size.
"""

import json
import re
from dataclasses import dataclass, field

import yaml

from genbound.errors import Fault, InputError
from genbound.formula import shortened
from genbound.spec.limits import MAX_FAULTS, MAX_NAME_LENGTH, MAX_NESTING, MAX_SPEC_BYTES, MAX_VALUES
from genbound.spec.reading.tree import Keyed, Listed, Tree

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_PLAIN_TAGS = {
    None,
    "!",
    *(f"tag:yaml.org,2002:{tag}" for tag in ("str", "int", "float", "bool", "seq", "map")),
}
_SURROGATE_PAIR = re.compile(r"(?<!\\)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)
_SYNTAX_CURES = {
    "cannot start any token": "Indent with spaces, not tabs; remove any ``` line; quote a leading % or @.",
    "tab character": "Indent with spaces, not tabs.",
    "node content": "Close each [ and {, and leave no empty cell between two commas.",
    "',' or": "Close each [ and {, and put commas between their items.",
    "mapping values": "Line each key up with its neighbours, quote text with a colon, and comment with #.",
    "nesting depth": f"Keep within the limit of {MAX_NESTING} levels.",
    "quoted scalar": "Close the quotes; a backslash is plain text only between 'single' ones.",
}


@dataclass(frozen=True)
class Document:
    tree: Tree
    faults: tuple[Fault, ...] = ()
    """Those that leave the rest readable."""
    garbled: tuple[str, ...] = ()
    """The dotted keys of values that YAML has not read as they were meant."""
    warnings: tuple[Fault, ...] = ()


def read_document(text: str, source: str) -> Document:
    if len(text) > MAX_SPEC_BYTES:
        message = f"the spec is longer than the limit of {MAX_SPEC_BYTES:,} characters"
        raise InputError(message, "Put a large loss table in a CSV file.", file=source)
    # Pasting from a web page indents with no-break spaces, and JSON escapes emoji in a way that YAML refuses.
    text = text.removeprefix("\ufeff").replace("\u00a0", " ")
    if text.lstrip().startswith("{"):
        text = _SURROGATE_PAIR.sub(lambda pair: json.loads(f'"{pair[0].lower()}"'), text)
    if stray := yaml.reader.Reader.NON_PRINTABLE.search(text):
        message, line = f"the character {stray[0]!r} is not text", text.count("\n", 0, stray.start()) + 1
        raise InputError(message, "Remove it, and save the spec as plain UTF-8.", "", source, line)
    builder = _Builder(source)
    if "\ufffd" in text:
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        message = "some bytes are not UTF-8, and were read as \ufffd"
        builder.warnings.append(Fault(message, "Save the file with the encoding UTF-8.", "", source, line))
    try:
        for event in yaml.parse(text, Loader=_LOADER):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        raise InputError.of([*builder.faults, _syntax_fault(error, source, builder.key())]) from None
    except (yaml.YAMLError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"this is not valid YAML ({error})", "Check its escapes.", file=source) from None
    return Document(builder.root, tuple(builder.faults), tuple(builder.garbled), tuple(builder.warnings))


def _syntax_fault(error: yaml.MarkedYAMLError, source: str, key: str) -> Fault:
    opened = f" from line {error.context_mark.line + 1}" if error.context_mark else ""
    problem = f"{error.problem} {error.context}{opened}" if error.context else str(error.problem)
    cures = (cure for sign, cure in _SYNTAX_CURES.items() if sign in problem)
    cure = next(cures, "Check the indentation, and that each key ends in a colon and a space.")
    line = error.problem_mark.line + 1 if error.problem_mark else None
    return Fault(f"this is not valid YAML: {problem}", cure, key, source, line)


@dataclass(slots=True)
class _Open:
    """A list or mapping whose end has not come yet."""

    tree: Listed | Keyed
    line: int
    anchor: str | None
    inline: bool
    values_before: int
    height: int = 1
    pending_key: tuple[str, int] | None = None
    merged: list[tuple[Tree, int]] = field(default_factory=list)


class _Builder:
    def __init__(self, source: str) -> None:
        self.source = source
        self.root: Tree = ""
        self.faults: list[Fault] = []
        self.garbled: list[str] = []
        self.warnings: list[Fault] = []
        self._open: list[_Open] = []
        self._anchors: dict[str, tuple[Tree, int, int]] = {}
        self._values = 0
        self._line = 1

    def key(self, depth: int | None = None) -> str:
        """The dotted key of the value being read."""
        steps = (
            str(len(level.tree)) if isinstance(level.tree, Listed) else (level.pending_key or ("",))[0]
            for level in self._open[:depth]
        )
        return ".".join(filter(None, steps))

    def take(self, event: yaml.Event) -> None:
        self._line = event.start_mark.line + 1 if event.start_mark else self._line
        if (tag := getattr(event, "tag", None)) not in _PLAIN_TAGS:
            raise self._fatal(f"the tag {shortened(str(tag))} is not read", "Remove it, or quote the value.")
        if isinstance(event, yaml.ScalarEvent):
            self._scalar(event)
        elif isinstance(event, yaml.CollectionStartEvent):
            tree = Listed() if isinstance(event, yaml.SequenceStartEvent) else Keyed()
            self._open.append(_Open(tree, self._line, event.anchor, bool(event.flow_style), self._values))
            self._count(1, 0)
        elif isinstance(event, yaml.CollectionEndEvent):
            self._close(self._open.pop())
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                cure = "Define it above with &, or quote a value that begins with *."
                raise self._fatal(f"the alias {shortened(str(event.anchor))} stands for nothing", cure)
            shared, size, height = self._anchors[event.anchor]
            self._count(size, height)
            self._attach(shared, self._line, height)

    def _scalar(self, event: yaml.ScalarEvent) -> None:
        text = event.value.strip()
        # Sized by length too, or aliases of one long text could stand for gigabytes.
        size = 1 + len(text) // MAX_NAME_LENGTH
        self._count(size, 0)
        if event.anchor:
            self._anchors[event.anchor] = text, size, 0
        inline = "(" in text and not event.style and self._open and self._open[-1].inline
        if inline and text.count("(") > text.count(")") and len(self.faults) <= MAX_FAULTS:
            self.garbled.append(self.key(-1))
            self._note(
                f"inside {{…}} or […], YAML splits the formula {shortened(text)} at a comma",
                'Quote it, as in "max(w, z)", or write it in block style; and close its parentheses.',
            )
        self._attach(text, self._line, 0)

    def _close(self, level: _Open) -> None:
        for merged, _ in level.merged:
            for defaults in merged if isinstance(merged, Listed) else [merged]:
                if not isinstance(defaults, Keyed) or not isinstance(level.tree, Keyed):
                    raise self._fatal("<< merges something that is not a mapping", "Give it a mapping.")
                for key in defaults:
                    if key not in level.tree:
                        level.tree.put(key, defaults[key], defaults.lines[key])
        if level.anchor:
            self._anchors[level.anchor] = level.tree, self._values - level.values_before, level.height
        self._attach(level.tree, level.line, level.height)

    def _attach(self, tree: Tree, line: int, height: int) -> None:
        if not self._open:
            if self.root and tree:
                self._line = line
                raise self._fatal("a second spec begins here", "Give each spec a file of its own.")
            self.root = self.root or tree
            return
        level = self._open[-1]
        if height >= level.height:
            level.height = height + 1
        if isinstance(level.tree, Listed):
            level.tree.append(tree)
            level.tree.lines.append(line)
        elif level.pending_key is None:
            self._begin_entry(level, level.tree, tree, line)
        else:
            (key, key_line), level.pending_key = level.pending_key, None
            if key == "<<":
                if level.merged and len(self.warnings) < MAX_FAULTS:
                    message = (
                        f"<< is repeated, and where both give a key, that of line {level.merged[0][1]} wins"
                    )
                    cure = "Merge once, as in <<: [*winner, *other]."
                    self.warnings.append(Fault(message, cure, self.key(), self.source, key_line))
                level.merged.append((tree, key_line))
            else:
                level.tree.put(key, tree, key_line)

    def _begin_entry(self, level: _Open, mapping: Keyed, key: Tree, line: int) -> None:
        if not isinstance(key, str) or not 0 < len(key) <= MAX_NAME_LENGTH:
            message = f"a key is empty, a list, a mapping, or longer than {MAX_NAME_LENGTH} characters"
            raise self._fatal(message, "Give a short name.")
        level.pending_key = key, line
        if key in mapping:
            self._note(f"the key is repeated from line {mapping.lines[key]}", "Keep one of the two.")

    def _count(self, values: int, height: int) -> None:
        self._values += values
        if self._values > MAX_VALUES:
            raise self._fatal(
                f"the spec holds more than the limit of {MAX_VALUES:,} values, with its aliases written out",
                "Put a large loss table in a CSV file, or give it as a formula.",
            )
        if len(self._open) + height > MAX_NESTING:
            raise self._fatal(f"the nesting is past the limit of {MAX_NESTING} levels", "Flatten it.")

    def _note(self, message: str, cure: str) -> None:
        if len(self.faults) <= MAX_FAULTS:
            self.faults.append(Fault(message, cure, self.key(), self.source, self._line))

    def _fatal(self, message: str, cure: str) -> InputError:
        return InputError.of([*self.faults, Fault(message, cure, self.key(2), self.source, self._line)])
