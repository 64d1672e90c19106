"""A panel with its clips and notes, as the page's script reads it."""

from dataclasses import asdict, replace
from functools import cache, partial

from jostle._body.mannequin import dress
from jostle._formats.load import as_motion
from jostle._rig.character import Character, clip_name
from jostle._viewer.blobs import Blobs, Json
from jostle._viewer.bodies import pack_body
from jostle._viewer.clips import pack_clip, rest_clip
from jostle._viewer.places import place_of
from jostle._viewer.values import Notes, Panel, opening_clip


def pack_panel(panel: Panel, blobs: Blobs) -> Json:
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
    notes = {**panel.other_clips, opening: panel}
    names = [name for name in character.clips if name in notes]
    return {
        "label": panel.label,
        "body": pack_body(character, blobs),
        "opening": names.index(opening),
        "clips": [
            {
                "name": name,
                **pack_clip(character, character.clips[name], blobs),
                **_pack_notes(character, notes[name], blobs),
            }
            for name in names
        ],
    }


def _pack_notes(character: Character, notes: Notes, blobs: Blobs) -> Json:
    place = cache(partial(place_of, character))
    return {
        "figures": [asdict(figure) for figure in notes.figures],
        "checked": notes.findings is not None,
        "findings": [asdict(mark) | {"place": place(mark.part)} for mark in notes.findings or ()],
        "touches": [
            {
                "limb": touch.limb,
                "surface": touch.surface,
                "start_s": float(touch.start_s),
                "end_s": float(touch.end_s),
                "miss_m": float(touch.miss_m),
                "kept": bool(touch.kept),
                "place": place(touch.limb),
            }
            for touch in notes.touches
        ],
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
