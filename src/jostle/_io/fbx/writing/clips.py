"""Which clips become takes, and the one frame rate that the file states."""

from collections.abc import Callable, Collection, Mapping

from jostle._core.character import Character, clip_name
from jostle._core.clip import Clip
from jostle._core.key_reduction import Slack, slack_finder
from jostle._core.transform import added_names
from jostle._io.gltf.reader import GltfOrigin


def new_names(character: Character) -> list[str]:
    """The clips that its file did not bring."""
    if isinstance(origin := character._origin, GltfOrigin):
        return [name for name in character.clips if name not in origin.clips]
    return [name for name in added_names(character) if name in character.clips]


def take_names(character: Character, animation_only: bool) -> list[str]:
    """The default comes last, as in a glTF. Without meshes, new clips come alone."""
    if animation_only and not character.clips:
        clip_name(character)
    names = (new_names(character) if animation_only else None) or character.clips
    return sorted(names, key=lambda name: name == character.default_clip)


def scene_rate(main: float, rates: Collection[float]) -> float:
    """Importers sample every take at this. It is the highest that hits the main clip's frames."""
    return max(fps for fps in (main, *rates) if abs(fps / main - round(fps / main)) < 1e-6)


def slacks_for(
    character: Character, key_error_mm: float | None
) -> Callable[[Clip], Mapping[int, Slack]]:
    """What each joint of a clip may be thinned by: nothing, without an error."""
    return (lambda _: {}) if key_error_mm is None else slack_finder(character, key_error_mm / 1000)
