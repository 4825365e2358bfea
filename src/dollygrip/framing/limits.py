"""What a viewer feels as a jolt, and when a follow shot is spoiled.

Lengths are for a subject of human height, and scale with the real one.
"""

JOLT_ACCELERATION = 40.0
"""m/s²."""

JOLT_TURN_RATE_DEG = 240.0
"""Degrees a second."""

JOLT_TURN_ACCELERATION_DEG = 2000.0
"""Degrees a second²."""

NEAREST = 1.2
"""Metres from the chest: any nearer, and the subject crowds the picture."""

FURTHEST = 8.0
"""Metres from the chest: any further, and a follow shot has come adrift."""

STEEPEST_DEG = 60.0
"""Above or below the chest."""

LEAP_HEIGHTS, SPRINT_HEIGHTS_PER_S = 1.0, 10.0
"""A subject has teleported when one step takes it this far, and this fast, in its own heights."""
