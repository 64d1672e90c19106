"""The remedies for a push that does not convince: retime it, aim it, and match its force."""

from dataclasses import dataclass, replace

import numpy as np

from jostle._core.arguments import checked
from jostle._core.character import Character, humanoid_of
from jostle._core.errors import JostleError, worded
from jostle._core.scene import Scene, played
from jostle._judge.push.judge import Judgement, judge_push
from jostle._judge.push.levels import facing_of
from jostle._judge.push.touch import world_at
from jostle._motion.actor.actor import Actor
from jostle._motion.push.common import MOST_LEVEL, labelled
from jostle._motion.push.pair import PUSHER, TARGET, is_joined, pair, take
from jostle._motion.push.react import START_S, Blow, reaction

# Ours. A reaction is the user's work, so a mere estimate of the push must be further out.
_MOST_MISMATCH, _MOST_ESTIMATED_MISMATCH = 0.5, 1.5


@dataclass(frozen=True, eq=False)
class Fixed:
    scene: Scene
    before: Judgement
    """Of the scene as it was given."""
    replaced: bool
    """The reaction was of the wrong force, and a generated one has taken its place."""


@checked
def fix(scene: Scene, *, level: float | None = None, contact: bool = True) -> Fixed:
    """Pair a scene's two characters again, in time and in line, under their own names.

    The target keeps its place, and its clip unless that is of the wrong force.

    Args:
        scene: Two humanoids, of whom one pushes the other.
        level: The pusher's. By default its clip's label, and failing that an estimate.
        contact: As for `pair`.

    Raises:
        JostleError: The scene is not of two characters, or holds no push.
    """
    if len(scene.cast) != 2:
        raise JostleError(
            f"{scene.name}: {worded(program='fix', command='--fix')} needs two characters, "
            f"and it holds {len(scene.cast)}; give an action and a reaction, or a scene of two"
        )
    found = judge_push(scene, level=level)
    if found is None:
        raise JostleError(
            f"{scene.name}: neither character pushes the other; to join two clips that are far "
            f"apart, give them as action and reaction: {scene.name}#1 {scene.name}#2"
        )
    pusher, target = scene.cast[found.pusher], scene.cast[found.target]
    most = _MOST_ESTIMATED_MISMATCH if found.level_estimated else _MOST_MISMATCH
    replaced = abs(found.level_mismatch) > most
    cast = pair(
        pusher,
        _matched(target, found) if replaced else target,
        action_at=found.thrust.start_s,
        hand=None if is_joined(take(pusher, None, "action"), found.thrust) else found.thrust.side,
        reaction_at=None if replaced else found.reaction.start_s,
        level=level,
        contact=contact,
    ).cast
    new = {found.pusher: cast[PUSHER], found.target: cast[TARGET]}
    return Fixed(replace(scene, cast={name: new[name] for name in scene.cast}), found, replaced)


def _matched(target: Character, found: Judgement) -> Character:
    """The target reacting at the push's level, from where it stood and the same way."""
    level, hips = min(found.pusher_level, MOST_LEVEL), humanoid_of(target).roles["hips"]
    stood = world_at(target, played(target), np.array([found.reaction.start_s]))[0]
    actor = Actor(target, at=stood.translations[hips], heading_deg=facing_of(target, stood))
    made = reaction(actor, [Blow(START_S, level, found.reaction.direction_deg)])
    return labelled(actor.character, "reaction", made, level)
