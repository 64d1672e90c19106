"""The members of a scene that jostle saved as FBX, each as it was before."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from jostle._core import quat
from jostle._core.character import Character
from jostle._core.clip import Clip, sample
from jostle._core.mesh import Mesh, MorphKey
from jostle._core.names import printable, unique_names
from jostle._core.skeleton import lineage, subtree
from jostle._core.split import part_of
from jostle._core.transform import LazyClips
from jostle._io.clip_notes import Note, with_notes
from jostle._io.fbx.origin import FbxOrigin
from jostle._io.origin import Origin


def noted_joints(raw: Character, kind: str) -> dict[int, Note]:
    """Those of an FBX that were saved as a "member" or a "prop", with their notes."""
    models = raw._origin.layout.joints if isinstance(raw._origin, FbxOrigin) else {}
    notes = (
        _within(models[name].note, kind) if name in models else None for name in raw.skeleton.names
    )
    return {joint: note for joint, note in enumerate(notes) if note is not None}


def scene_note(origin: FbxOrigin) -> Note:
    """That of the take which drives everyone."""
    notes = (take.note for take in origin.takes.values() if take.note and "cast" in take.note)
    return next(notes, {})


def fbx_people(raw: Character) -> tuple[list[tuple[str, Character]], set[int]]:
    """The members that jostle noted, and the joints that are theirs."""
    noted = noted_joints(raw, "member")
    holders = [j for j in noted if noted.keys().isdisjoint(lineage(raw.skeleton, j)[1:])]
    below = (subtree(raw.skeleton, holder) for holder in holders)
    owned = {joint for inside in below for joint in np.flatnonzero(inside).tolist()}
    return [_member(raw, holder, noted[holder]) for holder in holders], owned


def _within(note: Note | None, key: str) -> Note | None:
    return value if isinstance(value := (note or {}).get(key), dict) else None


def _member(raw: Character, holder: int, note: Note) -> tuple[str, Character]:
    origin, skeleton = raw._origin, raw.skeleton
    assert isinstance(origin, FbxOrigin)
    name, prefix = str(note.get("name") or skeleton.names[holder]), str(note.get("prefix", ""))
    own = subtree(skeleton, holder)
    if _does_nothing(raw, origin, holder):
        own[holder] = False
        parents = np.where(skeleton.parents == holder, -1, skeleton.parents)
        raw = replace(raw, skeleton=replace(skeleton, parents=parents))
    part, index = part_of(raw, own)
    names = unique_names([each.removeprefix(prefix) or each for each in part.skeleton.names])

    def bare(key: MorphKey) -> MorphKey:
        return key[0].removeprefix(prefix), key[1]

    def bare_mesh(mesh: Mesh) -> Mesh:
        morphs = {bare(key): morph for key, morph in mesh.morphs.items()}
        return replace(mesh, name=mesh.name.removeprefix(prefix), morphs=morphs)

    def clip(called: str) -> Clip:
        take, mark = takes[called]
        found = _as_marked(part.clips[take], mark)
        return replace(found, morphed=tuple(map(bare, found.morphed)))

    takes = _takes_of(origin, name)
    roles = {role: str(joint) for role, joint in (_within(note, "roles") or {}).items()}
    return printable(name), replace(
        part,
        skeleton=replace(part.skeleton, names=tuple(names)),
        meshes=tuple(map(bare_mesh, part.meshes)),
        clips=LazyClips(takes, clip),
        default_clip=next((n for n in takes if takes[n][0] == raw.default_clip), None),
        _origin=Origin(
            path=origin.path,
            format=origin.format,
            roles={role: names.index(joint) for role, joint in roles.items() if joint in names},
            bind_turns={int(index[j]): t for j, t in origin.bind_turns.items() if index[j] >= 0},
        ),
    )


def _does_nothing(raw: Character, origin: FbxOrigin, holder: int) -> bool:
    """Whether the null that holds a member can go, as it can unless another tool has moved it."""
    skeleton, rest = raw.skeleton, raw.skeleton.rest[holder]
    return (
        skeleton.parents[holder] < 0
        and holder in skeleton.parents
        and np.allclose([*rest.translations, *rest.rotations], [0, 0, 0, *quat.IDENTITY])
        and all(name != skeleton.names[holder] for name, _ in origin.layout.keyed)
    )


def _takes_of(origin: FbxOrigin, member: str) -> Mapping[str, tuple[str, Note | None]]:
    """Its clips by their own names, each with its take and what the scene notes of it."""
    found: list[tuple[str, str, Note | None]] = []
    for name, take in origin.takes.items():
        note = take.note or {}
        if (cast := _within(note, "cast")) is not None:
            found += [(name, name, _within(cast, member))] * (member in cast)
        elif note.get("member", member) == member:
            found.append((printable(str(note.get("name", ""))) or name, name, None))
    found.sort(key=lambda each: (each[2] is not None, origin.takes[each[1]].rank))
    names = unique_names([called for called, _, _ in found])
    return {called: (take, mark) for called, (_, take, mark) in zip(names, found, strict=True)}


def _as_marked(clip: Clip, mark: Note | None) -> Clip:
    """At its own rate and length again, which in the scene's take are everyone's."""
    fps, frames = (mark or {}).get("fps"), (mark or {}).get("frames")
    if isinstance(fps, int | float) and isinstance(frames, int) and 0.1 <= fps <= clip.fps:
        fits = 0 < frames <= clip.duration_s * fps + 1.5
        if fits and (fps, frames) != (clip.fps, clip.frames):
            clip = sample(clip, np.arange(frames) / fps, float(fps))
    return with_notes(clip, mark)
