"""A wheeled robot drives through three rooms in MuJoCo, pushing a swing door open, and is filmed from behind.

python examples/mujoco_rooms.py robot.webp    # Or .mp4, with the video extra. With no display: MUJOCO_GL=egl
"""

import math
import sys

import mujoco

import dollygrip as dg

FPS, SECONDS, WIDTH, HEIGHT = 25, 22, 640, 360
ROUTE = [(0.5, 0), (3.6, 0), (5.5, 0.3), (6, 1.5), (6, 4), (5, 5.2), (3, 5.2), (1, 4.5)]
SPEED, WHEEL_RADIUS, HALF_TRACK = 0.9, 0.12, 0.22

ROOMS = """
<mujoco>
  <option timestep="0.004" integrator="implicitfast"/>
  <visual><headlight ambient=".45 .45 .45" diffuse=".3 .3 .3"/></visual>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1=".6 .75 .9" rgb2="1 1 1" width="32" height="32"/>
    <texture name="tiles" type="2d" builtin="checker" rgb1=".55 .55 .55" rgb2=".45 .47 .5" width="64" height="64"/>
    <material name="tiles" texture="tiles" texrepeat="2 2" texuniform="true"/>
  </asset>
  <default>
    <default class="wall"><geom type="box" rgba=".85 .78 .68 1"/></default>
    <default class="wheel"><geom type="cylinder" size=".12 .03" zaxis="0 1 0" rgba=".1 .1 .1 1"/></default>
    <default class="caster"><geom size=".04" condim="1" priority="1" mass="1"/></default>
  </default>
  <worldbody>
    <light directional="true" dir=".3 .5 -1" diffuse=".5 .5 .5" castshadow="false"/>
    <geom name="floor" type="plane" size="0 0 1" material="tiles"/>
    <body name="walls" childclass="wall" pos="0 0 1">
      <geom pos="2.5 -2 0" size="5.5 .05 1"/>   <geom pos="2.5 7 0" size="5.5 .05 1"/>
      <geom pos="-3 2.5 0" size=".05 4.5 1"/>   <geom pos="8 2.5 0" size=".05 4.5 1"/>
      <geom pos="3 -1.3 0" size=".05 .7 1"/>    <geom pos="3 1.55 0" size=".05 .95 1"/>
      <geom pos="1.2 2.5 0" size="4.2 .05 1"/>  <geom pos="7.3 2.5 0" size=".7 .05 1"/>
    </body>
    <geom name="pillar" type="cylinder" pos="4.6 4 1" size=".2 1" rgba=".4 .55 .7 1"/>
    <geom name="cabinet" type="box" pos="7.6 0 .5" size=".3 .8 .5" rgba=".4 .6 .45 1"/>
    <body name="door" pos="3 .55 0">
      <joint axis="0 0 1" range="0 100" damping=".3"/>
      <geom type="box" pos="0 -.6 .95" size=".02 .52 .9" mass="1.5" rgba=".65 .3 .2 1"/>
    </body>
    <body name="ball" pos="3.5 5.3 .2"><freejoint/><geom size=".2" mass=".2" rgba=".9 .3 .3 1"/></body>
    <body name="robot" pos="-.5 0 .12">
      <freejoint/>
      <geom type="cylinder" pos="0 0 .05" size=".26 .08" mass="12" rgba=".95 .6 .1 1"/>
      <geom class="caster" pos=".2 0 -.078"/>   <geom class="caster" pos="-.2 0 -.078"/>
      <body name="left wheel" pos="0 .22 0"><joint name="left" axis="0 1 0"/><geom class="wheel"/></body>
      <body name="right wheel" pos="0 -.22 0"><joint name="right" axis="0 1 0"/><geom class="wheel"/></body>
      <body name="mast" pos="0 0 .13">
        <geom type="capsule" fromto="0 0 0 0 0 .45" size=".04" mass=".5" rgba=".8 .8 .85 1"/>
        <body name="head" pos="0 0 .55">
          <joint name="neck" axis="0 0 1" stiffness="1" damping=".1"/>
          <geom type="ellipsoid" size=".1 .15 .09" mass=".3" rgba=".95 .6 .1 1"/>
          <geom pos=".08 .06 .02" size=".03" mass="0" rgba="0 0 0 1"/>
          <geom pos=".08 -.06 .02" size=".03" mass="0" rgba="0 0 0 1"/>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <velocity joint="left" kv="2" forcerange="-2 2"/>  <velocity joint="right" kv="2" forcerange="-2 2"/>
  </actuator>
</mujoco>
"""


def steer(data, route):
    """Sets the wheels to make for the route's next point, and drops that point on arrival."""
    robot = data.body("robot")
    if route and math.dist(robot.xpos[:2], route[0]) < 0.5:
        route.pop(0)
    if not route:
        data.ctrl[:] = 0
        return
    ahead, left, _ = robot.xmat.reshape(3, 3).T @ ((*route[0], 0) - robot.xpos)
    turn = 2.5 * math.atan2(left, ahead) * HALF_TRACK
    data.ctrl[:] = (SPEED - turn) / WHEEL_RADIUS, (SPEED + turn) / WHEEL_RADIUS


def take(model, data):
    """Runs the simulation, and yields the adapter and its camera once for each frame."""
    host = dg.MuJoCo(model, data, "robot")
    rig = dg.Follow(host.roadmap, "robot")
    route = list(ROUTE)
    for frame in range(SECONDS * FPS):
        while data.time < frame / FPS:
            steer(data, route)
            mujoco.mj_step(model, data)
        yield host, host.update(rig)


def main(path):
    model = mujoco.MjModel.from_xml_string(ROOMS)
    with mujoco.Renderer(model, HEIGHT, WIDTH) as renderer:
        pictures = (host.render(renderer) for host, _ in take(model, mujoco.MjData(model)))
        dg.save_clip(path, pictures, FPS, count=SECONDS * FPS)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "robot.webp")
