"""A panel with its actors, their clips and its notes, as the page's script reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np

from jostle._body.mannequin import Look, with_skin
from jostle._core import quat
from jostle._core.character import Character, clip_name
from jostle._core.clip import Clip
from jostle._core.errors import JostleError
from jostle._core.mesh import MorphKey
from jostle._core.scene import Scene, played
from jostle._io.performer import as_performer
from jostle._show.render.appearances import cast_looks
from jostle._show.render.marker_mesh import with_dots
from jostle._show.viewer.blobs import Blobs, Json
from jostle._show.viewer.bodies import pack_body
from jostle._show.viewer.framing import clip_framing, scene_framing
from jostle._show.viewer.places import place_of
from jostle._show.viewer.props import pack_set
from jostle._show.viewer.values import Notes, Panel, opening_clip

_QUANTUM = 32767  # 16-bit quaternions are right to 0.004°
_REST = "rest pose"


def pack_panels(panels: Sequence[Panel], blobs: Blobs) -> list[Json]:
    """Each body learns every part that any panel names, so that the camera can fly to all."""
    casts = [_cast(panel) for panel in panels]
    packed = [_pack_panel(*each, blobs) for each in zip(panels, casts, strict=True)]
    actors = [actor for panel in packed for actor in (panel, *panel["partners"]) if "body" in actor]
    clips = [clip for actor in actors for clip in actor["clips"]]
    parts = {"torso", "head", *(mark["part"] for clip in clips for mark in clip["findings"])}
    parts |= {touch["limb"] for clip in clips for touch in clip["touches"]}
    characters = [character for cast in casts for character in cast.values()]
    for actor, character in zip(actors, characters, strict=True):
        actor["body"]["places"] = {part: place_of(character, part) for part in sorted(parts)}
    return packed


def _cast(panel: Panel) -> dict[str, Character]:
    """Those in a panel by name, which a lone character has no need of."""
    shown = panel.character
    if isinstance(shown, Character):
        return {"": _staged(shown, panel.clip, Look())}
    members = zip(shown.cast.items(), cast_looks(shown), strict=True)
    return {name: _staged(each, None, look) for (name, each), look in members}


def _staged(character: Character, clip: str | None, look: Look) -> Character:
    """Upright, with a skin if it is a humanoid, and with the opening clip as its default."""
    opening = opening_clip(character, clip)
    if opening is None:
        character = replace(character, clips={_REST: played(character)})
    opening = clip_name(character, opening or _REST)
    if character.humanoid is not None:
        character = with_skin(as_performer(character, opening), look)
    return replace(with_dots(character), default_clip=opening)


def _pack_panel(panel: Panel, cast: Mapping[str, Character], blobs: Blobs) -> Json:
    """Its first actor if any, and the others. A lone character's clips each have a framing."""
    if not isinstance(panel.character, Scene):
        notes = {**panel.other_clips, clip_name(cast[""]): panel}
        actor = _pack_actor("", cast[""], notes, blobs, is_alone=True)
        return actor | {"label": panel.label, "partners": [], "framing": None}
    actors = [
        _pack_actor(name, each, {clip_name(each): notes}, blobs, is_alone=False)
        for (name, each), notes in zip(cast.items(), _shared_out(panel, list(cast)), strict=True)
    ]
    framing = scene_framing(replace(panel.character, cast=cast), blobs)
    whole = {"label": panel.label, "partners": actors[1:], "framing": framing}
    return next(iter(actors), {}) | whole | pack_set(panel.character, blobs)


def _shared_out(panel: Panel, names: Sequence[str]) -> list[Notes]:
    """Each member's own findings. The first also holds what is said of the whole scene."""
    marks = panel.findings
    if not names:
        return []
    if strangers := sorted({mark.who for mark in marks or ()} - {"", *names}):
        raise JostleError(f"{panel.label}: {strangers[0]!r} is not one of {', '.join(names)}")
    owns = [
        None if marks is None else [mark for mark in marks if (mark.who or names[0]) == name]
        for name in names
    ]
    first = Notes(figures=panel.figures, findings=owns[0], plots=panel.plots, touches=panel.touches)
    return [first, *(Notes(findings=own) for own in owns[1:])]


def _pack_actor(
    name: str, character: Character, notes: Mapping[str, Notes], blobs: Blobs, *, is_alone: bool
) -> Json:
    clips = {title: character.clips[title] for title in character.clips if title in notes}
    morphs = sorted({key for clip in clips.values() for key in clip.morphed})
    return {
        "name": name,
        "body": pack_body(character, morphs, blobs),
        "opening": list(clips).index(clip_name(character)),
        "clips": [
            {
                "name": title,
                **_pack_clip(clip, morphs, blobs),
                **(clip_framing(character, clip, blobs) if is_alone else {}),
                **_pack_notes(notes[title], clip, blobs),
            }
            for title, clip in clips.items()
        ],
    }


def _pack_notes(notes: Notes, clip: Clip, blobs: Blobs) -> Json:
    touches = clip.touches if notes.touches is None else notes.touches
    return {
        "figures": [asdict(figure) for figure in notes.figures],
        "checked": notes.findings is not None,
        "findings": [asdict(mark) for mark in notes.findings or ()],
        "touches": [asdict(touch) | {"outcome": touch.outcome} for touch in touches],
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


def _pack_clip(clip: Clip, morphs: Sequence[MorphKey], blobs: Blobs) -> Json:
    return {
        "fps": float(clip.fps),
        "frames": clip.frames,
        "rotated": clip.rotated.tolist(),
        "rotations": blobs.add(np.rint(quat.unit(clip.rotations) * _QUANTUM), "i2"),
        "moved": clip.moved.tolist(),
        "translations": blobs.add(clip.translations, "f4"),
        "morphed": [morphs.index(key) for key in clip.morphed],
        "weights": blobs.add(clip.weights, "f4"),
    }
