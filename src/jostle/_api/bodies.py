"""The built-in mannequin, with proportions and colours of your own."""

from dataclasses import replace
from typing import Any

from jostle._api.choices import (
    PRESET,
)
from jostle._api.loading import BUILTIN
from jostle._body.mannequin import LOOKS, PRESETS, mannequin
from jostle._core.arguments import checked
from jostle._core.character import Character
from jostle._core.errors import JostleError


@checked
def body(
    preset: str = PRESET,
    *,
    height: float | None = None,
    arms: float | None = None,
    legs: float | None = None,
    hands: float | None = None,
    feet: float | None = None,
    thumb: float | None = None,
    index: float | None = None,
    middle: float | None = None,
    ring: float | None = None,
    little: float | None = None,
    belly: float | None = None,
    girth: float | None = None,
    shoulders: float | None = None,
    head: float | None = None,
    skin: str | None = None,
    top: str | None = None,
    trousers: str | None = None,
    shoes: str | None = None,
    hair: str | None = None,
) -> Character:
    """Make a rigged, skinned mannequin. What is given replaces the preset's own value.

    A proportion is a factor, with 1 for an average adult's. A colour is "#RRGGBB".

    Args:
        preset: "average", "heavy", "thin", "child", "giant" or "cartoon".
        height: Floor to crown, in metres.
        arms: Arm length.
        legs: Leg length.
        hands: Hand size, fingers included.
        feet: Foot size.
        thumb: Thumb length.
        index: Index finger length.
        middle: Middle finger length.
        ring: Ring finger length.
        little: Little finger length.
        belly: Depth of the trunk at the navel.
        girth: Thickness of trunk, neck and limbs.
        shoulders: Shoulder width.
        head: Head size.
        skin: Skin colour.
        top: Colour of the top.
        trousers: Colour of the trousers.
        shoes: Shoe colour.
        hair: Colour of the hair and brows.

    Raises:
        JostleError: There is no such preset, or a value is out of range.
    """
    name = preset.removeprefix(BUILTIN)
    if name not in PRESETS:
        raise JostleError(f"there is no body preset {preset!r}; choose {', '.join(PRESETS)}")
    shape = _given(height_m=height, belly=belly, girth=girth, shoulders=shoulders, head=head)
    shape |= _given(arms=arms, legs=legs, hands=hands, feet=feet)
    shape |= _given(thumb=thumb, index=index, middle=middle, ring=ring, little=little)
    look = _given(skin=skin, top=top, trousers=trousers, shoes=shoes, hair=hair)
    return mannequin(replace(PRESETS[name], **shape), name, replace(LOOKS[name], **look))


def _given(**values: object) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}
