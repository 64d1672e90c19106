"""`jostle inspect`: what a file holds, what was detected in it, and how surely."""

import json
import textwrap
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import jostle
from jostle._cli.declare import argument, command, json_option, option

_LISTED_CLIPS = _LISTED_PROPS = 12
_LISTED_SPANS = 4


@command(reads=True, writes=True, motions=True)
@argument("file", help="A file, or builtin:NAME.")
@json_option()
@option("--clip", metavar="NAME", help="The clip to search for supports, in files with several.")
@option("--map", type=Path, metavar="FILE", help="A map that overrules what is detected.")
@option("--write-map", type=Path, metavar="OUT.yaml", help="Write a map to edit and pass to --map.")
def inspect_command(
    file: str, as_json: bool, clip: str | None, map: Path | None, write_map: Path | None
) -> None:
    """Show a file's skeleton, clips, units, axes and supports, and how sure each finding is."""
    report = jostle.inspect(file, clip=clip, map=map, write_map=write_map).as_json()
    if as_json:
        click.echo(json.dumps(report, indent=2))
        return
    lines = _set_lines(report)
    if report["joints"]:
        lines += _cast_lines(report) + _contents(report)
        lines += _marker_lines(report) if report["markers"] else _findings(report)
        lines += _support_lines(report)
    else:
        lines.append(f"{report['file']}: {report['format']}, with props and no character")
    lines += [] if write_map is None else ["", f"Wrote {write_map}"]
    # A name from a file must not steer the terminal.
    click.echo("\n".join("".join(c if c.isprintable() else "?" for c in line) for line in lines))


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


def _support_lines(report: dict[str, Any]) -> list[str]:
    supports = report["supports"]
    if supports is None and report["humanoid"] and report["clips"]:
        return ["", "To find a clip's seats, stairs and other supports, name it with --clip."]
    if not supports:
        return []
    rows = [(each["name"], _size(each), _times(each["spans"])) for each in supports]
    edits = [each["edit"].splitlines() for each in supports]
    lines = ["", f"{_count(len(rows), 'support', 'supports')}, found from the motion"]
    lines += [*_table(rows), "", "To use your own, put this in a file for --edits:", "version: 1"]
    for heading in dict.fromkeys(heading for heading, _ in edits):
        lines += [heading, *(entry for own, entry in edits if own == heading)]
    return lines


def _size(support: dict[str, Any]) -> str:
    height, width, rise, going = (
        f"{100 * (support[key] or 0):.0f} cm"
        for key in ("height_m", "width_m", "rise_m", "going_m")
    )
    if support["steps"]:
        return f"{_count(support['steps'], 'step', 'steps')}, rise {rise}, going {going}"
    if support["height_m"] is None:
        return f"a {support['kind']}, with the hands {width} apart"
    return f"{height} high, with a back" if support["has_back"] else f"{height} high"


def _times(spans: list[dict[str, float]]) -> str:
    told = [f"{span['start_s']:.1f} to {span['end_s']:.1f} s" for span in spans[:_LISTED_SPANS]]
    return ", ".join(told) + f" and {len(spans) - len(told)} more" * (len(spans) > len(told))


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
    if report["legless"]:
        lines += ["It is an upper body alone. The legs that make up its height are never saved."]
    lines += _table([("", "FOUND", "CONFIDENCE", "FROM"), *rows]) if rows else []
    lines += ["", *_table([("ROLE", "JOINT", "CONFIDENCE", "FROM"), *roles])]
    lines += _follower_lines(report) + _spring_lines(report)
    if report["refusal"]:
        lines += ["", f"It serves only as a motion: {report['refusal']}."]
    if any(row[2] == "low" for row in rows + roles):
        lines += ["", "Check what has low confidence. To change it, edit what --write-map writes."]
    return lines


def _follower_lines(report: dict[str, Any]) -> list[str]:
    from jostle._body.mapping.names import words_of

    def kind_of(follower: dict[str, str]) -> str:
        if follower["kind"] not in ("offset", "snap"):
            return "VRM constraints"
        return "IK targets" if "ik" in words_of(follower["joint"]) else "a second armature"

    kinds = Counter(map(kind_of, report["followers"]))
    told = ", ".join(f"{kind} ({count})" for kind, count in kinds.items())
    count = _count(kinds.total(), "bone follows", "bones follow")
    return ["", f"{count} the body: {told}"] if kinds else []


def _spring_lines(report: dict[str, Any]) -> list[str]:
    if not (chains := report["springs"]):
        return []
    rows = [
        (each["joints"][0], each["kind"], str(len(each["joints"])), each["basis"])
        for each in chains
    ]
    heading = _count(len(rows), "chain swings", "chains swing")
    return ["", heading, *_table([("TOP JOINT", "KIND", "BONES", "FROM"), *rows])]


def _count(number: int, one: str, many: str) -> str:
    return f"{number} {one if number == 1 else many}"


def _table(rows: Sequence[tuple[str, ...]]) -> list[str]:
    widths = [max(len(cell) for cell in column) for column in zip(*rows, strict=True)]
    return [
        "".join(f"  {cell:<{width}}" for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in rows
    ]
