"""The props of a scene: the set, the balls, and sweat and steam."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from jostle._api.scenes import load_prop
from jostle._apps.stage.aim import BALL_RADIUS_M
from jostle._apps.stage.casting import blamed
from jostle._apps.stage.company import Company
from jostle._apps.stage.displays import Display
from jostle._apps.stage.feelings import PLAIN
from jostle._apps.stage.places import UP, way_to
from jostle._apps.stage.prop_kinds import BALLS, size_of
from jostle._apps.stage.script import Play, source
from jostle._body.props import furniture, household, pitch, small_props
from jostle._body.props.ball_spin import rolled
from jostle._body.props.cans import can_stack
from jostle._body.props.effects import head_track, steam, sweat
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.easing import FPS
from jostle._core.names import free_name
from jostle._core.prop import Prop, placed

_EFFECTS = {"frustration": ("sweat", sweat), "anger": ("steam", steam)}
_MAKERS: dict[str, Callable[..., Prop]] = {
    make.__name__: make
    for make in (
        *(household.vase, household.bottle, household.book, household.purse),
        *(household.bench, household.counter, household.shelves, household.doorway),
        *(furniture.chair, furniture.stool, furniture.table),
    )
}


def models_of(play: Play) -> dict[str, Prop]:
    """Each prop at its origin. Cans are left out, since they are made with their fall."""
    return {name: _model(play, name) for name, p in play.file.props.items() if p.kind != "cans"}


def props_of(
    company: Company,
    cast: Mapping[str, Character],
    showings: Mapping[str, Sequence[Display]],
) -> dict[str, Prop]:
    story, file, models = company.story, company.file, company.models
    props: dict[str, Prop] = {}
    extras: list[tuple[str, Prop]] = []
    for name, entry in file.props.items():
        thing = company.things[name]
        track, frames = np.array(thing.track), len(thing.track)
        bases = track[:, :3] - 0.5 * thing.size_m[1] * UP
        at, facing_deg = bases[0], float(track[0, 3])
        if entry.kind in BALLS:
            turns = rolled(track[:, :3], BALL_RADIUS_M[entry.kind])
            props[name] = placed(models[name], track[:, :3], turns, fps=FPS)
        elif np.ptp(track, axis=0).any():
            turns = quat.about(UP, np.unwrap(track[:, 3], period=360.0))
            props[name] = placed(models[name], bases, turns, fps=FPS)
        elif entry.kind == "cans":
            hits = (d for d in story._deeds if d.step.target == name and d.done and d.success)
            hit = next((deed for deed in hits if deed.is_staged), None)
            hit_s, way = (hit.resolve_s, way_to(hit.path[0], at)) if hit else (None, None)
            stack = can_stack(
                name, at, facing_deg, hit_s=hit_s, direction=way, frames=frames, fps=FPS
            )
            props[name] = stack.pop(name)
            extras += stack.items()
        else:
            props[name] = placed(models[name], at, quat.about(UP, facing_deg))
    for who, character in cast.items():
        for emotion, (word, effect) in _EFFECTS.items():
            felt = (each for each in showings[who] if each.event.name == emotion)
            if spans := [(s.start_s, s.end_s) for s in felt if s.event.value >= PLAIN]:
                head, radius_m = head_track(character)
                extras += effect(f"{who} {word}", head, radius_m, spans, FPS).items()
    for name, prop in extras:
        props[free_name(name, {*props, *cast})] = prop
    return props


def _model(play: Play, name: str) -> Prop:
    entry, place = play.file.props[name], ("props", name, "file")
    (width_m, height_m, depth_m), painted = size_of(entry), filter(None, [entry.colour])
    if entry.file is not None:
        file = source(play, entry.file, place)
        with blamed(play, place):
            own = load_prop(file)
        if entry.kind is None and entry.size is None:
            return own
        return _fitted(own, np.array(size_of(entry)), is_ball=entry.kind in BALLS)
    match entry.kind:
        case "ball":
            return small_props.ball(0.5 * width_m, *painted)
        case "football":
            return small_props.football(0.5 * width_m)
        case "box":
            return small_props.box((width_m, height_m, depth_m), *painted)
        case "can":
            return small_props.can(*painted)
        case "crate":
            return small_props.crate((width_m, height_m, depth_m))
        case "vase" | "bottle" | "book" | "purse":
            return _MAKERS[entry.kind](*painted)
        case "bench" | "counter" | "shelves" | "doorway":
            return _MAKERS[entry.kind](size_of(entry))
        case "chair" | "stool" | "table":
            return _MAKERS[entry.kind]()
        case "cone":
            return small_props.cone(height_m)
        case "bullseye":
            return small_props.bullseye(height_m - 0.5 * width_m, 0.5 * width_m)
        case "goal":
            return pitch.goal(width_m, height_m, depth_m)
        case "goal_end":
            return pitch.goal_end(width_m, depth_m)
        case _:
            return pitch.pitch(width_m, depth_m)


def _fitted(prop: Prop, size_m: Floats, is_ball: bool) -> Prop:
    """As large as fits the size in its own proportions: on the floor, or round its origin."""
    points = np.vstack([mesh.positions for mesh in prop.meshes])
    low, high = points.min(axis=0), points.max(axis=0)
    origin = 0.5 * (low + high) - (0.0 if is_ball else 0.5 * (high - low) * UP)
    scale = (size_m / np.maximum(high - low, 1e-9)).min()
    meshes = (
        replace(mesh, positions=((mesh.positions - origin) * scale).astype(np.float32))
        for mesh in prop.meshes
    )
    return replace(prop, meshes=tuple(meshes))
