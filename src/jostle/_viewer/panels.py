"""A panel with its clips and notes, as the page's script reads it."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from jostle._body.mannequin import dress
from jostle._formats.load import as_motion
from jostle._rig.character import clip_name
from jostle._viewer.blobs import Blobs, Json
from jostle._viewer.bodies import pack_body
from jostle._viewer.clips import pack_clip, rest_clip
from jostle._viewer.places import place_of
from jostle._viewer.values import Notes, Panel, opening_clip


def pack_panels(panels: Sequence[Panel], blobs: Blobs) -> list[Json]:
    """Each body learns every part that any panel names, so that the camera can fly to all."""
    notes = [each for panel in panels for each in (panel, *panel.other_clips.values())]
    parts = {mark.part for each in notes for mark in each.findings or ()}
    parts |= {touch.limb for each in notes for touch in each.touches}
    return [_pack_panel(panel, sorted({"torso", *parts}), blobs) for panel in panels]


def _pack_panel(panel: Panel, parts: Sequence[str], blobs: Blobs) -> Json:
    character = panel.character
    opening = opening_clip(character, panel.clip)
    if opening is not None:
        clip_name(character, opening)
        character = character if character.humanoid is None else as_motion(character, opening)
    if character.humanoid is not None and not character.meshes:
        character = dress(character)
    if opening is None:
        opening = "rest pose"
        character = replace(character, clips={opening: rest_clip(character)})
    places = {part: place_of(character, part) for part in parts}
    notes = {**panel.other_clips, opening: panel}
    names = [name for name in character.clips if name in notes]
    morphs = sorted({key for name in names for key in character.clips[name].morphed})
    return {
        "label": panel.label,
        "body": pack_body(character, morphs, blobs) | {"places": places},
        "opening": names.index(opening),
        "clips": [
            {
                "name": name,
                **pack_clip(character, character.clips[name], morphs, blobs),
                **_pack_notes(notes[name], blobs),
            }
            for name in names
        ],
    }


def _pack_notes(notes: Notes, blobs: Blobs) -> Json:
    return {
        "figures": [asdict(figure) for figure in notes.figures],
        "checked": notes.findings is not None,
        "findings": [asdict(mark) for mark in notes.findings or ()],
        "touches": [asdict(touch) for touch in notes.touches],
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
