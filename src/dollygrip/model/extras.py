"""Optional libraries, imported when a feature needs them."""

import importlib
from types import ModuleType

from dollygrip.model.errors import DollygripError


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """The module, or an error that says which extra of dollygrip provides it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        advice = f'in dollygrip\'s folder, run: pip install ".[{extra}]"'
        raise DollygripError(f'{purpose} needs the "{extra}" extra; {advice}') from error
