"""The furniture that an edits file asks for, stood where a take shows its supports."""

from collections.abc import Iterator, Sequence
from math import radians

import numpy as np

from jostle._api.loading import BUILTIN
from jostle._api.scenes import load_prop
from jostle._contact.supports.finding import supports_in
from jostle._contact.supports.furniture import Furniture, MisfitError, Order, furniture_for
from jostle._contact.supports.values import Support, prop_of_boxes
from jostle._contact.world.room import Room
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.errors import FormatError, JostleError, warn
from jostle._core.names import free_name
from jostle._core.prop import Prop, placed
from jostle._core.solid_queries import gaps_to
from jostle._io.authored_yaml import nearest
from jostle._io.edits_file import Edits, member_of
from jostle._io.furniture_edits import FurnitureEdit

_SAME_THING_M = 0.6  # between two performers' tables or stairs
_SAME_LEVEL_M = 0.08
_BARE_M, _FAR_M = 0.12, 0.5


def furnished(
    edits: Edits,
    motions: Sequence[Character],
    clips: Sequence[Clip],
    floor_m: float,
    cast: Sequence[str] = (),
) -> Room:
    """For the whole, grounded clips of one or more performers, whose floor becomes y = 0.

    `cast` has the names by which an edit may say whose support it means.
    """
    if not edits.furniture:
        return Room()
    found = [supports_in(*take, floor_m) for take in zip(motions, clips, strict=True)]
    chosen: dict[Support, tuple[int, int]] = {}
    for index in range(len(edits.furniture)):
        who, support = _meant(edits, index, found, cast)
        if support in chosen:
            raise _error(edits, index, "for", f"{support.name} is furnished twice", "remove one")
        chosen[support] = index, who
    added: dict[str, Prop] = {}
    replaced: dict[str, tuple[Prop, Prop]] = {}
    lifts_m: dict[float, float] = {}
    for support, (index, who) in sorted(chosen.items(), key=lambda each: each[0].base_m):
        others = [s for own in found if support not in own for s in own if s not in chosen]
        others = [other for other in others if _is_shared(support, other)]
        furniture = _furniture(edits, index, support, others, humanoid_of(motions[who]).height_m)
        # A flight that starts from a landing goes up with the landing.
        lift = np.array([0.0, lifts_m.get(support.base_m, 0.0), 0.0])
        for name, prop in furniture.props.items():
            added[free_name(name, added)] = placed(prop, prop.translations + lift)
        for owner, number, shift_m in _carried(support, furniture, others):
            name, box = owner.labels[number], owner.boxes[number]
            met = prop_of_boxes(name, [box], owner.frame)
            pair = met, placed(met, met.translations + shift_m + lift)
            replaced[free_name(f"found {name}", replaced)] = pair
            lifts_m[box.top_m] = float(shift_m[1] + lift[1])
    return Room(replaced=replaced, added=added)


def warn_of_bare_supports(
    room: Room, motion: Character, clip: Clip, floor_m: float, span_s: tuple[float, float]
) -> None:
    """Say where the take sits or climbs, in that span, on nothing that the set has."""
    for support in supports_in(motion, clip, floor_m):
        used = [(a, b) for a, b in support.spans_s if a < span_s[1] and span_s[0] < b]
        if not used or support.kind not in ("seat", "stairs", "ladder"):
            continue
        tops = _tops(support)[[box.role == "top" for box in support.boxes]]
        placements = room.placements(np.array([np.mean(used[0])]))[:, 0]
        gap_m = float(gaps_to(room.solids, placements, tops[None], _FAR_M)[0].min())
        if gap_m > _BARE_M:
            x, y, z = tops[0]
            warn(
                f"{motion.name}: from {used[0][0]:.1f} to {used[0][1]:.1f} s it rests on nothing: "
                f"the set has no {support.kind} at ({x:.2f}, {y:.2f}, {z:.2f}); move one there, "
                f"or put `furniture: [{{for: {support.name}}}]` in an edits file"
            )


def _error(edits: Edits, index: int, key: str, cause: str, remedy: str) -> FormatError:
    return edits.lines.error(("furniture", index, key), cause, remedy)


def _meant(
    edits: Edits, index: int, found: list[list[Support]], cast: Sequence[str]
) -> tuple[int, Support]:
    edit = edits.furniture[index]
    member = member_of(edit.who, cast or [""] * len(found))
    if edit.who is not None and member is None:
        cause = f"nobody is called {edit.who!r:.60}"
        raise _error(edits, index, "who", cause, f"give a number up to {len(found)}, or remove it")
    among = [(who, s) for who, own in enumerate(found) if member in (None, who) for s in own]
    named = [(who, each) for who, each in among if each.name == edit.support]
    if not named:
        names = dict.fromkeys(support.name for _, support in among)
        remedy = f"it has {', '.join(names)}" if names else "it has none, so remove this entry"
        if edit.support.startswith("held"):
            remedy = "put what is held under `held:`"
        elif len(names) > 6:
            remedy = nearest(edit.support, names)
        raise _error(edits, index, "for", f"the take shows no {edit.support!r:.60}", remedy)
    if not all(_is_shared(named[0][1], other) for _, other in named[1:]):
        cause = f"it is missing, and each performer has a {edit.support}"
        raise _error(edits, index, "who", cause, f"give a number from 1 to {len(found)}")
    return named[0]


