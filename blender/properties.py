# mypy: disable-error-code="valid-type"
"""What a .blend file stores about a terrain. Blender declares its properties as annotations."""

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty, StringProperty

RESOLUTION = IntProperty(
    name="Resolution", description="Vertices along the longer side", default=513, min=2, max=4097, options=set()
)


class Setting(bpy.types.PropertyGroup):
    """One parameter of the graph. Its value is the custom property "value", which can have its own range and help."""

    node: StringProperty()
    label: StringProperty()
    type: StringProperty()
    choices: StringProperty(description="A JSON list")
    is_unused: BoolProperty(
        description="The graph lacks this parameter now, and its override is kept in case it returns"
    )
    allows_auto: BoolProperty()
    is_auto: BoolProperty(name="Auto", description="Let Cuesta choose the value")
    own: StringProperty(description="The graph's own value, in JSON. Any other value overrides it")


class Part(bpy.types.PropertyGroup):
    """An object that updates replace the contents of. A copy that the user makes is not listed, and so is safe."""

    child: PointerProperty(type=bpy.types.Object)


class Terrain(bpy.types.PropertyGroup):
    """Every object has one. An object with a `path` is a terrain."""

    path: StringProperty(
        name="Graph", description="The graph file", subtype="FILE_PATH", options={"PATH_SUPPORTS_BLEND_RELATIVE"}
    )
    output: StringProperty(name="Output", description="The node to show. Empty is what the graph opens with")
    resolution: RESOLUTION
    is_live: BoolProperty(
        name="Live", description="Update when a parameter changes, or when the graph is saved", default=True
    )
    settings: CollectionProperty(type=Setting)
    parts: CollectionProperty(type=Part)
    error: StringProperty()
    warnings: StringProperty()
    applied: StringProperty(description="The settings and the files of the last update, in JSON")


CLASSES = [Setting, Part, Terrain]
