"""A panel with its clips and notes, as the page's script reads it."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from jostle._body.mannequin import Look, with_skin
from jostle._formats.load import as_motion
from jostle._rig.character import Character, clip_name
from jostle._rig.clip import Clip
from jostle._viewer.blobs import Blobs, Json
from jostle._viewer.bodies import pack_body
from jostle._viewer.clips import pack_clip, rest_clip
from jostle._viewer.places import place_of
from jostle._viewer.values import Notes, Panel, opening_clip

_REST = "rest pose"


def pack_panels(panels: Sequence[Panel], blobs: Blobs) -> list[Json]:
    """Each body learns every part that any panel names, so that the camera can fly to all."""
    characters = [_staged(panel) for panel in panels]
    packed = [_pack_panel(*each, blobs) for each in zip(panels, characters, strict=True)]
    clips = [clip for panel in packed for clip in panel["clips"]]
    parts = {"torso", *(mark["part"] for clip in clips for mark in clip["findings"])}
    parts |= {touch["limb"] for clip in clips for touch in clip["touches"]}
    for panel, character in zip(packed, characters, strict=True):
        panel["body"]["places"] = {part: place_of(character, part) for part in sorted(parts)}
    return packed


def _staged(panel: Panel) -> Character:
    """Upright, with a skin if it is a humanoid, and with the opening clip as its default."""
    character = panel.character
    opening = opening_clip(character, panel.clip)
    if opening is None:
        character = replace(character, clips={_REST: rest_clip(character)})
    opening = clip_name(character, opening or _REST)
    if character.humanoid is not None:
        character = as_motion(character, opening)
        character = with_skin(character, Look())
    return replace(character, default_clip=opening)


def _pack_panel(panel: Panel, character: Character, blobs: Blobs) -> Json:
    opening = clip_name(character)
    notes = {**panel.other_clips, opening: panel}
    clips = {name: character.clips[name] for name in character.clips if name in notes}
    morphs = sorted({key for clip in clips.values() for key in clip.morphed})
    return {
        "label": panel.label,
        "body": pack_body(character, morphs, blobs),
        "opening": list(clips).index(opening),
        "clips": [
            {
                "name": name,
                **pack_clip(character, clip, morphs, blobs),
                **_pack_notes(notes[name], clip, blobs),
            }
            for name, clip in clips.items()
        ],
    }


def _pack_notes(notes: Notes, clip: Clip, blobs: Blobs) -> Json:
    touches = clip.touches if notes.touches is None else notes.touches
    return {
        "figures": [asdict(figure) for figure in notes.figures],
        "checked": notes.findings is not None,
        "findings": [asdict(mark) for mark in notes.findings or ()],
        "touches": [asdict(touch) for touch in touches],
        "plots": [
            {
                "title": plot.title,
                "unit": plot.unit,
                "limit": None if plot.limit is None else float(plot.limit),
                "times": blobs.add(plot.times_s, "f4"),
                "curves": [
                    {"name": name, "values": blobs.add(values, "f4")}
                    for name, values in plot.curves.items()
                ],
            }
            for plot in notes.plots
        ],
    }
