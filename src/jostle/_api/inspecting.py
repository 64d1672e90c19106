"""What a file holds, what was detected in it, and how surely."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from jostle._api.loading import BUILTIN, load
from jostle._api.records import Record
from jostle._api.subjects import Subject, files_of, given, name_of
from jostle._body.mapping.detect import Detection
from jostle._core.arguments import checked
from jostle._core.character import Character, clip_name
from jostle._core.errors import JostleError, arg
from jostle._core.scene import Scene
from jostle._core.skeleton import Pose, Skeleton
from jostle._io.atomic import FilePath, guarding, write_whole
from jostle._io.c3d.markers import C3dOrigin
from jostle._io.load import open_file
from jostle._io.origin import Origin, format_name
from jostle._io.preflight import check_output
from jostle._io.swinging import what_swings
from jostle._io.uris import allowing_outside


class Inspection(Record):
    """What `inspect` found: the object that `jostle inspect --json` prints.

    It also has `metres_per_unit`, `up`, `facing`, `rest_pose`, `floor` and `skip_first_frame`.
    Each is a `value` with its `basis` and `confidence`, or None where nothing was detected.
    """

    file: str
    """The character's name. Of several, the first is described."""
    format: str
    """Such as "BVH"."""
    joints: tuple[str, ...]
    """Their names."""
    meshes: int
    """How many."""
    vertices: int
    """How many, in all the meshes."""
    clips: tuple[Record, ...]
    """Each has `name`, `frames`, `fps` and `duration_s`."""
    humanoid: bool
    """Whether the skeleton is a humanoid's."""
    legless: bool
    """Whether it is an upper body alone, whose leg joints were added."""
    refusal: str | None
    """Why it is not, or why it serves only as a motion."""
    height_m: float | None
    """A humanoid's, from floor to crown."""
    roles: Record
    """By VRM 1.0 bone name. Each has `joint`, `basis` and `confidence`."""
    followers: tuple[Record, ...]
    """The joints that others drive. Each has `joint`, `leader` and `kind`."""
    springs: tuple[Record, ...]
    """The chains that swing. Each has `kind`, `joints` and `basis`."""
    characters: tuple[Record, ...]
    """Everyone, if there are several."""
    markers: tuple[Record, ...]
    """Those of a C3D file."""
    props: tuple[Record, ...]
    """Each has `name`, `triangles`, `duration_s` and `scenery`."""
    timelines: tuple[Record, ...]
    """Each has `name`, `events` and `curves`."""
    shot: Record | None
    """The camera that a scene suggests."""
    supports: tuple[Record, ...] | None
    """What bears the body or is held in both hands, found from the motion alone; None if there
    is no one clip to search. Each has `name`, `kind`, `spans`, `height_m`, `width_m`, `edge_m`
    (the middle of its front edge), `heading_deg` (from +Z towards +X), `steps`, `rise_m`,
    `going_m`, `has_back`, and `edit`: the lines of an edits file that put a model there."""


