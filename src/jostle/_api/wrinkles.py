"""Cloth wrinkles: baked into a character's clips, or computed a frame at a time."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from jostle._api.records import Record
from jostle._api.subjects import WithCharacter, listed, with_its_props
from jostle._cloth.camera import Camera
from jostle._cloth.morph_weights import drive, limit
from jostle._core.arguments import check_pose, checked
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.errors import JostleError, arg, worded
from jostle._core.skeleton import Pose
from jostle._io.provenance import made_from, traced

if TYPE_CHECKING:
    from jostle._cloth.advice import RegionAdvice
    from jostle._cloth.fit import Wrinkles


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
    advice: tuple["RegionAdvice", ...] = ()
    """With a camera: what each region is worth in each clip, and why."""

    @checked
    def weights(self, pose: Pose) -> Floats:
        """(targets,) weights from 0 to 1 for one pose. It keeps nothing between calls.

        Args:
            pose: Every joint of the character, relative to its parent.

        Raises:
            JostleError: The pose is not one frame of this skeleton.
        """
        return self._limited(self._driven(pose))

    @checked
    def detail(
        self, *, budget: int | None = None, model: str | os.PathLike[str] | None = None
    ) -> "WrinkleDetail":
        """Start a run of frames whose weights show only the wrinkles that are worth it.

        Args:
            budget: The most regions that show at once.
            model: A model file, whose tables replace those that ship.

        Raises:
            JostleError: The budget is under 1, or the model file is wrong.
        """
        return WrinkleDetail(self, budget, model)

    def report(self) -> Record:
        """As in `jostle wrinkle --json`: `clips`, `vertices_added`, `notes` and `regions`.

        Each region has its `name`, `targets`, `vertices` and `height_m`, that of its highest fold.
        """
        from jostle._cloth.bake import heights_m

        fitted = self._fitted
        peaks = [heights_m(fitted, clip).max(axis=0) for clip in fitted.character.clips.values()]
        highest_m = np.max([np.zeros(len(fitted.regions)), *peaks], axis=0).tolist()
        before, after = (
            sum(len(mesh.positions) for mesh in each.meshes)
            for each in (fitted.source, fitted.character)
        )
        regions = [
            {
                "name": r.name,
                "targets": list(r.targets),
                "vertices": r.vertices,
                "height_m": height_m,
            }
            for r, height_m in zip(fitted.regions, highest_m, strict=True)
        ]
        values = {
            "regions": regions,
            "clips": list(fitted.character.clips),
            "vertices_added": after - before,
            "notes": list(self.notes),
        }
        return Record(values)

    def _driven(self, pose: Pose) -> Floats:
        driver, joints = self._fitted.driver, len(self.character.skeleton)
        check_pose("weights", pose)
        shapes = np.shape(pose.translations), np.shape(pose.rotations)
        if shapes != ((joints, 3), (joints, 4)):
            raise JostleError(
                f"{self.character.name}: the pose has shapes {shapes[0]} and {shapes[1]}; "
                f"give ({joints}, 3) and ({joints}, 4)"
            )
        return drive(driver, Pose(np.array([pose.translations]), np.array([pose.rotations])))[1]

    def _limited(self, weights: Floats) -> Floats:
        if self._max_active is not None:
            limit(weights, self._fitted.driver.heights_m, self._max_active)
        return weights.reshape(-1)

    @checked
    def save_spec(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the placement as YAML, to edit and pass back as `spec`. `overwrite` is `save`'s."""
        from jostle._cloth.spec_file import write_spec

        with made_from(self, overwrite=overwrite):
            write_spec(self._fitted.spec, path)


