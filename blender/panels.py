"""The Cuesta tab in the 3D view's sidebar."""

import itertools
import textwrap

import bpy

from . import live, settings
from .operators import terrain_of

LETTER_PIXELS = 7


def add_menu_item(menu: bpy.types.Menu, _: bpy.types.Context) -> None:
    menu.layout.operator("cuesta.add", icon="RNDCURVE")


def _message(layout: bpy.types.UILayout, context: bpy.types.Context, text: str, icon: str) -> None:
    if text:
        letters = max(int(context.region.width / (context.preferences.system.ui_scale or 1) / LETTER_PIXELS) - 8, 20)
        column = layout.box().column(align=True)
        lines = [part for line in text.splitlines()[:6] for part in textwrap.wrap(line, letters)]
        for number, line in enumerate(lines):
            column.label(text=line, icon="BLANK1" if number else icon, translate=False)


def _setting(layout: bpy.types.UILayout, setting: bpy.types.PropertyGroup) -> None:
    split = layout.split(factor=0.45)
    split.label(text=setting.label, translate=False)
    row = split.row(align=True)
    if not setting.is_auto:
        row.prop(setting, '["value"]', text="")
    if setting.allows_auto:
        row.prop(setting, "is_auto", text="Auto" if setting.is_auto else "", icon="AUTO", toggle=True)
    if settings.is_changed(setting):
        row.operator("cuesta.reset", text="", icon="LOOP_BACK").setting = setting.name


class InSidebar:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Cuesta"


class TerrainPanel(InSidebar, bpy.types.Panel):
    bl_idname = "CUESTA_PT_terrain"
    bl_label = "Terrain"

    def draw(self, context: bpy.types.Context) -> None:
        layout, land = self.layout, terrain_of(context)
        layout.operator("cuesta.add", text="Add from a Graph", icon="FILEBROWSER")
        if not land:
            return
        terrain = land.cuesta
        for name in ("path", "output", "resolution"):
            layout.prop(terrain, name)
        row = layout.row(align=True)
        row.prop(terrain, "is_live", toggle=True)
        row.operator("cuesta.update")
        row.operator("cuesta.detach")
        # The bar is always there, so that no slider moves under the pointer when it appears.
        job = live.job if live.job and live.job.owner == land.session_uid else None
        layout.progress(factor=job.fraction if job else 0, text="Working…" if job else "Ready")
        used = (setting for setting in terrain.settings if not setting.is_unused)
        for node, group in itertools.groupby(used, lambda setting: str(setting.node)):
            header, body = layout.panel(f"cuesta {node}", default_closed=bool(node))
            header.label(text=node or "Parameters", translate=False)
            for setting in group if body else []:
                _setting(body, setting)
            if not node:
                _message(layout, context, terrain.error, "ERROR")
        if not terrain.settings:
            _message(layout, context, terrain.error, "ERROR")
        _message(layout, context, terrain.warnings, "INFO")


class ErodePanel(InSidebar, bpy.types.Panel):
    bl_idname = "CUESTA_PT_erode"
    bl_label = "Sculpted Mesh"
    bl_order = 1

    def draw(self, _: bpy.types.Context) -> None:
        self.layout.operator("cuesta.erode", icon="MOD_FLUIDSIM")


CLASSES = [TerrainPanel, ErodePanel]
