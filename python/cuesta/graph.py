"""Graphs: loading, making, editing and saving them."""

import dataclasses
import math
import numbers
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal, NoReturn, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, catalogue, data
from .catalogue import Kind, Param, from_json, read_kind

FilePath: TypeAlias = str | os.PathLike[str]
Value: TypeAlias = "bool | float | FilePath | np.generic | NDArray[Any] | Sequence[Value] | Mapping[str, Value]"
Wrap: TypeAlias = Literal["off", "east_west", "both"]

# No parameter nests its value nearly this deep, but a list may contain itself.
_DEEPEST = 24


@dataclass(frozen=True)
class World:
    """A rectangle of terrain, or with a `radius` a planet. `resolution` counts the samples along its longer side."""

    size: tuple[float, float] = (10_000.0, 10_000.0)
    resolution: int = 1025
    seed: int = 0
    sea_level: float | None = None
    wrap: Wrap = "off"
    radius: float | None = None
    flattening: float = 0.0
    block: int = 2048
    block_margin: int = 128

    def __post_init__(self) -> None:
        if np.shape(self.size) != (2,):
            raise ValueError(f"size is a pair of metres, such as (4000, 4000), not {self.size!r}")
        for name, bits in [("resolution", 32), ("seed", 53), ("block", 32), ("block_margin", 32)]:
            number = getattr(self, name)
            if not (isinstance(number, numbers.Integral) and 0 <= int(number) < 2**bits):
                raise ValueError(f"{name} is a whole number from 0 to 2^{bits} - 1, not {number!r}")


@dataclass(frozen=True)
class Node:
    """A node as it is now. `params` has only those that are set. Change a node through its graph."""

    kind: str
    inputs: Mapping[str, str]
    params: Mapping[str, Any]
    bypassed: bool


