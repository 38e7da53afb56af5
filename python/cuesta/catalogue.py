"""The kinds of nodes, with their ports, parameters and help."""

import json
import os
from dataclasses import dataclass, field
from typing import Any

from . import _native


@dataclass(frozen=True)
class Input:
    """An input port. Without a `default` it must be wired. While it is unwired, it takes its `layer`, if it has one."""

    name: str
    type: str
    help: str
    default: float | None
    layer: str | None = None


@dataclass(frozen=True)
class Output:
    """An output port."""

    name: str
    type: str
    unit: str
    help: str
    layer: str | None = None


@dataclass(frozen=True)
class Param:
    """A parameter. `range` has the ends of its slider, and values outside `limits` are refused."""

    name: str
    type: str
    unit: str
    default: Any
    range: list[float] | None
    limits: list[float] | None
    choices: list[str]
    help: str


@dataclass(frozen=True)
class Kind:
    """A kind of node. `name` is what `Graph.add` takes. Printing a kind gives its help."""

    name: str
    title: str
    category: str = field(repr=False)
    keywords: list[str] = field(repr=False)
    help: str = field(repr=False)
    inputs: dict[str, Input] = field(repr=False)
    outputs: dict[str, Output] = field(repr=False)
    params: dict[str, Param] = field(repr=False)

    def __str__(self) -> str:
        lines = [f"{self.name}: {self.help}"]
        lines += [f"  input {port.name} ({port.type}): {port.help}" for port in self.inputs.values()]
        lines += [f"  output {port.name} ({port.type}): {port.help}" for port in self.outputs.values()]
        for param in self.params.values():
            facts = ", ".join(filter(None, [" | ".join(param.choices) or param.type, param.unit]))
            lines.append(f"  parameter {param.name} = {param.default!r} ({facts}): {param.help}")
        return "\n".join(lines)


def from_json(text: str) -> Any:  # noqa: ANN401
    """A graph file has one type of number. Whole ones become `int`, as they were most likely typed."""
    return json.loads(text, parse_float=lambda digits: int(digits[:-2]) if digits.endswith(".0") else float(digits))


def read_kind(name: str, fields: dict[str, Any]) -> Kind:
    parts: dict[str, Any] = {
        "name": name,
        "inputs": {port["name"]: Input(**port) for port in fields["inputs"]},
        "outputs": {port["name"]: Output(**port) for port in fields["outputs"]},
        "params": {param["name"]: Param(**param) for param in fields["params"]},
    }
    return Kind(**(fields | parts))


def kinds(search: str = "") -> dict[str, Kind]:
    """The built-in kinds and the recipes in your library. With words to `search` for, the matches, best first."""
    return {name: read_kind(name, fields) for name, fields in from_json(_native.search_kinds(search))}


def kind(name: str | os.PathLike[str]) -> Kind:
    """A built-in kind, or the recipe or manifest in a `.ron` file."""
    return read_kind(os.fspath(name), from_json(_native.kind(os.fspath(name))))
