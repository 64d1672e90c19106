"""The public actor, which also reads sets and retargets the clips that it plays."""

from collections.abc import Sequence

from jostle._api.retargeting import retarget
from jostle._api.world import World, props_of
from jostle._core.arguments import checked
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._motion.actor import actor
from jostle._motion.actor.activity import Activity, Gesture, Playing, Point, Reach
from jostle._motion.actor.recorder import Recorder
from jostle._motion.actor.showing import activity_of

__all__ = ["Activity", "Actor", "Gesture", "Playing", "Reach", "Recorder", "activity_of"]


@checked
class Actor(actor.Actor):
    """Walks, looks, gestures and takes pushes, with its touches kept. A step allocates nothing.

    Use it from one thread at a time.

    Args:
        character: The body to animate.
        at: Where it stands, (x, y, z). The y is passed over.
        heading_deg: The way that it faces: 0 is +Z, and 90 is +X.
        seed: Of its idling, so that no two breathe as one.
        world: A set, as for a `Stream`.
        springs: As for a `Stream`.
        fall_clips: Clips of falling, of getting up or of both, on any humanoid. One is chosen by
            the way that it falls or lies. Where none fits, it uses its own postures.
    """

    def __init__(
        self,
        character: Character,
        *,
        at: Point = (0.0, 0.0, 0.0),
        heading_deg: float = 0.0,
        seed: int = 0,
        world: World | None = None,
        springs: bool = True,
        fall_clips: Sequence[Playing] = (),
    ) -> None:
        props = props_of(world)
        super().__init__(
            character,
            at=at,
            heading_deg=heading_deg,
            seed=seed,
            world=props,
            springs=springs,
            fall_clips=fall_clips,
        )

    @staticmethod
    def _fitted(character: Character, playing: Playing) -> Clip:
        source, clip, loop = playing.source, playing.clip, playing.loop
        return retarget(source, character, clip=clip, loop=loop, springs=False).clip
