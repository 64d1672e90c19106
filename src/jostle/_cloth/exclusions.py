"""What the user keeps from folding: regions, meshes and bones by name, and zones round a bone."""

from collections.abc import Sequence

import numpy as np

from jostle._cloth.default_regions import USUAL_NAMES
from jostle._cloth.parameterisation import (
    Hits,
    Marked,
    chart_about,
    coordinates,
    joint_of,
    points_at,
)
from jostle._cloth.placement import Spec, Zone
from jostle._cloth.surface import Surface, share_on
from jostle._core.arrays import Bools
from jostle._core.character import Character
from jostle._core.errors import JostleError, arg
from jostle._core.mesh_patterns import is_named, matches


def joint_names(character: Character) -> list[str]:
    return [*(character.humanoid.roles if character.humanoid else ()), *character.skeleton.names]


def excludable(character: Character, spec: Spec) -> list[str]:
    """Every name that `exclude` may match."""
    meshes = [mesh for mesh in character.meshes if not mesh.rigid]
    worn = [name for mesh in meshes for name in (mesh.name, mesh.material.name) if name]
    regions = [*USUAL_NAMES, *(each.name for each in spec.placements or ())]
    return [*regions, *worn, *joint_names(character)]


def names_any(pattern: str, names: Sequence[str]) -> bool:
    return any(matches(name.casefold(), pattern.casefold()) for name in names)


def is_excluded(region: str, spec: Spec) -> bool:
    return any(names_any(each, [region]) for each in spec.exclude if isinstance(each, str))


def excluded(surface: Surface, spec: Spec) -> Marked:
    """Where on the surface the spec's meshes, bones and zones are."""
    patterns = [each for each in spec.exclude if isinstance(each, str)]
    names = excludable(surface.character, spec)
    for pattern in patterns:
        if not names_any(pattern, names):
            raise JostleError(
                f"{arg('exclude')}: {'; '.join(unknown(pattern, surface.character, names))}"
            )
    is_mesh = np.array([any(is_named(mesh, p) for p in patterns) for mesh in surface.meshes])
    shares = share_on(surface, np.flatnonzero(_bones(surface, spec, patterns)))
    zones = [_zone(surface, each) for each in spec.exclude if isinstance(each, Zone)]

    def is_within(hits: Hits) -> Bools:
        carried = (hits.shares * shares[surface.triangles[hits.triangles]]).sum(axis=1)
        found = [is_mesh[surface.owners[hits.triangles]], carried > 0.5]
        return np.asarray(np.any([*found, *(zone(hits) for zone in zones)], axis=0))

    return is_within


def unknown(pattern: str, character: Character, names: list[str]) -> tuple[str, str]:
    """The cause and the remedy, for a pattern that matches none of them."""
    from jostle._io.authored_yaml import nearest  # pydantic is slow to import

    cause = f"{character.name} has no region, skinned mesh, material or bone {pattern!r:.60}"
    return cause, nearest(pattern, names, "give one such as left_knee_front or leftLowerLeg")


def _bones(surface: Surface, spec: Spec, patterns: list[str]) -> Bools:
    """(joints,): those named, and the twist and other bones below them that have no role."""
    character = surface.character
    # "*hip*" is meant for the regions, and not for the pelvis too.
    regions = [*USUAL_NAMES, *(each.name for each in spec.placements or ())]
    patterns = [each for each in patterns if "*" not in each or not names_any(each, regions)]
    is_named = np.zeros(len(character.skeleton), dtype=bool)
    for name in joint_names(character):
        is_named[joint_of(surface, name)] |= any(names_any(each, [name]) for each in patterns)
    if character.humanoid is not None:
        with_roles = set(character.humanoid.roles.values())
        for joint, parent in enumerate(character.skeleton.parents.tolist()):
            is_named[joint] |= parent >= 0 and joint not in with_roles and is_named[parent]
    return is_named


def _zone(surface: Surface, zone: Zone) -> Marked:
    chart = chart_about(surface, zone.joint, zone.around_deg, 0.5 * (zone.from_m + zone.to_m))

    def is_within(hits: Hits) -> Bools:
        along_m, turns, _ = coordinates(chart, points_at(surface, hits))
        is_level = np.abs(along_m) <= 0.5 * (zone.to_m - zone.from_m)
        is_facing = np.abs(np.degrees(turns)) <= 0.5 * zone.arc_deg
        return np.asarray(chart.is_member[hits.triangles] & is_level & is_facing)

    return is_within
