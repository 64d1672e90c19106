"""`jostle check`: a linter for animated characters."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jostle._cli.terminal import progress, say
from jostle._errors import JostleError, warn

if TYPE_CHECKING:
    from jostle._check.limits import Limits
    from jostle._rig.character import Character


def check_command(
    file: Annotated[
        str | None,
        typer.Argument(metavar="FILE", help="A glTF, VRM or BVH file, or builtin:NAME."),
    ] = None,
    source: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="The motion that it was made from, to find lost touches."
        ),
    ] = None,
    clips: Annotated[
        list[str] | None,
        typer.Option(
            "--clip",
            metavar="NAME",
            help="A clip or a pattern such as 'Walk*'; repeat it for more. "
            "By default the clip that jostle added, or else all.",
        ),
    ] = None,
    source_clip: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The source's clip; by default that of the same name."),
    ] = None,
    source_start: Annotated[
        float | None,
        typer.Option(metavar="S", help="Where in the source the clip starts; found by default."),
    ] = None,
    not_body: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A mesh or material to leave out, such as a cape."),
    ] = None,
    limits: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own limits, and rules to turn off.")
    ] = None,
    write_limits: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the default limits, to edit.")
    ] = None,
    maps: Annotated[
        list[Path] | None,
        typer.Option(
            "--map", metavar="FILE", help="A map from `jostle inspect`, for the file or the source."
        ),
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="OUT.html", help="Write a page that plays the findings, with plots."),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print findings and measures as one JSON object.")
    ] = False,
) -> None:
    """Find limbs in the body, lost touches, sliding feet, pops and more. Exits 1 if it does."""
    from jostle._check.limits import Limits, default_text, read_limits
    from jostle._formats.atomic import check_output, write_whole

    for output in filter(None, (report, write_limits)):
        check_output(output, [file, source, limits, *(maps or [])])
    if write_limits is not None:
        if file is not None or write_limits.exists():
            cause = "it exists, and may hold your limits" if file is None else "nothing is checked"
            remedy = "give a new name" if file is None else f"leave {file} out, or use --limits"
            raise JostleError(f"--write-limits {write_limits}: {cause}; {remedy}")
        write_whole(write_limits, default_text().encode())
        say(f"{write_limits}: the default limits; edit it, and pass it to --limits")
        return
    if file is None:
        raise JostleError("there is no file to check; give one, or --write-limits FILE")
    if source is None and (source_clip is not None or source_start is not None):
        raise JostleError("--source-clip and --source-start need a source; add --source FILE")
    if report is not None and report.suffix.lower() not in (".html", ".htm"):
        raise JostleError(f"{report}: a report is a web page; give a name that ends in .html")
    chosen = Limits() if limits is None else read_limits(limits)

    from jostle._api import load
    from jostle._check.lint import check_clips
    from jostle._check.summary import as_json_object, as_lines
    from jostle._cli.maps import share_out

    inputs = [file, *([source] if source else [])]
    map_of = share_out(maps or [], inputs)
    loaded = [load(name, map=map_of.get(name)) for name in inputs]
    character, motion = loaded[0], loaded[1] if source else None
    names = _clip_names(character, clips or [], None if source_clip else motion)
    with progress("checking") as advance:
        reports = list(
            check_clips(
                character,
                names,
                motion,
                source_clip=source_clip,
                source_start=source_start,
                limits=_without(chosen, not_body or [], loaded),
                progress=advance,
            )
        )

    if report is not None:
        from jostle._cli.report import report_page

        write_whole(report, report_page(reports).encode())
    if as_json:
        print(json.dumps(as_json_object(file, source, reports), allow_nan=False))
    else:
        # A log on Windows may have no letters for a clip's name, and that must not fail a build.
        text, encoding = (
            "\n".join(as_lines(file, reports, len(character.clips))),
            sys.stdout.encoding,
        )
        print(text.encode(encoding or "utf-8", "backslashreplace").decode(encoding or "utf-8"))
    if not all(each.passed for each in reports):
        raise typer.Exit(1)


def _clip_names(
    character: "Character", patterns: list[str], source: "Character | None"
) -> list[str]:
    """In the file's order. With a source and no pattern, only the clips that it has too."""
    from jostle._check.lint import namesake
    from jostle._rig.character import clip_name, humanoid_of
    from jostle._rig.meshes_named import matches

    humanoid_of(character)
    names = list(character.clips)
    for pattern in patterns:
        if not any(matches(name, pattern) for name in names):
            clip_name(character, pattern)  # refuses it, and lists the choices
    if patterns:
        return [name for name in names if any(matches(name, pattern) for pattern in patterns)]
    if character.default_clip is not None or len(names) < 2:
        return [clip_name(character)]
    if source is None:
        return names
    shared = [name for name in names if namesake(source, name) is not None]
    if 0 < len(shared) < len(names):
        warn(f"{source.name}: it has {len(shared)} of the {len(names)} clips; those are checked")
    return shared or [clip_name(character)]


def _without(limits: "Limits", not_body: list[str], characters: list["Character"]) -> "Limits":
    """A limits file may serve characters that have no cape, but an option has to name something."""
    from jostle._formats.authored import nearest
    from jostle._rig.meshes_named import is_named

    meshes = [mesh for character in characters for mesh in character.meshes]
    for pattern in not_body:
        if not any(is_named(mesh, pattern) for mesh in meshes):
            names = [name for mesh in meshes for name in (mesh.name, mesh.material.name) if name]
            remedy = nearest(pattern, names) if names else "leave --not-body out"
            raise JostleError(
                f"{characters[0].name}: it has no mesh or material {pattern!r}; {remedy}"
            )
    return limits.model_copy(update={"not_body": (*limits.not_body, *not_body)})