def _stands_on_z(model: Prop) -> bool:
    """Whether it starts at z = 0 and reaches well under y = 0."""
    points = np.vstack([mesh.positions for mesh in model.meshes])
    _, under, behind = points.min(axis=0) / np.ptp(points, axis=0).max()
    return bool(under < -0.1 and abs(behind) < 0.005)


def _furniture(
    edits: Edits, index: int, support: Support, others: list[Support], stature_m: float
) -> Furniture:
    edit = edits.furniture[index]
    for key, cause, remedy in _misfit_keys(edit, support):
        raise _error(edits, index, key, cause, remedy)
    model = None
    if edit.use is not None:
        is_builtin = edit.use.startswith(BUILTIN)
        try:
            model = load_prop(edit.use if is_builtin else edits.lines.path.parent / edit.use)
        except JostleError as error:
            cause, _, remedy = str(error).partition("; ")
            raise _error(edits, index, "use", cause, remedy or "use another model") from None
        if "-up" not in edit.use.lower() and _stands_on_z(model):
            remedy = "end an OBJ's name with #z-up, or with #y-up if it has not; export others Y up"
            raise _error(edits, index, "use", "it seems to have Z up", remedy)
    height, going = (cm and cm / 100 for cm in (edit.height or edit.rise, edit.going))
    by = edit.offset
    nudge_m = ((by.left - by.right) / 100, (by.forward - by.back) / 100) if by else (0.0, 0.0)
    order = Order(
        model, height, going, edit.scale, nudge_m, radians(edit.turn), _middle_m(support, others)
    )
    try:
        furniture = furniture_for(support, order, stature_m)
    except MisfitError as error:
        field, cause, remedy = error.args
        keys = {"model": "use", "height_m": "rise" if edit.rise else "height", "going_m": "going"}
        raise _error(edits, index, keys.get(field, field), cause, remedy) from None
    for note in furniture.notes:
        warn(f"{edits.lines.path}: line {edits.lines.line(('furniture', index))}: {note}")
    return furniture


def _misfit_keys(edit: FurnitureEdit, support: Support) -> Iterator[tuple[str, str, str]]:
    is_flight = support.kind in ("stairs", "ladder")
    if is_flight and edit.height:
        yield "height", f"{support.name} has several", "give `rise`, the cm of each step"
    if edit.rise and (edit.height or not (is_flight or support.kind == "step")):
        yield "rise", f"{support.name} has one height", "give `height` alone"
    if edit.going and not is_flight:
        yield "going", "only stairs and ladders have one", "remove it"
    if edit.scale and edit.use is None:
        yield "scale", "there is no model to scale", "give `use`, or a `height` or a `rise`"


def _tops(support: Support) -> Floats:
    """(boxes, 3): the middle of each one's upper face, in the world."""
    return support.frame.out_of([(b.centre[0], b.top_m, b.centre[2]) for b in support.boxes])


def _is_shared(support: Support, other: Support) -> bool:
    apart = _tops(support)[0] - _tops(other)[0]
    reach_m = _SAME_THING_M / (3 if support.kind == "seat" else 1)
    is_near = np.hypot(*apart[::2]) < reach_m and abs(apart[1]) < _SAME_LEVEL_M
    return bool(support.kind == other.kind and is_near)


def _middle_m(support: Support, others: list[Support]) -> float | None:
    """Halfway to whoever leans on a table from its far side."""
    for other in others if support.kind == "table" else ():
        if np.cos(other.frame.heading - support.frame.heading) < -0.5:
            return float(support.frame.into(other.frame.origin)[2]) / 2
    return None


def _carried(
    support: Support, furniture: Furniture, others: list[Support]
) -> Iterator[tuple[Support, int, Floats]]:
    """Each box and its shift, with those by which other performers know the same thing."""
    yield from ((support, number, shift_m) for number, shift_m in furniture.shifts_m.items())
    tops = {b.level: n for n, b in enumerate(support.boxes) if b in support.climb}
    for other in others:
        for number, box in enumerate(other.boxes):
            if box.role == "top" and box.level in tops:
                own = tops[box.level]
                uneven = np.array([0.0, support.boxes[own].top_m - box.top_m, 0.0])
                yield other, number, furniture.shifts_m[own] + uneven
