"""A model or plain boxes in a support's place, and where that takes each of its boxes."""

from dataclasses import dataclass, replace

import numpy as np

from jostle._contact.supports.cutting import cut_off_below
from jostle._contact.supports.models import support_of
from jostle._contact.supports.values import Box, Frame, Support, prop_of_boxes
from jostle._contact.world.room import shape_of
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.prop import Prop

USABLE_M = {
    "seat": (0.1, 1.2),
    "table": (0.2, 1.6),
    "stairs": (0.04, 0.4),
    "ladder": (0.1, 0.55),
    "step": (0.03, 0.7),
    "ledge": (0.1, 2.0),
}
"""The least and the most height, or rise a step, for a performer who is `_PERSON_M` tall."""
_PERSON_M = 1.75
# Likewise for such a performer.
_SHALLOWEST_M, _NARROWEST_M, _TOE_ROOM_M = 0.12, 0.15, 0.015
_FOOT_M, _REACH_M = 0.3, 0.2
_UNDERFOOT_M = 0.002


@dataclass(frozen=True)
class Order:
    """What is asked for. Each size is the model's or the support's own unless it is given."""

    model: Prop | None = None
    height_m: float | None = None
    """Of a seat or a top, or the rise of each step."""
    going_m: float | None = None
    scale: float | None = None
    nudge_m: tuple[float, float] = (0.0, 0.0)
    """To the left and ahead, in the support's frame."""
    turn: float = 0.0
    """Radians, anticlockwise from above."""
    middle_m: float | None = None
    """The z of the middle of a table that people lean on from both sides."""


@dataclass(frozen=True, eq=False)
class Furniture:
    props: dict[str, Prop]
    shifts_m: dict[int, Floats]
    """By the number of a support's box: from where it is to what the furniture has for it."""
    notes: tuple[str, ...] = ()
    """What the user would not expect."""


class MisfitError(Exception):
    """Its arguments are which of an order's fields is at fault, the cause and a remedy."""


def furniture_for(support: Support, order: Order, stature_m: float) -> Furniture:
    """Raises `MisfitError` for what could not be used by a performer of that stature."""
    size = stature_m / _PERSON_M
    nudge = np.array([order.nudge_m[0], 0.0, order.nudge_m[1]])
    is_flight = support.kind in ("stairs", "ladder")
    turn = order.turn if is_flight or order.model is None else 0.0
    frame = Frame(support.frame.out_of(nudge), support.frame.heading + turn)
    if order.height_m is not None:
        _check_height(support, order.height_m, size, "height_m", "")
    if order.model is None:
        boxes, moves = _plain(support, order, size)
        props, notes = {}, list[str]()
    else:
        model, own, stretch = _sized(support, order.model, order, size)
        stand = _stand_flight if is_flight else _stand_top
        at, moves, boxes, notes = stand(support, own, size)
        if order.middle_m is not None:
            at[2] = order.middle_m - own.tops[0].centre[2]
        props = {support.name: _baked(order.model, model.frame, stretch, frame, at)}
    props |= {name: prop_of_boxes(name, [box], frame) for name, box in boxes.items()}
    shifts_m: dict[int, Floats] = {
        index: frame.out_of(box.centre + moves[index]) - support.frame.out_of(box.centre)
        for index, box in enumerate(support.boxes)
        if index in moves and box.role != "base"
    }
    return Furniture(props, shifts_m, tuple(notes))


def _check_height(support: Support, height_m: float, size: float, field: str, whose: str) -> None:
    least, most = (round(100 * size * limit) for limit in USABLE_M[support.kind])
    if not least <= round(100 * height_m) <= most:
        key = "rise" if support.kind in ("stairs", "ladder") else "height"
        remedy = (
            f"give a `{key}` from {least} to {most} cm; the take's is {100 * support.rise_m:.0f}"
        )
        if field == "model":
            remedy += ". An OBJ that is not in metres takes an ending such as #cm"
        cause = f"nobody could use {whose or 'a '}{key} of {round(100 * height_m, 1):g} cm"
        raise MisfitError(field, f"{cause} for {support.name}", remedy)


def _onto_tread(found: Box, tread: Box, size: float) -> Floats:
    """Nose to nose, or further out if that would put the feet into the riser."""
    along = min(tread.low[2] - found.low[2], tread.high[2] - _TOE_ROOM_M * size - found.used[1])
    return np.array([0.0, tread.top_m - found.top_m, along])


