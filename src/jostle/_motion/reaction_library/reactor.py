"""An actor that answers a push with a library's clip, where viewers would accept that."""

import cmath
import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from jostle._body.sizes import leg_length_m
from jostle._core.arguments import check_range, check_type, checked
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.errors import JostleError, worded
from jostle._core.skeleton import Pose
from jostle._core.solid_queries import gaps_to
from jostle._io.atomic import FilePath
from jostle._io.load import open_file
from jostle._io.performer import as_performer
from jostle._judge.perception.model import Model, as_model
from jostle._judge.push.levels import ADULT_LEG_M, assumed_mass_kg, direction_vector
from jostle._judge.push.reaction import level_velocity
from jostle._judge.push.track import track_of
from jostle._motion.actor.activity import Activity, Playing, Point
from jostle._motion.actor.actor import Actor
from jostle._motion.reaction_library.library import ReactionLibrary
from jostle._motion.reaction_library.match import LEAST_SHARE, Match, match_of
from jostle._motion.reaction_library.reactions import Hand, LibraryReaction

_STANDING = Activity()
# For an adult.
_AT_REST_M_S, _SETTLING_S, _LONGEST_S = 0.12, 0.5, 5.0
_ROOM, _HEIGHTS = 0.45, (0.7, 1.1, 1.5)  # in legs: what a clip needs round its path


@dataclass(frozen=True, eq=False)
class _Take:
    playing: Playing
    lasts_s: float
    travel_m: float


