"""Turns a scene from Cuesta into a terrain object and its children: water, curves and instances.

Objects are updated in place, so the user's materials, modifiers and links to them stay.
"""

import hashlib
import math
from collections import defaultdict
from typing import Any

import bpy
import numpy as np

import cuesta

from . import instances, materials, meshes
from .meshes import Floats

# With more names than this, all the shapes of a role share one object.
MOST_NAMED_SHAPES = 64
# Keeps a road clear of the ground that it lies on.
ROAD_LIFT_M = 0.25


def _hash(mesh: bpy.types.Mesh) -> str:
    colors, painted = mesh.attributes.get("Color"), np.empty(0, np.float32)
    if colors:
        painted = np.empty(4 * len(colors.data), np.float32)
        colors.data.foreach_get("color", painted)
    return hashlib.sha256(meshes.positions_of(mesh).tobytes() + painted.tobytes()).hexdigest()


def _was_edited(mesh: bpy.types.Mesh) -> bool:
    return len(mesh.vertices) > 0 and bool(mesh.shape_keys or mesh.get("cuesta_hash") != _hash(mesh))


def _has_grid(mesh: bpy.types.Mesh, scene: cuesta.Scene) -> bool:
    rows, columns = scene.heights.shape
    return list(mesh.get("cuesta_grid", [])) == [rows, columns] and len(mesh.vertices) == rows * columns


def would_lose_work(land: bpy.types.Object, scene: cuesta.Scene) -> bool:
    """Whether an update would replace something that the user has done to the terrain's mesh."""
    mesh = land.data
    names = {attribute.name for attribute in mesh.attributes if not attribute.is_internal}
    has_own_data = bool(land.vertex_groups or names - {"position", "Color", "UVMap"})
    return _was_edited(mesh) or (has_own_data and not _has_grid(mesh, scene))


class Parts:
    """The children of a terrain that an update makes."""

    def __init__(self, land: bpy.types.Object) -> None:
        self.land, parts = land, land.cuesta.parts
        # A part that was deleted or given another parent is the user's now. A copied terrain lists its original's.
        for index in reversed(range(len(parts))):
            child = parts[index].child
            if not (child and child.parent == land and child.users_collection):
                parts.remove(index)
        self.unused = {part.name: part.child for part in parts}

    def take(self, key: str, title: str, object_type: str) -> bpy.types.Object:
        found = self.unused.pop(key, None)
        if found and found.type == object_type:
            return found
        name = f"{self.land.name} {title}"
        match object_type:
            case "MESH":
                data = bpy.data.meshes.new(name)
            case "CURVE":
                data = bpy.data.curves.new(name, "CURVE")
            case _:
                data = None
        child, part = bpy.data.objects.new(name, data), self.land.cuesta.parts.get(key) or self.land.cuesta.parts.add()
        child.parent, part.name, part.child = self.land, key, child
        for collection in self.land.users_collection:
            collection.objects.link(child)
        return child

    def realign(self) -> None:
        """Undoes what Apply Transform on the terrain has done to its children."""
        for child in self.unused.values():
            child.matrix_parent_inverse.identity()
            child.matrix_basis.identity()

    def empty_the_rest(self) -> None:
        """What is gone may come back with the next value of a slider, so its object and materials stay."""
        for key, child in self.unused.items():
            if child.type == "EMPTY":
                child.hide_viewport = True
            elif child.type == "CURVE":
                child.data.splines.clear()
            elif not key.startswith("curve"):
                child.data.clear_geometry()


def _grid(scene: cuesta.Scene, heights: Floats) -> Floats:
    rows, columns = np.indices(heights.shape)
    east, north = columns * scene.cell - scene.size[0] / 2, scene.size[1] / 2 - rows * scene.cell
    return np.stack([east, north, heights], axis=-1).reshape(-1, 3)


