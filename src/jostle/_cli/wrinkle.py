"""`jostle wrinkle`: cloth folds, baked to morph targets."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jostle._cli import wrinkle_detail
from jostle._cli.declare import argument, command, option
from jostle._cli.terminal import say
from jostle._core.errors import JostleError

if TYPE_CHECKING:
    from jostle._api.wrinkles import Wrinkled


@command(reads=True, writes=True)
@argument("file", help="A clothed glTF, VRM or FBX, or builtin:NAME.")
@option("--output", "-o", type=Path, help="The .glb, .gltf or .vrm to write.")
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
@option("--all-places", is_flag=True, help="Also prepare places that no clip compresses.")
@option("--max-active", type=int, metavar="N", help="The most wrinkle targets in use at once.")
@wrinkle_detail.camera_option
@wrinkle_detail.distance_option
@wrinkle_detail.fov_option
@wrinkle_detail.size_option
@wrinkle_detail.budget_option
@wrinkle_detail.model_option
@wrinkle_detail.advise_option
@option(
    "--map", "map_file", type=Path, metavar="FILE", help="A map from `jostle inspect --write-map`."
)
@option("--json", "as_json", is_flag=True, help="Print what was decided, as one JSON object.")
def wrinkle_command(
    file: str,
    output: Path | None,
    spec: Path | None,
    write_spec: Path | None,
    cloth: list[str],
    skin: list[str],
    all_places: bool,
    max_active: int | None,
    camera: str | None,
    distance: float | None,
    fov: float | None,
    size: str | None,
    budget: int | None,
    model: Path | None,
    advise: bool,
    map_file: Path | None,
    as_json: bool,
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
    view = wrinkle_detail.camera_of(camera or ("side" if advise else None), distance, fov, size)
    if output is not None and write_spec is not None and output.resolve() == write_spec.resolve():
        raise JostleError(f"{output}: it is named by both -o and --write-spec; rename one")
    options: dict[str, Any] = {
        "spec": spec,
        "cloth": cloth,
        "skin": skin,
        "all_places": all_places,
        "max_active": max_active,
        "camera": view,
        "budget": budget,
        "model": model,
    }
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
    report = summary(result)
    if as_json:
        if view is not None:
            report |= wrinkle_detail.advice_json(result, model)
        paths = {"output": output and str(output), "spec": write_spec and str(write_spec)}
        print(json.dumps(paths | report))
        return
    if advise:
        wrinkle_detail.print_advice(result, camera or "side")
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

    if Path(file).suffix.lower() not in (".glb", ".gltf"):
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
    reports = {name: summary(each) for name, each in results.items()}
    if as_json:
        print(json.dumps({"output": str(output), "spec": None, "characters": reports}))
        return
    for name, report in reports.items():
        say_summary(report, Path(f"{output}#{name}"))


def summary(result: "Wrinkled") -> dict[str, Any]:
    """What `--json` says of wrinkles, for any command."""
    import numpy as np

    from jostle._cloth.bake import heights_m

    fitted = result._fitted
    peaks = [heights_m(fitted, clip).max(axis=0) for clip in fitted.character.clips.values()]
    highest_m = np.max([np.zeros(len(fitted.regions)), *peaks], axis=0).tolist()
    before, after = (
        sum(len(mesh.positions) for mesh in each.meshes)
        for each in (fitted.source, fitted.character)
    )
    regions = [
        {"name": r.name, "targets": list(r.targets), "vertices": r.vertices, "height_m": height_m}
        for r, height_m in zip(fitted.regions, highest_m, strict=True)
    ]
    return {
        "regions": regions,
        "clips": list(fitted.character.clips),
        "vertices_added": after - before,
        "notes": list(result.notes),
    }


def say_summary(report: dict[str, Any], path: Path | None) -> None:
    for note in report["notes"]:
        say(f"  {note}")
    counts = {
        "wrinkled region": len(report["regions"]),
        "morph target": sum(len(region["targets"]) for region in report["regions"]),
        "clip": len(report["clips"]),
    }
    listed = ", ".join(f"{count} {noun}{'s' * (count != 1)}" for noun, count in counts.items())
    say(f"{path}: {listed}, {report['vertices_added']:,} vertices added")