def _plain(value: Value, name: str, depth: int = 0) -> object:
    """The value in the types that a graph file has."""
    if depth > _DEEPEST:
        raise ValueError(f"{name}: the value is nested too deeply")
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist(), name, depth + 1)
    if isinstance(value, bool | str):
        return value
    if isinstance(value, numbers.Real):
        if not math.isfinite(value):
            raise ValueError(f"{name}: {value} is not a finite number")
        return float(value)
    if isinstance(value, os.PathLike):
        # Text is relative to the graph's folder, but a path object means what it means everywhere else in Python.
        path = Path(value).absolute().as_posix()
        return path.replace("$", "$$") if "." in name else path
    if isinstance(value, Mapping):
        return {str(key): _plain(item, name, depth + 1) for key, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return [_plain(item, name, depth + 1) for item in value]
    raise TypeError(f'{name}: expected a number, a bool, text such as "auto", a list or a dict, not {value!r}')


class Graph:
    """A world and the named nodes that shape it.

    An output is named `"node"` (its first) or `"node.output"`. A parameter is named `"node.param"`, or `"name"` if it
    is the graph's own. Values are checked by `check` and by every evaluation, so the order of edits does not matter.
    """

    def __init__(
        self,
        size: tuple[float, float] = World.size,
        resolution: int = World.resolution,
        *,
        seed: int = 0,
        sea_level: float | None = None,
        wrap: Wrap = "off",
        radius: float | None = None,
    ) -> None:
        """An empty graph. Paths in it are relative to the working directory."""
        self._native = _native.Graph(World(size, resolution, seed, sea_level, wrap, radius))

    @classmethod
    def _of(cls, native: _native.Graph) -> Self:
        graph = cls.__new__(cls)
        graph._native = native
        return graph

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Reads a graph file. Paths in it are relative to its folder, even if the working directory changes."""
        return cls._of(_native.Graph.load(os.path.abspath(path)))

    @classmethod
    def parse(cls, text: str) -> Self:
        """Reads the text of a graph file. `str(graph)` gives that text."""
        return cls._of(_native.Graph.parse(text))

    def save(self, path: FilePath, *, without_data: bool = False) -> None:
        """Writes the graph. A loaded graph keeps its comments and formatting.

        A file cannot hold provided data, so a graph that has any is refused unless it is saved `without_data`.
        """
        saved = self._native.copy()
        for output in saved.provided() if without_data else []:
            saved.withdraw(output)
        saved.save(path)

    def copy(self) -> Self:
        """An independent graph with the same nodes and provided data."""
        return self._of(self._native.copy())

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, _: object) -> Self:
        return self.copy()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Graph cannot be pickled; pass its path, and load it in each process")

    def __str__(self) -> str:
        return self._native.text()

    def __repr__(self) -> str:
        return f"<cuesta.Graph of {', '.join(self.nodes) or 'no nodes'}>"

    def check(self) -> None:
        """Raises a `GraphError` with every fault that can be found without a GPU."""
        self._native.copy().check()

    @property
    def world(self) -> World:
        """The world's settings. Assign another `World`, or use `set_world`."""
        fields = self._native.world()
        fields["size"] = tuple(fields["size"])
        return World(**fields)

    @world.setter
    def world(self, world: World) -> None:
        self._native.set_world(world)

    def set_world(self, **changes: Any) -> None:  # noqa: ANN401
        """Changes some fields of the world, as in `set_world(seed=7)`."""
        self.world = dataclasses.replace(self.world, **changes)

    @property
    def nodes(self) -> dict[str, Node]:
        """The nodes, by name."""
        return {
            name: Node(kind, MappingProxyType(inputs), MappingProxyType(params), bypassed)
            for name, (kind, inputs, params, bypassed) in from_json(self._native.nodes()).items()
        }

    @property
    def parameters(self) -> dict[str, Param]:
        """The graph's own parameters. `get` gives their values."""
        return {fields["name"]: Param(**fields) for fields in from_json(self._native.parameters())}

    @property
    def files(self) -> list[Path]:
        """Every file that the graph reads: its own, and its recipes, shaders and imports."""
        return self._native.files()

    def kind(self, node: str) -> Kind:
        """The kind of a node, with its ports and parameters."""
        return read_kind(*from_json(self._native.kind(node)))

    def add(self, name: str, kind: FilePath, /, inputs: Mapping[str, str] | None = None, **params: Value) -> str:
        """Adds a node, in place of any that has this name, and returns the name.

        graph.add("valleys", "erode", {"height": "land"}, hillslope=60)
        """
        called = kind if isinstance(kind, str) else Path(kind).absolute().as_posix()
        if not all(isinstance(source, str) for source in (inputs.values() if isinstance(inputs, Mapping) else [])):
            raise TypeError("an input takes the name of an output; for an array, pass graph.provide(name, array)")
        if not isinstance(inputs, Mapping | None):
            raise TypeError(f'inputs is a dict such as {{"height": "land"}}, not {inputs!r}')
        if params and not called.endswith(".ron"):
            declared = catalogue.kind(called)
            for port in params.keys() & declared.inputs.keys() - declared.params.keys():
                raise TypeError(f'"{port}" is an input of {called}; wire it with inputs={{"{port}": {params[port]!r}}}')
        values = {param: _plain(value, f"{name}.{param}") for param, value in params.items()}
        self._native.add(name, called, dict(inputs or {}), values)
        return name

    def remove(self, node: str) -> None:
        """Removes a node, and joins the wires around it."""
        self._native.remove(node)

    def rename(self, node: str, to: str) -> None:
        """Renames a node. Its wires follow."""
        self._native.rename(node, to)

    def bypass(self, node: str, bypassed: bool = True) -> None:
        """Makes a node pass its input on unchanged, or puts it back to work."""
        self._native.bypass(node, bypassed)

    def connect(self, node: str, input: str, source: str | None) -> None:
        """Wires an input of `node` to the output `source`, or with `None` unwires it."""
        self._native.connect(node, input, source)

    def get(self, name: str) -> Any:  # noqa: ANN401
        """The value in use for a parameter, which may be its default."""
        return from_json(self._native.get(name))

    def set(self, name: str, value: Value) -> None:
        """Sets a parameter. As in a file, the text `"$name"` binds a node's parameter to one of the graph's."""
        if "." in name:
            node, param = name.split(".", 1)
            if param not in self.kind(node).params:
                # This raises the fault, with the nearest name.
                self._native.get(name)
        self._native.set(name, _plain(value, name))

    def expose(self, node: str, param: str) -> str:
        """Turns a node's parameter into one of the graph's, and returns the name of that."""
        return self._native.expose(node, param)

    def provide(
        self, output: str, array: ArrayLike, *, type: data.MapType | None = None, layers: Sequence[str] | None = None
    ) -> str:
        """Makes `output` give a copy of `array`, and returns `output`. A name that is new becomes an `input` node.

        The array covers the whole world at any resolution, north row first. Its shape says what it is:

        - `(rows, columns)` is heights, or whatever the output was; `bool` or `uint8` is a mask. NaN is filled smoothly.
        - `(rows, columns, 3)` is a colour: floats in linear light, or `uint8` or `uint16` in sRGB. Alpha is dropped.
        - `(rows, columns, n)` with the names of `n` `layers` is splat weights.
        """
        node, _, port = output.partition(".")
        ports = self.kind(node).outputs if self._native.has(node) else {}
        replaced = ports.get(port or next(iter(ports), ""))
        self._native.provide(output, data.of_array(array, type, layers, replaced.type if replaced else "any"))
        return output

    def provide_shapes(self, output: str, shapes: data.Shapes, *, role: str | None = None) -> str:
        """Like `provide`, for GeoJSON as a dict, or anything with a `__geo_interface__`.

        Coordinates are metres from the world's centre. `role` is for the features whose properties have none.
        """
        self._native.provide(output, data.of_shapes(shapes, role))
        return output

    def provide_mesh(self, output: str, vertices: ArrayLike, triangles: ArrayLike) -> str:
        """Like `provide`, for the heights of a mesh as it is seen from above, sampled at the world's resolution.

        Vertices are metres east and north of the world's centre, and up.
        """
        self._native.provide(output, data.of_mesh(self._native, vertices, triangles))
        return output

    def withdraw(self, output: str) -> None:
        """Takes back what was provided, so that the output is computed or read again."""
        self._native.withdraw(output)
