"""The file's own takes: which clips they are, and their names beside the new ones."""

from collections.abc import Collection, Sequence

import numpy as np

from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.names import free_name
from jostle._core.transform import added_names
from jostle._io.fbx.amending.filed import (
    Filed,
    Row,
    rows_of,
    with_children,
    with_properties,
    with_rows,
)
from jostle._io.fbx.origin import FbxOrigin
from jostle._io.fbx.records import Record, record
from jostle._io.fbx.writing.curves import WEIGHT, Curve
from jostle._io.fbx.writing.draft import setting
from jostle._io.fbx.writing.shapes import Channel
from jostle._io.fbx.writing.takes import add_curves, time_settings
from jostle._io.gltf.amend import is_as_filed


def new_clip_names(character: Character, origin: FbxOrigin) -> list[str]:
    """The clips that are none of the file's takes, with the default last."""
    clips, added = character.clips, added_names(character)
    new = [name for name in clips if name in added or name not in origin.takes]
    if isinstance(clips, dict):  # put together by the caller, who may have reused a name
        own = (name for name in clips if name not in new)
        new += [n for n in own if not is_as_filed(clips[n], origin.clips[n], origin, frozenset())]
    return sorted(new, key=lambda name: name == character.default_clip)


def weight_curves(clip: Clip, channels: Sequence[Channel], held: Collection[object]) -> list[Curve]:
    """The channels whose keys are `held` rest, unless the clip moves them."""
    slots = {key: slot for slot, key in enumerate(clip.morphed)}
    return [
        Curve(
            target,
            WEIGHT,
            100 * (clip.weights[:, [slots[key]]] if key in slots else np.array([[rest]])),
        )
        for key, target, rest in channels
        if key in slots or key in held
    ]


def add_weights(
    filed: Filed, origin: FbxOrigin, name: str, clip: Clip, channels: Sequence[Channel]
) -> None:
    """Let one of the file's takes animate blend shapes that were added, as its clip now does."""
    take = origin.takes[name]
    layers = filed.below(filed.ranked("AnimationStack")[take.rank], "AnimationLayer")
    # Loading may have dropped a reference frame from its start.
    first = take.start_s * clip.fps + origin.clips[name].frames - clip.frames
    curves = [
        curve._replace(frames=first + np.arange(clip.frames))
        for curve in weight_curves(clip, channels, ())
    ]
    add_curves(filed.draft, layers[0], clip.fps, clip.frames, curves)


def make_way(filed: Filed, origin: FbxOrigin, new: Collection[str]) -> None:
    """Give the file's takes the names that their clips have now, and none that a new one has."""
    stacks = filed.ranked("AnimationStack")
    names = {key: filed.name(key) for key in stacks if key in filed}
    wanted = names | {stacks[t.rank]: name for name, t in origin.takes.items() if name != t.name}
    renamed = {}
    for key, stated in names.items():
        if wanted[key] in new:
            wanted[key] = free_name(f"{wanted[key]}_original", {*new, *wanted.values()})
        renamed[stated] = wanted[key]
        if wanted[key] != stated:
            filed.retitle(key, wanted[key])
    rows: list[Row] = []
    for row in rows_of(filed.section("Takes")):
        if row.name != "Take":
            rows.append(row)
        elif row.values[0] in renamed:
            rows.append(Record("Take", [renamed[str(row.values[0])]], row.children))
    filed.set_section(with_children(filed.section("Takes"), rows))


def open_at(filed: Filed, name: str, rate: float, duration_s: float) -> None:
    """Make this the take that an editor opens, in a scene of this rate."""
    times = time_settings(filed.draft, rate, duration_s)
    filed.set_section(with_properties(filed.section("GlobalSettings"), *times))
    takes = filed.section("Takes")
    others = [row for row in rows_of(takes) if row.name != "Current"]
    filed.set_section(with_children(takes, [record("Current", name), *others]))
    for documents in (each for each in filed.sections if each.name == "Documents"):
        active = setting("ActiveAnimStackName", "KString", name)
        opened = [with_properties(each, active) for each in rows_of(documents, "Document")[:1]]
        filed.set_section(with_rows(documents, *opened))
