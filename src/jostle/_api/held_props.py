"""The props that an edits file puts into the hands of a take."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from jostle._api.loading import BUILTIN
from jostle._api.scenes import load_prop
from jostle._body.roles import SIDES
from jostle._contact.holding import fitting
from jostle._contact.holding.finding import holds_of
from jostle._contact.holding.hand_tracks import HandTracks
from jostle._contact.holding.handles import Handle, handle_of
from jostle._contact.holding.resting import at_rest, blended, from_rest, support_under
from jostle._contact.holding.things import FittedProp
from jostle._contact.world.room import Room, shape_of
from jostle._core.arrays import Floats, Ints
from jostle._core.easing import smoothstep
from jostle._core.errors import FormatError, JostleError, warn
from jostle._core.prop import Prop, placed
from jostle._io.authored_yaml import Lines, nearest
from jostle._io.edits_file import member_of
from jostle._io.held_edits import HeldEdit

_WIDEST_BOX, _THICKEST_HANDLE, _LARGEST_CASE = 0.5, 0.055, 0.55  # body heights
_SPAN = 0.08  # body heights that one hand can take from above
_TALLEST_CUP_M, _CUP_M = 0.35, (0.04, 0.13)
_FURTHEST_PASS = 0.3  # body heights between two hands
_PASSING_S, _SHARED_S = 0.6, 0.1  # either side of a hand-over
_SHORTEST_S = 0.25


@dataclass(frozen=True, eq=False)
class HeldProp:
    """One entry of `held`, against a take."""

    edit: HeldEdit
    index: int
    lines: Lines
    performers: Sequence[HandTracks]
    cast: Sequence[str]
    room: Room

    @property
    def name(self) -> str:
        return Path(self.edit.use.removeprefix(BUILTIN)).stem

    def fitted(self) -> FittedProp:
        (first, last), hands, positions = self._span, self.performers[self._who], self._shape[0]
        frames, fps = len(hands.palms_m), hands.fps
        carried = self._carried(self._who, self._sides, 0.5 if self.edit.to is None else 0.3)
        start_s = first / fps if first > 0 else -math.inf
        end_s = last / fps if last < frames - 1 else math.inf
        track = carried.track
        grips = [replace(g, who=self._who, start_s=start_s, end_s=end_s) for g in carried.grips]
        if self.edit.to is None:
            for key in ("to_hand", "at"):
                if getattr(self.edit, key) is not None:
                    raise self._error(key, "nobody is handed it", "say who takes it with `to`")
        else:
            taker, sides, frame = self._pass()
            taken = self._carried(taker, sides, 0.75, slice(frame, last + 1))
            if taken.grips[0].handle is not None:
                taken = fitting.spun_to_match(taken, track, frame)
            else:
                taken = fitting.turned_round(taken, track, frame, positions)
            share = smoothstep((np.arange(frames) - frame) / fps, -_PASSING_S, _PASSING_S)
            track, at_s = blended(track, taken.track, share, grips[0].at_m), frame / fps
            grips = [replace(grip, end_s=at_s + _SHARED_S) for grip in grips]
            grips += [
                replace(g, who=taker, start_s=at_s - _SHARED_S, end_s=end_s) for g in taken.grips
            ]
        lying = None if self._handle is None else np.array([self._handle.way, self._handle.edge])
        for frame, other, verb in ((first, last, "picked up"), (last, first, "put down")):
            if 0 < frame < frames - 1:
                rest, is_borne = at_rest(track[frame], positions, lying, self.room, frame / fps)
                track = from_rest(track, rest, frame, other, fps)
                if not is_borne:
                    warn(
                        f"{self.lines.path}: line {self.lines.line(('held', self.index))}: the "
                        f"{self.name} is {verb} at {frame / fps:.2f} s with nothing under it, so "
                        "it rests in the air; give a set with a table or a shelf there"
                    )
        prop = self._prop
        return FittedProp(
            *(prop.meshes, track.translations, track.rotations, prop.scales, fps),
            _inputs=prop._inputs,
            grips=tuple(grips),
        )

    def _error(self, key: str, cause: str, remedy: str) -> FormatError:
        return self.lines.error(("held", self.index, key), cause, remedy)

    def _person(self, key: str) -> int:
        name, cast = getattr(self.edit, key), self.cast
        if len(cast) == 1 and name is not None:
            raise self._error(key, "there is only one body", "remove it, or use the file with duet")
        if (who := 0 if len(cast) == 1 else member_of(name, cast)) is None:
            cause = "it is missing" if name is None else f"nobody is called {name!r:.60}"
            raise self._error(key, cause, f"give {' or '.join(cast)}, or a number from 1")
        return who

    @cached_property
    def _who(self) -> int:
        return self._person("who")

    @property
    def _sides(self) -> tuple[int, ...]:
        hand = self.edit.hand
        return (0, 1) if hand is None or hand == "both" else (SIDES.index(hand),)

    @cached_property
    def _span(self) -> tuple[int, int]:
        """The first and last frames in which it is held."""
        edit, hands = self.edit, self.performers[self._who]
        start_s, end_s = 0.0, (duration_s := (len(hands.palms_m) - 1) / hands.fps)
        by_hand = "or say which `hand` holds it, with `start` and `end`"
        if edit.hold is not None:
            holds = {f"held {k + 1}": hold for k, hold in enumerate(holds_of(hands))}
            if not holds:
                cause = "the take shows nothing that is carried in both hands"
                raise self._error("for", cause, f"remove it, {by_hand[3:]}")
            if edit.hold not in holds:
                cause = f"the take has no {edit.hold!r:.60}"
                raise self._error("for", cause, nearest(edit.hold, holds))
            start_s, end_s = holds[edit.hold].start_s, holds[edit.hold].end_s
        elif edit.hand is None:
            raise self._error("for", "it is missing", f"give one that `inspect` lists, {by_hand}")
        start_s = start_s if edit.start is None else edit.start
        end_s = end_s if edit.end is None else min(edit.end, duration_s)
        if end_s - start_s < _SHORTEST_S and end_s - start_s < duration_s:
            cause = f"it would be held from {start_s:.2f} to {end_s:.2f} s"
            remedy = f"give a longer span within the take's {duration_s:.2f} s"
            raise self._error("start" if edit.end is None else "end", cause, remedy)
        return round(start_s * hands.fps), round(end_s * hands.fps)

    @cached_property
    def _prop(self) -> Prop:
        edit = self.edit
        if edit.scale is not None and edit.size is not None:
            raise self._error(
                "size", "`scale` says how large it is already", "remove one of the two"
            )
        path = edit.use if edit.use.startswith(BUILTIN) else self.lines.path.parent / edit.use
        try:
            prop = load_prop(path)
        except JostleError as error:
            cause, _, remedy = str(error).rpartition("; ")
            raise self._error("use", cause or remedy, remedy if cause else "check it") from None
        longest_m = np.ptp(shape_of(self.name, prop)[0], axis=0).max()
        factor = edit.size / longest_m if edit.size else edit.scale or 1.0
        return placed(prop, scales=prop.scales[:1] * factor)

    @cached_property
    def _shape(self) -> tuple[Floats, Ints]:
        return shape_of(self.name, self._prop)

    @cached_property
    def _is_cup(self) -> bool:
        sides = np.ptp(self._shape[0], axis=0)
        is_small = sides.max() < _TALLEST_CUP_M and sides[::2].min() < _CUP_M[1]
        return bool(len(self._sides) == 1 and is_small and sides.min() > _CUP_M[0])

    @cached_property
    def _handle(self) -> Handle | None:
        handle = None if self._is_cup else handle_of(*self._shape)
        for key in ("reversed", "sweeps"):
            if handle is None and getattr(self.edit, key):
                raise self._error(
                    key, f"the {self.name} is not long, so it has no ends", "remove it"
                )
        if handle is not None and self.edit.reversed:
            butt_m = handle.butt_m + handle.length_m * handle.way
            return replace(handle, butt_m=butt_m, way=-handle.way)
        return handle

    def _carried(
        self, who: int, sides: tuple[int, ...], share: float, span: slice | None = None
    ) -> fitting.Carried:
        hands, positions, (first, last) = self.performers[who], self._shape[0], self._span
        span, size = span or slice(first, last + 1), np.ptp(positions, axis=0)
        if self._handle is not None:
            self._check_size("handle is", "thick", self._handle.thickness_m, _THICKEST_HANDLE)
            return fitting.pole_in(
                hands, span, self._handle, sides, positions if self.edit.sweeps else None
            )
        if self._is_cup:
            return fitting.cup_in(hands, sides[0], positions, share)
        if len(sides) == 1:
            self._check_size("top is", "above its base", size[1], _LARGEST_CASE)
            if (across := fitting.top_of(positions, hands.height_m)[2]) > _SPAN * hands.height_m:
                cause = (
                    f"the {self.name} has no handle, and its top is {100 * across:.0f} cm across"
                )
                raise self._error("hand", cause, "give `hand: both`, or a smaller `size`")
            return fitting.case_under(hands, sides[0], positions)
        self._check_size("sides are", "apart", size[0], _WIDEST_BOX)
        ends = [(hands.palms_m[k].mean(axis=0), k / hands.fps) for k in (first, last)]
        height_m = min(at[1] - support_under(self.room, at, time_s) for at, time_s in ends)
        return fitting.box_between(
            hands, span, positions, height_m if height_m < 2 * size[1] else None
        )

    def _check_size(self, what: str, how: str, found_m: float, most: float) -> None:
        """A size that was asked for is believed."""
        most_m = most * self.performers[self._who].height_m
        if found_m > most_m and self.edit.size is None and self.edit.scale is None:
            longest_m = 0.6 * most_m / found_m * np.ptp(self._shape[0], axis=0).max()
            raise self._error(
                "use",
                f"the {self.name}'s {what} {100 * found_m:.0f} cm {how}, which is too much to hold",
                f"give its longest side in metres, such as `size: {longest_m:.2g}`",
            )

    def _pass(self) -> tuple[int, tuple[int, ...], int]:
        """Who takes it, with which hands, and in which frame: where the hands come nearest."""
        edit, taker, (first, last) = self.edit, self._person("to"), self._span
        if taker == self._who:
            raise self._error("to", "that is who holds it", "name another, or remove it")
        ours, theirs = self.performers[self._who], self.performers[taker]
        choices = [(0, 1)] if len(self._sides) == 2 else [(0,), (1,)]
        if edit.to_hand is not None:
            if len(self._sides) == 2:
                raise self._error("to_hand", "it is held in both hands", "remove it")
            choices = [(SIDES.index(edit.to_hand),)]
        rows = np.arange(first, last + 1)
        if edit.at is not None:
            if round(edit.at * ours.fps) not in rows:
                remedy = f"give a time from {first / ours.fps:.2f} to {last / ours.fps:.2f} s"
                raise self._error("at", f"it is not held at {edit.at:g} s", remedy)
            rows = np.array([round(edit.at * ours.fps)])
        held_m = ours.palms_m[rows][:, self._sides].mean(axis=1)
        offsets = [theirs.palms_m[rows][:, sides].mean(axis=1) - held_m for sides in choices]
        apart = np.linalg.norm(offsets, axis=-1)
        choice, row = np.unravel_index(apart.argmin(), apart.shape)
        room_m = _FURTHEST_PASS * ours.height_m + np.ptp(self._shape[0], axis=0).max()
        if apart.min() > room_m:
            raise self._error(
                "to",
                f"their hands come no nearer than {100 * apart.min():.0f} cm",
                "check `who`, `hand` and the times, and that the takes were captured together",
            )
        return taker, choices[choice], int(rows[row])
