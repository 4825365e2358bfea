"""A glTF camera, alone or in a copy of its level."""

import functools
import io
from pathlib import Path

import numpy as np

from dollygrip.formats.cameras.take import FAR_M, VERSION, Take
from dollygrip.formats.gltf.animation import clip_names
from dollygrip.formats.gltf.builder import Builder
from dollygrip.formats.gltf.document import Document, Json
from dollygrip.formats.source import Source
from dollygrip.geometry.scene import Material, Mesh, Scene
from dollygrip.model.arrays import Floats
from dollygrip.model.axes import Axes

NAME = "dollygrip"
Y_UP = Axes("y")
VERTEX_DATA, INDEX_DATA = 34962, 34963
GLASS_OPACITY = 0.3


def write_gltf(path: Path, take: Take) -> None:
    scene = take.scene
    copies = take.with_level and scene.files and scene.files[0].suffix.lower() in (".gltf", ".glb")
    builder = Builder(Document(Source(scene.files[0], (), [each.parent for each in scene.files])) if copies else None)
    clip = _one_clip(builder, scene.animations if copies else ())
    if take.with_level and not copies:
        _add_level(builder, clip, scene)
    _add_camera(builder, clip, take)
    builder.write(path)


def _one_clip(builder: Builder, played: tuple[str, ...]) -> Json:
    """The first clip, made of those that were played, because viewers play one clip at a time."""
    clips = builder.json.get("animations", [])
    named = dict(zip(clip_names(clips), clips, strict=True))
    merged: Json = {"name": played[0] if len(played) == 1 else NAME, "channels": [], "samplers": []}
    for clip in map(named.pop, played):
        first = len(merged["samplers"])
        merged["channels"] += [channel | {"sampler": channel["sampler"] + first} for channel in clip["channels"]]
        merged["samplers"] += clip["samplers"]
    builder.json["animations"] = [merged, *named.values()]
    return merged


def _animate(builder: Builder, clip: Json, clock: int, target: Json, values: Floats) -> None:
    clip["channels"].append({"sampler": len(clip["samplers"]), "target": target})
    clip["samplers"].append({"input": clock, "output": builder.accessor(values), "interpolation": "LINEAR"})


def _add_camera(builder: Builder, clip: Json, take: Take) -> None:
    track, placed = take.track, take.beside_level(Y_UP)
    times, frames = take.keys(np.float32)
    fovs, units = np.radians(track.fov_y_deg), placed.units_per_metre
    lens = {"yfov": fovs[0], "aspectRatio": track.aspect, "znear": track.near * units, "zfar": FAR_M * units}
    camera = builder.add("cameras", {"name": NAME, "type": "perspective", "perspective": lens})
    pose = {"translation": placed.positions[0].tolist(), "rotation": placed.rotations_xyzw[0].tolist()}
    node = builder.add_root({"name": NAME, "camera": camera, **pose})
    clock = builder.accessor(times)
    _animate(builder, clip, clock, {"node": node, "path": "translation"}, placed.positions[frames])
    _animate(builder, clip, clock, {"node": node, "path": "rotation"}, placed.rotations_xyzw[frames])
    if np.ptp(fovs):
        builder.use("KHR_animation_pointer")
        pointer = {"KHR_animation_pointer": {"pointer": f"/cameras/{camera}/perspective/yfov"}}
        _animate(builder, clip, clock, {"path": "pointer", "extensions": pointer}, fovs[frames])
    # glTF has no place for these. `frames` has a row for each: time, focus distance, f-stop and shot.
    table = np.column_stack([take.timeline, track.focus_distance * units, track.f_stop, track.shots])
    start = track.times[0] - take.timeline[0]
    builder.json["cameras"][camera]["extras"] = {
        NAME: {"version": VERSION, "start_s": start, "frames": builder.accessor(table)}
    }


def _add_level(builder: Builder, clip: Json, scene: Scene) -> None:
    """The level's meshes, where a program that opened its file would show them."""
    turn = Y_UP.world_from_file.T @ scene.stated_axes.world_from_file @ scene.axes.world_from_file.T
    from_world = turn.T * scene.stated_axes.scale / scene.axes.scale
    material = functools.cache(functools.partial(_add_material, builder))

    def primitive(mesh: Mesh) -> Json:
        arrays = {"POSITION": mesh.vertices @ from_world, "COLOR_0": mesh.colours, "TEXCOORD_0": mesh.uvs}
        present = {name: values for name, values in arrays.items() if values is not None}
        return {
            "attributes": {name: builder.accessor(values, target=VERTEX_DATA) for name, values in present.items()},
            "indices": builder.accessor(mesh.faces.ravel(), target=INDEX_DATA),
            "material": material(mesh.material, mesh.see_through, mesh.uvs is not None),
        }

    for mesh in scene.meshes:
        builder.add_root({"name": mesh.name, "mesh": builder.add("meshes", {"primitives": [primitive(mesh)]})})
    for name, mover in scene.movers.items():
        node = builder.add_root(
            {"name": name, "mesh": builder.add("meshes", {"primitives": [*map(primitive, mover.meshes)]})}
        )
        if poses := mover.poses:
            clock, rotations = builder.accessor(poses.times - min(poses.times[0], 0)), poses.rotations_xyzw.copy()
            rotations[:, :3] = rotations[:, :3] @ turn.T
            _animate(builder, clip, clock, {"node": node, "path": "translation"}, poses.positions @ from_world)
            _animate(builder, clip, clock, {"node": node, "path": "rotation"}, rotations)


def _add_material(builder: Builder, material: Material, see_through: bool, mapped: bool) -> int:
    colour = [*np.clip(material.colour, 0, 1).tolist(), GLASS_OPACITY if see_through else 1.0]
    surface: Json = {"baseColorFactor": colour, "metallicFactor": 0.0}
    if mapped and material.texture is not None:
        from PIL import Image

        Image.fromarray(material.texture).save(picture := io.BytesIO(), "PNG")
        image = builder.add("images", {"bufferView": builder.view(picture.getvalue()), "mimeType": "image/png"})
        surface["baseColorTexture"] = {"index": builder.add("textures", {"source": image})}
    mode = "BLEND" if see_through else "OPAQUE"
    return builder.add(
        "materials", {"name": material.name, "pbrMetallicRoughness": surface, "alphaMode": mode, "doubleSided": True}
    )
