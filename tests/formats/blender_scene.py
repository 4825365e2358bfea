"""Run by Blender's Python: prints the triangles and bounds of each file, and the boxes of its meshes as they move."""

import json
import sys
from pathlib import Path

import bpy
import numpy as np

FPS = 100
IMPORTERS = {
    ".glb": lambda path: bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True),
    ".obj": lambda path: bpy.ops.wm.obj_import(filepath=path),
    ".stl": lambda path: bpy.ops.wm.stl_import(filepath=path),
    ".dae": lambda path: bpy.ops.wm.collada_import(filepath=path),
    ".FBX": lambda path: bpy.ops.wm.fbx_import(filepath=path),  # The ufbx importer; our reader uses the other one.
}
IMPORTERS[".gltf"] = IMPORTERS[".glb"]


def measured(time_s):
    bpy.context.scene.frame_set(round(time_s * FPS))
    triangles, boxes = 0, []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.object.type == "MESH" and len(corners := instance.object.data.loop_triangles):
            matrix = np.array(instance.matrix_world)
            points = (
                np.array([vertex.co for vertex in instance.object.data.vertices]) @ matrix[:3, :3].T + matrix[:3, 3]
            )
            points = points[np.array([corner.vertices for corner in corners]).ravel()]
            triangles += len(corners)
            boxes.append([points.min(axis=0).tolist(), points.max(axis=0).tolist()])
    return {"triangles": triangles, "boxes": boxes}


if __name__ == "__main__":
    output, *files = sys.argv[1:]
    found = {}
    for file in files:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        bpy.context.scene.render.fps = FPS
        IMPORTERS[Path(file).suffix](file)
        for owner in (each.animation_data for each in bpy.data.objects if each.animation_data):
            if not owner.action:  # The importer plays the first clip and shelves the others.
                strip = owner.nla_tracks[0].strips[0]
                owner.action, owner.action_slot = strip.action, strip.action_slot
        found[file] = {time_s: measured(time_s) for time_s in ((0, 0.37, 1.25) if bpy.data.actions else (0,))}
    Path(output).write_text(json.dumps(found))