def _plain(support: Support, order: Order, size: float) -> tuple[dict[str, Box], dict[int, Floats]]:
    """The support's own boxes at another size, and how far each one's burden goes."""
    first, last = support.climb[0], support.climb[-1]
    if order.going_m is not None and support.kind == "stairs":
        _check_going(order.going_m, size, "going_m")
    boxes, moves = {}, dict[int, Floats]()
    for index, (label, box) in enumerate(zip(support.labels, support.boxes, strict=True)):
        top = box if box.role == "top" else last
        move: Floats = np.zeros(3)
        if order.height_m is not None:
            move[1] = support.base_m + top.level * order.height_m - top.top_m
        if order.going_m is not None:
            top = top if top in support.climb else last
            move[2] = first.low[2] + (top.level - 1) * order.going_m - top.low[2]
        move[1] = max(move[1], -box.top_m)
        boxes[label] = made = box.moved(move)
        if order.going_m is not None and support.kind == "stairs" and box in support.climb[:-1]:
            made.high[2] = made.low[2] + order.going_m
            move = _onto_tread(box, made, size)
        moves[index] = move
    return {label: box for label, box in boxes.items() if box.top_m > 0.0}, moves


def _check_going(going_m: float, size: float, field: str) -> None:
    least, most = _SHALLOWEST_M * size, 4 * _FOOT_M * size
    if not least <= going_m <= most:
        cause = f"nobody could climb treads that are {100 * going_m:.0f} cm deep"
        raise MisfitError(
            field, cause, f"give a `going` from {100 * least:.0f} to {100 * most:.0f} cm"
        )


def _sized(
    support: Support, prop: Prop, order: Order, size: float
) -> tuple[Support, Support, Floats]:
    """The model as it is and as it is asked for, and the stretch from one to the other."""
    kind, steps = support.kind, support.climb[-1].level
    word = {"seat": "seat", "stairs": "treads", "ladder": "rungs"}.get(kind, "level top")
    positions, triangles = shape_of(support.name, prop)
    model = support_of(positions, triangles, kind, order.turn) if len(triangles) else None
    if model is None or not model.tops:
        remedy = "use a model that stands with Y up and has one, or leave `use` out for plain boxes"
        raise MisfitError(
            "model", f"it has no {word}", remedy.replace("one", "them") if steps > 1 else remedy
        )
    if len(model.tops) < steps:
        cause = f"it has {len(model.tops)} of the {steps} {word} that {support.name} climbs"
        raise MisfitError("model", cause, "use a longer flight, or leave `use` out for plain boxes")
    stretch = np.full(3, order.scale or 1.0)
    if order.height_m is not None:
        stretch[slice(1, 2) if order.scale else slice(3)] = order.height_m / model.rise_m
    if order.going_m is not None and model.going_m:
        stretch[2] = order.going_m / model.going_m
    boxes = (replace(b, low=b.low * stretch, high=b.high * stretch) for b in model.boxes)
    own = replace(model, boxes=tuple(boxes))
    field = "scale" if order.scale else "model"
    _check_height(support, own.rise_m, size, field, "its ")
    width_m, _, depth_m = own.tops[0].high - own.tops[0].low
    if kind == "stairs":
        _check_going(own.going_m or depth_m, size, "going_m" if order.going_m else field)
    if width_m < _NARROWEST_M * size or (kind == "seat" and depth_m < _NARROWEST_M * size):
        cause = f"its {word} would be only {100 * width_m:.0f} by {100 * depth_m:.0f} cm"
        raise MisfitError(
            field, cause, "give a larger `scale` with the height, or use another model"
        )
    return model, own, stretch


_Stood = tuple[Floats, dict[int, Floats], dict[str, Box], list[str]]
"""Where a model's origin goes, each box's move, plain boxes to add, and notes."""


