"""These tests install the zip that CUESTA_EXTENSION names into `bpy`, which is Blender with no window."""

import importlib
import os
import tempfile
import time

import pytest

# Blender reads this when it starts. The user's own extensions and settings stay untouched.
FOLDER = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
os.environ["BLENDER_USER_RESOURCES"] = FOLDER.name

import bpy  # noqa: E402

MODULE = "bl_ext.user_default.cuesta"


@pytest.fixture(scope="session")
def extension():
    bpy.ops.extensions.package_install_files(
        filepath=os.path.abspath(os.environ["CUESTA_EXTENSION"]), repo="user_default", enable_on_install=True
    )
    assert MODULE in bpy.context.preferences.addons
    yield importlib.import_module(MODULE)
    bpy.ops.preferences.addon_disable(module=MODULE)
    assert not hasattr(bpy.types.Object, "cuesta")


@pytest.fixture(autouse=True)
def empty_scene(extension):
    bpy.ops.wm.read_homefile(use_empty=True)


@pytest.fixture
def settle(extension):
    """Runs the timer until it has nothing to do. Without a window, Blender does not."""

    def run():
        while extension.live.tick() and extension.live.job:
            time.sleep(0.01)

    return run
