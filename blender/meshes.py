"""Reads and writes Blender's meshes as arrays."""

from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]


def positions_of(mesh: bpy.types.Mesh) -> Floats:
    positions = np.empty((len(mesh.vertices), 3), np.float32)
    if len(positions):
        mesh.attributes["position"].data.foreach_get("vector", positions.ravel())
    return positions


def move(mesh: bpy.types.Mesh, positions: Floats) -> None:
    mesh.attributes["position"].data.foreach_set("vector", positions.astype(np.float32).ravel())
    mesh.update()


def replace(mesh: bpy.types.Mesh, positions: Floats, quads: Indices | None = None) -> None:
    """Gives the mesh new vertices and faces. Its materials stay."""
    mesh.clear_geometry()
    mesh.vertices.add(len(positions))
    if quads is not None:
        mesh.loops.add(quads.size)
        mesh.polygons.add(len(quads))
        mesh.loops.foreach_set("vertex_index", quads.astype(np.int32).ravel())
        mesh.polygons.foreach_set("loop_start", np.arange(0, quads.size, 4, dtype=np.int32))
    if len(positions):
        move(mesh, positions)
    mesh.update(calc_edges=quads is not None)


def set_attribute(mesh: bpy.types.Mesh, name: str, values: NDArray[Any]) -> None:
    """Sets a number, a whole number or a colour with alpha at each vertex."""
    is_whole = values.dtype.kind in "iu"
    data_type = "FLOAT_COLOR" if values.ndim == 2 else "INT" if is_whole else "FLOAT"
    old = mesh.attributes.get(name)
    if old and (old.data_type, old.domain) != (data_type, "POINT"):
        mesh.attributes.remove(old)
    attribute = mesh.attributes.get(name) or mesh.attributes.new(name, data_type, "POINT")
    flat = values.astype(np.int32 if is_whole else np.float32).ravel()
    attribute.data.foreach_set("color" if values.ndim == 2 else "value", flat)


def grid_quads(rows: int, columns: int) -> Indices:
    """The faces of a grid whose first row is in the north, anticlockwise from above."""
    first = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)[:-1, :-1].ravel()
    return np.stack([first, first + columns, first + columns + 1, first + 1], axis=1)
