"""Makes Blender evaluate what it would render. Scripts are only ever given the viewport's version of a scene."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

SHAPELESS = ("EMPTY", "ARMATURE", "CAMERA", "LIGHT", "LATTICE")


@contextmanager
def as_rendered(scene: Any, layer: Any) -> Iterator[None]:
    """Sets each viewport switch as its render twin is, and puts all of them back afterwards."""
    with ExitStack() as undo:

        def switch(owner: Any, name: str, value: bool) -> None:
            if getattr(owner, name) != value:
                undo.callback(setattr, owner, name, not value)
                setattr(owner, name, value)

        for each in layer.objects:
            if each.select_get(view_layer=layer):  # Hiding an object deselects it.
                undo.callback(each.select_set, True, view_layer=layer)
        for each in bpy.data.collections:
            switch(each, "hide_viewport", each.hide_render)
        for each in _nested(layer.layer_collection):
            switch(each, "hide_viewport", False)
        for each in bpy.data.objects:
            if not each.hide_render or each.type in SHAPELESS:
                switch(each, "hide_viewport", False)
            switch(each, "show_instancer_for_viewport", each.show_instancer_for_render)
            for modifier in each.modifiers:
                switch(modifier, "show_viewport", modifier.show_render)
        for each in list(layer.objects):
            if each.hide_get(view_layer=layer):
                undo.callback(each.hide_set, True, view_layer=layer)
                each.hide_set(False, view_layer=layer)
        undo.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        yield


def is_rendered(instance: Any) -> bool:
    owner = instance.parent if instance.is_instance else instance.object
    return instance.show_self and owner.visible_camera and not owner.hide_render and not instance.object.hide_render


def _nested(collection: Any) -> Iterator[Any]:
    for child in collection.children:
        yield child
        yield from _nested(child)
