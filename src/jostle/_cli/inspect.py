"""`jostle inspect`: what a file holds, what was detected in it, and how surely."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from jostle._errors import JostleError

if TYPE_CHECKING:
    from jostle._body.mapping.detect import Detection
    from jostle._rig.character import Character

_LISTED_CLIPS = 12


def inspect_command(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A file, or builtin:NAME.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    map: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A map that overrules what is detected.")
    ] = None,
    write_map: Annotated[
        Path | None, typer.Option(metavar="OUT.yaml", help="Write a map to edit and pass to --map.")
    ] = None,
) -> None:
    """Show a file's skeleton, clips, units and axes, and how sure each finding is."""
    from jostle._formats.atomic import check_output, write_whole
    from jostle._formats.load import examine

    if write_map is not None:
        check_output(write_map, [file, map])
        if write_map.suffix.lower() not in (".yaml", ".yml"):
            raise JostleError(f"{write_map}: maps are written as YAML; end the name in .yaml")
    if file.startswith("builtin:"):
        from jostle._api import load

        if write_map is not None:
            raise JostleError(f"{file}: a built-in needs no map; leave --write-map out")
        character, found = load(file, map=map), None
    else:
        character, found = examine(file, map=map)
    report = _report(character, found)
    if write_map is not None:
        from jostle._formats.mapfile import map_text

        write_whole(write_map, map_text(character, found).encode())
    if as_json:
        typer.echo(json.dumps(report, indent=2))
        return
    lines = _contents(report) + _findings(report)
    lines += [] if write_map is None else ["", f"Wrote {write_map}"]
    # A name from a file must not steer the terminal.
    typer.echo("\n".join("".join(c if c.isprintable() else "?" for c in line) for line in lines))


def _report(character: "Character", found: "Detection | None") -> dict[str, Any]:
    from dataclasses import asdict

    from jostle._formats.read import format_name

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
        "refusal": character._refusal or None,
        "height_m": humanoid.height_m if humanoid else None,
        **{key: asdict(getattr(found, key)) if found else None for key in keys},
        "roles": roles,
    }


def _contents(report: dict[str, Any]) -> list[str]:
    clips = report["clips"]
    counts = [_count(len(report["joints"]), "joint", "joints")]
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


def _findings(report: dict[str, Any]) -> list[str]:
    from jostle._body.mapping.space import unit_name

    if not report["humanoid"]:
        return ["", f"It is {report['refusal']}."]
    settings: dict[str, tuple[str, Any]] = {
        "units": ("metres_per_unit", unit_name),
        "up": ("up", str),
        "facing": ("facing", str),
        "rest pose": ("rest_pose", str),
        "floor": ("floor", lambda level: "by clip" if level is None else f"{level:.4g}"),
        "first frame": ("skip_first_frame", lambda skip: "skip" if skip else "keep"),
    }
    rows = [
        (label, show(found["value"]), found["confidence"], found["basis"])
        for label, (key, show) in settings.items()
        if (found := report[key])
    ]
    roles = [(role, f["joint"], f["confidence"], f["basis"]) for role, f in report["roles"].items()]
    lines = ["", f"A humanoid, {report['height_m']:.2f} m tall, with {len(roles)} roles"]
    lines += _table([("", "FOUND", "CONFIDENCE", "FROM"), *rows]) if rows else []
    lines += ["", *_table([("ROLE", "JOINT", "CONFIDENCE", "FROM"), *roles])]
    if any(row[2] == "low" for row in rows + roles):
        lines += ["", "Check what has low confidence. To change it, edit what --write-map writes."]
    return lines


def _count(number: int, one: str, many: str) -> str:
    return f"{number} {one if number == 1 else many}"


def _table(rows: list[tuple[str, ...]]) -> list[str]:
    widths = [max(len(cell) for cell in column) for column in zip(*rows, strict=True)]
    return [
        "".join(f"  {cell:<{width}}" for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in rows
    ]
