"""A game's window: a page that draws the poses that it is given, and reports what the user does."""

import json
import math
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np

from jostle._agents.agent import Agent
from jostle._api.world import World, props_of
from jostle._apps.live.chips import chips_of
from jostle._apps.live.controls import Controls, check_buttons, controls_in
from jostle._apps.live.feed import fed, standing
from jostle._core.arguments import check_range, check_type, checked
from jostle._core.character import Character, check_fits, humanoid_of
from jostle._core.errors import JostleError, arg
from jostle._core.scene import Scene, Shot
from jostle._core.skeleton import Pose
from jostle._motion.actor.actor import Actor
from jostle._show.viewer.blobs import Json
from jostle._show.viewer.page import Exhibit, Panel, gallery
from jostle._show.viewer.serve import PageServer, announce, check_port, open_in_browser

_ELEVATION_DEG = 20.0
_LONGEST_STEP_S = 1 / 30
_LONGEST_FRAME_S = 0.25  # a page that is slower than this slows the game, and a hidden one stops it
_HELD_S = 1.0  # a key counts as let go when its page has been silent for so long
_WAKE_S = 0.1  # on Windows, Ctrl+C does not end a wait
_NONE: Mapping[str, Any] = MappingProxyType({})

_Drawn: TypeAlias = tuple[Character, Pose, list[Json]]


@checked
class Window:
    """Shows characters live in a browser, and hears its keys and clicks. Use it in a `with`.

    Only this machine can reach it, and no other site. Ctrl+C leaves the `with` quietly.

    Args:
        cast: Actors, or characters to pose yourself, by the names to write over them.
        player: The name of the one that the camera keeps in view.
        buttons: The key of each button, by its name: "Space", a letter or a digit.
        shift: The name of a switch that stands in for Shift, as on a touch screen.
        caption: A line over the picture, such as what the controls do.
        title: Of the page.
        world: A set to draw.
        room_m: How much floor is in view to each side. By default, two of the tallest's heights.
        no_open: Do not start a browser.
        port: The port to serve on; 0 takes a free one.
        on_serving: Called with the page's address, which otherwise goes to standard error.

    Raises:
        JostleError: The player is not in the cast, a key cannot be used, or the port is taken.
    """

    def __init__(
        self,
        cast: Mapping[str, Actor | Character],
        *,
        player: str | None = None,
        buttons: Mapping[str, str] = _NONE,
        shift: str = "",
        caption: str = "",
        title: str = "jostle",
        world: World | None = None,
        room_m: float | None = None,
        no_open: bool = False,
        port: int = 0,
        on_serving: Callable[[str], None] | None = None,
    ) -> None:
        if not cast:
            raise JostleError(f"{arg('cast')} is empty; give at least one actor, by its name")
        self._cast = dict(cast)
        self._check_names("player", [] if player is None else [player])
        check_buttons(buttons)
        check_port(port)
        bodies = {name: _body_of(each) for name, each in cast.items()}
        if room_m is None:
            room_m = 2.0 * max(humanoid_of(body).height_m for body in bodies.values())
        check_range("room_m", room_m, 0.01, 1000.0)
        self._poses = {name: humanoid_of(body).tpose for name, body in bodies.items()}
        shown = {name: standing(body, with_morphs=True) for name, body in bodies.items()}
        props = {f"set: {name}": prop for name, prop in props_of(world).items()}
        scene = Scene(title, shown, props, shot=Shot(elevation_deg=_ELEVATION_DEG))
        play = {"player": player, "room": room_m, "buttons": dict(buttons), "shift": shift}
        number = secrets.randbits(48)  # so that a page left open from an earlier run reloads
        exhibit = Exhibit([Panel(scene, "")], caption=caption)
        page = gallery([exhibit], title=title, live=number, play=play)
        others = self._cast.keys() - {player}
        self._server = _Server(page, port, number, lambda sent: controls_in(sent, others, buttons))
        self._read_s: float | None = None
        threading.Thread(target=self._server.serve_forever, args=(_WAKE_S,), daemon=True).start()
        try:
            self.show()
            (on_serving or announce)(self.url)
            if not no_open:
                open_in_browser(self.url)
        except BaseException:
            self.close()
            raise

    @property
    def url(self) -> str:
        """The page's address."""
        return self._server.url

    def frames(self) -> Iterator[Controls]:
        """The controls for each step, in time with the page's drawing, until `close`.

        It waits while no page is in view. A slow frame is cut into steps of at most 1/30 s.
        """
        while (turn := self._server.next_turn()) is not None:
            try:
                controls = self.read()
                steps = max(math.ceil(controls.dt_s / _LONGEST_STEP_S), 1)
                controls = replace(controls, dt_s=controls.dt_s / steps)
                for _ in range(steps):
                    yield controls
                    controls = replace(controls, clicked=None, pressed=frozenset())
            finally:
                self._server.end_turn(turn)

    def read(self) -> Controls:
        """What the user has done since the last call, at once: for a loop with its own clock."""
        last_s, self._read_s = self._read_s, time.perf_counter()
        dt_s = 0.0 if last_s is None else min(self._read_s - last_s, _LONGEST_FRAME_S)
        return replace(self._server.taken(), dt_s=dt_s)

    def show(
        self, labels: Mapping[str, Agent | str] = _NONE, *, poses: Mapping[str, Pose] = _NONE
    ) -> None:
        """Draw each actor as its last step left it.

        Args:
            labels: By name, words for over its head, or an agent whose intent, signal and
                emotion go there. A world's `agents` will do: those not in the cast are passed over.
            poses: By name, for those that are not actors. One that is left out keeps its last.
        """
        check_type("show", "labels", labels, Mapping[str, Agent | str])
        check_type("show", "poses", poses, Mapping[str, Pose])
        self._check_names("poses", [*poses])
        self._check_names("labels", [name for name in labels if isinstance(labels[name], str)])
        drawn = []
        for name, member in self._cast.items():
            own, state = (
                (member.pose, member.state) if isinstance(member, Actor) else (None, "steady")
            )
            if (pose := poses.get(name, own)) is not None:
                self._poses[name] = _kept(name, _body_of(member), pose)
            chips = chips_of(labels.get(name), state)
            drawn.append((_body_of(member), self._poses[name], chips))
        self._server.drawn = drawn

    def close(self) -> None:
        """End `frames` and free the port. Any thread may call it."""
        self._server.close()

    def __enter__(self) -> "Window":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        self.close()
        return kind is KeyboardInterrupt

    def _check_names(self, what: str, names: list[str]) -> None:
        if strangers := [name for name in names if name not in self._cast]:
            raise JostleError(
                f"{arg(what)}: {strangers[0]!r} is not in the cast; give {', '.join(self._cast)}"
            )


