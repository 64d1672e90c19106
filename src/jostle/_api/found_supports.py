"""A take's supports and what it holds, as `inspect` lists them."""

from math import degrees
from typing import Any

from jostle._body.grounding import grounded
from jostle._contact.holding.finding import Hold, holds_in
from jostle._contact.supports.finding import supports_in
from jostle._contact.supports.values import Support
from jostle._core.character import Character, humanoid_of
from jostle._io.performer import as_performer

_EXAMPLES = {"seat": "chair", "step": "box", "ledge": "box", "pole": "sword"}


def supports_of_take(character: Character, clip: str) -> tuple[list[Support], float]:
    """Those that `retarget` would find in a clip, and the world y of the floor that they are on."""
    motion = as_performer(character, clip)
    whole, floor_m = grounded(motion, motion.clips[clip])
    return [] if humanoid_of(motion).legless else supports_in(motion, whole, floor_m), floor_m


def listed_supports(character: Character, clip: str) -> list[dict[str, Any]]:
    """In the order of their first use."""
    motion = as_performer(character, clip)
    holds = enumerate(holds_in(motion, motion.clips[clip]), 1)
    rows = [_support(each) for each in supports_of_take(character, clip)[0]]
    rows += [_held(f"held {number}", hold) for number, hold in holds]
    return sorted(rows, key=lambda row: row["spans"][0]["start_s"])


def _support(support: Support) -> dict[str, Any]:
    first, is_flight = support.tops[0], support.kind in ("stairs", "ladder")
    edge = first.high[2] if support.kind == "seat" else first.low[2]
    use = f"{_EXAMPLES.get(support.kind, support.kind)}.glb"
    return {
        "name": support.name,
        "kind": support.kind,
        "spans": [{"start_s": start_s, "end_s": end_s} for start_s, end_s in support.spans_s],
        "height_m": support.height_m,
        "width_m": float(first.high[0] - first.low[0]),
        "edge_m": support.frame.out_of([first.centre[0], first.top_m, edge]).tolist(),
        "heading_deg": degrees(support.frame.heading),
        "steps": support.climb[-1].level if is_flight else None,
        "rise_m": support.rise_m if is_flight else None,
        "going_m": support.going_m,
        "has_back": any(box.role == "back" for box in support.boxes),
        "edit": f"furniture:\n  - {{for: {support.name}, use: {use}}}",
    }


def _held(name: str, hold: Hold) -> dict[str, Any]:
    return {
        "name": name,
        "kind": hold.kind,
        "spans": [{"start_s": hold.start_s, "end_s": hold.end_s}],
        "height_m": None,
        "width_m": hold.width_m,
        **dict.fromkeys(("edge_m", "heading_deg", "steps", "rise_m", "going_m")),
        "has_back": False,
        "edit": f"held:\n  - {{for: {name}, use: {_EXAMPLES.get(hold.kind, hold.kind)}.glb}}",
    }
