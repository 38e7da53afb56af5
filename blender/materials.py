"""The materials that a terrain starts with. Each is made once in a file, so the user's changes to it stay."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

import bpy

Color = tuple[float, float, float]
Socket: TypeAlias = bpy.types.NodeSocket


class Tree:
    """Builds a node tree, with its nodes in a row."""

    def __init__(self, tree: bpy.types.NodeTree) -> None:
        self.tree = tree

    def add(self, node_type: str, inputs: Mapping[Any, Any] | None = None, **settings: object) -> bpy.types.Node:
        node = self.tree.nodes.new(node_type)
        node.location = (220 * len(self.tree.nodes), -160 * (len(self.tree.nodes) % 3))
        for name, value in settings.items():
            setattr(node, name, value)
        for port, value in (inputs or {}).items():
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, node.inputs[port])
            else:
                node.inputs[port].default_value = value
        return node

    def remap(self, value: Socket, source: tuple[float, float], target: tuple[float, float]) -> Socket:
        return self.add("ShaderNodeMapRange", dict(enumerate([value, *source, *target]))).outputs[0]

    def noise(self, metres: float) -> Socket:
        place = self.add("ShaderNodeTexCoord").outputs["Object"]
        return self.add("ShaderNodeTexNoise", {"Vector": place, "Scale": 1 / metres, "Detail": 5}).outputs[0]

    def bump(self, height: Socket, metres: float) -> Socket:
        return self.add("ShaderNodeBump", {"Height": height, "Distance": metres}).outputs[0]

    def shaded(self, color: Socket | Color, brightness: Socket) -> Socket:
        return self.add("ShaderNodeVectorMath", {0: color, 3: brightness}, operation="SCALE").outputs[0]


Surface = Callable[[Tree], dict[str | int, Any]]
MATTE: dict[str | int, Any] = {"Roughness": 0.95, "Specular IOR Level": 0.1}


def ground(tree: Tree) -> dict[str | int, Any]:
    grain, color = tree.noise(6), tree.add("ShaderNodeVertexColor", layer_name="Color").outputs["Color"]
    color = tree.shaded(color, tree.remap(grain, (0.25, 0.75), (0.8, 1.2)))
    return MATTE | {"Base Color": color, "Normal": tree.bump(grain, 0.8)}


def water(tree: Tree) -> dict[str | int, Any]:
    depth = tree.add("ShaderNodeAttribute", attribute_name="depth").outputs["Fac"]
    shallow, deep = (0.03, 0.13, 0.14, 1), (0.004, 0.025, 0.05, 1)
    color = tree.add("ShaderNodeMix", {0: tree.remap(depth, (0, 14), (0, 1)), 6: shallow, 7: deep}, data_type="RGBA")
    return {
        "Base Color": color.outputs[2],
        "Alpha": tree.remap(depth, (0, 1.2), (0.45, 1)),
        "Roughness": 0.12,
        "IOR": 1.33,
        "Normal": tree.bump(tree.noise(9), 0.25),
    }


def road(_: Tree) -> dict[str | int, Any]:
    return MATTE | {"Base Color": (0.27, 0.23, 0.18, 1)}


def _varied(tree: Tree, color: Color) -> dict[str | int, Any]:
    chance = tree.add("ShaderNodeObjectInfo").outputs["Random"]
    return MATTE | {"Base Color": tree.shaded(color, tree.remap(chance, (0, 1), (0.6, 1.4)))}


def leaves(tree: Tree) -> dict[str | int, Any]:
    return _varied(tree, (0.05, 0.095, 0.022))


def needles(tree: Tree) -> dict[str | int, Any]:
    return _varied(tree, (0.022, 0.055, 0.022))


def bark(tree: Tree) -> dict[str | int, Any]:
    return _varied(tree, (0.07, 0.05, 0.035))


def stone(tree: Tree) -> dict[str | int, Any]:
    return _varied(tree, (0.22, 0.21, 0.19))


def _materials(surfaces: tuple[Surface, ...]) -> Iterator[bpy.types.Material]:
    for surface in surfaces:
        name = f"Cuesta {surface.__name__}"
        if name not in bpy.data.materials:
            material = bpy.data.materials.new(name)
            if bpy.app.version < (5, 0):
                material.use_nodes = True
            material.node_tree.nodes.clear()
            tree = Tree(material.node_tree)
            shader = tree.add("ShaderNodeBsdfPrincipled", surface(tree))
            tree.add("ShaderNodeOutputMaterial", {"Surface": shader.outputs[0]})
            material.diffuse_color = SOLID_COLORS[surface] + (1,)
        yield bpy.data.materials[name]


# For the viewport's solid shading.
SOLID_COLORS: dict[Surface, Color] = {
    ground: (0.5, 0.48, 0.4),
    water: (0.1, 0.25, 0.4),
    road: (0.25, 0.22, 0.2),
    leaves: (0.15, 0.3, 0.1),
    needles: (0.08, 0.2, 0.1),
    bark: (0.2, 0.14, 0.1),
    stone: (0.4, 0.4, 0.4),
}


def give(data: bpy.types.Mesh | bpy.types.Curve, *surfaces: Surface) -> None:
    """Gives the data these materials, unless it has any already."""
    if not data.materials:
        for material in _materials(surfaces):
            data.materials.append(material)
