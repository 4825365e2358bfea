"""What a Blender that we start does: opens a .blend or FBX file, without running its scripts, and samples it."""

import json
import math
from collections import defaultdict
from pathlib import Path
from typing import Any

import bpy

from .sampler import Refusal, Sampler


def serve(folder: Path) -> None:
    """Answers the folder's `request.json` with `scene.sampled`, or else with `refusal.txt`."""
    request = json.loads((folder / "request.json").read_text(encoding="utf-8"))
    path = request["path"]
    try:
        more = _import_fbx(path, request["animations"]) if request["is_fbx"] else _open_blend(path)
        scene = bpy.context.scene
        sampler = Sampler(scene, bpy.context.view_layer, range(scene.frame_start, scene.frame_end + 1))
        for _ in sampler.play():
            pass
        sampler.save(folder / "scene.sampled", {**more, "scripts_blocked": bpy.app.autoexec_fail})
    except Refusal as error:
        (folder / "refusal.txt").write_text(str(error), encoding="utf-8")
    except RuntimeError as error:
        lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location:")]
        cause = lines[-1].removeprefix("Error: ").replace(path, Path(path).name)
        (folder / "refusal.txt").write_text(f"Blender {bpy.app.version_string} cannot read it: {cause}", "utf-8")


def _open_blend(path: str) -> dict[str, Any]:
    bpy.context.preferences.filepaths.use_scripts_auto_execute = False
    bpy.ops.wm.open_mainfile(filepath=path, load_ui=False, use_scripts=False)
    if bpy.context.mode.startswith("EDIT"):
        bpy.ops.object.mode_set(mode="OBJECT")
    links = [each for each in bpy.data.libraries if not each.packed_file and each.users_id]
    paths = [bpy.path.abspath(each.filepath) for each in links]
    paths += [bpy.path.abspath(each.filepath, library=each.library) for each in bpy.data.cache_files if each.users]
    bundled = Path(bpy.utils.system_resource("DATAFILES")).resolve()
    return {"files": [each for each in paths if not Path(each).resolve().is_relative_to(bundled)]}


def _import_fbx(path: str, chosen: list[str]) -> dict[str, Any]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=path, use_image_search=False, use_custom_props=False, anim_offset=0)
    takes: dict[Any, dict[str, Any]] = defaultdict(dict)
    for owner in (*bpy.data.objects, *bpy.data.shape_keys):
        for action in bpy.data.actions if owner.animation_data else ():
            if action.name.startswith(f"{owner.name}|"):  # The importer's name for it is "owner|take|layer".
                takes[owner][action.name.removeprefix(f"{owner.name}|")] = action
    played: set[str] = set()
    rivals: set[str] = set()
    for owner, actions in takes.items():
        wanted = [name for name in actions if name in chosen] or list(actions)
        if len(wanted) == 1:
            _play(owner.animation_data, actions[wanted[0]])
            played.add(wanted[0])
        else:
            owner.animation_data.action = None
            rivals.update(name for name in wanted if name in chosen or not chosen)
    playing = (each.animation_data for each in (*bpy.data.objects, *bpy.data.shape_keys) if each.animation_data)
    ends = [end for each in playing if each.action for end in each.action.frame_range] or [0]
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = math.floor(min(ends) + 1e-3), math.ceil(max(ends) - 1e-3)
    clips = sorted({name for actions in takes.values() for name in actions})
    return {"size": None, "clips": clips, "played_clips": sorted(played), "rival_clips": sorted(rivals)}


def _play(animation: Any, action: Any) -> None:
    animation.action = action
    if getattr(action, "slots", None):  # Since Blender 4.4.
        animation.action_slot = action.slots[0]
