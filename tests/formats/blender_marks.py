"""Run by Blender's Python: opens each level with its camera, and prints where the level's first vertex is on screen."""

import json
import sys
from pathlib import Path

import bpy
from bpy_extras.object_utils import world_to_camera_view

IMPORTERS = {
    ".glb": bpy.ops.import_scene.gltf,
    ".obj": bpy.ops.wm.obj_import,
    ".stl": bpy.ops.wm.stl_import,
    ".usda": bpy.ops.wm.usd_import,
}

request = json.loads(Path(sys.argv[1]).read_text())
width, height = request["size"]
seen = []
for files in request["pairs"]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps, scene.render.resolution_x, scene.render.resolution_y = request["fps"], width, height
    for file in files:
        IMPORTERS[Path(file).suffix](filepath=file)
    camera, level = (next(each for each in scene.objects if each.type == kind) for kind in ("CAMERA", "MESH"))
    seen.append([])
    for frame in request["frames"]:
        scene.frame_set(int(frame), subframe=frame % 1)
        posed = camera.evaluated_get(bpy.context.evaluated_depsgraph_get())
        x, y, _ = world_to_camera_view(scene, posed, level.matrix_world @ level.data.vertices[0].co)
        seen[-1].append([x * width, (1 - y) * height])
Path(sys.argv[2]).write_text(json.dumps(seen))
