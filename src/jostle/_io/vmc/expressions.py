"""VRM 1.0's preset expressions under their 0.x names, which the protocol has every sender use."""

from jostle._io.vmc.reading import BLEND
from jostle._io.vmc.writing import message

_VRM_0_NAMES = {
    **{"happy": "Joy", "angry": "Angry", "sad": "Sorrow", "relaxed": "Fun"},
    **{"aa": "A", "ih": "I", "ou": "U", "ee": "E", "oh": "O"},
    **{"blink": "Blink", "blinkLeft": "Blink_L", "blinkRight": "Blink_R"},
    **{f"look{way}": f"Look{way}" for way in ("Up", "Down", "Left", "Right")},
}


class Presets:
    """For a renderer with a VRM 0.x, from a tracker that may have a 1.0."""

    def __init__(self) -> None:
        self._heads = {_head(new): _head(old) for new, old in _VRM_0_NAMES.items()}
        self._twins = {
            _head(spelling): _head(new)
            for new, old in _VRM_0_NAMES.items()
            for spelling in {old, old.lower()} - {new}
        }

    def with_vrm_0_names(self, messages: list[bytes]) -> list[bytes]:
        """Each preset is followed by its twin, unless the tracker has ever sent that itself."""
        heads, result = [each[:-4] for each in messages], []
        for head in self._twins.keys() & heads:
            self._heads.pop(self._twins[head], None)
        for head, each in zip(heads, messages, strict=True):
            result.append(each)
            if head in self._heads:
                result.append(self._heads[head] + each[-4:])
        return result


def _head(name: str) -> bytes:
    return message(BLEND, name, 0.0)[:-4]
