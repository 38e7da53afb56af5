"""Scattered points as instances, through a Geometry Nodes modifier that takes a collection of models."""

import random
from collections.abc import Callable

import bmesh
import bpy
import numpy as np
from mathutils import Matrix, Vector

import cuesta

from . import materials, meshes

MODIFIER = "Instances"
# A point's scale is for a model of this height.
HEIGHTS_M = {"trees": 16.0, "bushes": 2.2, "rocks": 1.3, "none": 1.0}


def _lump(mesh: bmesh.types.BMesh, centre: tuple[float, float, float], radius: float, chance: random.Random) -> None:
    made = bmesh.ops.create_icosphere(mesh, subdivisions=2, radius=radius, matrix=Matrix.Translation(centre))
    for vertex in made["verts"]:
        vertex.co += Vector([chance.uniform(-0.2, 0.2) * radius for _ in range(3)])


def _cone(mesh: bmesh.types.BMesh, low: float, high: float, radius: float) -> list[bmesh.types.BMVert]:
    place = Matrix.Translation((0, 0, (low + high) / 2))
    return list(
        bmesh.ops.create_cone(mesh, segments=12, radius1=radius, radius2=0, depth=high - low, matrix=place)["verts"]
    )


def _trunk(mesh: bmesh.types.BMesh) -> None:
    for vertex in _cone(mesh, -0.05, 0.8, 0.025):
        for face in vertex.link_faces:
            face.material_index = 1


def _broadleaf(mesh: bmesh.types.BMesh, chance: random.Random) -> None:
    _trunk(mesh)
    for _ in range(22):
        way = Vector([chance.gauss(0, 1) for _ in range(3)]).normalized()
        _lump(mesh, (0.22 * way.x, 0.22 * way.y, 0.6 + 0.27 * way.z), chance.uniform(0.1, 0.16), chance)


def _conifer(mesh: bmesh.types.BMesh, chance: random.Random) -> None:
    _trunk(mesh)
    for tier in range(7):
        low = 0.12 + 0.11 * tier
        for vertex in _cone(mesh, low, low + 0.22, 0.21 - 0.024 * tier):
            vertex.co.xy *= chance.uniform(0.7, 1.2)


def _bush(mesh: bmesh.types.BMesh, chance: random.Random) -> None:
    for _ in range(7):
        _lump(mesh, (chance.uniform(-0.4, 0.4), chance.uniform(-0.4, 0.4), chance.uniform(0.2, 0.6)), 0.4, chance)


def _rock(mesh: bmesh.types.BMesh, chance: random.Random) -> None:
    _lump(mesh, (0, 0, 0.25), 0.75, chance)


Modeller = Callable[[bmesh.types.BMesh, random.Random], None]
# Each is one unit tall. A collection's objects are counted in order of name, so conifers have the odd number.
STAND_INS: dict[str, dict[str, tuple[Modeller, tuple[materials.Surface, ...]]]] = {
    "trees": {
        "broadleaf": (_broadleaf, (materials.leaves, materials.bark)),
        "conifer": (_conifer, (materials.needles, materials.bark)),
    },
    "bushes": {"bush": (_bush, (materials.leaves,))},
    "rocks": {"rock": (_rock, (materials.stone,))},
    "none": {},
}


def _stand_ins(model: str) -> bpy.types.Collection:
    name = f"Cuesta {model}"
    if name not in bpy.data.collections:
        collection = bpy.data.collections.new(name)
        for title, (modeller, surfaces) in STAND_INS[model].items():
            mesh, shape = bpy.data.meshes.new(f"Cuesta {title}"), bmesh.new()
            modeller(shape, random.Random(1))
            shape.transform(Matrix.Scale(HEIGHTS_M[model], 4))
            shape.to_mesh(mesh)
            shape.free()
            materials.give(mesh, *surfaces)
            collection.objects.link(bpy.data.objects.new(mesh.name, mesh))
    return bpy.data.collections[name]


def _node_group(model: str) -> bpy.types.NodeTree:
    """It places the user's models, or the stand-ins for `model` while there are none."""
    title = f"Cuesta instances of {model}"
    if title in bpy.data.node_groups:
        return bpy.data.node_groups[title]
    group = bpy.data.node_groups.new(title, "GeometryNodeTree")
    group.is_modifier = True
    group.interface.new_socket("Points", in_out="INPUT", socket_type="NodeSocketGeometry")
    group.interface.new_socket("Models", in_out="INPUT", socket_type="NodeSocketCollection")
    group.interface.new_socket("Instances", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    tree = materials.Tree(group)
    given = tree.add("NodeGroupInput").outputs

    def attribute(name: str, data_type: str = "FLOAT") -> bpy.types.NodeSocket:
        return tree.add("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=data_type).outputs[0]

    def objects_in(collection: bpy.types.NodeSocket | bpy.types.Collection) -> bpy.types.NodeSocket:
        inputs = {"Collection": collection, "Separate Children": True, "Reset Children": True}
        return tree.add("GeometryNodeCollectionInfo", inputs).outputs[0]

    own = objects_in(given["Models"])
    count = tree.add("GeometryNodeAttributeDomainSize", {0: own}, component="INSTANCES").outputs["Instance Count"]
    choices = {"Switch": count, "False": objects_in(_stand_ins(model)), "True": own}
    placed = tree.add(
        "GeometryNodeInstanceOnPoints",
        {
            "Points": given["Points"],
            "Instance": tree.add("GeometryNodeSwitch", choices, input_type="GEOMETRY").outputs[0],
            "Pick Instance": True,
            "Instance Index": attribute("variant", "INT"),
            "Rotation": tree.add("ShaderNodeCombineXYZ", {"Z": attribute("turn")}).outputs[0],
            "Scale": attribute("scale"),
        },
    )
    tree.add("NodeGroupOutput", {0: placed.outputs[0]})
    return group


def update(holder: bpy.types.Object, scatter: cuesta.Scatter) -> None:
    points, mesh = scatter.points, holder.data
    meshes.replace(mesh, np.stack([points["x"], points["y"], points["z"]], axis=1))
    # A point's model comes from its random rotation, so it stays the same when other points come and go.
    is_conifer = (points["rotation"] * 10) % 1 < scatter.conifers
    meshes.set_attribute(mesh, "variant", 2 * points["rotation"].astype(np.int32) + is_conifer)
    meshes.set_attribute(mesh, "turn", np.radians(points["rotation"]))
    meshes.set_attribute(mesh, "scale", points["scale"] * scatter.height / HEIGHTS_M[scatter.model])
    before = holder.get("cuesta_model")
    modifier = holder.modifiers.get(MODIFIER) if before else holder.modifiers.new(MODIFIER, "NODES")
    # A node group that the user has put there stays.
    if modifier and before != scatter.model and (not before or modifier.node_group == _node_group(before)):
        modifier.node_group = _node_group(scatter.model)
    holder["cuesta_model"] = scatter.model
