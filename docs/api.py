"""Writes docs/api.md from the source of the public names. Run `python docs/api.py`; a test fails if it is stale."""

import inspect
import re
import textwrap
from pathlib import Path

import griffe

import dollygrip as dg

PAGE = Path(__file__).with_name("api.md")

OPENING = """# API

All that is public in `dollygrip`, which the manual imports as `dg`. The pages under each heading have examples, and
[conventions](conventions.md) has the axes and units. `python docs/api.py` writes this page from the source."""

GROUPS = {
    "model": ("Values and errors", "conventions"),
    "geometry": ("Levels", "world"),
    "roadmap": ("Free space", "transitions"),
    "formats": ("Files", "formats", "scans"),
    "planning": ("Routes and tours", "transitions", "tours"),
    "rigs": ("Rigs", "follow", "rigs"),
    "rigs.stages": ("Stages of a rig", "rigs"),
    "framing": ("Shots", "shots"),
    "directing": ("Directing and filming", "director", "film", "editing"),
    "moves": ("Recorded moves", "moves"),
    "render": ("Pictures", "pictures"),
    "report": ("Scores", "report"),
    "jobs": ("Long jobs", "batch", "match-move"),
    "hosts": ("Hosts", "engines", "viewer"),
    "stories": ("Stories", "stories"),
    "warm": ("Compiling", "games"),
}
"""The heading for each package, and its pages."""

RESULTS = {
    "BadInput",
    "Batch",
    "Change",
    "DollygripError",
    "Framing",
    "JobResult",
    "MatchMove",
    "NoRoute",
    "NoShot",
    "Pose",
    "Recording",
    "Roadmap",
    "Route",
    "Score",
    "Shot",
    "Story",
    "Tick",
    "Tour",
    "Unreached",
}
"""Classes that users are given, and do not make."""


def used_words():
    """A method or an attribute is public if the rest of the manual uses its name in code."""
    text = "".join(page.read_text(encoding="utf-8") for page in PAGE.parent.glob("*.md") if page != PAGE)
    return set(re.findall(r"(?:\w\.|\)\.|`\.?|def )(?=(\w+))", text))


def signature(name, function):
    def shown(default):
        if isinstance(default, tuple):
            return f"({', '.join(map(shown, default))})"
        if isinstance(default, float):
            return f"{default:.4g}"
        return repr(default).replace("'", '"') if isinstance(default, int | str | None) else "..."

    words = []
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.KEYWORD_ONLY and not any(word.startswith("*") for word in words):
            words.append("*")
        bare = str(each.replace(annotation=each.empty, default=each.empty))
        words += [bare if each.default is each.empty else f"{bare}={shown(each.default)}"] * (bare != "self")
    return f"{name}({', '.join(words)})"


def filled(text, indent=""):
    return textwrap.fill(" ".join(text.split()), 120, subsequent_indent=indent, break_on_hyphens=False)


def about(item):
    return item.docstring.value if item.docstring else ""


def members(name, item, bases, used):
    """Those with something to say get a line each, and the rest share one."""
    known = {key for base in bases for key in base.all_members}
    fields, plain = {each.name for each in item.parameters}, []
    for key, member in item.all_members.items():
        is_field = key in fields and member.is_attribute and (about(member) or "dataclass" in item.labels)
        if (
            key.startswith("_")
            or (key in known and (member.inherited or not is_field))
            or not (key in used or is_field)
        ):
            continue
        label = signature(key, getattr(getattr(dg, name), key)) if member.is_function else key
        if about(member):
            yield filled(f"- `{label}`: {about(member)}", "  ")
        elif name in RESULTS or key not in fields:
            plain.append(f"`{label}`")
    if plain:
        yield filled(f"- {', '.join(plain)}", "  ")


def entry(name, item, public, used):
    label = name if item.is_attribute or name in RESULTS else signature(name, getattr(dg, name))
    bases = [base for base in item.mro() if base.path in public] if item.is_class else []
    kind = f"A `{bases[0].name}`." if bases else ""
    first, *others = f"**`dg.{label}`** {kind} {about(item)}".split("\n\n")
    listed = "\n".join(members(name, item, bases, used)) if item.is_class else ""
    return "\n\n".join(filter(None, [filled(first), *others, listed]))


def page():
    package = griffe.load("dollygrip", search_paths=[Path(dg.__file__).parents[1]], allow_inspection=False)
    items, used = {name: package[name].final_target for name in dg.__all__}, used_words()
    public, groups = {item.path for item in items.values()}, {group: [] for group in GROUPS}
    for name, item in items.items():
        group = max((each for each in GROUPS if item.path.startswith(f"dollygrip.{each}.")), key=len)
        groups[group].append(entry(name, item, public, used))
    parts = [OPENING]
    for group, (title, *pages) in GROUPS.items():
        parts += [f"## {title}", f"See {', '.join(f'[{each}]({each}.md)' for each in pages)}.", *groups[group]]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
