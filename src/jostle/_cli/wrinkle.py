"""`jostle wrinkle`: cloth folds, baked to morph targets."""

import json
import re
from dataclasses import asdict, replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jostle._cli.declare import argument, command, json_option, option
from jostle._cli.terminal import say
from jostle._core.errors import JostleError
from jostle._core.names import counted

if TYPE_CHECKING:
    from jostle._api.wrinkles import Wrinkled
    from jostle._cloth.camera import Camera

_SIDES_DEG = {"front": 0.0, "side": 90.0, "left": 90.0, "back": 180.0, "right": -90.0}
_DETAIL = "Level of detail"


@command(reads=True, writes=True)
@argument("file", help="A clothed glTF, VRM or FBX, or builtin:NAME.")
@option("--output", "-o", type=Path, help="The .glb, .gltf, .fbx or .vrm to write.")
@option("--spec", type=Path, metavar="FILE", help="Place the wrinkles as this file says.")
@option("--write-spec", type=Path, metavar="FILE", help="Save the placement as YAML, to edit.")
@option(
    "--cloth", multiple=True, metavar="NAME", help="A mesh or material that is cloth. Repeatable."
)
@option(
    "--skin",
    multiple=True,
    metavar="NAME",
    help="A mesh or material that must not fold. Repeatable.",
)
@option(
    "--exclude",
    multiple=True,
    metavar="NAME",
    help="A region, mesh, material or bone to leave alone, such as leftLowerLeg. Repeatable.",
)
@option("--all-places", is_flag=True, help="Also prepare places that no clip compresses.")
@option("--max-active", type=int, metavar="N", help="The most wrinkle targets in use at once.")
@option(
    "--camera",
    metavar="VIEW",
    group=_DETAIL,
    help="Show only wrinkles that are worth it from here. Following: front, side, back or "
    "DEG[,ELEVATION]. Fixed: X,Y,Z[,X,Y,Z to look at]. Or the name of a camera in the "
    "file.",
)
@option(
    "--distance",
    type=float,
    metavar="M",
    group=_DETAIL,
    help="Of a following camera. By default, twice the body's height.",
)
@option(
    "--fov",
    type=float,
    metavar="DEG",
    group=_DETAIL,
    help="The vertical field of view; 40 by default.",
)
@option("--size", metavar="WxH", group=_DETAIL, help="The picture in pixels; 1920x1080 by default.")
@option(
    "--budget", type=int, metavar="N", group=_DETAIL, help="The most regions that show at once."
)
@option(
    "--model",
    type=Path,
    metavar="FILE",
    group=_DETAIL,
    help="From `jostle check --write-model`, edited.",
)
@option(
    "--advise", is_flag=True, group=_DETAIL, help="Report which regions are worth having, and why."
)
@option(
    "--map", "map_file", type=Path, metavar="FILE", help="A map from `jostle inspect --write-map`."
)
@json_option("Print what was decided, as one JSON object.")
def wrinkle_command(
    file: str,
    output: Path | None,
    spec: Path | None,
    write_spec: Path | None,
    camera: str | None,
    distance: float | None,
    fov: float | None,
    size: str | None,
    model: Path | None,
    advise: bool,
    map_file: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Fold a character's clothes where its clips compress them, with plain morph targets."""
    from jostle._api.loading import load
    from jostle._api.saving import save
    from jostle._api.wrinkles import wrinkle
    from jostle._cloth.preflight import check_holds_wrinkles
    from jostle._io.preflight import check_output
    from jostle._io.save import check_savable

    if output is None and write_spec is None and not advise:
        raise JostleError("there is nothing to write; give -o OUT.glb, --write-spec or --advise")
    if advise and camera is None and output is not None:
        raise JostleError(
            "--advise with -o needs the view to bake for; give --camera, such as side"
        )
    view = camera_of(camera or ("side" if advise else None), distance, fov, size)
    if output is not None and write_spec is not None and output.resolve() == write_spec.resolve():
        raise JostleError(f"{output}: it is named by both -o and --write-spec; rename one")
    options |= {"spec": spec, "camera": view, "model": model}
    is_about_one = write_spec is not None or advise or map_file is not None
    if output is not None and not is_about_one and _holds_several(file):
        check_output(output, [file, spec, model])
        check_holds_wrinkles(output)
        _wrinkle_scene(file, output, options, as_json)
        return
    character = load(file, map=map_file)
    if write_spec is not None:
        check_output(write_spec, [spec, model], "spec")
    if output is not None:
        check_holds_wrinkles(output)
        check_output(output, [spec, model])
        check_savable(character, output)
    result = wrinkle(character, **options)
    if output is not None:
        save(result.character, output)
    if write_spec is not None:
        result.save_spec(write_spec)
    report = result.report().as_json()
    if as_json:
        if view is not None:
            report |= _advice_json(result, model)
        paths = {"output": output and str(output), "spec": write_spec and str(write_spec)}
        print(json.dumps(paths | report))
        return
    if advise:
        _print_advice(result, camera or "side")
        if output is None and write_spec is None:
            return
    for region in report["regions"]:
        say(
            f"  {region['name']:<18} {region['vertices']:>6,} vertices, "
            f"folds up to {1000 * region['height_m']:.0f} mm"
        )
    say_summary(report, output or write_spec)


def _holds_several(file: str) -> bool:
    """Whether it is a scene with more in it than a character, such as `jostle duet` writes."""
    from jostle._core.scene import is_lone_character
    from jostle._io.load import open_file

    if Path(file).suffix.lower() not in (".glb", ".gltf", ".fbx"):
        return False
    scene = open_file(file).contents()
    if len(scene.cast) != 1 or is_lone_character(scene):
        return len(scene.cast) > 1
    # A library of clips beside a prop is better kept as the file that it is.
    return bool(scene.timelines or scene.shot) or len(next(iter(scene.cast.values())).clips) <= 1


def _wrinkle_scene(file: str, output: Path, options: dict[str, Any], as_json: bool) -> None:
    from jostle._api.saving import save
    from jostle._api.scenes import load_scene
    from jostle._api.wrinkles import wrinkle

    scene = load_scene(file)
    results = {name: wrinkle(each, **options) for name, each in scene.cast.items()}
    save(replace(scene, cast={name: each.character for name, each in results.items()}), output)
    reports = {name: each.report().as_json() for name, each in results.items()}
    if as_json:
        print(json.dumps({"output": str(output), "spec": None, "characters": reports}))
        return
    for name, report in reports.items():
        say_summary(report, Path(f"{output}#{name}"))


def say_summary(report: dict[str, Any], path: Path | None) -> None:
    for note in report["notes"]:
        say(f"  {note}")
    counts = {
        "wrinkled region": len(report["regions"]),
        "morph target": sum(len(region["targets"]) for region in report["regions"]),
        "clip": len(report["clips"]),
    }
    listed = ", ".join(counted(count, noun) for noun, count in counts.items())
    say(f"{path}: {listed}, {report['vertices_added']:,} vertices added")


def camera_of(
    view: str | None, distance_m: float | None, fov_deg: float | None, size: str | None
) -> "Camera | None":
    from jostle._cloth.camera import Camera

    given: dict[str, Any] = {"distance_m": distance_m, "fov_deg": fov_deg}
    if size is not None:
        if not (sides := re.fullmatch(r"(\d{1,9})[xX](\d{1,9})", size)):
            raise JostleError(f"--size {size!r} is no size; give pixels such as 1920x1080")
        given["size_px"] = (int(sides[1]), int(sides[2]))
    given = {key: value for key, value in given.items() if value is not None}
    if view is None:
        if given:
            raise JostleError("--distance, --fov and --size describe a camera; give --camera too")
        return None
    try:
        numbers = [_SIDES_DEG[view]] if view in _SIDES_DEG else list(map(float, view.split(",")))
    except ValueError:
        if fov_deg is not None:
            raise JostleError("a camera in the file has its own lens; leave out --fov") from None
        return Camera(name=view, **given)
    if len(numbers) <= 2:
        given.update(zip(("angle_deg", "elevation_deg"), numbers, strict=False))
        return Camera(**given)
    return Camera(position_m=numbers[:3], target_m=numbers[3:] or None, **given)


def _advice_json(result: "Wrinkled", model: Path | None) -> dict[str, Any]:
    from jostle._cloth.advice import CAVEAT
    from jostle._judge.perception.model import load_model
    from jostle._judge.perception.wrinkles import bases

    rows = [asdict(row) for row in result.advice]
    return {"advice": rows, "basis": bases(load_model(model).wrinkles), "caveat": CAVEAT}


def _print_advice(result: "Wrinkled", view: str) -> None:
    from jostle._cloth.advice import CAVEAT

    width = max(len("region"), *(len(row.region) for row in result.advice))
    for clip, rows in groupby(result.advice, lambda row: row.clip):
        print(f"{clip}, camera {view}")
        print(f"  {'region':<{width}}  verdict   score  shown  vertices  why")
        for row in rows:
            print(
                f"  {row.region:<{width}}  {row.verdict:<8}  {row.score:5.2f}  "
                f"{row.shown_share:5.0%}  {row.vertices:8,}  {row.reason}"
            )
    print(CAVEAT)
