"""Cuesta in Blender: terrain from a graph, kept up to date, and erosion for sculpted meshes."""

import bpy

from . import erode, live, operators, panels, paths, properties

CLASSES = [*properties.CLASSES, *operators.CLASSES, erode.Erode, *panels.CLASSES]


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)
    bpy.types.Object.cuesta = bpy.props.PointerProperty(type=properties.Terrain)
    bpy.types.VIEW3D_MT_mesh_add.append(panels.add_menu_item)
    for handlers, handler in paths.HANDLERS:
        handlers.append(handler)
    bpy.app.timers.register(live.tick, persistent=True)


def unregister() -> None:
    if bpy.app.timers.is_registered(live.tick):
        bpy.app.timers.unregister(live.tick)
    live.stop()
    for handlers, handler in paths.HANDLERS:
        handlers.remove(handler)
    bpy.types.VIEW3D_MT_mesh_add.remove(panels.add_menu_item)
    del bpy.types.Object.cuesta
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
