"""The VRMC_node_constraint extension: nodes that roll with, aim at or turn as another does."""

from graphlib import CycleError, TopologicalSorter

from jostle._core.character import Follower
from jostle._core.errors import warn
from jostle._core.following import dependencies
from jostle._io.gltf.entry import Entry
from jostle._io.gltf.nodes import NodeRig

_EXTENSION = "VRMC_node_constraint"
_ROLL_AXES = {"X": (1.0, 0.0, 0.0), "Y": (0.0, 1.0, 0.0), "Z": (0.0, 0.0, 1.0)}
_AIM_AXES = {
    f"{word}{name}": (sign * x, sign * y, sign * z)
    for name, (x, y, z) in _ROLL_AXES.items()
    for word, sign in (("Positive", 1), ("Negative", -1))
}


def listed_constraints(top: Entry) -> dict[int, tuple[int, Follower]]:
    """By node: its source node, and the constraint with no names yet."""
    listed = {}
    for index, node in enumerate(top.children("nodes")):
        if "extensions" not in node:
            continue
        constraint = node.child("extensions", _EXTENSION, "constraint")
        if "roll" in constraint:
            entry = constraint.child("roll")
            follower = Follower("", "", "roll", _axis(entry, "rollAxis", _ROLL_AXES))
        elif "aim" in constraint:
            entry = constraint.child("aim")
            follower = Follower("", "", "aim", _axis(entry, "aimAxis", _AIM_AXES))
        elif "rotation" in constraint:
            entry, follower = constraint.child("rotation"), Follower("", "", "rotation")
        else:
            continue
        weight = min(max(entry.number("weight", 1.0), 0.0), 1.0)
        listed[index] = entry.index("source", "nodes"), follower._replace(weight=weight)
    return listed


def constraints_on(
    rig: NodeRig, listed: dict[int, tuple[int, Follower]], file: str
) -> tuple[Follower, ...]:
    """Those of its joints. Any that wait for each other are left out, as players do."""
    names = rig.skeleton.names
    followers = [
        follower._replace(joint=names[rig.joints[node]], leader=names[rig.joints[source]])
        for node, (source, follower) in listed.items()
        if node in rig.joints
    ]
    circling: list[str] = []
    while True:
        try:
            TopologicalSorter(dependencies(rig.skeleton, followers)).prepare()
            break
        except CycleError as error:
            circle = {names[joint] for joint in error.args[1]}
            circling += [each.joint for each in followers if each.joint in circle]
            followers = [each for each in followers if each.joint not in circle]
    if circling:
        warn(
            f"{file}: the constraint of {circling[0]!r} depends on that node itself, so it is not "
            "evaluated; give it another source"
        )
    return tuple(followers)


def _axis(
    entry: Entry, key: str, axes: dict[str, tuple[float, float, float]]
) -> tuple[float, float, float]:
    if (name := entry.text(key, "")) not in axes:
        raise entry.error(f"its {key} is {name!r}", f"give one of {', '.join(axes)}")
    return axes[name]
