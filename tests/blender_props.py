"""Run by Blender's Python: things to build test scenes from."""

import bpy
import numpy as np

CORNERS = [(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)]
SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def add(name, data=None, collection=None, **values):
    made = bpy.data.objects.new(name, data)
    (collection or bpy.context.scene.collection).objects.link(made)
    for key, value in values.items():
        setattr(made, key, value)
    return made


def box(name, low=(0, 0, 0), high=(1, 1, 1), collection=None, **values):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata((low + np.multiply(CORNERS, np.subtract(high, low))).tolist(), [], SIDES)
    return add(name, mesh, collection, **values)


def collection(name, in_scene=True):
    made = bpy.data.collections.new(name)
    if in_scene:
        bpy.context.scene.collection.children.link(made)
    return made


def key(owner, path, values_by_frame):
    for frame, value in values_by_frame.items():
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)
    for curve in owner.id_data.animation_data.action.layers[0].strips[0].channelbags[0].fcurves:
        for point in curve.keyframe_points:
            point.interpolation = "CONSTANT" if path.startswith("hide") else "LINEAR"


def skeleton(name, places_by_frame, unit=1):
    """One upright bone, 1.8 m long, which carries all the motion: the object stays at the origin."""
    rig = bpy.context.view_layer.objects.active = add(name, bpy.data.armatures.new(name))
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("root").tail = (0, 0, 1.8 * unit)
    bpy.ops.object.mode_set(mode="OBJECT")
    in_bone = {frame: np.multiply((x, z, -y), unit) for frame, (x, y, z) in places_by_frame.items()}
    key(rig.pose.bones["root"], "location", in_bone)
    return rig


def character(name, places_by_frame, unit=1):
    rig = skeleton(name, places_by_frame, unit)
    skin = box(f"{name} skin", *np.multiply([(-0.2, -0.2, 0), (0.2, 0.2, 1.8)], unit), parent=rig)
    skin.vertex_groups.new(name="root").add(range(8), 1, "REPLACE")
    skin.modifiers.new("skin", "ARMATURE").object = rig
    return rig
