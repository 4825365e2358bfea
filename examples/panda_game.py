"""A third-person game in Panda3D: walk the panda through a house, and collect the gold.

W, A, S and D walk. The arrow keys, or a drag with the right mouse button, turn the camera. Tab changes between the
orbit camera and the automatic one. Escape quits.
"""

import math

from direct.actor.Actor import Actor
from direct.gui.OnscreenText import OnscreenText
from direct.showbase.ShowBase import ShowBase
from panda3d import core

import dollygrip as dg

WALK_SPEED, TURN_DEG_PER_S, ORBIT_DEG_PER_S, DRAG_DEG = 3.0, 540.0, 110.0, 120.0
KEYS = ("w", "a", "s", "d", "arrow_left", "arrow_right", "arrow_up", "arrow_down", "mouse3")
WALLS = [  # The lowest corner, and the size.
    ((-6, 4, 0), (5, 0.3, 3)),
    ((1, 4, 0), (5, 0.3, 3)),
    ((-1, 4, 2.5), (2, 0.3, 0.5)),
    ((-6, 4, 0), (0.3, 12, 3)),
    ((5.7, 4, 0), (0.3, 12, 3)),
    ((-6, 10, 0), (8, 0.3, 3)),
    ((4, 10, 0), (2, 0.3, 3)),
    ((-6, 15.7, 0), (12, 0.3, 3)),
    ((-3, 6.7, 0), (0.6, 0.6, 3)),
    ((4, -2, 0), (1.5, 1.5, 1.2)),
]
GOLD = [(0, 7), (-4.5, 8.5), (3, 12), (-4, 14), (7, 0)]


class Game:
    def __init__(self, base):
        self.base, self.held, self.pointer = base, set(), None
        self.build_level()
        self.build_hero()

        self.host = dg.Panda3D(base, {"hero": self.hero}, movers=[self.door], ignore=["gold"])
        self.orbit = dg.ThirdPerson(self.host.roadmap, "hero", lens=self.host.lens, max_acceleration=120)
        self.rig = dg.Travel(self.orbit)
        self.host.attach(self.rig)

        self.follow = dg.Follow(self.host.roadmap, "hero", lens=self.host.lens)
        self.follow.update(0, self.host.subjects())  # Any compiling happens now, rather than at the first Tab.
        self.score = OnscreenText("", parent=base.a2dTopLeft, pos=(0.05, -0.1), fg=(1, 1, 1, 1), align=0)
        for key in KEYS:
            base.accept(key, self.held.add, [key])
            base.accept(f"{key}-up", self.held.discard, [key])
        base.accept("tab", lambda: self.rig.switch(self.follow if self.rig.rig is self.orbit else self.orbit))
        base.accept("escape", base.userExit)
        base.task_mgr.add(self.play, "play")

    def block(self, name, corner, size, colour):
        block = self.base.loader.load_model("models/box")
        block.name = name
        block.reparent_to(self.base.render)
        block.set_pos_hpr_scale(corner, (0, 0, 0), size)
        block.set_texture_off(1)
        block.set_color(*colour, 1)
        return block

    def build_level(self):
        for x in range(-16, 16, 4):
            for y in range(-12, 20, 4):
                self.block("ground", (x, y, -1), (4, 4, 1), (0.4, 0.55 + (x + y) % 8 / 80, 0.35))
        self.walls = [self.block("wall", corner, size, (0.85, 0.72, 0.58)) for corner, size in WALLS]
        self.door = self.block("door", (-1, 4.1, 0), (2, 0.1, 2.5), (0.6, 0.25, 0.2))
        self.gold = [self.block("gold", (x, y, 0.8), (0.3, 0.3, 0.3), (1, 0.8, 0.1)) for x, y in GOLD]
        sun, sky = core.DirectionalLight("sun"), core.AmbientLight("sky")
        sun.color, sun.direction, sky.color = (0.7, 0.7, 0.6, 1), (0.3, 0.5, -0.8), (0.5, 0.5, 0.55, 1)
        for light in (sun, sky):
            self.base.render.set_light(self.base.render.attach_new_node(light))
        self.base.set_background_color(0.55, 0.7, 0.9)

    def build_hero(self):
        self.hero = self.base.render.attach_new_node("hero")
        self.hero.set_y(-3)
        self.actor = Actor("models/panda", {"walk": "models/panda-walk"})
        self.actor.reparent_to(self.hero)
        self.actor.set_scale(0.14)
        self.actor.set_h(180)  # The model faces -Y.
        self.actor.pose("walk", 0)

    def play(self, task):
        dt = min(core.ClockObject.get_global_clock().dt, 0.1)
        self.look(dt)
        self.walk(dt)
        is_near = (self.hero.get_pos() - (0, 4, 0)).length() < 5.5
        self.door.set_x(self.door.get_x() + ((-2.9 if is_near else -1) - self.door.get_x()) * min(1, 4 * dt))
        for piece in self.gold:
            piece.set_h(90 * task.time)
            if (piece.get_pos() - self.hero.get_pos()).get_xy().length() < 0.8:
                piece.hide()
        self.score.text = f"Gold: {sum(piece.is_hidden() for piece in self.gold)} of {len(self.gold)}"
        return task.cont

    def axis(self, positive, negative):
        return (positive in self.held) - (negative in self.held)

    def look(self, dt):
        left = self.axis("arrow_left", "arrow_right") * ORBIT_DEG_PER_S * dt
        up = self.axis("arrow_up", "arrow_down") * ORBIT_DEG_PER_S * dt / 2
        mouse, before = self.base.mouseWatcherNode, self.pointer
        self.pointer = core.Vec2(mouse.get_mouse()) if "mouse3" in self.held and mouse and mouse.has_mouse() else None
        if before is not None and self.pointer is not None:
            left, up = left - (self.pointer.x - before.x) * DRAG_DEG, up + (self.pointer.y - before.y) * DRAG_DEG / 2
        if (left or up) and self.rig.rig is self.orbit:
            self.orbit.turn(left, up)

    def walk(self, dt):
        ahead, left = self.axis("w", "s"), self.axis("a", "d")
        if not (ahead or left):
            self.actor.stop()
            return
        if self.actor.get_current_anim() is None:
            self.actor.loop("walk", restart=False)
        heading = self.base.camera.get_h() + math.degrees(math.atan2(left, ahead))
        turn = (heading - self.hero.get_h() + 180) % 360 - 180
        self.hero.set_h(self.hero.get_h() + max(-TURN_DEG_PER_S * dt, min(turn, TURN_DEG_PER_S * dt)))
        stride, angle = WALK_SPEED * dt, math.radians(heading)
        for step in ((-math.sin(angle) * stride, 0, 0), (0, math.cos(angle) * stride, 0)):  # So it slides along walls.
            x, y, _ = place = self.hero.get_pos() + step
            if self.host.world.clearance((x, y, 1.0)) > 0.45 and abs(x) < 15 and -11 < y < 19:
                self.hero.set_pos(place)


if __name__ == "__main__":
    core.load_prc_file_data("", "win-size 1280 720\nwindow-title dollygrip")
    Game(ShowBase()).base.run()
