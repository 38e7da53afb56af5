"""Keeps the paths of graphs right when a .blend file is saved elsewhere. Blender does that only for its own paths."""

import os

import bpy

# The absolute paths while a file is being saved, by each terrain's `session_uid`.
_absolute: dict[int, str] = {}


def _make_relative_to(blend: str) -> None:
    for land in bpy.data.objects:
        if path := _absolute.get(land.session_uid):
            is_on_the_drive = os.path.splitdrive(path)[0].lower() == os.path.splitdrive(blend)[0].lower()
            is_relative = blend and is_on_the_drive and bpy.context.preferences.filepaths.use_relative_paths
            land.cuesta.path = bpy.path.relpath(path, start=os.path.dirname(blend)) if is_relative else path


def _before_saving(blend: str, *_: object) -> None:
    lands = (land for land in bpy.data.objects if land.cuesta.path and land.is_editable)
    _absolute.update({land.session_uid: os.path.abspath(bpy.path.abspath(land.cuesta.path)) for land in lands})
    _make_relative_to(blend and os.path.abspath(blend))


def _after_saving(*_: object) -> None:
    """After Save Copy or a failure, the open file is still where it was."""
    _make_relative_to(bpy.data.filepath)
    _absolute.clear()


HANDLERS = [
    (bpy.app.handlers.save_pre, bpy.app.handlers.persistent(_before_saving)),
    (bpy.app.handlers.save_post, bpy.app.handlers.persistent(_after_saving)),
    (bpy.app.handlers.save_post_fail, _after_saving),
]
