"""Run by Blender's Python: saves .blend and FBX files whose contents are known."""

import os
import sys
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parents[1]))
from blender_props import add, box, character, collection, key, skeleton

folder = Path(sys.argv[1])


def painted(name, **inputs):
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    for socket, value in inputs.items():
        material.node_tree.nodes["Principled BSDF"].inputs[socket.replace("_", " ")].default_value = value
    box(name).data.materials.append(material)
    return material.node_tree


def save(name):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / name))
    bpy.ops.wm.read_factory_settings(use_empty=True)


bpy.ops.wm.read_factory_settings(use_empty=True)
box("floor", (-9, -9, -1), (9, 9, 0))
rig = character("hero", {0: (0, 0, 0), 48: (4, 0, 0)})
bpy.context.scene.frame_start, bpy.context.scene.frame_end = 0, 48
rig.animation_data.action.name = "east"
bpy.ops.export_scene.fbx(
    filepath=str(folder / "one take.FBX"), bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False
)
rig.animation_data.action = None
key(rig.pose.bones["root"], "location", {0: (0, 0, 0), 24: (0, 0, -3)})
rig.animation_data.action.name = "north"
bpy.ops.export_scene.fbx(filepath=str(folder / "two takes.fbx"))

bpy.ops.wm.read_factory_settings(use_empty=True)
box("crate", collection=collection("props"), hide_viewport=True)
save("library.blend")
with bpy.data.libraries.load(str(folder / "library.blend"), link=True) as (_, linked):
    linked.collections = ["props"]
add("stack", instance_type="COLLECTION", instance_collection=linked.collections[0], location=(500, 0, 0))
bpy.context.scene.unit_settings.scale_length = 0.01
(folder / "shots").mkdir()
save("shots/linking.blend")

scene = bpy.context.scene
scene.frame_start, scene.frame_end, scene.render.fps = 10, 60, 25
scene.render.resolution_x, scene.render.resolution_y = 1000, 500
box("floor", (-20, -20, -1), (20, 20, 0))
fence = box("fence", location=(0, 9, 0)).modifiers.new("array", "ARRAY")
fence.count, fence.show_viewport = 3, False
box("post").modifiers.new("array", "ARRAY").show_render = False
box("not rendered", hide_render=True)
box("in a collection that is not rendered", collection=collection("guides")).users_collection[0].hide_render = True
box("excluded", collection=collection("old"))
bpy.context.view_layer.layer_collection.children["old"].exclude = True
box("eye shut").hide_set(True)
box("screen off", hide_viewport=True)
box("in a hidden collection", collection=collection("roof")).users_collection[0].hide_viewport = True
box("trunk", collection=collection("tree", in_scene=False))
add("oak", instance_type="COLLECTION", instance_collection=bpy.data.collections["tree"], location=(-7, 3, 0))
pipe = bpy.data.curves.new("pipe", "CURVE")
pipe.bevel_depth, pipe.dimensions, line = 0.1, "3D", pipe.splines.new("POLY")
line.points.add(1)
line.points[1].co = (2, 0, 0, 1)
add("pipe", pipe)
painted("glass", Transmission_Weight=1)
painted("red", Base_Color=(1, 0, 0, 1))
fog = painted("fog")
fog.links.clear()
fog.links.new(fog.nodes.new("ShaderNodeVolumeScatter").outputs[0], fog.nodes["Material Output"].inputs["Volume"])
late = box("late")
for switch in ("hide_render", "hide_viewport"):
    key(late, switch, {10: True, 30: False})
key(box("cab", collection=collection("lift", in_scene=False)), "location", {10: (0, 0, 0), 60: (0, 0, 2)})
add("shaft", instance_type="COLLECTION", instance_collection=bpy.data.collections["lift"], location=(8, 0, 0))

handle = add("handle", hide_viewport=True)
key(handle, "location", {10: (0, 5, 0), 60: (0, 5, 2)})
box("door").constraints.new("COPY_LOCATION").target = handle
animation = character("hero", {0: (0, -3, 0), 50: (5, -3, 0)}).animation_data
animation.nla_tracks.new().strips.new("walk", 10, animation.action)
animation.action = None
bpy.data.objects["hero skin"].modifiers.new("smooth", "SUBSURF").subdivision_type = "SIMPLE"
bpy.data.objects["hero skin"].modifiers["smooth"].levels = 5
skeleton("capture", {10: (0, 0, 0), 60: (0, 2, 0)})

trap = f"open({str(folder / 'ran')!r}, 'w').close()"
script = bpy.data.texts.new("trap.py")
script.from_string(trap)
script.use_module = True
add("driven").driver_add("location", 0).driver.expression = f"{trap} or 1"
save("scene.blend")
(folder / "ran").unlink(missing_ok=True)
os._exit(0)  # The bpy module can hang as it shuts down.