class WrinkleDetail:
    """One character's level of detail from frame to frame. `Wrinkled.detail` makes it."""

    def __init__(
        self, wrinkled: Wrinkled, budget: int | None, model: str | os.PathLike[str] | None
    ) -> None:
        from jostle._cloth.level_of_detail import LiveDetail, check_budget
        from jostle._judge.perception.model import load_model

        check_budget(budget)
        self._wrinkled, tables = wrinkled, load_model(model).wrinkles
        self._live = LiveDetail(tables, wrinkled._fitted, budget) if wrinkled.regions else None

    @checked
    def weights(self, pose: Pose, *, camera: Camera, dt_s: float) -> Floats:
        """(targets,) weights like those of `Wrinkled.weights`, with the least useful faded out.

        Args:
            pose: Every joint of the character, relative to its parent.
            camera: This frame's, fixed or following.
            dt_s: Seconds since the last call.

        Raises:
            JostleError: The pose is not one frame of this skeleton, or the camera is a file's.
        """
        weights = self._wrinkled._driven(pose)
        if self._live is not None:
            weights = self._live.step(pose, weights, camera, dt_s)
        return self._wrinkled._limited(weights)


@checked
@traced
def wrinkle(
    value: Character | WithCharacter,
    *,
    spec: str | os.PathLike[str] | None = None,
    cloth: str | Sequence[str] = (),
    skin: str | Sequence[str] = (),
    exclude: str | Sequence[str] = (),
    all_places: bool = False,
    max_active: int | None = None,
    camera: Camera | None = None,
    budget: int | None = None,
    model: str | os.PathLike[str] | None = None,
) -> Wrinkled:
    """Fold a character's clothes where its clips compress them, with ordinary morph targets.

    Wrinkles that it already has are replaced.

    Args:
        value: What `load`, `retarget` or `retarget_all` returned.
        spec: A file that places the regions. Without it they are placed from the clips.
        cloth: Names of the meshes or materials that are cloth, with `*` as a wildcard. If any is
            given, no other is cloth.
        skin: Names of those that must not wrinkle.
        exclude: Names of regions, meshes, materials or bones to leave alone, such as
            `left_knee_front` or `leftLowerLeg`.
        all_places: Also prepare the places that no clip compresses, as live poses may.
        max_active: The most wrinkle targets with a weight at any time.
        camera: Show only the wrinkles that are worth it from there. Regions that never show are
            left out, unless `all_places` is set.
        budget: With a camera, the most regions that show at once.
        model: With a camera, a model file whose tables replace those that ship.

    Raises:
        JostleError: It has no cloth to wrinkle, or a name, the spec or the model is wrong.
    """
    from jostle._cloth.bake import baked
    from jostle._cloth.fit import fit

    character = value if isinstance(value, Character) else with_its_props(value)
    if max_active is not None and max_active < 1:
        raise JostleError(f"{arg('max_active', max_active)} leaves no wrinkles; give 1 or more")
    if camera is None and (budget is not None or model is not None):
        such = worded(program="camera=jostle.Camera()", command="--camera side")
        raise JostleError(
            f"{arg('budget')} and {arg('model')} judge a view; give one, such as {such}"
        )
    if camera is not None:
        from jostle._cloth.advice import judged
        from jostle._cloth.level_of_detail import check_budget
        from jostle._judge.perception.model import load_model  # pydantic is slow to import

        check_budget(budget)
        tables = load_model(model).wrinkles
    chosen = None
    if spec is not None:
        from jostle._cloth.spec_file import read_spec

        chosen = read_spec(spec, character)
    fitted = fit(
        character, chosen, listed(cloth), listed(skin), listed(exclude), all_places=all_places
    )
    gains, advice = None, tuple["RegionAdvice", ...]()
    if camera is not None:
        judgement = judged(fitted, tables, camera, budget, keep_all=all_places)
        fitted, gains, advice = judgement.wrinkles, judgement.gains, judgement.advice
    names = tuple(region.name for region in fitted.regions)
    result = baked(fitted, gains, max_active)
    return Wrinkled(result, names, fitted.targets, fitted.notes, fitted, max_active, advice)
