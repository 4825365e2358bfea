"""The `dollygrip` command."""

import dataclasses
import functools
import gc
import importlib
import inspect
import pkgutil
import sys
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

from dollygrip.cli import commands
from dollygrip.cli.console import tell
from dollygrip.model.errors import DollygripError

ABOUT = "An automatic camera operator and editor: a level and what moves in it go in, camera work comes out."
OBJECTS_PER_COLLECTION = 100_000
"""Importing and compiling make objects by the million and free few, so collecting every 700 only wastes time."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Runs a command and exits: with 0 if it worked, 1 for bad input, 2 for bad usage, and 130 after Ctrl-C."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if arguments is None:
        gc.set_threshold(OBJECTS_PER_COLLECTION)
    try:
        _application(words[:1])(words, prog_name="dollygrip")
    except DollygripError as error:
        tell(f"dollygrip: {error}")
        sys.exit(1)
    except MemoryError:
        tell("dollygrip: ran out of memory; try a shorter take, or leave out part of the level with --ignore")
        sys.exit(1)
    finally:
        if arguments is None:
            gc.freeze()  # Spares the exit a last collection over all of Numba's objects.


def _application(first_word: list[str]) -> typer.Typer:
    """A module of `commands` has either a function named as it is, or a Typer `app` of subcommands."""
    application = typer.Typer(
        help=ABOUT,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    application.callback()(_common)
    modules = {each.name.replace("_", "-"): each.name for each in pkgutil.iter_modules(commands.__path__)}
    for name in [word for word in first_word if word in modules] or modules:
        module = importlib.import_module(f"{commands.__name__}.{modules[name]}")
        if group := getattr(module, "app", None):
            for command in group.registered_commands:
                command.callback = _expanded(inspect.unwrap(command.callback))
            application.add_typer(group, name=name)
        else:
            application.command(name)(_expanded(getattr(module, modules[name])))
    return application


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"dollygrip {version('dollygrip')}")
        raise typer.Exit


def _common(
    version: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_print_version)] = False,
) -> None:
    pass


def _expanded(command: Callable[..., None]) -> Callable[..., None]:
    """The command, with each parameter that is a dataclass shown to Typer as that class's fields."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: each.annotation for name, each in own.items() if dataclasses.is_dataclass(each.annotation)
    }
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = [each for name in own for each in members.get(name, {name: own[name]}).values()]

    @functools.wraps(command)
    def run(**values: Any) -> None:
        built = {name: group(**{field: values.pop(field) for field in members[name]}) for name, group in groups.items()}
        command(**built, **values)

    run.__signature__ = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in flat])  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in flat}
    return run
