"""Run by Blender's Python: installs the add-on from its zip, uses it, and writes down what Blender then shows."""

import json
import shutil
import sys
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

sys.path.append(str(Path(__file__).parents[1]))
from blender_props import add, box, character, key

folder = Path(sys.argv[1])
bpy.ops.extensions.package_install_files(
    filepath=str(folder / "addon.zip"), repo="user_default", enable_on_install=True
)
NAME = "bl_ext.user_default.dollygrip"
preferences = bpy.context.preferences.addons[NAME].preferences
SIZE, FIRST, LAST = (1280, 536), 101, 250


def stage(level, unit=1):
    """The level as Blender's own importer shows it, with two people who are selected."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.unit_settings.scale_length = 1 / unit
    scene.frame_start, scene.frame_end, scene.render.fps, scene.render.fps_base = FIRST, LAST, 24, 1.001
    scene.render.resolution_x, scene.render.resolution_y = SIZE
    (bpy.ops.wm.obj_import if level.endswith(".obj") else bpy.ops.wm.stl_import)(filepath=str(folder / level))
    (room,) = scene.objects
    room.select_set(False)
    ann = character("ann", {FIRST: (-4, 0, 0), LAST: (-2, 0.5, 0)}, unit)
    for each in (ann, *ann.children, character("bob", {FIRST: (-2, 2, 0), LAST: (-3, 2, 0)}, unit)):
        each.select_set(True)
    bpy.context.view_layer.objects.active = ann
    return scene, room


def state():
    scene = bpy.context.scene
    objects = [(each.name, each.hide_get(), each.hide_viewport, each.select_get()) for each in scene.objects]
    markers = [(each.frame, each.name, each.camera and each.camera.name) for each in scene.timeline_markers]
    return {"objects": sorted(objects), "markers": sorted(markers), "frame": scene.frame_current}


def watched(scene, points, frames):
    """What the scene's own camera shows on each frame, once the markers have chosen it."""
    seen = {"pixels": [], "eye": [], "focus": [], "camera": []}
    for frame in frames:
        scene.frame_set(int(frame), subframe=frame % 1)
        camera = scene.camera.evaluated_get(bpy.context.evaluated_depsgraph_get())
        places = [world_to_camera_view(scene, camera, point) for point in points]
        seen["pixels"].append([(x * SIZE[0], y * SIZE[1]) for x, y, _ in places])
        seen["eye"].append(list(camera.matrix_world.translation))
        seen["focus"].append(camera.data.dof.use_dof and camera.data.dof.focus_distance)
        seen["camera"].append(camera.name)
    return seen


def corners(room):
    return [room.matrix_world @ vertex.co for vertex in room.data.vertices]


def filmed(level, unit):
    scene, room = stage(level, unit)
    scene.dollygrip.pace = 2
    preferences.command = str(folder / "zooming")
    box("hidden", *np.multiply([(5, 3, 0), (5.5, 3.5, 1)], unit)).hide_set(True)
    scene.timeline_markers.new("mine", frame=120).camera = add("old", bpy.data.cameras.new("old"))
    scene.frame_set(130)
    found = {"before": state()}
    bpy.ops.ed.undo_push(message="staged")
    bpy.ops.dollygrip.film("EXEC_DEFAULT", True)
    shutil.move(folder / "kept.csv", folder / f"{level}.csv")
    found |= {"after": state(), "corners": np.array(corners(room)).tolist()}
    found |= watched(scene, corners(room), range(FIRST, LAST + 1))
    found["before a cut"] = watched(scene, [], [found["after"]["markers"][-1][0] - 0.5])["eye"][0]
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / f"{level}.blend"), copy=True)
    bpy.ops.ed.undo()
    return found | {"undone": state()}


def transition(aimed):
    scene, _ = stage("y.obj")
    marks = [Vector((9 * np.cos(angle), 9 * np.sin(angle), 1.2)) for angle in np.arange(0, 6.3, 0.2)]
    preferences.command = ""
    settings, found = scene.dollygrip, {}
    settings.start = add("A", bpy.data.cameras.new("A"), location=(-5, 3, 1.6), rotation_euler=(1.4, 0, -2.6))
    settings.end = add("B", bpy.data.cameras.new("B"), rotation_euler=(1.5, 0.1, -2.2))
    key(settings.end, "location", {FIRST: (5, 0, 2), 200: (4, 3, 2)})
    settings.start.data.lens, settings.end.data.lens = 24, 40
    settings.frames, settings.focus = 96, scene.objects["ann skin"] if aimed else None
    for name, frame in (("A", 110), ("B", 206)):
        scene.camera = scene.objects[name]
        found[name] = watched(scene, marks, [frame])["pixels"][0]
    scene.frame_set(110)
    bpy.ops.dollygrip.transition()
    found["ann halfway"] = watched(scene, [Vector((-3.23, 0.19, 1.3))], [158])["pixels"][0][0]
    return found | watched(scene, marks, range(109, 208))


def cancelled(while_reading):
    scene, _ = stage("y.obj")
    scene.objects["bob skin"].hide_set(True)
    preferences.command = str(folder / "endless")
    before = state()
    job = sys.modules[f"{NAME}.takes"].film(scene, bpy.context.view_layer, [scene.objects["ann"]])
    status = next(each for each in job if each.share > 0.3 and while_reading == each.label.startswith("Reading"))
    job.close()
    return {"before": before, "after": state(), "status": status}


def refusal(command="", select=True):
    stage("y.obj")
    preferences.command = command
    for each in bpy.context.selected_objects:
        each.select_set(select)
    try:
        bpy.ops.dollygrip.film()
    except RuntimeError as error:
        return str(error)


seen = {level: filmed(level, unit) for level, unit in (("y.obj", 1), ("z.stl", 1), ("cm.obj", 100))}
seen["transitions"] = [transition(aimed) for aimed in (False, True)]
seen["cancelled"] = [cancelled(while_reading) for while_reading in (True, False)]
seen["refusals"] = [
    refusal(command=str(folder / "nowhere")),
    refusal(select=False),
    refusal(command=str(folder / "failing")),
]
(folder / "seen.json").write_text(json.dumps(seen))
