"""`jostle check`: a linter for animated characters, alone or in a scene."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from jostle._cli.declare import argument, command, option
from jostle._cli.terminal import progress, say, show
from jostle._core.errors import JostleError

if TYPE_CHECKING:
    from jostle._core.character import Character
    from jostle._judge.check.limits import Limits


@command(reads=True, writes=True)
@argument("file", required=False, help="A character or a scene, or builtin:NAME.")
@argument(
    "partner",
    required=False,
    metavar="[PARTNER]",
    help="The other person's file from the same take.",
)
@option(
    "--source",
    "sources",
    multiple=True,
    metavar="FILE",
    help="The motion that it was made from, to find lost touches; one a person.",
)
@option(
    "--clip",
    "clips",
    multiple=True,
    metavar="NAME",
    help="A clip or a pattern such as 'Walk*'; repeat it for more. By default every clip that "
    "jostle added, or else all.",
)
@option(
    "--source-clip", metavar="NAME", help="The source's clip; by default that of the same name."
)
@option(
    "--source-start",
    type=float,
    metavar="S",
    help="Where in the source the clip starts; found by default.",
)
@option(
    "--source-body", metavar="FILE", help="A character shaped like the performer, as in retarget."
)
@option(
    "--not-body",
    multiple=True,
    metavar="NAME",
    help="A mesh or material to leave out, such as a cape.",
)
@option("--limits", type=Path, metavar="FILE", help="Your own limits, and rules to turn off.")
@option("--write-limits", type=Path, metavar="FILE", help="Write the default limits, to edit.")
@option(
    "--level", type=float, metavar="L", help="In a scene, the pusher's level: 1 (very light) to 5."
)
@option("--model", type=Path, metavar="FILE", help="Your own model of what viewers accept.")
@option("--write-model", type=Path, metavar="FILE", help="Write the default model, to edit.")
@option(
    "--map",
    "maps",
    type=Path,
    multiple=True,
    metavar="FILE",
    help="A map from `jostle inspect`, for the file or the source.",
)
@option(
    "--report",
    type=Path,
    metavar="OUT.html",
    help="Write a page that plays the findings, with plots.",
)
@option("--json", "as_json", is_flag=True, help="Print findings and measures as one JSON object.")
def check_command(
    file: str | None,
    partner: str | None,
    sources: list[str],
    clips: list[str],
    source_clip: str | None,
    source_start: float | None,
    source_body: str | None,
    not_body: list[str],
    limits: Path | None,
    write_limits: Path | None,
    level: float | None,
    model: Path | None,
    write_model: Path | None,
    maps: list[Path],
    report: Path | None,
    as_json: bool,
) -> None:
    """Find limbs in the body, lost touches, sliding feet, unconvincing pushes and more.

    Exits 1 if it does.
    """
    from jostle._io.atomic import check_output, write_whole
    from jostle._io.scene.read import file_and_member
    from jostle._judge.check.limits import Limits, default_text, read_limits
    from jostle._judge.perception.model import load_model, model_text

    files, sources = [name for name in (file, partner) if name is not None], sources
    read = [*(file_and_member(name)[0] for name in (*files, *sources)), source_body, limits, model]
    for output, kind in ((report, ""), (write_limits, "limits"), (write_model, "model")):
        if output is not None:
            check_output(output, [*read, *maps], kind)
    if write_limits is not None or write_model is not None:
        wanted = {"limits": (write_limits, default_text), "model": (write_model, model_text)}
        for kind, (path, text) in wanted.items():
            if path is not None:
                _write_defaults(kind, path, text(), file)
        return
    if file is None:
        raise JostleError("there is no file to check; give one, or --write-limits FILE")
    if not sources and (source_clip is not None or source_start is not None):
        raise JostleError("--source-clip and --source-start need a source; add --source FILE")
    if not sources and source_body is not None:
        raise JostleError("--source-body needs a source; add --source FILE")
    if report is not None and report.suffix.lower() not in (".html", ".htm"):
        raise JostleError(f"{report}: a report is a web page; give a name that ends in .html")
    chosen = Limits() if limits is None else read_limits(limits)
    shares = None if model is None else load_model(model)

    from jostle._cli.check_inputs import chosen_clips, read_inputs
    from jostle._core.scene import Scene

    subject, motion, body = read_inputs(files, sources, maps, clips, source_clip, source_body)
    loaded = [
        member
        for each in filter(None, (subject, motion, body))
        for member in (each.cast.values() if isinstance(each, Scene) else [each])
    ]
    chosen = _without(chosen, not_body, loaded)
    file, source = " + ".join(files), " + ".join(sources) or None
    if isinstance(subject, Scene):
        from jostle._judge.check.scene import check_scene
        from jostle._judge.check.scene_summary import scene_as_json_object, scene_as_lines

        assert motion is None or isinstance(motion, Scene)
        with progress("checking") as advance:
            whole = check_scene(
                subject,
                motion,
                source_start=source_start,
                level=level,
                model=shares,
                limits=chosen,
                progress=advance,
            )
        reports = list(whole.members.values())
        values, lines = scene_as_json_object(file, source, whole), scene_as_lines(file, whole)
    else:
        from jostle._judge.check.clips import check_clips
        from jostle._judge.check.summary import as_json_object, as_lines

        assert not isinstance(motion, Scene)
        if level is not None:
            raise JostleError(f"{file}: it holds one character, so no push; leave --level out")
        whole, (names, unpaired) = None, chosen_clips(subject, clips, motion, source_clip)
        with progress("checking") as advance:
            reports = list(
                check_clips(
                    subject,
                    names,
                    motion,
                    source_clip=source_clip,
                    source_start=source_start,
                    source_body=body,
                    unpaired=unpaired,
                    limits=chosen,
                    progress=advance,
                )
            )
        values = as_json_object(file, source, reports)
        lines = as_lines(file, reports, len(subject.clips))

    if report is not None:
        from jostle._cli.report import report_page, scene_page

        write_whole(report, (scene_page(whole) if whole else report_page(reports)).encode())
    if as_json:
        print(json.dumps(values, allow_nan=False))
    else:
        show(lines)
    if not all(each.passed for each in reports):
        sys.exit(1)


def _write_defaults(kind: str, path: Path, text: str, file: str | None) -> None:
    from jostle._io.atomic import write_whole

    if file is not None:
        remedy = f"leave {file} out, or use --{kind}"
        raise JostleError(f"--write-{kind} {path}: nothing is checked; {remedy}")
    write_whole(path, text.encode(), kind)
    say(f"{path}: the default {kind}; edit it, and pass it to --{kind}")


def _without(limits: "Limits", not_body: list[str], characters: list["Character"]) -> "Limits":
    """A limits file may serve characters that have no cape, but an option has to name something."""
    from jostle._core.mesh_patterns import is_named
    from jostle._io.authored_yaml import nearest

    meshes = [mesh for character in characters for mesh in character.meshes]
    for pattern in not_body:
        if not any(is_named(mesh, pattern) for mesh in meshes):
            names = [name for mesh in meshes for name in (mesh.name, mesh.material.name) if name]
            remedy = nearest(pattern, names) if names else "leave --not-body out"
            raise JostleError(
                f"{characters[0].name}: it has no mesh or material {pattern!r}; {remedy}"
            )
    return limits.model_copy(update={"not_body": (*limits.not_body, *not_body)})
