"""Adds to a YAML, TOML or JSON file. All else in it keeps its place, comments and line endings."""

from __future__ import annotations

import json
import re
import stat
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomlkit
import yaml
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Array

from boyscout.records.files import replace
from boyscout.values import BoyscoutError

Addition = list[Any] | dict[str, Any]


def add(file: Path, keys: Sequence[str], addition: Addition) -> None:
    """Extend the list or the mapping that these keys lead to, and create whatever is missing on the way."""
    try:
        held = file.read_bytes().decode() if file.exists() else ""
        edited = _edited(file.suffix, held, keys, addition)
    except (yaml.YAMLError, TOMLKitError, ValueError, TypeError, AttributeError) as error:
        wanted = _edited(file.suffix, "", keys, addition)
        raise BoyscoutError(f"cannot edit {file.name}: {error}\nAdd this to it yourself:\n{wanted}") from error
    write(file, edited)


def write(file: Path, text: str, new_mode: int | None = None) -> None:
    """Write through a link, and keep the file's permissions."""
    mode = stat.S_IMODE(file.stat().st_mode) if file.exists() else new_mode
    replace(file.resolve(), text.encode("utf-8", "surrogateescape"), mode)


def _edited(suffix: str, held: str, keys: Sequence[str], addition: Addition) -> str:
    if suffix == ".json":
        return json.dumps(_extended(json.loads(held or "{}"), keys, addition), indent=2, ensure_ascii=False) + "\n"
    ending = "\r\n" if "\r\n" in held else "\n"
    if held and not held.endswith("\n"):
        held += ending
    if suffix == ".toml":
        return _edited_toml(held, keys, addition, ending)
    start, end, lines = _yaml_insertion(held, keys, addition)
    edited = held[:start] + lines.replace("\n", ending) + held[end:]
    if yaml.safe_load(edited) != _extended(yaml.safe_load(held), keys, addition):
        raise ValueError(f"its `{keys[-1]}` is not written in the usual block style")
    return edited


def _extended(value: Any, keys: Sequence[str], addition: Addition) -> Any:
    if keys:
        table = value or {}
        return {**table, keys[0]: _extended(table.get(keys[0]), keys[1:], addition)}
    if isinstance(addition, list):
        return [*(value or []), *addition]
    return {**(value or {}), **addition}


def _edited_toml(held: str, keys: Sequence[str], addition: Addition, ending: str) -> str:
    document = tomlkit.parse(held)
    if isinstance(inline := document.get(keys[0]), Array):
        inline.extend(addition)
        return re.sub(r"\r?\n", ending, tomlkit.dumps(document))
    tables = tomlkit.dumps(_extended(None, keys, addition))
    edited = held + (f"\n{tables}" if held else tables).replace("\n", ending)
    if tomlkit.parse(edited).unwrap() != _extended(document.unwrap(), keys, addition):
        raise ValueError(f"its `{keys[-1]}` is not written as tables")
    return edited


def _yaml_insertion(text: str, keys: Sequence[str], addition: Addition) -> tuple[int, int, str]:
    """The span of the text to replace, and the lines to put there."""
    node = yaml.compose(text)
    if not node:
        return len(text), len(text), _block(_extended(None, keys, addition), 0)
    while keys and (pair := next((pair for pair in node.value if pair[0].value == keys[0]), None)):
        (key, node), keys = pair, keys[1:]
        if not node.value:
            lines = _block(_extended(None, keys, addition), key.start_mark.column + 2)
            return key.end_mark.index, node.end_mark.index, f":\n{lines.rstrip()}"
    if isinstance(node, yaml.CollectionNode) and node.flow_style:
        raise ValueError("it is written with brackets, and only YAML's block style can be added to")
    # A block's end mark stands at the next token, after that line's indentation.
    end = text.rfind("\n", 0, node.end_mark.index) + 1
    return end, end, _block(_extended(None, keys, addition), _indentation(text, node))


def _indentation(text: str, node: yaml.Node) -> int:
    if isinstance(node, yaml.MappingNode):
        return int(node.value[0][0].start_mark.column)
    dash = text.rfind("-", 0, node.value[0].start_mark.index)
    return dash - text.rfind("\n", 0, dash) - 1


def _block(value: Addition, indentation: int) -> str:
    dumped = yaml.dump(value, Dumper=_Dumper, sort_keys=False, width=sys.maxsize, allow_unicode=True)
    return textwrap.indent(dumped, " " * indentation)


class _Dumper(yaml.SafeDumper):
    """Indents a list under its key, as formatters of YAML do."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)
