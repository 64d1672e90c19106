"""The mannequin's colours and hair."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from types import MappingProxyType

import numpy as np

from jostle._errors import JostleError
from jostle._rig.arrays import Floats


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

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(self) if field.type is str):
            value = getattr(self, name)
            if not isinstance(value, str) or not re.fullmatch("#[0-9a-fA-F]{6}", value):
                raise JostleError(
                    f"body colour: {name} is {value!r}; give '#rrggbb' in quotes, such as '#2f9c95'"
                )


def linear(colour: str) -> Floats:
    """(3,): `#rrggbb` as linear light."""
    code = np.array(list(bytes.fromhex(colour[1:]))) / 255.0
    return np.where(code < 0.04045, code / 12.92, ((code + 0.055) / 1.055) ** 2.4)


LOOKS: Mapping[str, Look] = MappingProxyType(
    {
        "average": Look(),
        "heavy": Look(
            skin="#efbfa0",
            top="#d9573f",
            trousers="#454a57",
            shoes="#5c4033",
            hair="#9a5a2e",
            eyes="#5b8a5a",
        ),
        "thin": Look(
            skin="#a8704c",
            top="#ecb73f",
            trousers="#35574f",
            shoes="#e8e2d6",
            hair="#262022",
            eyes="#5a3820",
        ),
        "child": Look(
            skin="#f0c4a0",
            top="#79b84f",
            trousers="#4571ad",
            shoes="#d9503f",
            hair="#d6a04a",
            eyes="#4583b8",
            fringe=True,
        ),
        "giant": Look(
            skin="#c68d66",
            top="#7d62ad",
            trousers="#5c4b3e",
            shoes="#38343a",
            hair="#38302e",
            eyes="#7a5426",
        ),
        "cartoon": Look(
            skin="#f7cba8",
            top="#4a9be0",
            trousers="#c9633a",
            shoes="#f2cf55",
            hair="#703a26",
            eyes="#6b4426",
            fringe=True,
        ),
    }
)
"""One for each of the presets."""
