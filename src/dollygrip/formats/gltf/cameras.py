"""A camera's animation, out of a glTF file."""

import numpy as np

from dollygrip.formats.cameras.raw import Raw, poses_from_matrices
from dollygrip.formats.cameras.take import check_version
from dollygrip.formats.contents import sample_times
from dollygrip.formats.gltf.document import Document
from dollygrip.formats.gltf.tree import Tree
from dollygrip.formats.source import Source
from dollygrip.model.arrays import Floats
from dollygrip.model.errors import BadInput, suggestion

LONGEST_FRAME_S = 0.11
"""Keys further apart than this are an animator's, with a curve between them, and not one for each frame."""


def read_gltf_camera(source: Source, name: str | None) -> Raw:
    document = Document(source)
    tree = Tree(document)
    index = _chosen(document, tree, name)
    camera = document.item("cameras", document.item("nodes", index)["camera"])
    zoom_pointer = f"/cameras/{document.item('nodes', index)['camera']}/perspective/yfov"
    lens, zoom = camera["perspective"], tree.channels.get(zoom_pointer)
    if tree.rivals and index not in tree.moving:
        raise BadInput(
            f"has animations that move the same nodes; choose one with --animation: {', '.join(tree.rivals)}"
        )
    extras = camera.get("extras")
    ours = extras.get("dollygrip") if isinstance(extras, dict) else None
    if ours:
        check_version(ours["version"])
    table = document.accessor(ours["frames"]).astype(float) if ours else None
    times = _frame_times(tree, index, zoom_pointer) if table is None else table[:, 0]
    fovs = zoom.at(times)[:, 0] if zoom else np.full(len(times), float(lens["yfov"]))
    raw = Raw("glTF", times, *poses_from_matrices(tree.matrices_at(index, times)), "y", files=source.files)
    raw.lens = {"fov_y_deg": np.degrees(fovs)}
    raw.stamp = {key: str(lens[part]) for key, part in (("aspect", "aspectRatio"), ("near", "znear")) if part in lens}
    if ours and table is not None:
        raw.times, raw.shots = times + ours["start_s"], table[:, 3]
        raw.lens |= {"focus_distance": table[:, 1], "f_stop": table[:, 2]}
    return raw


def _chosen(document: Document, tree: Tree, name: str | None) -> int:
    nodes = {index: document.item("nodes", index) for index in tree.shown}
    cameras = {
        index: node.get("name") or f"node {index}"
        for index, node in nodes.items()
        if "camera" in node and "perspective" in document.item("cameras", node["camera"])
    }
    if not cameras:
        raise BadInput("has no perspective camera")
    if name is None:
        found = [index for index in cameras if index in tree.moving] or list(cameras)
    elif not (found := [index for index in cameras if cameras[index].lower() == name.lower()]):
        raise BadInput(f'has no camera "{name}"; {suggestion(name, cameras.values())}')
    if name is None and len(found) > 1:
        raise BadInput(f"has several cameras; choose one with --camera: {', '.join(cameras[each] for each in found)}")
    return found[-1]


def _frame_times(tree: Tree, index: int | None, zoom_pointer: str) -> Floats:
    prefixes = [zoom_pointer]
    while index is not None:
        prefixes.append(f"/nodes/{index}/")
        index = tree.parents.get(index)
    keys = [channel.times for pointer, channel in tree.channels.items() if pointer.startswith(tuple(prefixes))]
    times = np.unique(np.concatenate(keys or [np.zeros(1)]))
    return times if np.diff(times).max(initial=0) <= LONGEST_FRAME_S else sample_times(keys)
