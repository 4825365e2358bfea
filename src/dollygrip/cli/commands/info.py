"""`dollygrip info`"""

import json
from typing import Annotated, Any

from typer import Option

from dollygrip.cli.console import note, say
from dollygrip.cli.options import LevelOptions

MOST_OBJECTS_LISTED = 30


def info(level: LevelOptions, as_json: Annotated[bool, Option("--json", help="Print it all as JSON.")] = False) -> None:
    """List a level's size, axes, objects and possible subjects."""
    from dollygrip.formats.survey import survey

    names: dict[str, Any] = {key: getattr(level, key) or () for key in ("ignore", "see_through", "animation")}
    found = survey(level.path, up=level.up, scale=level.scale, assets=level.assets, **names)
    if as_json:
        print(json.dumps(found))
        return
    width, depth, height = found["size_m"]
    low, high = (",".join(f"{part + 0.0:.7g}" for part in corner) for corner in found["bounds"])
    say(f"{level.path}: {found['triangles']:,} triangles, up {found['up']}, scale {found['scale']:g} (metres per unit)")
    say(f"size: {width:.4g} by {depth:.4g} m, and {height:.4g} m high")
    say(f"bounds: {low} to {high}")
    objects = sorted(found["objects"], key=lambda each: -each["triangles"])
    say(
        f"objects: {len(objects):,}"
        + (", the largest here and all with --json" if objects[MOST_OBJECTS_LISTED:] else "")
    )
    for each in objects[:MOST_OBJECTS_LISTED]:
        traits = [f"{each['triangles']:,} triangles", *(["see-through"] * each["see_through"])]
        traits += ["moves"] * (each["name"] in found["movers"])
        materials = f"; materials: {', '.join(each['materials'])}" if each["materials"] else ""
        say(f"  {each['name']}: {', '.join(traits)}{materials}")
    if found["animations"]:
        say(f"animations: {', '.join(found['animations'])}" + (f" ({found['seconds']:.4g} s)" * bool(found["seconds"])))
    for each in found["subjects"]:
        tall = "no mesh" if each["height_m"] is None else f"{each['height_m']:.3g} m tall"
        say(f'could be a subject: "{each["name"]}" ({tall})')
    for name in found["shells"]:
        say(f'"{name}" encloses everything else; if it is a sky, give --ignore "{name}"')
    for text in found["notes"]:
        note(text, level.path)