def _update_ground(land: bpy.types.Object, scene: cuesta.Scene) -> None:
    mesh, (rows, columns), positions = land.data, scene.heights.shape, _grid(scene, scene.heights)
    if mesh.shape_keys:
        land.shape_key_clear()
    if _has_grid(mesh, scene) and len(mesh.polygons) == (rows - 1) * (columns - 1):
        meshes.move(mesh, positions)
    else:
        quads = meshes.grid_quads(rows, columns)
        meshes.replace(mesh, positions, quads)
        # These match the pixels of an exported map.
        texels = np.stack([(quads % columns + 0.5) / columns, 1 - (quads // columns + 0.5) / rows], axis=-1)
        mesh.uv_layers.new(name="UVMap").uv.foreach_set("vector", texels.astype(np.float32).ravel())
        mesh["cuesta_grid"] = [rows, columns]
    colors = _plain_colors(scene) if scene.colors is None else scene.colors
    meshes.set_attribute(mesh, "Color", np.pad(colors.reshape(-1, 3), [(0, 0), (0, 1)], constant_values=1))
    mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = "Color"
    materials.give(mesh, materials.ground)
    mesh["cuesta_hash"] = _hash(mesh)


def _plain_colors(scene: cuesta.Scene) -> Floats:
    """For a graph without colours: grass, and rock where it is steep."""
    rock = np.clip((np.hypot(*np.gradient(scene.heights, scene.cell)) - 0.5) / 0.4, 0, 1)[..., None]
    return np.asarray((1 - rock) * [0.10, 0.15, 0.05] + rock * [0.22, 0.20, 0.18])


def _update_water(parts: Parts, scene: cuesta.Scene) -> None:
    ground = scene.heights
    surface = ground if scene.water_depths is None else ground + scene.water_depths
    surface = surface if scene.sea_level is None else np.maximum(surface, np.float32(scene.sea_level))
    is_wet = surface > ground
    if not is_wet.any():
        return
    # A dry vertex takes the level of the water beside it, so that the surface runs level into the bank.
    padded = np.pad(np.where(is_wet, surface, -np.inf), 1, constant_values=-np.inf)
    beside = np.lib.stride_tricks.sliding_window_view(padded, (3, 3)).max(axis=(2, 3))
    surface = np.where(is_wet, surface, np.minimum(beside, ground - 0.01))
    quads = meshes.grid_quads(*ground.shape)
    used, corners = np.unique(quads[is_wet.ravel()[quads].any(axis=1)], return_inverse=True)
    mesh = parts.take("water", "water", "MESH").data
    meshes.replace(mesh, _grid(scene, surface)[used], corners.reshape(-1, 4))
    meshes.set_attribute(mesh, "depth", (surface - ground).ravel()[used])
    materials.give(mesh, materials.water)


def _add_spline(curve: bpy.types.Curve, line: list[list[float]], widths: list[float] | None) -> None:
    is_closed = len(line) > 3 and line[0] == line[-1]
    line = line[:-1] if is_closed else line
    spline = curve.splines.new("POLY")
    spline.points.add(len(line) - 1)
    spline.points.foreach_set("co", [number for point in line for number in (*point, 1)])
    spline.points.foreach_set("radius", [width / 2 for width in (widths or [2] * len(line))[: len(line)]])
    # A quarter turn lays an extruded curve flat.
    spline.points.foreach_set("tilt", [math.pi / 2] * len(line))
    spline.use_cyclic_u = is_closed


def _update_shapes(parts: Parts, scene: cuesta.Scene) -> None:
    features: list[dict[str, Any]] = scene.shapes["features"]
    are_named = len({feature["properties"]["name"] for feature in features}) <= MOST_NAMED_SHAPES
    groups = defaultdict(list)
    for feature in features:
        role, name = feature["properties"]["role"], feature["properties"]["name"]
        groups[feature["geometry"]["type"] == "Point", role, name if are_named else ""].append(feature)
    for (is_point, role, name), group in groups.items():
        # A bridge has the name of its road.
        title = name if name and role != "bridge" else f"{name} {role.replace('_', ' ')}s".strip()
        if is_point:
            for number, feature in enumerate(group):
                marker = parts.take(f"point {role} {name} {number}", title, "EMPTY")
                marker.location, marker.empty_display_size = feature["geometry"]["coordinates"], max(scene.size) / 100
                marker.hide_viewport = False
            continue
        child = parts.take(f"curve {role} {name}", title, "CURVE")
        curve = child.data
        if not curve.get("role"):
            curve["role"], curve.dimensions, curve.twist_mode = role, "3D", "Z_UP"
            if role == "road":
                curve.extrude, child.delta_location.z = 1, ROAD_LIFT_M
                materials.give(curve, materials.road)
        curve.splines.clear()
        for feature in group:
            geometry = feature["geometry"]
            for line in geometry["coordinates"] if geometry["type"] == "Polygon" else [geometry["coordinates"]]:
                _add_spline(curve, line, feature["properties"].get("widths"))


def update(land: bpy.types.Object, scene: cuesta.Scene) -> None:
    parts = Parts(land)
    if _was_edited(land.data):
        parts.realign()
    _update_ground(land, scene)
    _update_water(parts, scene)
    _update_shapes(parts, scene)
    for name, scatter in scene.scatters.items():
        instances.update(parts.take(f"scatter {name}", name, "MESH"), scatter)
    parts.empty_the_rest()
