"""The humanoid roles, under their VRM 1.0 bone names."""

SIDES = ("left", "right")
FINGERS = ("Thumb", "Index", "Middle", "Ring", "Little")
SPINE = ("hips", "spine", "chest", "upperChest", "neck", "head")


def arm(side: str) -> tuple[str, str, str, str]:
    return (f"{side}Shoulder", f"{side}UpperArm", f"{side}LowerArm", f"{side}Hand")


def leg(side: str) -> tuple[str, str, str, str]:
    return (f"{side}UpperLeg", f"{side}LowerLeg", f"{side}Foot", f"{side}Toes")


def finger(side: str, name: str) -> tuple[str, str, str]:
    stem = side + name
    if name == "Thumb":
        return (f"{stem}Metacarpal", f"{stem}Proximal", f"{stem}Distal")
    return (f"{stem}Proximal", f"{stem}Intermediate", f"{stem}Distal")


def _parents() -> dict[str, str | None]:
    chains: list[tuple[str, ...]] = [SPINE, ("head", "jaw")]
    for side in SIDES:
        chains += [("head", f"{side}Eye"), ("hips", *leg(side)), ("upperChest", *arm(side))]
        chains += [(f"{side}Hand", *finger(side, name)) for name in FINGERS]
    links = {chain[i]: chain[i - 1] for chain in chains for i in range(1, len(chain))}
    return {"hips": None, **links}


PARENT = _parents()
"""Every role's parent role, parents first. A rig may lack any role that is not `REQUIRED`."""

REQUIRED = ("hips", "head", *(role for s in SIDES for role in (*leg(s)[:3], *arm(s)[1:])))

LEGS = tuple(role for side in SIDES for role in leg(side))

LIMB_BONES = tuple(
    (chain[i], chain[i + 1]) for s in SIDES for chain in (arm(s)[1:], leg(s)[:3]) for i in (0, 1)
)
"""The eight limb bones, each as the roles at its two ends."""