def _body_of(member: Actor | Character) -> Character:
    return member.character if isinstance(member, Actor) else member


def _kept(name: str, character: Character, pose: Pose) -> Pose:
    """A copy, since the next step overwrites it while the server's threads read."""
    check_fits("show", character, pose)
    morphs = dict(pose.morphs or {})
    arrays = [np.array(a, float) for a in (pose.translations, pose.rotations, [*morphs.values()])]
    if not all(np.isfinite(each).all() for each in arrays):
        raise JostleError(f"{name}: its pose holds a value that is not finite; give numbers only")
    return Pose(arrays[0], arrays[1], morphs)


class _Server(PageServer):
    """A page posts its controls for each frame, and the answer waits for the game's step."""

    may_be_framed = False  # or another site could steal the user's clicks

    def __init__(self, page: str, port: int, number: int, read: Callable[[bytes], Controls]):
        super().__init__(page, port)
        self.drawn: list[_Drawn] = []
        self._number, self._read, self._news = number, read, threading.Condition()
        self._controls, self._heard_s = Controls(0.0), 0.0
        self._asked = self._answered = 0
        self._is_paced = self._is_closed = False

    def take(self, path: str, message: bytes) -> tuple[str, bytes] | None:
        if path != "/feed" or self._is_closed:
            return None
        new = self._read(message)
        with self._news:
            if message != b"{}":
                old, self._heard_s = self._controls, time.perf_counter()
                click = old if new.clicked is None and old.clicked is not None else new
                pressed = old.pressed | new.pressed
                self._controls = Controls(0.0, new.stick, click.clicked, click.shift, pressed)
            turn = self._asked = self._asked + 1
            self._news.notify_all()
            if self._is_paced:
                self._news.wait_for(lambda: self._answered >= turn, _LONGEST_FRAME_S)
        actors = [fed(body, pose) | {"chips": chips} for body, pose, chips in self.drawn]
        return "application/json", json.dumps({"cast": self._number, "actors": actors}).encode()

    def taken(self) -> Controls:
        with self._news:
            controls = self._controls
            if time.perf_counter() - self._heard_s > _HELD_S:
                controls = replace(controls, stick=None)
            self._controls = replace(controls, clicked=None, pressed=frozenset())
        return controls

    def next_turn(self) -> int | None:
        """Wait for a page to ask. None once it is closed."""
        with self._news:
            self._is_paced = True
            while self._asked == self._answered and not self._is_closed:
                self._news.wait(_WAKE_S)
            return None if self._is_closed else self._asked

    def end_turn(self, turn: int) -> None:
        with self._news:
            self._answered = turn
            self._news.notify_all()

    def close(self) -> None:
        self._is_closed = True
        self.shutdown()
        self.server_close()
