"""A character that acts, a frame at a time."""

import math
from collections.abc import Callable, Mapping

from jostle._body.armature import HEAD
from jostle._core.arguments import check_range, checked
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.compiled import bound
from jostle._core.prop import Prop
from jostle._core.skeleton import Pose
from jostle._judge.push.levels import assumed_mass_kg
from jostle._motion.actor import gait, posing
from jostle._motion.actor.activity import Activity, Point
from jostle._motion.actor.figure import new_figure, performer
from jostle._motion.actor.layer import Cast, Layer, Order, in_world
from jostle._motion.live_rig import LiveRig

_LAYERS: tuple[Callable[[Cast], Layer], ...] = (gait.Walking,)
_LONGEST_STEP_S = 0.25
_STANDING = Activity()


@checked
class Actor:
    """Walks, looks, gestures and takes pushes, with its touches kept. A step allocates nothing.

    Args:
        character: The body to animate.
        at: Where it stands, (x, y, z). The y is passed over.
        heading_deg: The way that it faces: 0 is +Z, and 90 is +X.
        seed: Of its idling, so that no two breathe as one.
        world: A set, as for a `Stream`.
        springs: As for a `Stream`.
    """

    def __init__(
        self,
        character: Character,
        *,
        at: Point = (0.0, 0.0, 0.0),
        heading_deg: float = 0.0,
        seed: int = 0,
        world: Mapping[str, Prop] | None = None,
        springs: bool = True,
    ) -> None:
        self.character = character
        self._rig = LiveRig(performer(), character, world or {}, springs=springs)
        core, figure = self._rig.core, new_figure()
        size = humanoid_of(character).height_m / humanoid_of(performer()).height_m
        size *= float(core.solver["copy"]["stride"][0])
        self._cast = cast = Cast(
            character, size, figure, gait.new_gait(seed), core.result, world or {}, seed
        )
        gait.stand(cast.gait[0], cast.on_floor(at), math.radians(heading_deg))
        self._travel = cast.gait[0]["travel"]
        self._layers = [layer(cast) for layer in _LAYERS]
        calls = [
            (Order.TRUNK, bound(posing.pose_trunk, figure)),
            (Order.POSE, bound(posing.pose_arms, figure)),
            (
                Order.SOLVE,
                bound(posing.hand_over, figure, core.given.rotations, core.given.translations),
            ),
            *(call for layer in self._layers for call in layer.steps.items()),
        ]
        calls.sort(key=lambda call: call[0])
        after = [call for order, call in calls if order == Order.CHARACTER]
        self._steps = (
            *(call for order, call in calls if order < Order.CHARACTER),
            *self._rig.steps(after),
        )

    @property
    def place(self) -> Floats:
        """(3,): the floor under its centre of mass."""
        return in_world(self._travel["place"], self._cast.size)

    @property
    def velocity(self) -> Floats:
        """(3,): of its `place`, in m/s."""
        return in_world(self._travel["drive"] + self._travel["shove"], self._cast.pace)

    @property
    def eyes(self) -> Floats:
        """(3,): about between its eyes."""
        figure, place = self._cast.figure[0], self.place
        head = figure["at"][figure["joint"][HEAD]] * self._cast.size
        place[1] = 0.93 * humanoid_of(self.character).height_m
        return head + [0.0, place[1] - 1.585 * self._cast.size, 0.0] if head.any() else place

    @property
    def heading_deg(self) -> float:
        """The way that its hips face. It runs on past a whole turn."""
        return math.degrees(self._travel["heading"][0])

    def step(self, dt_s: float, activity: Activity = _STANDING) -> Pose:
        """Its next pose. The step after overwrites its arrays.

        Args:
            dt_s: Seconds since the last. More than a quarter counts as that.
            activity: What it should be doing now. It may change at any step.
        """
        self._give(dt_s, activity)
        self._advance()
        return self._cast.result

    def push(self, impulse_ns: Point, *, at: Point | None = None) -> None:
        """Add to its momentum, from the next step on.

        Args:
            impulse_ns: (3,) in the world, in N·s. The upward part is passed over.
            at: Where on its body; by default high on its chest or back.
        """
        cast = self._cast
        change = cast.on_floor(impulse_ns) * cast.pace / assumed_mass_kg(self.character)
        height_m, beside = gait.STERNUM_M, 0j
        if at is not None:
            height_m, beside = cast.seen(at)[1], cast.on_floor(at) - self._travel["place"]
        gait.push(cast.gait[0], change, height_m, beside)

    def _give(self, dt_s: float, activity: Activity) -> None:
        check_range("dt_s", dt_s, 0.0, math.inf)
        dt_s = min(dt_s, _LONGEST_STEP_S)
        self._cast.figure["dt_s"], self._rig.core.dt_s[0] = dt_s / self._cast.pace, dt_s
        for layer in self._layers:
            layer.give(activity)

    def _advance(self) -> None:
        for step in self._steps:
            step()
