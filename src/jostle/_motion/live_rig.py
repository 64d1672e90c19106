"""The calls that take a performer's pose to all of a character's, for a stream or an actor."""

from collections.abc import Callable, Mapping, Sequence

from jostle._body.still_legs import StillLegs, needs_legs
from jostle._cloth.springs.swinging import swinger_for
from jostle._contact.stream import streamer_for
from jostle._contact.world.live_set import LiveSet
from jostle._core.character import Character
from jostle._core.following import follow_step
from jostle._core.prop import Prop
from jostle._io.gltf.live_face import LiveFace
from jostle._io.swinging import without_skirts


class LiveRig:
    def __init__(
        self,
        performer: Character,
        character: Character,
        props: Mapping[str, Prop],
        *,
        source_body: Character | None = None,
        whole_hands: bool = True,
        springs: bool = True,
    ) -> None:
        bodies = without_skirts(performer), without_skirts(character)
        self.core = core = streamer_for(*bodies, source_body, whole_hands)
        is_stood = needs_legs(performer, character)
        self.still_legs = StillLegs(performer, core.given) if is_stood else None
        self.set = LiveSet(props)
        self.face = LiveFace(character, performer, core.result, core.carried)
        self.swinger = swinger_for(character, core.carried) if springs else None
        self._follow = follow_step(character, core.result)

    def steps(self, own: Sequence[Callable[[], object]] = ()) -> tuple[Callable[[], object], ...]:
        """For the set and the face as they now are. `own` calls change the solved body."""
        core, scenery = self.core, self.set.scenery
        stand = self.still_legs.step if self.still_legs else None
        steps = [stand, core.step_in(scenery), core.carry, self.face.step, *own, self._follow]
        if self.swinger is not None:
            among = (scenery.solids, scenery.placed[:-1]) if self.set.props else None
            steps += [self.swinger.step_for(core.result, core.dt_s, among), self._follow]
        return tuple(filter(None, steps))
