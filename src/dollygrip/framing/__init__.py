"""What a camera sees: projection, shot quality, jolt limits and editing rules."""
