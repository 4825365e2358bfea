"""The stories, by name."""

import importlib
from typing import TYPE_CHECKING, Any

from dollygrip.model.errors import BadInput, suggestion

if TYPE_CHECKING:
    from dollygrip.stories.story import Story

STORIES = {"cops-and-robbers": ("cops.story", "CopsAndRobbers"), "dog-and-rabbit": ("dog.story", "DogAndRabbit")}
"""The module and class of each. They are imported on use, so that a command's help is quick."""


def story_type(name: str) -> "type[Story]":
    if name not in STORIES:
        raise BadInput(f'there is no story "{name}"; {suggestion(name, STORIES)}')
    module, title = STORIES[name]
    found: type[Story] = getattr(importlib.import_module(f"dollygrip.stories.{module}"), title)
    return found


def story(name: str, seed: int = 0, **options: Any) -> "Story":
    """The story of that name, at its first frame. The options are those of `Story`."""
    return story_type(name)(seed, **options)
