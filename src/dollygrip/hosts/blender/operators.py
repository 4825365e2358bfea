"""The buttons. Pressed, they work in the background; called from a script, they return when they are done."""

import time
from typing import Any, ClassVar

import bpy

from dollygrip.formats.blender.sampler import Refusal
from dollygrip.hosts.blender.command import Said, Status
from dollygrip.hosts.blender.takes import READING, Job, film, selected_subjects, transition

TICK_S = 0.05
"""Between turns at a job, and the length of a turn while the scene is being read."""
REPORT = "Dollygrip report"
MODES = ("OBJECT", "POSE")
"""In the others, an undo step holds only what is being edited, and would not hold the new cameras."""


class Running:
    """The one job under way, if there is one."""

    status: ClassVar[Status | None] = None
    cancelled: ClassVar[bool] = False


class Worker:
    """An operator that runs a job. Only a finished job changes the scene, which makes it one step to undo."""

    bl_options: ClassVar = {"UNDO"}
    report: Any

    def job(self, context: Any) -> Job:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Any) -> bool:
        return Running.status is None and context.mode in MODES

    def execute(self, context: Any) -> set[str]:
        self._job = self.job(context)
        try:
            while not (outcome := self._advance()):
                pass
            return outcome
        finally:
            self._stop()

    def invoke(self, context: Any, _: Any) -> set[str]:
        if context.screen and context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        self._job = self.job(context)
        Running.status, Running.cancelled = Status(READING), False
        self._timer = context.window_manager.event_timer_add(TICK_S, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        outcome: set[str] | None = {"CANCELLED"}
        try:
            if (event.type, event.value) != ("ESC", "PRESS") and not Running.cancelled:
                outcome = self._take_a_turn(context) if event.type == "TIMER" else None
        finally:
            if outcome:
                self.cancel(context)
        if event.type == "TIMER":
            _show_status(context)
        # While its frames are being played, the scene must not be edited.
        return outcome or {"RUNNING_MODAL" if _is_reading() else "PASS_THROUGH"}

    def cancel(self, context: Any) -> None:
        """Blender calls this too, when it closes the file."""
        context.window_manager.event_timer_remove(self._timer)
        self._stop()
        _show_status(context)

    def _take_a_turn(self, context: Any) -> set[str] | None:
        if context.mode not in MODES:
            Running.status = Status("Waiting for Object Mode")
            return None
        until = time.monotonic() + TICK_S
        while not (outcome := self._advance()) and _is_reading() and time.monotonic() < until:
            pass
        return outcome

    def _advance(self) -> set[str] | None:
        try:
            Running.status = next(self._job)
        except StopIteration as finished:
            self._tell(finished.value)
            return {"FINISHED"}
        except (Refusal, OSError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return None

    def _stop(self) -> None:
        Running.status = None
        self._job.close()

    def _tell(self, said: Said) -> None:
        text = bpy.data.texts.get(REPORT) or bpy.data.texts.new(REPORT)
        text.from_string("\n".join([said.report, *said.notes]))
        self.report({"INFO"}, f'Done. The text "{REPORT}" says how it went')
        for note in said.notes:
            self.report({"WARNING"}, note)


class Film(Worker, bpy.types.Operator):
    """Film the selected objects over the scene's frame range, with keyed cameras and a marker at each cut"""

    bl_idname, bl_label = "dollygrip.film", "Film"

    def job(self, context: Any) -> Job:
        return film(context.scene, context.view_layer, selected_subjects(context.view_layer))


class Transition(Worker, bpy.types.Operator):
    """Move from one camera to the other, round whatever is in the way, starting on the current frame"""

    bl_idname, bl_label = "dollygrip.transition", "Make Transition"

    def job(self, context: Any) -> Job:
        return transition(context.scene, context.view_layer)


class Cancel(bpy.types.Operator):
    """Stop, and leave the scene as it was"""

    bl_idname, bl_label = "dollygrip.cancel", "Cancel"

    def execute(self, _: Any) -> set[str]:
        Running.cancelled = True
        return {"FINISHED"}


def status_line() -> str | None:
    return f"{Running.status.label}: {Running.status.share:.0%}" if Running.status else None


def _is_reading() -> bool:
    return Running.status is not None and Running.status.label == READING


def _show_status(context: Any) -> None:
    if context.workspace and context.screen:
        context.workspace.status_text_set(Running.status and f"Dollygrip. {status_line()}. Esc cancels")
        for area in context.screen.areas:
            for region in area.regions:
                if region.type == "UI":
                    region.tag_redraw()
