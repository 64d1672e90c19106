"""A linter for animated characters, alone or in a scene."""

from collections.abc import Sequence
from pathlib import Path

from jostle._api.check_inputs import chosen_clips, read_inputs, set_for
from jostle._api.records import Record
from jostle._api.subjects import Subject, files_of, given, listed, name_of
from jostle._api.world import World
from jostle._core.arguments import Progress, checked
from jostle._core.character import Character
from jostle._core.errors import JostleError, arg
from jostle._core.mesh_patterns import is_named
from jostle._core.scene import Scene, members
from jostle._io.atomic import FilePath, guarding, write_whole
from jostle._io.authored_yaml import nearest
from jostle._io.preflight import check_output
from jostle._io.provenance import made_from
from jostle._io.uris import allowing_outside
from jostle._judge.check.limits import Limits, default_text, read_limits
from jostle._judge.perception.model import Model, as_model, model_text


class Checked(Record):
    """What `check` found: the object that `jostle check --json` prints. `str` gives its table.

    That of a scene also has `cast`, the members' names, and `push`, which may be None.
    """

    file: str
    """What was checked."""
    source: str | None
    """What it was compared with."""
    passed: bool
    """False if any finding is an error."""
    findings: tuple[Record, ...]
    """By clip and time. Each has `rule`, `level`, `clip`, `start_s`, `end_s`, `worst_s`, `part`,
    `size`, `unit`, `limit`, `message`, `remedy`, `in_source` and `character`."""
    measures: Record
    """Over all the clips, such as `touches_kept`; None where nothing was counted."""
    clips: tuple[Record, ...]
    """Each has `name`, `character`, `duration_s`, `passed`, `measures`, `source_clip`,
    `source_start_s`, `travel_m_s` and `notes`."""


