"""A push on a character, baked: as it stands, or in the middle of one of its clips."""

from collections.abc import Callable, Sequence

from jostle._api.actors import Actor, Playing
from jostle._api.world import World
from jostle._contact.loop_detection import find_cycle
from jostle._core.arguments import checked
from jostle._core.character import Character, clip_name
from jostle._core.clip import Clip
from jostle._core.errors import JostleError, arg
from jostle._judge.push.levels import wrapped_deg
from jostle._motion.push.aim import check_place
from jostle._motion.push.common import check_angle, labelled, level_asked
from jostle._motion.push.react import START_S, Blow, reaction
from jostle._motion.reaction_library.library import ReactionLibrary
from jostle._motion.reaction_library.match import Match
from jostle._motion.reaction_library.reactor import Reactor

_LATEST_S = 60.0  # after its clip ends, or after the start for one who stands


@checked
def react(
    character: Character,
    *,
    level: float | Sequence[float] | None = None,
    impulse_ns: float | Sequence[float] | None = None,
    direction_deg: float | Sequence[float] = 0.0,
    mass_kg: float | None = None,
    at: float | Sequence[float] | None = None,
    clip: str | None = None,
    place: str | None = None,
    braced: bool = False,
    library: ReactionLibrary | None = None,
    on_match: Callable[[Match], object] | None = None,
    world: World | None = None,
    springs: bool = True,
) -> Character:
    """The character with a new default clip, in which it is pushed and recovers.

    It stands, and is pushed at 0.5 s. With `at` it plays its own clip, which goes on afterwards.
    From about level 6 it falls, and gets up. The clip is labelled with the hardest `level`.

    Args:
        character: Any humanoid, skinned or bare.
        level: From 1 (very light) to 5 (very heavy), and up to 7. Or give `impulse_ns`.
        impulse_ns: The impulse on this body, in N·s.
        direction_deg: 0 is from behind, 90 from its right, and 180 from the front.
        mass_kg: For `impulse_ns`. By default 75 for an adult, and by height for others.
        at: When, in seconds of the result; or several times, for which the level and the
            direction may each be a list too. A character with no clip stands.
        clip: Which, of a character that has several.
        place: Where on its body, such as "left shoulder". By default high on the chest or back.
        braced: It sees the push coming.
        library: Its best clip answers a push, if viewers would accept that. See `Reactor`.
        on_match: Called with how the library answered each push.
        world: A set, as for an `Actor`. It stops at walls, and reaches for them.
        springs: As for `retarget`.

    Raises:
        JostleError: It is no humanoid, a number is out of range, or a time is outside its clip.
    """
    check_place("place", place)
    times_s = [START_S] if at is None else _listed(at)
    if not times_s:
        raise JostleError(f"{arg('at')} is empty; give a time, or leave it out")
    each = zip(
        times_s,
        _for_each("level", level, len(times_s)),
        _for_each("impulse_ns", impulse_ns, len(times_s)),
        _for_each("direction_deg", direction_deg, len(times_s)),
        strict=True,
    )
    blows = []
    for at_s, own_level, own_impulse_ns, degrees in each:
        assert degrees is not None
        check_angle("direction_deg", degrees)
        blows.append(
            Blow(at_s, level_asked(character, own_level, own_impulse_ns, mass_kg), degrees)
        )
    playing = _playing(character, clip, at is not None, times_s)

    actor = Actor(character, world=world, springs=springs)
    made = reaction(
        actor,
        blows,
        playing=playing,
        place=place,
        braced=braced,
        reactor=None if library is None else Reactor(actor, library, prepare=False),
        on_match=on_match,
    )
    hardest = max(blows, key=lambda blow: blow.level)
    name = f"react_{hardest.level:.3g}_{wrapped_deg(hardest.direction_deg):.0f}"
    return labelled(
        actor.character, f"{playing.clip}_{name}" if playing else name, made, hardest.level
    )


def _listed(values: float | Sequence[float]) -> list[float]:
    return [*map(float, values)] if isinstance(values, Sequence) else [float(values)]


def _for_each(
    name: str, values: float | Sequence[float] | None, count: int
) -> Sequence[float | None]:
    listed = [None] if values is None else _listed(values)
    if len(listed) not in (1, count):
        raise JostleError(
            f"{arg(name)} has {len(listed)} values; give one, or one for each {arg('at')}"
        )
    return listed * (count // len(listed))


def _loops(character: Character, clip: Clip) -> bool:
    return find_cycle(character, clip, force=clip.loops) is not None


def _playing(
    character: Character, clip: str | None, is_timed: bool, times_s: Sequence[float]
) -> Playing | None:
    if clip is not None and not is_timed:
        raise JostleError(f"{arg('clip', clip)} needs {arg('at')}, the time at which it is pushed")
    name = clip_name(character, clip) if is_timed and (character.clips or clip) else None
    lasts_s = _LATEST_S if name is None else character.clips[name].duration_s
    if name is not None and _loops(character, character.clips[name]):
        lasts_s = max(lasts_s, _LATEST_S)
    for at_s in times_s:
        # A push makes the clip longer, so a later one may come after its end.
        if not 0.0 <= at_s <= lasts_s + _LATEST_S * (at_s > min(times_s)):
            raise JostleError(
                f"{character.name}: {arg('at', at_s)} is outside the clip; "
                f"give a time from 0 to {lasts_s:.2f} s"
            )
    return None if name is None else Playing(character, name, placed=True)
