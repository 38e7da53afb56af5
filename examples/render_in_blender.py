"""Renders a graph with Cycles: `blender --background --python render_in_blender.py -- GRAPH PICTURE`.

The Cuesta extension must be installed. The camera is placed for `graphs/level.ron`.
"""

import sys
from math import radians

import bpy
from mathutils import Vector

graph, picture = sys.argv[-2:]
scene = bpy.context.scene
for thing in list(scene.objects):
    bpy.data.objects.remove(thing)
bpy.ops.cuesta.add(filepath=graph, resolution=1025)

eye, target = Vector((-150, -2750, 470)), Vector((-380, -100, 110))
bpy.ops.object.camera_add(location=eye, rotation=(target - eye).to_track_quat("-Z", "Y").to_euler())
scene.camera = bpy.context.object
scene.camera.data.lens, scene.camera.data.clip_start, scene.camera.data.clip_end = 37, 5, 50_000

bpy.ops.object.light_add(type="SUN", rotation=(radians(62), 0, radians(-68)))
bpy.context.object.data.energy, bpy.context.object.data.color = 5, (1, 0.94, 0.84)
scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.36, 0.52, 0.8, 1)

scene.render.engine, scene.cycles.samples = "CYCLES", 24
scene.render.resolution_x, scene.render.resolution_y = 1440, 810
scene.view_settings.view_transform = "Standard"
scene.render.image_settings.file_format, scene.render.image_settings.quality = "JPEG", 82
scene.render.filepath = picture
bpy.ops.render.render(write_still=True)
