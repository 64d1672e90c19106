"""The supports that a take shows, put under it in the viewer where it has no set."""

from dataclasses import replace
from pathlib import PurePath

import numpy as np

from jostle._api.found_supports import supports_of_take
from jostle._contact.supports.values import prop_of_boxes
from jostle._core.character import Character, humanoid_of
from jostle._core.events import Event, Timeline
from jostle._core.joint_tracks import with_world_track, world_track
from jostle._core.names import free_name
from jostle._core.prop import Prop, placed
from jostle._core.scene import Scene
from jostle._io.performer import as_performer
from jostle._show.viewer.values import Panel, opening_clip

_FOUND = "#7fd4e8"


def with_supports(panel: Panel) -> Panel:
    """Each is a pale blue prop, with a lane that says when it is used.

    A panel with a menu of clips is left as it is, since a scene plays only one.
    """
    shown = panel.character
    if shown.props or panel.other_clips:
        return panel
    if isinstance(shown, Character):
        member = replace(shown, default_clip=opening_clip(shown, panel.clip))
        shown = Scene(shown.name, {PurePath(shown.name).stem: member})
    props: dict[str, Prop] = {}
    cast, timelines = dict(shown.cast), dict(shown.timelines)
    for who, member in shown.cast.items():
        clip = opening_clip(member, None)
        if clip is None or member.humanoid is None or _is_fitted(member, clip):
            continue
        supports, floor_m = supports_of_take(member, clip)
        if isinstance(panel.character, Character):  # a scene's floor is y = 0
            cast[who], floor_m = _lowered(member, clip, floor_m), 0.0
        for support in supports:
            name = free_name(f"found {support.name}", {**shown.cast, **props})
            prop = prop_of_boxes(name, support.boxes, support.frame, _FOUND)
            props[name] = placed(prop, prop.translations + np.array([0.0, floor_m, 0.0]))
            why = f"{100 * support.height_m:.0f} cm high, found from the motion alone"
            events = (Event("move", support.name, *span, why) for span in support.spans_s)
            timelines[name] = Timeline(tuple(events))
    scene = replace(shown, cast=cast, props=props, timelines=timelines)
    return replace(panel, character=scene, clip=None) if props else panel


def _lowered(character: Character, name: str, by_m: float) -> Character:
    character = as_performer(character, name)
    skeleton, clip, hips = (
        character.skeleton,
        character.clips[name],
        humanoid_of(character).roles["hips"],
    )
    track = world_track(skeleton, clip, hips)
    track = replace(track, translations=track.translations - (0.0, by_m, 0.0))
    return replace(character, clips={name: with_world_track(skeleton, clip, hips, track)})


def _is_fitted(character: Character, clip: str) -> bool:
    """Boxes under a retarget's result would pass for the set that it was fitted to."""
    making = character.clips[clip].making
    return making is not None and making.method == "contact"
