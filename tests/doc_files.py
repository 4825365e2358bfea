"""The files that the manual's examples name, each made when an example first needs it."""

import os
import subprocess
from pathlib import Path

import pytest
import scanner
import textured
import trimesh
from gltf_files import Gltf
from pygltflib import GLTF2

import dollygrip as dg

YARD = {
    "Ground": ((-15, -1, -15), (15, 0, 15)),
    "Wall": ((-15, 0, -10), (15, 4, -9.5)),
    "Statue": ((-7, 0, 5), (-6, 2, 6)),
    "Fountain": ((8, 0, 6), (10, 1, 8)),
}
"""Y up."""

BLEND = """
import os, bpy
from blender_props import box, character
addon = os.path.abspath("dollygrip-blender.zip")
bpy.ops.extensions.package_install_files(filepath=addon, repo="user_default", enable_on_install=True)
bpy.ops.wm.read_homefile(use_empty=True)
bpy.context.scene.frame_end = 48
box("Ground", (-9, -9, -1), (9, 9, 0))
character("Ann", {1: (0, 0, 0), 48: (2, 0, 0)})
character("Bob", {1: (0, 2, 0), 48: (2, 2, 0)})
bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("scene.blend"))
"""


def level(path):
    meshes = {name: trimesh.creation.box(bounds=corners) for name, corners in YARD.items()}
    trimesh.Scene(meshes).export(path)


def animated_scene(path):
    file = Gltf()
    for name, corners in {**YARD, "Hero": ((-0.2, 0, -0.2), (0.2, 1.8, 0.2))}.items():
        node = file.node(name, mesh=file.mesh(*dg.box(*corners)))
    file.clip("walk", node, "translation", [0, 2], [(0, 0, 0), (3, 0, 0)])
    file.add("scenes", nodes=list(range(node + 1)))
    GLTF2.load(file.save(path.with_suffix(".gltf"))).save(path)


def walk(path, aside=0, seconds=2):
    path.write_text(f"t,x,y,z\n0,-5,0,{aside}\n{seconds},{seconds - 5},0,{aside}\n")


def recording(path):
    dg.save_track(path, textured.shot("arc", 4, 30))


def footage(path):
    pytest.importorskip("pycolmap")
    dg.save_clip(path, textured.frames(textured.shot("arc", 11 / 4, 4), (384, 216)), 4, quality=100)


def in_blender(script):
    """Runs a script in Blender, after it has made scene.blend and installed the add-on."""
    python = os.environ.get("DOLLYGRIP_BPY") or pytest.skip("DOLLYGRIP_BPY names no Python with bpy")
    own = {"BLENDER_USER_RESOURCES": str(Path("settings").resolve())}
    start = f"import sys; sys.path.append({str(Path(__file__).parent)!r})"
    subprocess.run([python, "-c", f"{start}\n{BLEND}\n{script}"], check=True, env=os.environ | own)


MAKERS = {
    "level.glb": level,
    "scene.glb": animated_scene,
    "scan.ply": scanner.write_yard,
    "walk.csv": walk,
    "hero.csv": walk,
    "ann.csv": lambda path: walk(path, 0, 12),
    "bob.csv": lambda path: walk(path, 2, 12),
    "camera.csv": lambda path: path.write_text(
        "# dollygrip-track 1 up=y scale=1\nt,x,y,z,qx,qy,qz,qw\n0,-4,1.5,6,0,0,0,1\n2,-4,1.5,6,0,0,0,1\n"
    ),
    "groundtruth.txt": recording,
    "phone.tum": recording,
    "phone.mp4": footage,
}
