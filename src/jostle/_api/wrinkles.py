"""Cloth wrinkles: baked into a character's clips, or computed a frame at a time."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from jostle._api.libraries import RetargetedClips
from jostle._api.retargeting import Retargeted
from jostle._errors import JostleError
from jostle._rig.arrays import Floats
from jostle._rig.character import Character
from jostle._rig.skeleton import Pose
from jostle._wrinkles.drive import drive, limit

if TYPE_CHECKING:
    from jostle._wrinkles.fit import Wrinkles


@dataclass(frozen=True, eq=False)
class Wrinkled:
    """What `wrinkle` made."""

    character: Character
    """With a morph target or a few for each region, animated in every clip."""
    regions: tuple[str, ...]
    """The regions' names."""
    targets: tuple[str, ...]
    """The morph targets' names, in the order of `weights`."""
    notes: tuple[str, ...]
    """What was taken for cloth, what was left out, and why."""
    _fitted: "Wrinkles" = field(repr=False)
    _max_active: int | None = field(repr=False)

    def weights(self, pose: Pose) -> Floats:
        """(targets,) weights from 0 to 1 for one pose. It keeps nothing between calls.

        Args:
            pose: Every joint of the character, relative to its parent.

        Raises:
            JostleError: The pose is not one frame of this skeleton.
        """
        driver, joints = self._fitted.driver, len(self.character.skeleton)
        if pose.translations.shape != (joints, 3) or pose.rotations.shape != (joints, 4):
            raise JostleError(
                f"{self.character.name}: the pose has shapes {pose.translations.shape} and "
                f"{pose.rotations.shape}; give ({joints}, 3) and ({joints}, 4)"
            )
        weights = drive(driver, Pose(pose.translations[None], pose.rotations[None]))[1]
        if self._max_active is not None:
            limit(weights, driver.heights_m, self._max_active)
        return weights.reshape(-1)

    def save_spec(self, path: str | os.PathLike[str]) -> None:
        """Write the placement as YAML, to edit and pass back as `spec`."""
        from jostle._formats.atomic import check_output
        from jostle._formats.read import source_path
        from jostle._wrinkles.specfile import write_spec

        check_output(Path(path), [source_path(self.character)])
        write_spec(self._fitted.spec, path)


def wrinkle(
    value: Character | Retargeted | RetargetedClips,
    *,
    spec: str | os.PathLike[str] | None = None,
    cloth: Sequence[str] = (),
    skin: Sequence[str] = (),
    all_places: bool = False,
    max_active: int | None = None,
) -> Wrinkled:
    """Fold a character's clothes where its clips compress them, with ordinary morph targets.

    Wrinkles that it already has are replaced.

    Args:
        value: What `load`, `retarget` or `retarget_all` returned.
        spec: A file that places the regions. Without it they are placed from the clips.
        cloth: Names of the meshes or materials that are cloth, with `*` as a wildcard. If any is
            given, no other is cloth.
        skin: Names of those that must not wrinkle.
        all_places: Also prepare the places that no clip compresses, as live poses may.
        max_active: The most wrinkle targets with a weight at any time.

    Raises:
        JostleError: It has no cloth to wrinkle, or a name or the spec is wrong.
    """
    from jostle._wrinkles.bake import baked
    from jostle._wrinkles.fit import fit

    character = value if isinstance(value, Character) else value.character
    if max_active is not None and max_active < 1:
        raise JostleError(f"--max-active {max_active} leaves no wrinkles; give 1 or more")
    chosen = None
    if spec is not None:
        from jostle._wrinkles.specfile import read_spec

        chosen = read_spec(spec, character)
    cloth, skin = ([names] if isinstance(names, str) else names for names in (cloth, skin))
    fitted = fit(character, chosen, cloth, skin, all_places=all_places)
    names = tuple(region.name for region in fitted.regions)
    result = baked(fitted, None, max_active)
    return Wrinkled(result, names, fitted.targets, fitted.notes, fitted, max_active)
