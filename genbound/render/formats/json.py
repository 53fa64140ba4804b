"""Strict JSON, and one number out of it by its path."""

import json
from collections.abc import Mapping
from typing import Any

from genbound.errors import InputError, suggestion
from genbound.results.json import strict


def json_line(tree: object) -> str:
    return json.dumps(strict(tree), allow_nan=False)


def uncertainty(tree: Mapping[str, Any], path: str) -> str | None:
    """What must be said beside the number at `path`, unless it is exact."""
    if not (interval := tree.get("intervals", {}).get(path.removesuffix("."))):
        return None
    kind = "a sure enclosure" if interval["kind"] == "enclosure" else "a 99% confidence interval"
    return f"{path} is not exact: [{interval['low']}, {interval['high']}] is {kind}"


def pick(tree: Mapping[str, object], path: str) -> str:
    """The text that `--get path` prints. Keys may hold dots, as those of `intervals` do."""
    node: object = tree
    rest = path
    while rest:
        children = dict(enumerate(node)) if isinstance(node, list) else node
        branches = {str(k): v for k, v in children.items()} if isinstance(children, Mapping) else {}
        keys = [key for key in branches if rest == key or rest.startswith(key + ".")]
        if not keys:
            cure = suggestion(rest.split(".")[0], branches) if branches else "Shorten the path."
            raise InputError(f"the result has no {path}", cure, "--get")
        key = max(keys, key=len)
        parent, node, rest = branches, branches[key], rest[len(key) + 1 :]
        if node is None:
            notes = tree.get("notes")
            reason = (notes.get(path) if isinstance(notes, Mapping) else None) or parent.get("reason")
            raise InputError(f"{path} is null" + (f": {reason}" if reason else ""), key="--get")
    if isinstance(node, Mapping | list):
        cure = suggestion("value", node) if isinstance(node, Mapping) else "Add a position from 0."
        raise InputError(f"{path} is not one number", cure, "--get")
    value = strict(node)
    return value if isinstance(value, str) else json.dumps(value)
