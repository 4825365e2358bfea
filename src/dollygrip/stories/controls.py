"""What a viewer may change while a story plays."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

from dollygrip.framing.sizes import plain
from dollygrip.model.errors import BadInput, suggestion


@dataclass(frozen=True, slots=True)
class Slider:
    name: str
    default: float
    least: float
    most: float
    unit: str

    def checked(self, value: Any) -> float:
        """The value, which may be typed text, as a number in range."""
        try:
            number = float(value) if isinstance(value, str | Real) and not isinstance(value, bool) else None
        except ValueError:
            number = None
        if number is None or not self.least <= number <= self.most:
            raise BadInput(f'"{self.name}" must be from {self.least:g} to {self.most:g} {self.unit}, not {value!r}')
        return number


@dataclass(frozen=True, slots=True)
class Choice:
    name: str
    default: str
    choices: tuple[str, ...]

    def checked(self, value: Any) -> str:
        """One of the choices, however it was spelt."""
        for choice in self.choices:
            if plain(str(value)) == plain(choice):
                return choice
        raise BadInput(f'"{self.name}" cannot be "{value}"; {suggestion(str(value), self.choices)}')


type Control = Slider | Choice
