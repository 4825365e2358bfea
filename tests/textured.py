"""A generated yard with enough detail to track, and clips of it."""

import numpy as np
from PIL import Image
from recorded import looking

import dollygrip as dg
from dollygrip.geometry.primitives import box
from dollygrip.render.renderer import Renderer

BLOCKS = [
    ((-12, -12, -0.2), (12, 12, 0)),
    ((-12, 8, 0), (12, 8.2, 6)),
    ((-9.2, -12, 0), (-9, 12, 6)),
    ((9, -12, 0), (9.2, 12, 6)),
    ((-4, 2, 0), (-2.5, 3.5, 2.2)),
    ((2, 3, 0), (4, 4, 1.5)),
    ((-0.8, 5, 0), (0.6, 6, 3)),
]


def yard():
    chance, meshes = np.random.default_rng(1), []
    for index, corners in enumerate(BLOCKS):
        layers = [Image.fromarray(chance.integers(0, 256, (n, n, 3), np.uint8)) for n in (16, 48, 128)]
        texture = np.mean([layer.resize((512, 512), Image.Resampling.BICUBIC) for layer in layers], axis=0)
        material = dg.Material("", (1, 1, 1), (3 * (texture - 128) + 128).clip(0, 255).astype(np.uint8))
        vertices, faces = box(*corners)
        triangles = vertices[faces]
        normals = abs(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])).argmax(axis=1)
        uvs = np.vstack([np.delete(each, axis, axis=1) for each, axis in zip(triangles, normals, strict=True)]) / 13
        faces = np.arange(faces.size).reshape(-1, 3)
        meshes.append(dg.Mesh(f"block {index}", triangles.reshape(-1, 3), faces, material, uvs=uvs))
    return dg.Scene(meshes)


def shot(kind, seconds, fps):
    """A hand-held "arc" round the origin, a straight "dolly" towards it, or a "pan" across it from a tripod."""
    times = np.arange(round(seconds * fps)) / fps
    share, target = times / times[-1], np.array([0.0, 0.0, 1.1])
    sway = 0.015 * np.sin(np.outer(times, (5.1, 3.7, 11.3)))
    if kind == "arc":
        angles = 1.2 * share - 0.6
        eyes = np.column_stack([5 * np.sin(angles), -5 * np.cos(angles), 1.6 + 0.3 * share]) + sway
    elif kind == "dolly":
        eyes = np.column_stack([0 * share + 0.5, 3.5 * share - 7.5, 0 * share + 2.2]) + sway
    else:
        eyes, target = np.tile((0, -5, 1.6), (len(times), 1)), target + np.outer(share - 0.5, (4, 0, 0))
    return dg.Track(times, eyes, looking(eyes, target + 2 * sway[::-1]).as_quat(), fov_y_deg=45)


def frames(track, size, motions=None):
    renderer = Renderer(yard(), size, depth_of_field=False)
    sampled = {name: motion.resampled(track.times) for name, motion in (motions or {}).items()}
    for frame, camera in enumerate(track):
        subjects = {name: motion.subject(frame) for name, motion in sampled.items()}
        yield renderer.draw(camera, subjects, time_s=track.times[frame])
