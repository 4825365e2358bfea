"""Makes the clip of each story in stories.md. Run `python docs/story_clips.py [NAME]`."""

import sys
from pathlib import Path

import dollygrip as dg

CLIPS = {"cops-and-robbers": (5, 5.4, 24.4, 26), "dog-and-rabbit": (2, 0.5, 22.0, 30)}
"""The seed of each, the seconds that are shown, and the quality."""

SIZE, FPS, EVERY = (512, 288), 60, 4
"""The stories run at 60 Hz, and every fourth frame is drawn, which keeps a clip under 2 MB."""

for name in sys.argv[1:] or CLIPS:
    seed, start_s, end_s, quality = CLIPS[name]
    frames = range(round(start_s * FPS), round(end_s * FPS), EVERY)
    pictures = dg.Performance(name, seed, seconds=end_s, fps=FPS).pictures(frames, SIZE, supersample=2)
    path = Path(__file__).parent / "pictures" / f"{name}.webp"
    dg.save_clip(path, pictures, FPS / EVERY, count=len(frames), quality=quality)