@checked
class Reactor:
    """Answers each push on an actor with a library's clip, or else leaves it to the actor.

    Call its `step` and `push` in place of the actor's.

    Args:
        actor: Who is pushed.
        library: As `index_reactions` or `load_reactions` gives it.
        least_share: Of viewers, who must accept both a clip's force and its angle.
        model: A model or its file, in place of the published shares.
        map: A map file, for each of the library's files that it fits.
        prepare: Load and retarget every clip now, and not in the step that first plays it.

    Raises:
        JostleError: A clip's file is missing or has changed.
    """

    def __init__(
        self,
        actor: Actor,
        library: ReactionLibrary,
        *,
        least_share: float = LEAST_SHARE,
        model: Model | FilePath | None = None,
        map: FilePath | None = None,
        prepare: bool = True,
    ) -> None:
        check_range("least_share", least_share, 0.0, 1.0)
        self._actor, self._library, self._least_share = actor, library, least_share
        self._model, self._map = as_model(model).push, map
        self._leg_m = leg_length_m(actor.character)
        self._files: dict[str, Character] = {}
        self._takes: dict[LibraryReaction, _Take] = {}
        self._playing: Playing | None = None
        self._left_s = 0.0
        self._given: Playing | Pose | None = None
        self._resumed: tuple[Playing, Playing] | None = None
        for each in library.reactions if prepare else ():
            actor.prepare(self._take(each).playing)

    @property
    def is_playing(self) -> bool:
        """A library's clip has the body."""
        return self._playing is not None

    def push(self, impulse_ns: Point, *, at: Point | None = None, hand: Hand = "right") -> Match:
        """Push it as `Actor.push` does, and say how that is answered.

        Args:
            impulse_ns: (3,) in the world, in N·s.
            at: Where on its body. A clip passes this over.
            hand: The pusher's, as for `ReactionLibrary.pick`.
        """
        actor = self._actor
        impulse = _floor_vector(actor, impulse_ns)
        own = cmath.rect(math.sqrt(ADULT_LEG_M / self._leg_m), -math.radians(actor.heading_deg))
        asked = own * impulse / assumed_mass_kg(actor.character)
        bar = None if actor.state in ("steady", "staggering") else f"it is {actor.state}"
        bar = bar if impulse else "the push has no level part"
        moving = own * _floor_vector(actor, actor.velocity)

        def matched(bar: str | None) -> Match:
            return match_of(
                self._library,
                self._model,
                asked,
                moving,
                hand=hand,
                least_share=self._least_share,
                bar=bar,
            )

        match = matched(bar)
        if match.chosen == "library" and match.reaction is not None:
            take = self._take(match.reaction)
            way = direction_vector(match.reaction.direction_deg, actor.heading_deg)
            if self._meets_set(take.travel_m * way):
                match = matched("the clip would carry it into the set")
            else:
                self._play(take)
                return match
        self._playing = self._playing if not impulse else None
        actor.push(impulse_ns, at=at)
        return match

    def step(self, dt_s: float, activity: Activity = _STANDING) -> Pose:
        """As `Actor.step`. Where it was going and what it was playing wait for a library's clip."""
        if type(activity) is not Activity:
            check_type("step", "activity", activity, Activity)
        self._given = activity.playing
        if self._resumed is not None and self._resumed[0] is not activity.playing:
            self._resumed = None
        if self._playing is not None:
            activity = Activity(look_at=activity.look_at, playing=self._playing)
        elif self._resumed is not None:
            activity = replace(activity, playing=self._resumed[1])
        pose = self._actor.step(dt_s, activity)
        self._left_s -= dt_s
        self._playing = self._playing if self._left_s > 0.0 else None
        return pose

    def _meets_set(self, travel_m: Floats) -> bool:
        live, room_m = self._actor._cast.rig.set, _ROOM * self._leg_m
        if not live.props:
            return False
        shares = np.linspace(0.0, 1.0, 2 + int(np.linalg.norm(travel_m) / (0.5 * room_m)))[1:]
        path = self._actor.place + np.outer(shares, travel_m)
        points = path[:, None] + np.outer(_HEIGHTS, [0.0, self._leg_m, 0.0])
        scenery = live.scenery
        gaps = gaps_to(scenery.solids, scenery.placed[:1], points.reshape(1, -1, 3), 2.0 * room_m)
        return bool(gaps[0].min() < room_m)

    def _play(self, take: _Take) -> None:
        given, clip_s = self._given, self._actor.clip_s
        if self._playing is None and isinstance(given, Playing) and clip_s is not None:
            self._resumed = given, replace(given, start_s=clip_s, placed=False)
        # An actor starts a clip again only if it is given another start.
        is_again = self._playing is take.playing
        start_s = take.playing.start_s + (-1e-9 if take.playing.start_s else 1e-9)
        self._playing = replace(take.playing, start_s=start_s) if is_again else take.playing
        self._left_s = take.lasts_s

    def _take(self, reaction: LibraryReaction) -> _Take:
        if reaction not in self._takes:
            source = self._source(reaction)
            track = track_of(source, source.clips[reaction.clip])
            if reaction.start_s > track.duration_s:
                raise JostleError(f"{reaction.file}: it has changed; index the library again")
            pace, first = track.pace, track.frame_at(reaction.end_s)
            speeds = np.linalg.norm(level_velocity(track)[first:], axis=1)
            moving = np.append(speeds > _AT_REST_M_S * pace, False)
            end_s = (first + int(moving.argmin())) / track.fps + _SETTLING_S * pace
            end_s = min(end_s, reaction.start_s + _LONGEST_S * pace, track.duration_s)
            ends = track.centre_m[[track.frame_at(reaction.start_s), track.frame_at(end_s)], ::2]
            # Lengths go with the legs, so it is only at this rate that the level is kept.
            size = self._leg_m / track.leg_m
            rate = min(size**-0.5, 10.0)
            playing = Playing(source, reaction.clip, reaction.start_s, rate, loop=False)
            lasts_s = (end_s - reaction.start_s) / playing.rate
            self._takes[reaction] = _Take(playing, lasts_s, size * math.dist(*ends))
        return self._takes[reaction]

    def _source(self, reaction: LibraryReaction) -> Character:
        if reaction.file not in self._files:
            opened = open_file(str(_file_of(self._library.folder, reaction.file)))
            fits = self._map is not None and opened.fits(self._map)
            self._files[reaction.file] = opened.character(self._map if fits else None)
        if reaction.clip not in self._files[reaction.file].clips:
            raise JostleError(
                f"{reaction.file}: it has no clip {reaction.clip!r} now; index the library again"
            )
        return as_performer(self._files[reaction.file], reaction.clip)


def _file_of(folder: Path | None, name: str) -> Path:
    is_inside = not Path(name).is_absolute() and ".." not in Path(name).parts
    if folder is None or not is_inside or not (folder / name).is_file():
        remedy = worded(
            program="give `load_reactions` the `folder` of its clips",
            command="give --library the folder of its clips",
        )
        raise JostleError(f"{name}: the library's clip is not in {folder or 'reach'}; {remedy}")
    return folder / name


def _floor_vector(actor: Actor, vector: Point) -> complex:
    try:
        x, y, z = map(float, vector)
        if math.isfinite(x + y + z):
            return complex(z, x)
    except (TypeError, ValueError):
        pass
    raise JostleError(f"{actor.character.name}: {vector!r:.60} is no impulse; give x, y and z")
