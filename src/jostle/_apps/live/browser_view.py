"""The browser view: the performer, the character as a plain copy would pose it, and our result.

It is all done in the server's threads, when a page asks. The bridge only hands over a pose.
"""

import json
import secrets
import threading
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from jostle._apps.live.bridge import Bridge, Moment
from jostle._apps.live.feed import clip_of, fed, standing
from jostle._apps.live.status import state, status_line
from jostle._body.armature import HEAD
from jostle._contact.fit_cache import fit_of
from jostle._contact.pairing import Pairing, copied, pair
from jostle._core import quat
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import poses
from jostle._core.skeleton import Pose
from jostle._motion.headset.build import eyes_of
from jostle._show.viewer.page import Exhibit, Figure, Panel, bundle, gallery
from jostle._show.viewer.serve import PageServer

_LABELS = ("Performer", "Before: rotations copied", "After: touches kept")
_INFERRED = "Wearer, as inferred"


@dataclass(eq=False)
class _Cast:
    """Those on the page, until the tracker loads another avatar."""

    performer: Character
    copying: Pairing
    number: int
    page: bytes = b""


class LiveServer(PageServer):
    def __init__(self, bridge: Bridge, port: int = 0) -> None:
        bundle()
        super().__init__("", port, option="view_port")
        self._bridge, self._lock = bridge, threading.Lock()
        self._cast: _Cast | None = None
        bridge.wants_moment = True

    def answer(self, path: str) -> tuple[str, bytes] | None:
        if path not in ("/", "/feed"):
            return None
        with self._lock:
            moment, self._bridge.wants_moment = self._bridge.moment, True
            moment = moment or _still(self._bridge.character)
            cast = self._cast_of(moment.performer)
            if path == "/feed":
                return "application/json", json.dumps(self._feed(cast, moment)).encode()
            cast.page = cast.page or self._page(cast)
            return "text/html; charset=utf-8", cast.page

    def _cast_of(self, performer: Character) -> _Cast:
        if self._cast is None or self._cast.performer is not performer:
            take = clip_of(humanoid_of(performer).tpose)
            copying = pair(performer, take, self._bridge.character, 0.0, streamed=True)
            # By chance, so that a page left open from an earlier session reloads too.
            self._cast = _Cast(performer, copying, secrets.randbits(48))
        return self._cast

    def _page(self, cast: _Cast) -> bytes:
        character = self._bridge.character
        labels = (_INFERRED, *_LABELS[1:]) if self._bridge.is_worn else _LABELS
        shown = zip((cast.performer, character, character), labels, strict=True)
        panels = [Panel(standing(body), label, figures=[Figure("", "")]) for body, label in shown]
        exhibit = Exhibit(panels, close_up=self._bridge.seated)
        return gallery([exhibit], title=f"jostle live: {character.name}", live=cast.number).encode()

    def _feed(self, cast: _Cast, moment: Moment) -> dict[str, Any]:
        bridge, rest = self._bridge, humanoid_of(cast.performer).tpose.rotations
        turns = moment.performed.rotations
        performed = replace(moment.performed, rotations=np.where(np.isnan(turns), rest, turns))
        copy = copied(replace(cast.copying, clip=clip_of(performed)))
        before = poses(bridge.character.skeleton, copy)[0]
        surfaces: dict[str, list[str]] = {}
        for limb, surface in moment.touching:
            surfaces.setdefault(limb, []).append(surface)
        touches = [Figure(f"on {', '.join(on)}", limb, "good") for limb, on in surfaces.items()]
        return {
            "cast": cast.number,
            "state": state(bridge),
            "line": status_line(bridge, with_state=False),
            "actors": [
                _panel(cast.performer, performed, []),
                _panel(bridge.character, before, []),
                _panel(bridge.character, moment.result, touches[:2]),
            ],
        }


def _still(character: Character) -> Moment:
    """What is shown until a tracker is heard."""
    tpose = humanoid_of(character).tpose
    return Moment(character, tpose, tpose, ())


def _panel(character: Character, pose: Pose, figures: list[Figure]) -> dict[str, Any]:
    shown = [asdict(figure) for figure in figures]
    return fed(character, pose) | {"figures": shown, "eyes": _eyes(character)}


@lru_cache(4)
def _eyes(character: Character) -> dict[str, list[float]]:
    """A camera between them that looks ahead, in the frame of the head's joint."""
    armature = fit_of(character, skin=True).armature
    head = armature.tpose[armature.joints[HEAD]]
    undo, eyes = quat.inverse(head.rotations), eyes_of(character) * armature.height_m
    return {
        "at": quat.rotate(undo, eyes - head.translations).tolist(),
        "turn": quat.multiply(undo, quat.about((0, 1, 0), 180.0)).tolist(),
    }
