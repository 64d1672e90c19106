"""The mannequin's colours and hair."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

from jostle._core.errors import JostleError

_PAINTED = ("skin", "top", "trousers", "shoes", "hair", "eyes")


@dataclass(frozen=True, kw_only=True)
class Look:
    """Colours are sRGB, written `#rrggbb`."""

    skin: str = "#e3b08c"
    top: str = "#2f9c95"
    trousers: str = "#39466b"
    shoes: str = "#8a5a3c"
    hair: str = "#54382a"
    eyes: str = "#4a7a96"
    fringe: bool = False
    """Whether the hair falls over the forehead; else it is swept up."""
    bob: bool = False
    """Whether it also hangs to the jaw, at the sides and the back."""

    def __post_init__(self) -> None:
        for name in _PAINTED:
            value = getattr(self, name)
            if not isinstance(value, str) or not re.fullmatch("#[0-9a-fA-F]{6}", value):
                raise JostleError(
                    f"body colour: {name} is {value!r}; give '#rrggbb' in quotes, such as '#2f9c95'"
                )


_COLOURS = {  # skin, top, trousers, shoes, hair and eyes
    "heavy": "#efbfa0 #d9573f #454a57 #5c4033 #9a5a2e #5b8a5a",
    "thin": "#a8704c #ecb73f #35574f #e8e2d6 #262022 #5a3820",
    "child": "#f0c4a0 #79b84f #4571ad #d9503f #d6a04a #4583b8",
    "giant": "#c68d66 #7d62ad #5c4b3e #38343a #38302e #7a5426",
    "cartoon": "#f7cba8 #4a9be0 #c9633a #f2cf55 #703a26 #6b4426",
}


def _preset(name: str) -> Look:
    colours = dict(zip(_PAINTED, _COLOURS[name].split(), strict=True))
    return Look(**colours, fringe=name in ("child", "cartoon"), bob=False)


LOOKS: Mapping[str, Look] = MappingProxyType(
    {"average": Look()} | {name: _preset(name) for name in _COLOURS}
)
"""One for each of the presets."""
