"""`jostle inspect`: what a file holds, what was detected in it, and how surely."""

import json
import textwrap
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from jostle._cli.declare import argument, command, option
from jostle._core.errors import JostleError

if TYPE_CHECKING:
    from jostle._body.mapping.detect import Detection
    from jostle._core.character import Character
    from jostle._core.scene import Scene

_LISTED_CLIPS = _LISTED_PROPS = 12


@command(reads=True, writes=True)
@argument("file", help="A file, or builtin:NAME.")
@option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@option("--map", type=Path, metavar="FILE", help="A map that overrules what is detected.")
@option("--write-map", type=Path, metavar="OUT.yaml", help="Write a map to edit and pass to --map.")
def inspect_command(file: str, as_json: bool, map: Path | None, write_map: Path | None) -> None:
    """Show a file's skeleton, clips, units and axes, and how sure each finding is."""
    from jostle._io.atomic import check_output, write_whole
    from jostle._io.scene.read import file_and_member

    if write_map is not None:
        if write_map.suffix.lower() not in (".yaml", ".yml"):
            raise JostleError(f"{write_map}: maps are written as YAML; end the name in .yaml")
        check_output(write_map, [file_and_member(file)[0], map], "map")
    cast: dict[str, Character] = {}
    scene = None
    if file.startswith("builtin:"):
        from jostle._api import load

        if write_map is not None:
            raise JostleError(f"{file}: a built-in needs no map; leave --write-map out")
        character, found = load(file, map=map), None
    else:
        character, found, cast, scene = _examined(file, map, needs_character=write_map is not None)
    report = _report(character, found) | _markers(character) | {"characters": _cast(cast)}
    report |= _set(scene)
    if write_map is not None:
        from jostle._io.map_file import map_text

        if report["markers"]:
            raise JostleError(f"{character.name}: markers have no roles; leave --write-map out")
        write_whole(write_map, map_text(character, found).encode(), "map")
    if as_json:
        click.echo(json.dumps(report, indent=2))
        return
    lines = _set_lines(report)
    if report["joints"]:
        lines += _cast_lines(report) + _contents(report)
        lines += _marker_lines(report) if report["markers"] else _findings(report)
    else:
        lines.append(f"{report['file']}: {report['format']}, with props and no character")
    lines += [] if write_map is None else ["", f"Wrote {write_map}"]
    # A name from a file must not steer the terminal.
    click.echo("\n".join("".join(c if c.isprintable() else "?" for c in line) for line in lines))


def _examined(
    file: str, map: Path | None, needs_character: bool
) -> tuple["Character", "Detection | None", dict[str, "Character"], "Scene | None"]:
    """The character that other commands take the file to mean, its people if several, and the rest.

    For a file of props alone, that is a character without joints.
    """
    from jostle._io.load import examine, examine_raw
    from jostle._io.scene.read import file_and_member, raw_cast, raw_scene

    if map is not None and file_and_member(file)[1] is None:
        return *examine(file, map=map), {}, None
    scene = raw_scene(file)
    if not scene.cast and not needs_character:
        return _nobody(Path(file)), None, {}, scene
    raws = scene.cast or raw_cast(file)  # which says that there is nobody
    examined = {name: examine_raw(raw, map=map) for name, raw in raws.items()}
    cast = {name: character for name, (character, _) in examined.items()}
    return *next(iter(examined.values())), cast if len(cast) > 1 else {}, scene


def _nobody(file: Path) -> "Character":
    import numpy as np

    from jostle._core.character import Character
    from jostle._core.skeleton import Pose, Skeleton
    from jostle._io.origin import Origin

    skeleton = Skeleton((), np.zeros(0, dtype=int), Pose(np.zeros((0, 3)), np.zeros((0, 4))))
    origin = Origin(path=file, format="glTF")
    return Character(file.name, skeleton, _origin=origin, _refusal="it holds only props")