def _stand_top(support: Support, own: Support, size: float) -> _Stood:
    """A seat's front edge goes behind the knees, and another top's near edge to the body."""
    (found,), (top,) = support.tops, own.tops
    back = next((box for box in own.boxes if box.role == "back"), None)
    at, notes = np.array([-top.centre[0], support.base_m, 0.0]), []
    if support.kind == "seat":
        at[2] = found.used[1] - top.high[2]
        at[2] = min(at[2], found.used[0] - back.high[2] if back else -top.centre[2])
        if back and support.swivel > np.pi / 3:
            notes.append(
                f"the sitter faces ways that are {np.degrees(support.swivel):.0f}° apart, and the "
                "backrest is in the way of some; a stool would suit it better"
            )
    else:
        at[2] = max(found.low[2] - top.low[2], sum(found.used) / 2 - top.centre[2])
        depth_m, needed_m = top.high[2] - top.low[2], found.used[1] - found.used[0]
        if depth_m < needed_m - _FOOT_M * size:
            cause = (
                f"its top is {100 * depth_m:.0f} cm long, and the take uses {100 * needed_m:.0f}"
            )
            raise MisfitError("model", cause, "give a larger `scale` with the height")
    lift = np.array([0.0, top.top_m + at[1] - found.top_m, 0.0])
    moves = {}
    for index, box in enumerate(support.boxes):
        if box.role == "top":
            moves[index] = lift
        elif box.role == "footrest":
            moves[index] = np.array([0.0, support.base_m - box.top_m, 0.0])
        elif box.role == "back" and back:
            gap_m = box.high[2] - back.high[2] - at[2]
            moves |= {index: lift - (0.0, 0.0, gap_m)} if gap_m < _REACH_M * size else {}
    return at, moves, {}, notes


def _stand_flight(support: Support, own: Support, size: float) -> _Stood:
    """The first tread goes under the first step, unless the take walks on beyond its last."""
    climb, tops, notes = support.climb, own.tops, []
    last, is_ladder = climb[-1], support.kind == "ladder"
    walked_m = last.used[1] - last.used[0]
    room_m = _FOOT_M * size + (tops[0].high[2] - tops[0].low[2]) / 2  # heels may overhang
    goes_on = not is_ladder and (len(climb) < len(support.tops) or walked_m > room_m)
    goes_on |= support.is_crossed
    spare = len(tops) - last.level if goes_on else 0
    first = tops[spare]
    at = climb[0].centre - first.centre
    at[1] = support.base_m - (tops[spare - 1].top_m if spare else 0.0)
    if spare:
        notes.append(
            f"the take goes on at the level of its step {last.level}, so the model's lowest "
            f"{spare} of {len(tops)} are cut off"
        )
    if not is_ladder:
        at[2] = climb[0].low[2] - first.low[2]
    tops = [replace(top, low=top.low + at, high=top.high + at) for top in tops[spare:]]

    moves, boxes = {}, dict[str, Box]()
    for index, (label, box) in enumerate(zip(support.labels, support.boxes, strict=True)):
        if box.role != "top":
            continue
        top = tops[box.level - 1]
        if is_ladder:
            moves[index] = np.array([0.0, top.top_m - box.top_m, top.centre[2] - box.centre[2]])
        elif box in climb[:-1] or not goes_on:
            moves[index] = _onto_tread(box, top, size)
        else:
            along_m = tops[-1].low[2] - last.low[2]
            moves[index] = np.array([0.0, top.top_m - box.top_m, along_m])
            rest = box.moved(moves[index])
            if box is last:
                rest.low[2], label = top.high[2], f"{support.name} landing"
            boxes |= {label: rest} if rest.high[2] > rest.low[2] else {}
    carried = moves[support.boxes.index(last)]
    for index, box in enumerate(support.boxes):
        if box.role == "handhold":
            ways = [(top.centre - box.centre) * (0.0, 1.0, 1.0) for top in tops]
            way = min(ways, key=lambda each: float(np.linalg.norm(each - carried)))
            moves |= {index: way} if np.linalg.norm(way - carried) < 1.5 * _REACH_M * size else {}
    return at, moves, boxes, notes


def _baked(prop: Prop, own: Frame, stretch: Floats, frame: Frame, at: Floats) -> Prop:
    """A stretch along a model's own seat or stairs is none that a prop's scale could hold."""
    meshes = []
    for mesh in prop.meshes:
        positions = own.into(mesh.positions * prop.scales[0]) * stretch
        normals = mesh.normals
        if normals is not None:
            normals = quat.unit(own.into(normals + own.origin) / stretch).astype(np.float32)
        mesh = replace(mesh, positions=positions.astype(np.float32), normals=normals, morphs={})
        meshes.append(cut_off_below(mesh, _UNDERFOOT_M - at[1]) if at[1] < 0.0 else mesh)
    meshes = [mesh for mesh in meshes if len(mesh.triangles)]
    return Prop(tuple(meshes), frame.out_of(at), frame.turn, _inputs=prop._inputs)
