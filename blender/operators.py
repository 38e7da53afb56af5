# mypy: disable-error-code="valid-type"
"""The buttons that add, update and detach a terrain."""

import json
from pathlib import Path

import bpy
from bpy.props import StringProperty
from bpy_extras.io_utils import ImportHelper

from . import live, settings
from .properties import RESOLUTION


def terrain_of(context: bpy.types.Context) -> bpy.types.Object | None:
    """The active object if it is a terrain, or else its parent if that is one."""
    active = context.object
    candidates = [active, active.parent] if active else []
    return next((one for one in candidates if one and one.type == "MESH" and one.cuesta.path), None)


def _see_all_of(land: bpy.types.Object, context: bpy.types.Context) -> None:
    """Blender's views end 1 km from the eye, which would cut most terrains off."""
    span = max(max(abs(end) for end in corner) for corner in land.bound_box) * max(land.scale)
    for area in context.screen.areas if context.screen else []:
        view = area.spaces.active
        if area.type == "VIEW_3D" and view.clip_end < 10 * span:
            view.clip_start, view.clip_end = max(view.clip_start, span / 5000), 20 * span


class Add(bpy.types.Operator, ImportHelper):
    """Add the terrain of a Cuesta graph, at true scale"""

    bl_idname = "cuesta.add"
    bl_label = "Cuesta Terrain"
    bl_options = {"REGISTER", "UNDO"}

    filter_glob: StringProperty(default="*.ron", options={"HIDDEN"})
    resolution: RESOLUTION

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.mode == "OBJECT")

    def execute(self, context: bpy.types.Context) -> set[str]:
        name = Path(self.filepath).stem
        land = bpy.data.objects.new(name, bpy.data.meshes.new(name))
        land.scale = [1 / context.scene.unit_settings.scale_length] * 3
        land.cuesta.path, land.cuesta.resolution = self.filepath, self.resolution
        context.collection.objects.link(land)
        live.update_now(land)
        if error := land.cuesta.error:
            bpy.data.meshes.remove(land.data)
            self.report({"ERROR"}, error)
            return {"CANCELLED"}
        for selected in context.selected_objects:
            selected.select_set(False)
        context.view_layer.update()
        land.select_set(True)
        context.view_layer.objects.active = land
        _see_all_of(land, context)
        return {"FINISHED"}


class OnTerrain:
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.mode == "OBJECT" and terrain_of(context))


class Update(OnTerrain, bpy.types.Operator):
    """Read the graph again, and replace the terrain's mesh"""

    bl_idname = "cuesta.update"
    bl_label = "Update"

    def execute(self, context: bpy.types.Context) -> set[str]:
        if land := terrain_of(context):
            live.update_now(land)
            if land.cuesta.error:
                self.report({"ERROR"}, land.cuesta.error)
        return {"FINISHED"}


class Detach(OnTerrain, bpy.types.Operator):
    """Keep the terrain as ordinary objects, which no longer follow the graph"""

    bl_idname = "cuesta.detach"
    bl_label = "Detach"

    def execute(self, context: bpy.types.Context) -> set[str]:
        if land := terrain_of(context):
            land.property_unset("cuesta")
        return {"FINISHED"}


class Reset(OnTerrain, bpy.types.Operator):
    """Go back to the graph's own value"""

    bl_idname = "cuesta.reset"
    bl_label = "Reset"
    bl_options = {"UNDO", "INTERNAL"}

    setting: StringProperty()

    def execute(self, context: bpy.types.Context) -> set[str]:
        if land := terrain_of(context):
            setting = land.cuesta.settings[self.setting]
            settings.show(setting, json.loads(setting.own))
        return {"FINISHED"}


CLASSES = [Add, Update, Detach, Reset]