def _set(scene: "Scene | None") -> dict[str, Any]:
    props = [
        {
            "name": name,
            "triangles": sum(len(mesh.triangles) for mesh in prop.meshes),
            "duration_s": prop.duration_s,
            "scenery": prop.scenery,
        }
        for name, prop in (scene.props.items() if scene else ())
    ]
    timelines = [
        {"name": name, "events": len(each.events), "curves": [c.label for c in each.curves]}
        for name, each in (scene.timelines.items() if scene else ())
    ]
    shot = asdict(scene.shot) if scene and scene.shot else None
    return {"props": props, "timelines": timelines, "shot": shot}


def _cast(cast: dict[str, "Character"]) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "file": each.name,
            "joints": len(each.skeleton),
            "meshes": len(each.meshes),
            "clips": list(each.clips),
            "height_m": each.humanoid.height_m if each.humanoid else None,
        }
        for name, each in cast.items()
    ]


def _markers(character: "Character") -> dict[str, Any]:
    """A C3D's markers, and its units and up axis under the keys that a body's have."""
    from jostle._io.c3d.markers import C3dOrigin

    origin = character._origin
    if not isinstance(origin, C3dOrigin):
        return {"markers": []}
    found = origin.markers
    columns = zip(found.names, found.labels, found.subjects, found.seen.mean(axis=0), strict=True)
    return {
        "metres_per_unit": asdict(origin.metres_per_file_unit),
        "up": asdict(origin.up),
        "markers": [
            {"name": name, "label": label, "subject": subject or None, "seen": float(share)}
            for name, label, subject, share in columns
        ],
    }


def _report(character: "Character", found: "Detection | None") -> dict[str, Any]:
    from jostle._io.read import format_name

    names, humanoid = character.skeleton.names, character.humanoid
    roles = {}
    for role, joint in humanoid.roles.items() if humanoid else ():
        finding = (
            asdict(found.roles[role]) if found else {"basis": "built in", "confidence": "high"}
        )
        roles[role] = {"joint": names[joint]} | {k: finding[k] for k in ("basis", "confidence")}
    keys = ("metres_per_unit", "up", "facing", "rest_pose", "floor", "skip_first_frame")
    return {
        "version": 1,
        "file": character.name,
        "format": format_name(character),
        "joints": list(names),
        "meshes": len(character.meshes),
        "vertices": sum(len(mesh.positions) for mesh in character.meshes),
        "clips": [
            {"name": name, "frames": clip.frames, "fps": clip.fps, "duration_s": clip.duration_s}
            for name, clip in character.clips.items()
        ],
        "humanoid": humanoid is not None,
        "refusal": character._refusal or (humanoid and humanoid.unskinned) or None,
        "height_m": humanoid.height_m if humanoid else None,
        **{key: asdict(getattr(found, key)) if found else None for key in keys},
        "roles": roles,
    }


def _contents(report: dict[str, Any]) -> list[str]:
    clips = report["clips"]
    points = ("marker", "markers") if report["markers"] else ("joint", "joints")
    counts = [_count(len(report["joints"]), *points)]
    if report["meshes"]:
        counts += [_count(report["meshes"], "mesh", "meshes"), f"{report['vertices']:,} vertices"]
    counts.append(_count(len(clips), "clip", "clips"))
    lines = [f"{report['file']}: {report['format']}, {', '.join(counts)}"]
    lines += _table(
        [
            (c["name"], f"{c['duration_s']:.2f} s", f"{c['frames']} frames at {c['fps']:.5g} fps")
            for c in clips[:_LISTED_CLIPS]
        ]
    )
    if len(clips) > _LISTED_CLIPS:
        lines.append("  and " + ", ".join(clip["name"] for clip in clips[_LISTED_CLIPS:]))
    return lines


