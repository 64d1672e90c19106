"""The one match that a server holds, and what a page may ask of it. It knows no network."""

import json
import secrets
from collections import deque
from dataclasses import asdict, replace
from typing import Any

from jostle._apps.pucks.bodies import STEPS_A_SECOND
from jostle._apps.pucks.match import Match
from jostle._apps.pucks.person import Input
from jostle._apps.pucks.pitch import PITCH
from jostle._apps.pucks.recording import FPS, replay_of
from jostle._apps.pucks.replay_file import encode_replay
from jostle._apps.pucks.settings import Settings, check_choice
from jostle._apps.pucks.snapshot import Snapshot
from jostle._core.errors import JostleError

Message = dict[str, Any]
_AFTERMATH_STEPS = 3 * STEPS_A_SECOND
_PRESSES_KEPT = 8
_KEYS = {
    "start": (
        *("team_size", "length_s", "condition", "opponents"),
        *("personalities", "person", "level", "pace"),
    ),
    "input": ("move", "aim", "passing", "shooting", "tackling", "signal", "spot"),
    "pause": ("paused",),
    "condition": ("name",),
    "leave": (),
}


class Table:
    """With a `seed`, the first match has it and each next one adds 1."""

    def __init__(self, seed: int | None = None) -> None:
        self.match: Match | None = None
        self.number = 0
        """Goes up whenever the match is replaced."""
        self.paused = False
        self.pace = 1.0
        """Seconds of the match to each real one."""
        self._seed = Settings(seed=secrets.randbelow(10**6) if seed is None else seed).seed
        self._inputs = deque([Input()])
        self._frames: list[Snapshot] = []
        self._steps = self._steps_over = 0

    @property
    def running(self) -> bool:
        return self.match is not None and not self.paused and not self.ended

    @property
    def ended(self) -> bool:
        return self._steps_over >= _AFTERMATH_STEPS

    def take(self, text: str | None) -> None:
        """Do what a page's message asks. A bad one raises JostleError and changes nothing."""
        kind, values = _parsed(text)
        if kind == "start":
            pace = values.pop("pace", 1.0)
            if not isinstance(pace, int | float) or not 0.25 <= pace <= 4.0:
                raise JostleError(f"the pace is {pace!r}; give 0.25 to 4")
            self._replace(Match(_settings(values, self._seed)))
            self.pace, self._seed = pace, self._seed + 1
        elif kind == "input":
            self._press(Input(**values))
        elif kind == "leave":
            self._replace(None)
        elif self.match is None:
            raise JostleError("there is no match; start one first")
        elif kind == "condition":
            self.match.set_condition(values.get("name", ""))
        else:
            self.pause(values.get("paused", True))

    def pause(self, paused: bool) -> None:
        self.paused = paused
        self.let_go()

    def let_go(self) -> None:
        """Release every control, as when the page that held them has gone."""
        self._inputs = deque([Input()])

    def step(self) -> None:
        if self.match is None or not self.running:
            return
        self.match.step(self._inputs[0])
        if len(self._inputs) > 1:
            self._inputs.popleft()
        self._steps += 1
        self._steps_over += self.match.over
        if self._steps % (STEPS_A_SECOND // FPS) == 0:
            self._frames.append(self.match.snapshot())

    def introduction(self) -> Message:
        """What a page needs once a match."""
        message: Message = {"type": "match", "pitch": asdict(PITCH), "players": None}
        if self.match is not None:
            message["players"] = [asdict(player) for player in self.match.players]
            message["settings"] = asdict(self.match.settings)
            message["pace"] = self.pace
        return message

    def state(self, events_seen: int) -> Message | None:
        if self.match is None:
            return None
        return {
            "type": "state",
            "paused": self.paused,
            "now": asdict(self.match.snapshot()),
            "events": [asdict(event) for event in self.match.events[events_seen:]],
            "result": asdict(self.match.result()) if self.ended else None,
        }

    def replay(self) -> bytes:
        """The match so far, as a replay file."""
        if self.match is None or len(self._frames) < 2:
            raise JostleError("nothing has been played yet; start a match first")
        match, seed = self.match, self.match.settings.seed
        end_s = self._frames[-1].time_s
        events = [event for event in match.events if event.time_s <= end_s]
        return encode_replay(replay_of(self._frames, match.players, events, f"Match {seed}", seed))

    def _replace(self, match: Match | None) -> None:
        self.match, self.number = match, self.number + 1
        self._frames = [match.snapshot()] if match else []
        self._steps = self._steps_over = 0
        self.pause(False)

    def _press(self, now: Input) -> None:
        """Each change of the buttons gets a step, so that a tap between two steps is not lost."""
        inputs = self._inputs
        steered = replace(inputs[-1], move=now.move, aim=now.aim, spot=now.spot) == now
        if steered or not self.running or len(inputs) >= _PRESSES_KEPT:
            inputs.pop()
        inputs.append(now)


def _parsed(text: str | None) -> tuple[str, Message]:
    try:
        values = json.loads(text or "")
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise JostleError('a message is not a JSON object; send such as {"type": "pause"}')
    kind = values.pop("type", None)
    check_choice("type of message", kind, tuple(_KEYS))
    for key, value in values.items():
        check_choice(f"key in {kind} called", key, ("type", *_KEYS[kind]))
        if key in ("passing", "shooting", "tackling", "paused", "person") and (
            not isinstance(value, bool)
        ):
            raise JostleError(f"{key} is {value!r}; give true or false")
    return kind, values


def _settings(values: Message, seed: int) -> Settings:
    names = values.pop("personalities", [])
    if not isinstance(names, list):
        raise JostleError(f"personalities is {names!r}; give a list of names")
    sides = ("agents", values.pop("opponents", "agents"))
    return Settings(seed=seed, sides=sides, personalities=tuple(names), **values)