@checked
def check(
    subject: Subject,
    partner: FilePath | Sequence[FilePath] | None = None,
    *,
    source: Subject | Sequence[FilePath] | None = None,
    world: World | None = None,
    clip: str | Sequence[str] | None = None,
    source_clip: str | None = None,
    source_start: float | None = None,
    source_body: Subject | None = None,
    not_body: str | Sequence[str] = (),
    limits: FilePath | None = None,
    level: float | None = None,
    model: FilePath | Model | None = None,
    map: FilePath | Sequence[FilePath] | None = None,
    report: FilePath | None = None,
    allow_outside: bool = False,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Checked:
    """Find limbs in the body, lost touches, sliding feet, unconvincing pushes and more.

    A fault is a finding, and raises nothing.

    Args:
        subject: A file, `builtin:NAME`, a character, a scene, or a result that holds one.
        partner: The files of the others in the same take, if `subject` is a file.
        source: The motion that it was made from, to find lost touches. For a scene, a scene or
            one file a person.
        world: A set in the motion's space, as for `retarget`. Props in the files count too.
        clip: Names, or patterns such as "Walk*". By default every clip that jostle added, or
            else all.
        source_clip: The source's clip; by default that of the same name.
        source_start: Seconds into the source at which the clip starts; found by default.
        source_body: A character shaped like the performer, as for `retarget`.
        not_body: Meshes or materials to leave out, such as a cape.
        limits: A file of your own limits, and of rules to turn off. `write_limits` starts one.
        level: In a scene, the pusher's level: 1 (very light) to 5.
        model: Your own model of what viewers accept, or its file. `write_model` starts one.
        map: Map files, each for the file that it fits.
        report: An .html file to write, which plays the findings and plots them.
        allow_outside: As for `load`.
        overwrite: As for `save`.
        progress: Called now and then with the share done, from 0 to 1.

    Raises:
        NotHumanoidError: An input has no humanoid skeleton.
        JostleError: A file cannot be read or written, or an argument does not fit the subject.
    """
    subjects = [given(each) for each in (subject, *listed(partner))]
    sources = [given(each) for each in listed(source)]
    performer = None if source_body is None else given(source_body)
    maps, clips = [Path(each) for each in listed(map)], listed(clip)
    compared = {"source_clip": source_clip, "source_start": source_start, "source_body": performer}
    for name, value in compared.items():
        if value is not None and not sources:
            raise JostleError(f"{arg(name)} needs a source; add {arg('source')}")
    file, against = (" + ".join(name_of(each) for each in side) for side in (subjects, sources))

    inputs = [*subjects, *sources, performer, limits, model, *maps, *listed(world)]
    with made_from(inputs, overwrite=overwrite), allowing_outside(allow_outside):
        if report is not None:
            check_output(report, files_of(inputs))
            if Path(report).suffix.lower() not in (".html", ".htm"):
                raise JostleError(f"{report}: a report is a web page; end its name in .html")
        chosen = Limits() if limits is None else read_limits(limits)
        shares = None if model is None else as_model(model)
        loaded = read_inputs(subjects, sources, maps, clips, source_clip, performer)
        chosen = _without(chosen, listed(not_body), loaded)
        whole, motion, body = loaded
        if motion is None:
            props, whole = set_for(world, whole, next(iter(clips), None))
        else:
            props, motion = set_for(world, motion, source_clip)
        if isinstance(whole, Scene):
            from jostle._judge.check.scene import check_scene
            from jostle._judge.check.scene_summary import scene_as_json_object, scene_as_lines

            assert not isinstance(motion, Character)
            found = check_scene(
                whole,
                motion,
                source_start=source_start,
                level=level,
                model=shares,
                limits=chosen,
                world=props,
                progress=progress,
            )
            values = scene_as_json_object(file, against or None, found)
            lines = scene_as_lines(file, found)
        else:
            from jostle._judge.check.clips import check_clips
            from jostle._judge.check.summary import as_json_object, as_lines

            assert not isinstance(motion, Scene)
            if level is not None:
                raise JostleError(
                    f"{file}: it holds one character, so no push; leave {arg('level')} out"
                )
            names, unpaired = chosen_clips(whole, clips, motion, source_clip)
            reports = list(
                check_clips(
                    whole,
                    names,
                    motion,
                    source_clip=source_clip,
                    source_start=source_start,
                    source_body=body,
                    unpaired=unpaired,
                    limits=chosen,
                    world=props,
                    progress=progress,
                )
            )
            values = as_json_object(file, against or None, reports)
            lines = as_lines(file, reports, len(whole.clips))
        if report is not None:
            from jostle._show.viewer.check_page import report_page, scene_page

            page = scene_page(found) if isinstance(whole, Scene) else report_page(reports)
            write_whole(report, page.encode())
    return Checked(values, lines)


@checked
def write_limits(path: FilePath, *, overwrite: bool = False) -> None:
    """Write the default limits as YAML, to edit and pass to `check`. `overwrite` is `save`'s."""
    with guarding(overwrite=overwrite):
        write_whole(path, default_text().encode(), "limits")


@checked
def write_model(path: FilePath, *, overwrite: bool = False) -> None:
    """Write the default model of what viewers accept, to edit. `overwrite` is `save`'s."""
    with guarding(overwrite=overwrite):
        write_whole(path, model_text().encode(), "model")


def _without(
    limits: Limits, not_body: list[str], loaded: Sequence[Character | Scene | None]
) -> Limits:
    """A limits file may serve characters that have no cape, but an option has to name something."""
    characters = [member for each in filter(None, loaded) for member in members(each)]
    meshes = [mesh for character in characters for mesh in character.meshes]
    for pattern in not_body:
        if not any(is_named(mesh, pattern) for mesh in meshes):
            names = [name for mesh in meshes for name in (mesh.name, mesh.material.name) if name]
            remedy = nearest(pattern, names) if names else f"leave {arg('not_body')} out"
            raise JostleError(
                f"{characters[0].name}: it has no mesh or material {pattern!r}; {remedy}"
            )
    return limits.model_copy(update={"not_body": (*limits.not_body, *not_body)})
