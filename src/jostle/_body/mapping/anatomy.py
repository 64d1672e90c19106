"""Giving every joint its role, from declarations, names, topology and shape."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from jostle._body.mapping.evidence import Figure, Placed
from jostle._body.mapping.findings import (
    ADDED,
    Finding,
    Overrides,
    UnmappableError,
    given,
)
from jostle._body.mapping.fingers import finger_roles
from jostle._body.mapping.geometry import AXES, cross, degrees, direction, length
from jostle._body.mapping.limbs import USUAL_LIMB_COST, Pair
from jostle._body.mapping.names import read_name
from jostle._body.mapping.trunk import collarbone, toes, trunk_roles
from jostle._body.mapping.upper_body import limbs_or_repair
from jostle._body.roles import LEGS, LIMB_BONES, PARENT, REQUIRED, SIDES, arm, leg
from jostle._core import quat
from jostle._core.arrays import Floats

_SURE_OF_FRONT = 0.1  # leg lengths by which toes and knees lead


def assign_roles(
    figure: Figure, declared: Mapping[str, int], overrides: Overrides
) -> dict[str, Finding[int]]:
    """Every role that the skeleton has, parents first. A map overrules all other evidence."""
    chosen = overrides.roles
    picked = {role: given(joint) for role, joint in chosen.items() if joint is not None}
    found = {role: Finding(j, "VRM metadata") for role, j in declared.items() if role in PARENT}
    if overrides.legless:
        found = {role: finding for role, finding in found.items() if role not in LEGS}
    if not found.keys() >= set(REQUIRED):
        try:
            found = _overlay(_detect(figure, overrides), found)
        except UnmappableError:
            if not found.keys() | picked.keys() >= set(REQUIRED):
                raise
    found = _overlay(found, picked)
    found = {
        role: found[role]
        for role in PARENT
        if role in found and (role in REQUIRED or chosen.get(role, 0) is not None)
    }
    _drop_misplaced(figure, found, set(picked))
    return found


def _overlay(
    under: Mapping[str, Finding[int]], over: Mapping[str, Finding[int]]
) -> dict[str, Finding[int]]:
    taken = {finding.value for finding in over.values()}
    return {role: found for role, found in under.items() if found.value not in taken} | dict(over)


def _drop_misplaced(figure: Figure, found: dict[str, Finding[int]], picked: set[str]) -> None:
    """Make each role's joint lie below its parent role's, by dropping optional roles."""
    names = figure.skeleton.names
    for role in REQUIRED:
        if role not in found:
            raise UnmappableError(f"no joint is left for {role}")
    for role in list(found):
        above = PARENT[role]
        while above is not None and role in found:
            if above in found:
                upper, joint = found[above].value, found[role].value
                if upper != joint and figure.below[upper, joint]:
                    break
                spare = [r for r in (role, above) if r not in REQUIRED and r not in picked]
                if not spare:
                    raise UnmappableError(
                        f"{role} ({names[joint]!r}) is not below {above} ({names[upper]!r})",
                        role,
                        above,
                    )
                del found[spare[0]]
            above = PARENT[above]
    for start, end in LIMB_BONES:
        if figure.span(found[start].value, found[end].value) <= 0:
            raise UnmappableError(f"{start} and {end} are at the same place", start, end)


def _detect(figure: Figure, overrides: Overrides) -> dict[str, Finding[int]]:
    figure, arms, legs = limbs_or_repair(figure, overrides.legless, overrides.facing)
    some = (figure.seen[frame] for frame in range(0, len(figure.seen.positions), 8))
    shown = (figure.rest, figure.bind or figure.rest, *some)
    if all(_on_all_fours(pose, arms, legs) for pose in shown):
        raise UnmappableError("it is a quadruped, with a level spine and four limbs on the ground")
    arms, legs, sure_of_sides = _left_first(figure, arms, legs, overrides.facing)
    roles = trunk_roles(figure, arms, legs, headless=overrides.roles.get("head", 0) is None)
    for index, side in enumerate(SIDES):
        upper_arm, _, hand = arms.limbs[index]
        _, shin, foot = legs.limbs[index]
        collar = collarbone(figure, arms.fork, upper_arm, arms.limbs[1 - index][0])
        joints = (collar, *arms.limbs[index], *legs.limbs[index], toes(figure, shin, foot))
        pairs = zip((*arm(side), *leg(side)), joints, strict=True)
        roles |= {role: joint for role, joint in pairs if joint is not None}
        roles |= finger_roles(figure, side, hand)

    usual = sure_of_sides and max(arms.cost, legs.cost) < USUAL_LIMB_COST
    findings = {}
    for role, joint in roles.items():
        meant, hint = read_name(role), figure.hints[joint]
        if figure.skeleton.names[joint] == ADDED.get(role):
            findings[role] = Finding(joint, "added, since the rig has none", "medium")
        elif meant.bones & hint.bones and meant.side == hint.side:
            findings[role] = Finding(joint, "name and shape")
        else:
            findings[role] = Finding(joint, "shape", "medium" if usual else "low")
    return findings


def _on_all_fours(pose: Placed, arms: Pair, legs: Pair) -> bool:
    fore, hind = (pose.positions[np.array(pair.limbs)] for pair in (arms, legs))
    spine = fore[:, 0].mean(axis=0) - hind[:, 0].mean(axis=0)
    fore_drop, hind_drop = ((limbs[:, 2] - limbs[:, 0]).mean(axis=0) for limbs in (fore, hind))
    square = degrees(fore[0, 0] - fore[1, 0], hind[0, 0] - hind[1, 0])
    return (
        degrees(spine, hind_drop) < 125
        and degrees(fore_drop, hind_drop) < 40
        and length(fore_drop) > 0.6 * length(hind_drop)
        and (fore[:, 2] - hind[:, 2]).mean(axis=0) @ hind_drop > -0.5 * (hind_drop @ hind_drop)
        and min(square, 180 - square) < 30
    )


def _left_first(
    figure: Figure, arms: Pair, legs: Pair, facing: str | None
) -> tuple[Pair, Pair, bool]:
    """Put the left limbs first, and say whether that is sure. Toes and knees show the front."""

    def swapped(pair: Pair) -> Pair:
        return replace(pair, limbs=(pair.limbs[1], pair.limbs[0]))

    def breadth(pair: Pair) -> Floats:
        positions = figure.seen.positions
        return quat.unit(positions[:, pair.limbs[0][0]] - positions[:, pair.limbs[1][0]])

    if np.sum(breadth(arms) * breadth(legs)) < 0:
        arms, legs = (arms, swapped(legs)) if arms.named else (swapped(arms), legs)
    lead = float(np.mean([_lead(figure, limb, breadth(legs)) for limb in legs.limbs]))
    if figure.is_legless:  # its legs were put on the side that the arms suggested
        return arms, legs, arms.named or facing is not None
    named = arms.named or legs.named
    if facing is not None and not named:
        left, right, neck = figure.rest.positions[[legs.limbs[0][0], legs.limbs[1][0], arms.fork]]
        agreement = float(direction(cross(left - right, neck - right)) @ AXES[facing])
        lead = agreement if abs(agreement) > 0.5 else lead
    # Names lose only to plain evidence: a file from a left-handed program is a mirror image.
    if lead < (-_SURE_OF_FRONT if named else 0):
        arms, legs = swapped(arms), swapped(legs)
    return arms, legs, named or abs(lead) > _SURE_OF_FRONT / 2


def _lead(figure: Figure, limb: tuple[int, int, int], left: Floats) -> float:
    """How far the knee and foot are in front of the leg, in leg lengths, if `left` is right."""
    positions, turns = figure.seen.positions, figure.seen.turns
    hip, knee, ankle = (positions[:, joint] for joint in limb)
    toe = foot_vector(figure, limb[2], figure.seen[0])
    foot = turns[:, limb[2]] @ (turns[0, limb[2]].T @ toe)
    front = np.cross(left, quat.unit(hip - ankle))
    ahead = np.sum((knee - (hip + ankle) / 2) * front, axis=-1)
    ahead += np.sum(foot * np.cross(left, quat.unit(knee - ankle)), axis=-1)
    return float(ahead.mean()) / max(figure.span(*limb[:2]) + figure.span(*limb[1:]), 1e-30)


def foot_vector(figure: Figure, foot: int, pose: Placed) -> Floats:
    """From the ankle towards the toes; zero if nothing shows where they are."""
    onward = [j for j in figure.branches(foot) if not figure.hints[j].helper]
    # A twin of the foot, at the same place, shows the way only by what hangs from it.
    near = 1e-3 * figure.span(foot, int(figure.skeleton.parents[foot]))
    twins = [joint for joint in onward if figure.span(foot, joint) <= near]
    onward = [j for j in onward if j not in twins] + [j for t in twins for j in figure.branches(t)]
    if onward:
        offsets = pose.positions[onward] - pose.positions[foot]
        reach = np.linalg.norm(offsets, axis=1)
        longest = offsets[np.argmax(reach)]
        return np.asarray(offsets[offsets @ longest >= 0.7 * reach.max() ** 2].mean(axis=0))
    if foot in figure.ends:
        return np.asarray(pose.turns[foot] @ figure.ends[foot])
    if foot in figure.flesh:
        return np.asarray(2 * pose.turns[foot] @ figure.flesh[foot].mean(axis=0))
    return np.zeros(3)


def body_axes(positions: Floats, roles: Mapping[str, int]) -> tuple[Floats, Floats, Floats]:
    """The left, up and forward of a trunk in one pose."""
    arms, legs = (
        positions[[roles[side + bone] for side in SIDES]] for bone in ("UpperArm", "UpperLeg")
    )
    left = direction(direction(arms[0] - arms[1]) + 2 * direction(legs[0] - legs[1]))
    forward = direction(cross(left, arms.sum(axis=0) - legs.sum(axis=0)))
    return left, cross(forward, left), forward