@checked
def inspect(
    subject: Subject,
    *,
    clip: str | None = None,
    map: FilePath | None = None,
    write_map: FilePath | None = None,
    allow_outside: bool = False,
    overwrite: bool = False,
) -> Inspection:
    """Describe a skeleton, its clips, units, axes and supports, and how sure each finding is.

    Args:
        subject: A file, `builtin:NAME`, a character, a scene, or a result that holds one. Only a
            file shows how its units, axes and roles were found.
        clip: Which clip to search for supports, where there are several.
        map: A map file, which overrules what is detected.
        write_map: A .yaml file to write, to edit and pass back as `map`.
        allow_outside: As for `load`.
        overwrite: As for `save`.

    Raises:
        JostleError: The file cannot be read, or there is no map to apply or to write.
    """
    source = given(subject)
    is_file = isinstance(source, str) and not source.startswith(BUILTIN)
    for name, path in (("map", map), ("write_map", write_map)):
        if path is not None and not is_file:
            kind = "a built-in" if isinstance(source, str) else "what is loaded already"
            raise JostleError(f"{name_of(source)}: {kind} needs no map; leave {arg(name)} out")
    with guarding(overwrite=overwrite), allowing_outside(allow_outside):
        if write_map is not None:
            if Path(write_map).suffix.lower() not in (".yaml", ".yml"):
                raise JostleError(f"{write_map}: maps are written as YAML; end the name in .yaml")
            check_output(write_map, files_of([source, map]), "map")
        found, scene = None, None
        cast: dict[str, Character] = {}
        if isinstance(source, Scene):
            scene, cast = source, dict(source.cast) if len(source.cast) > 1 else {}
            character = next(iter(source.cast.values()), None) or _nobody(Path(source.name))
        elif isinstance(source, Character):
            character = source
        elif is_file:
            character, found, cast, scene = _examined(source, map, write_map is not None)
        else:
            character = load(source)
        report = _report(character, found) | _markers(character) | {"characters": _cast(cast)}
        supports = _supports(character, clip)
        if write_map is not None:
            from jostle._io.map_file import map_text  # pydantic is slow to import

            if report["markers"]:
                raise JostleError(
                    f"{character.name}: markers have no roles; leave {arg('write_map')} out"
                )
            write_whole(write_map, map_text(character, found).encode(), "map")
    return Inspection(report | _set(scene) | {"supports": supports})


def _supports(character: Character, clip: str | None) -> list[dict[str, Any]] | None:
    if clip is None and not (character.default_clip or len(character.clips) == 1):
        return None
    name = clip_name(character, clip)
    if character.humanoid is None:
        return None
    from jostle._api.found_supports import listed_supports  # a rig alone needs none of it

    return listed_supports(character, name)


def _examined(
    file: str, map: FilePath | None, needs_character: bool
) -> tuple[Character, Detection | None, dict[str, Character], Scene | None]:
    """The character that other commands take the file to mean, its people if several, and the rest.

    For a file of props alone, that is a character without joints.
    """
    opened = open_file(file)
    scene = opened.contents() if map is None or opened.member is not None else None
    if scene is not None and not scene.cast and not needs_character:
        return _nobody(Path(file)), None, {}, scene
    examined = opened.detections(map)
    cast = {name: character for name, (character, _) in examined.items()}
    return *next(iter(examined.values())), cast if len(cast) > 1 else {}, scene


def _nobody(file: Path) -> Character:
    skeleton = Skeleton((), np.zeros(0, dtype=int), Pose(np.zeros((0, 3)), np.zeros((0, 4))))
    origin = Origin(path=file, format="glTF")
    return Character(file.name, skeleton, _origin=origin, _refusal="it holds only props")


def _set(scene: Scene | None) -> dict[str, Any]:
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


def _cast(cast: dict[str, Character]) -> list[dict[str, Any]]:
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


def _markers(character: Character) -> dict[str, Any]:
    """A C3D's markers, and its units and up axis under the keys that a body's have."""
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


def _report(character: Character, found: Detection | None) -> dict[str, Any]:
    names, humanoid = character.skeleton.names, character.humanoid
    roles = {}
    for role, joint in humanoid.roles.items() if humanoid else ():
        finding = asdict(found.roles[role]) if found else _unexamined(character)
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
        "legless": humanoid is not None and humanoid.legless,
        "refusal": character._refusal or (humanoid and humanoid.unskinned) or None,
        "height_m": humanoid.height_m if humanoid else None,
        **{key: asdict(getattr(found, key)) if found else None for key in keys},
        "roles": roles,
        "followers": [
            {"joint": each.joint, "leader": each.leader, "kind": each.kind}
            for each in (humanoid.followers if humanoid else ())
        ],
        "springs": [
            {"kind": chain.kind, "joints": [names[j] for j in chain.joints], "basis": chain.basis}
            for chain in (what_swings(character).chains if humanoid else ())
        ],
    }


def _unexamined(character: Character) -> dict[str, str]:
    """How a file's roles were found is known only while it is being read."""
    if character._origin is None:
        return {"basis": "built in", "confidence": "high"}
    return {"basis": "loaded", "confidence": "unknown"}