def _cast_lines(report: dict[str, Any]) -> list[str]:
    rows = [
        (
            each["file"],
            "no humanoid" if each["height_m"] is None else f"{each['height_m']:.2f} m",
            _count(each["joints"], "joint", "joints"),
            _count(each["meshes"], "mesh", "meshes"),
            _count(len(each["clips"]), "clip", "clips"),
        )
        for each in report["characters"]
    ]
    heading = f"{len(rows)} characters. Any command takes one by these names; the first follows."
    return [heading, *_table(rows), ""] if rows else []


def _set_lines(report: dict[str, Any]) -> list[str]:
    props, lines = report["props"], []
    if props:
        rows = [
            (
                each["name"],
                _count(each["triangles"], "triangle", "triangles"),
                f"moves for {each['duration_s']:.2f} s" if each["duration_s"] else "still",
            )
            for each in props[:_LISTED_PROPS]
        ]
        more = [f"  and {len(props) - len(rows)} more"] if len(props) > len(rows) else []
        lines += [_count(len(props), "prop", "props"), *_table(rows), *more, ""]
    if timelines := report["timelines"]:
        told = [
            (each["name"], _count(each["events"], "event", "events"), ", ".join(each["curves"]))
            for each in timelines
        ]
        lines += [_count(len(told), "timeline", "timelines"), *_table(told), ""]
    return lines


def _marker_lines(report: dict[str, Any]) -> list[str]:
    markers = report["markers"]
    lines = ["", *_table([("", "FOUND", "CONFIDENCE", "FROM"), *_settings(report)])]
    for subject in dict.fromkeys(marker["subject"] for marker in markers):
        labels = [marker["label"] for marker in markers if marker["subject"] == subject]
        lines += ["", f"{subject or 'No subject'}: {_count(len(labels), 'marker', 'markers')}"]
        lines += ["  " + line for line in textwrap.wrap(" ".join(labels), 96)]
    gaps = [(m["name"], f"{int(100 * m['seen'])}%") for m in markers if m["seen"] < 1]
    lines += ["", *_table([("WITH GAPS", "SEEN"), *gaps])] if gaps else ["", "There are no gaps."]
    return [*lines, "", f"It is {report['refusal']}."]


def _settings(report: dict[str, Any]) -> list[tuple[str, ...]]:
    from jostle._body.mapping.space import unit_name

    settings: dict[str, tuple[str, Any]] = {
        "units": ("metres_per_unit", unit_name),
        "up": ("up", str),
        "facing": ("facing", str),
        "rest pose": ("rest_pose", str),
        "floor": ("floor", lambda level: "by clip" if level is None else f"{level:.4g}"),
        "first frame": ("skip_first_frame", lambda skip: "skip" if skip else "keep"),
    }
    return [
        (label, show(found["value"]), found["confidence"], found["basis"])
        for label, (key, show) in settings.items()
        if (found := report[key])
    ]


def _findings(report: dict[str, Any]) -> list[str]:
    if not report["humanoid"]:
        return ["", f"It is {report['refusal']}."]
    rows = _settings(report)
    roles = [(role, f["joint"], f["confidence"], f["basis"]) for role, f in report["roles"].items()]
    lines = ["", f"A humanoid, {report['height_m']:.2f} m tall, with {len(roles)} roles"]
    lines += _table([("", "FOUND", "CONFIDENCE", "FROM"), *rows]) if rows else []
    lines += ["", *_table([("ROLE", "JOINT", "CONFIDENCE", "FROM"), *roles])]
    if report["refusal"]:
        lines += ["", f"It serves only as a motion: {report['refusal']}."]
    if any(row[2] == "low" for row in rows + roles):
        lines += ["", "Check what has low confidence. To change it, edit what --write-map writes."]
    return lines


def _count(number: int, one: str, many: str) -> str:
    return f"{number} {one if number == 1 else many}"


def _table(rows: Sequence[tuple[str, ...]]) -> list[str]:
    widths = [max(len(cell) for cell in column) for column in zip(*rows, strict=True)]
    return [
        "".join(f"  {cell:<{width}}" for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in rows
    ]
