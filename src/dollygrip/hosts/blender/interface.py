"""The add-on's settings, and its panels in the 3D view's sidebar."""

# Blender declares a property by an annotation that is a call.
# mypy: disable-error-code="valid-type"

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

from dollygrip.hosts.blender.operators import Cancel, Film, Running, Transition, status_line
from dollygrip.hosts.blender.takes import selected_subjects

STYLES = (
    ("auto", "Automatic", "Follow for one subject, Coverage for several"),
    ("follow", "Follow", "One uncut shot of the active subject"),
    ("coverage", "Coverage", "An edit, with shots of several sizes"),
    ("moves", "Moves", "Dolly, crane and orbit moves, fitted to the action"),
)
MOST_SUBJECTS_LISTED = 4


def _is_camera(_: Any, candidate: Any) -> bool:
    return candidate.type == "CAMERA"


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    command: StringProperty(
        name="Command", subtype="FILE_PATH", description="The dollygrip program. Empty: the one that built this add-on"
    )

    def draw(self, _: Any) -> None:
        self.layout.prop(self, "command")


class Settings(bpy.types.PropertyGroup):
    style: EnumProperty(name="Style", items=STYLES)
    pace: FloatProperty(name="Pace", default=4, min=2, max=60, description="The usual length of a shot, in seconds")
    distance: FloatProperty(name="Distance", min=0, description="Metres from the subject. 0 suits its size")
    lens: FloatProperty(name="Lens", min=0, description="One focal length for all shots, in mm. 0 lets each choose")
    depth_of_field: BoolProperty(name="Depth of Field", default=True, description="Keep the subject in focus")

    start: PointerProperty(name="From", type=bpy.types.Object, poll=_is_camera)
    end: PointerProperty(name="To", type=bpy.types.Object, poll=_is_camera)
    focus: PointerProperty(name="Keep in View", type=bpy.types.Object, description="What to watch on the way")
    frames: IntProperty(name="Frames", default=72, min=2, description="How long the move takes")

    ignore: PointerProperty(name="Ignore", type=bpy.types.Collection, description="What the camera may pass through")
    scale: FloatProperty(name="Metres per Unit", min=0, precision=4, description="0 takes the scene's unit scale")

    def style_for(self, subjects: int) -> str:
        return self.style if self.style != "auto" else "coverage" if subjects > 1 else "follow"


class Sidebar:
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Dollygrip"
    layout: Any

    def fields(self, context: Any, *names: str) -> None:
        column = self.layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        for name in names:
            column.prop(context.scene.dollygrip, name)

    def button(self, operator: Any) -> None:
        if Running.status:
            self.layout.label(text=status_line(), icon="TIME")
        self.layout.operator((Cancel if Running.status else operator).bl_idname)


class FilmPanel(Sidebar, bpy.types.Panel):
    bl_idname, bl_label = "DOLLYGRIP_PT_film", "Film"

    def draw(self, context: Any) -> None:
        subjects = selected_subjects(context.view_layer)
        names = [each.name for each in subjects[:MOST_SUBJECTS_LISTED]]
        names += [f"and {len(subjects) - len(names)} more"] * (len(subjects) > len(names))
        box = self.layout.box()
        for name in names or ["Select what to film"]:
            box.label(text=name, icon="RESTRICT_SELECT_OFF")
        style = context.scene.dollygrip.style_for(len(subjects))
        own = {"follow": ["distance"], "coverage": ["pace", "distance"], "moves": []}[style]
        self.fields(context, "style", *own, "lens", "depth_of_field")
        self.button(Film)


class TransitionPanel(Sidebar, bpy.types.Panel):
    bl_idname, bl_label = "DOLLYGRIP_PT_transition", "Transition"

    def draw(self, context: Any) -> None:
        self.fields(context, "start", "end", "focus", "frames")
        self.button(Transition)


class LevelPanel(Sidebar, bpy.types.Panel):
    bl_idname, bl_label = "DOLLYGRIP_PT_level", "Level"

    def draw(self, context: Any) -> None:
        self.fields(context, "ignore", "scale")


CLASSES = (Preferences, Settings, Film, Transition, Cancel, FilmPanel, TransitionPanel, LevelPanel)


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)
    bpy.types.Scene.dollygrip = PointerProperty(type=Settings)


def unregister() -> None:
    del bpy.types.Scene.dollygrip
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
