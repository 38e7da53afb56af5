# mypy: disable-error-code="valid-type"
"""Erodes a mesh. Its vertices move up or down, so its faces, UVs and other attributes stay as they are."""

import math

import bpy
import numpy as np
from bpy.props import EnumProperty, FloatProperty, IntProperty

import cuesta

from . import live, meshes
from .meshes import Floats

# A mesh narrower than this is taken to be a model of land, and not land at true scale.
LEAST_TRUE_SCALE_M = 100
MODEL_WIDTH_M = 2000
CELLS = (32, 4096)
# With fewer vertices than this, valleys hardly show.
FEW_VERTICES = 100 * 100

ERODE = cuesta.kind("erode").params


def _sampled(plane: Floats, columns: Floats, rows: Floats) -> Floats:
    """Bilinear samples, clamped to the plane."""
    (y, down), (x, across) = (
        (first := np.clip(at, 0, size - 2).astype(int), np.clip(at - first, 0, 1))
        for at, size in zip((rows, columns), plane.shape, strict=True)
    )
    north, south = (plane[row, x] * (1 - across) + plane[row, x + 1] * across for row in (y, y + 1))
    return np.asarray(north * (1 - down) + south * down)


def _exposure(heights: Floats, lowest_top: Floats, change: Floats, cell: float) -> Floats:
    """1 on the top surface, fading to 0 below it. The underside of a closed mesh therefore stays where it is."""
    depth = np.maximum(lowest_top - heights - cell, 0)
    return np.asarray(np.clip(1 - depth / (2 * np.abs(change) + cell), 0, 1))


def _obstacle(subject: bpy.types.Object) -> str | None:
    if subject.cuesta.path:
        return "This terrain follows a graph. Detach it first, or add erosion to the graph"
    if subject.data.shape_keys:
        return "The mesh has shape keys, which would hide the erosion. Apply or remove them first"
    if any(modifier.type == "MULTIRES" and modifier.total_levels for modifier in subject.modifiers):
        return "The sculpt is in a Multiresolution modifier. Apply it first"
    if abs(subject.matrix_world.determinant()) < 1e-30:
        return "The object has a scale of 0"
    return None


class Erode(bpy.types.Operator):
    """Erode the active mesh from above, and store the attributes flow and soil on it"""

    bl_idname = "cuesta.erode"
    bl_label = "Erode"
    bl_options = {"REGISTER", "UNDO"}

    preset: EnumProperty(
        name="Landscape",
        items=[(choice, choice.replace("_", " ").capitalize(), "") for choice in ERODE["preset"].choices],
    )
    strength: FloatProperty(
        name="Strength", description="Multiplies how long rivers erode the land", default=1, min=0, soft_max=3, max=10
    )
    width: FloatProperty(
        name="Real Width (m)",
        description=f"The width of the land that the mesh stands for. 0 takes the mesh's own, or {MODEL_WIDTH_M} m "
        f"if that is under {LEAST_TRUE_SCALE_M} m",
        min=0,
        max=1e7,
        step=10_000,
        precision=0,
    )
    seed: IntProperty(name="Seed", description="Change it for other valleys", min=0)

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.object and context.object.type == "MESH" and context.object.data.is_editable)

    def execute(self, context: bpy.types.Context) -> set[str]:
        subject, mode = context.object, context.object.mode
        if obstacle := _obstacle(subject):
            self.report({"ERROR"}, obstacle)
            return {"CANCELLED"}
        # The other modes work on a copy of the mesh.
        bpy.ops.object.mode_set(mode="OBJECT")
        try:
            self._erode(subject, context)
        except (cuesta.Error, ValueError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        finally:
            context.window_manager.progress_end()
            bpy.ops.object.mode_set(mode=mode)
        return {"FINISHED"}

    def _erode(self, subject: bpy.types.Object, context: bpy.types.Context) -> None:
        mesh, to_world = subject.data, np.array(subject.matrix_world)[:3, :3]
        triangles = np.empty((len(mesh.loop_triangles), 3), np.int32)
        mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
        local = meshes.positions_of(mesh)
        if not len(triangles):
            raise ValueError("The mesh has no faces")
        world = local @ to_world.T
        low, high = world.min(axis=0), world.max(axis=0)
        extent = (high - low)[:2]
        if extent.min() <= 1e-4 * extent.max():
            raise ValueError("Seen from above, the mesh covers no ground")
        if high[2] - low[2] <= 1e-6 * extent.max():
            raise ValueError("The mesh is flat. If a modifier shapes it, apply that first")
        own_width = extent.max() * context.scene.unit_settings.scale_length
        width = self.width or (own_width if own_width >= LEAST_TRUE_SCALE_M else MODEL_WIDTH_M)
        scale = width / extent.max()
        metres, size = (world - [*(low + high)[:2] / 2, low[2]]) * scale, extent * scale

        along_longer = math.sqrt(len(local) * extent.max() / extent.min())
        cells = int(np.clip(2 ** math.ceil(math.log2(max(along_longer - 1.5, 1))), *CELLS))
        graph = cuesta.Graph((size[0], size[1]), cells + 1, seed=self.seed)
        graph.add("eroded", "erode", {"height": graph.provide_mesh("mesh", metres, triangles)}, preset=self.preset)
        graph.set("eroded.strength", min(graph.get("eroded.strength") * self.strength, 10))
        live.abandon()
        cursor = context.window_manager
        cursor.progress_begin(0, 100)
        before, after, flow, soil = (
            live.engine().evaluate(graph, output, progress=lambda done, _: cursor.progress_update(100 * done))
            for output in ("mesh", "eroded", "eroded.flow", "eroded.soil")
        )

        cell = width / cells
        places = ((metres[:, 0] + size[0] / 2) / cell, (size[1] / 2 - metres[:, 1]) / cell)
        lowest = np.lib.stride_tricks.sliding_window_view(np.pad(before, 1, mode="edge"), (3, 3)).min(axis=(2, 3))
        change = _sampled(after - before, *places)
        exposure = _exposure(metres[:, 2], _sampled(lowest, *places), change, cell)
        masked = np.zeros(len(local), np.float32)
        if mask := mesh.attributes.get(".sculpt_mask"):
            mask.data.foreach_get("value", masked)
        meshes.move(mesh, local + np.outer(change * exposure * (1 - masked) / scale, np.linalg.inv(to_world)[:, 2]))
        meshes.set_attribute(mesh, "flow", _sampled(flow, *places) * exposure)
        meshes.set_attribute(mesh, "soil", _sampled(soil, *places) * exposure)
        if len(local) < FEW_VERTICES:
            self.report({"WARNING"}, f"The mesh has only {len(local)} vertices. Subdivide it to see finer valleys")
        else:
            self.report({"INFO"}, f"Eroded as land {width:.0f} m wide")
