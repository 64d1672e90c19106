"""Footsteps, touches and grabs as user properties of the root bone, which engines import."""

from collections.abc import Mapping

import numpy as np

from jostle._contact.contact_events import contacts_of
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.prop import needed_rows
from jostle._io.events_file import clip_entry, events_json
from jostle._io.fbx.records import Record, record
from jostle._io.fbx.writing.curves import Curve
from jostle._io.origin import as_filed
from jostle._io.root_joint import root_bone


class Contacts:
    """Those of some takes, by the takes' names. Only a humanoid has any."""

    def __init__(self, character: Character, clips: Mapping[str, Clip]) -> None:
        clips = clips if character.humanoid else {}
        found = {name: contacts_of(character, clip) for name, clip in clips.items()}
        self._entries = [clip_entry(name, clips[name], own.events) for name, own in found.items()]
        self._flags = {name: own.curves for name, own in found.items()}
        self.carrier = _carrier(character) if clips else None
        """The name of the joint that has the properties."""

    def rows(self) -> list[Record]:
        """The carrier's properties: a number for each kind of contact, and all events as JSON."""
        names = dict.fromkeys(name for flags in self._flags.values() for name in flags)
        text = record("P", "jostle_events", "KString", "", "U", events_json(self._entries))
        return [*(record("P", name, "Number", "", "A+U", 0.0) for name in names), text]

    def curves(self, take: str, model: int) -> list[Curve]:
        """For the carrier's model."""
        flags = self._flags.get(take, {})
        keys = {name: np.flatnonzero(needed_rows(flag[:, None])) for name, flag in flags.items()}
        return [Curve(model, name, flags[name][at, None], at) for name, at in keys.items()]


def _carrier(character: Character) -> str:
    """The root bone, or else the hips. If jostle made those up, a thigh stands in."""
    if (root := root_bone(character)) is not None:
        return character.skeleton.names[root]
    filed = as_filed(character)
    roles = humanoid_of(filed).roles
    return filed.skeleton.names[roles["hips" if "hips" in roles else "leftUpperLeg"]]
