"""A character made ready to wrinkle: regions anchored, meshes refined, morph targets added."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from jostle._cloth.curve import curve_of
from jostle._cloth.default_regions import candidates
from jostle._cloth.exclusions import is_excluded
from jostle._cloth.morph_targets import targets_of
from jostle._cloth.morph_weights import HEADROOM, Driver, drive, driver_of
from jostle._cloth.parameterisation import chart_of
from jostle._cloth.patch import Patch, patch_of
from jostle._cloth.placement import Placement, Spec
from jostle._cloth.preflight import check_wrinklable
from jostle._cloth.profile import amplitude_table, section
from jostle._cloth.refine import refined
from jostle._cloth.region import TARGET_PREFIX, Region, is_wrinkle
from jostle._cloth.surface import Surface, surface_of
from jostle._cloth.wardrobe import Wardrobe, wardrobe_of
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character
from jostle._core.clip import Clip, poses
from jostle._core.errors import JostleError, arg
from jostle._core.lazy import Lazy
from jostle._core.mesh import Mesh, Morph, MorphKey
from jostle._core.series import blocks

_LEAST_COMPRESSION = 0.04
_LEAST_COVER = 0.3
_TOLERANCE = 0.035


@dataclass(frozen=True, eq=False)
class Wrinkles:
    character: Character
    """With the morph targets, which its clips do not yet animate."""
    regions: tuple[Region, ...]
    driver: Driver
    spec: Spec
    """With the placements of `regions`, so that it gives the same again."""
    skin_colour: tuple[float, float, float] | None
    notes: tuple[str, ...]
    """What was decided, for the user."""
    source: Character = field(repr=False)

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(name for region in self.regions for name in region.targets)


@dataclass(frozen=True, eq=False)
class _Site:
    patch: Patch
    curve: Mesh

    @property
    def placement(self) -> Placement:
        return self.patch.folds.placement


def fit(
    character: Character,
    spec: Spec | None = None,
    cloth: Sequence[str] = (),
    skin: Sequence[str] = (),
    exclude: Sequence[str] = (),
    *,
    all_places: bool = False,
) -> Wrinkles:
    """Wrinkles that it already has are replaced. The names add to the spec's."""
    spec = spec or Spec()
    spec = replace(spec, cloth=(*spec.cloth, *cloth), skin=(*spec.skin, *skin))
    spec = replace(spec, exclude=(*spec.exclude, *exclude))
    check_wrinklable(character, spec)
    had_some = any(is_wrinkle(key) for mesh in character.meshes for key in mesh.morphs)
    surface = surface_of(replace(character, meshes=tuple(map(_without_wrinkles, character.meshes))))
    wardrobe = wardrobe_of(surface, spec)
    sites, notes = _sites(surface, wardrobe, spec, all_places)
    if had_some:
        notes.append("the wrinkles that it had are replaced")
    # A mesh that was fine enough once is left alone, whatever rounding has done to it since.
    meshes, sources = refined(
        surface, [s.patch for s in sites], _TOLERANCE * (1.5 if had_some else 1)
    )
    fine = surface_of(_with_meshes(surface, meshes))

    added: list[dict[MorphKey, Morph]] = [{} for _ in meshes]
    regions, tables, heights_m = [], [], []
    for site in sites:
        table = amplitude_table(site.patch.folds) * site.placement.height
        full_m = HEADROOM * np.maximum(table[-1], 1e-9)
        regions.append(_region(site, fine, sources, wardrobe, full_m, added))
        tables.append(table / full_m)
        heights_m.append(full_m * section(site.patch.folds)[1].max(axis=0))
    curves = [site.curve for site in sites]
    # An excluded region of the user's own stays in the spec, or its name there would be a mistake.
    placements = [site.placement for site in sites]
    placements += [each for each in spec.placements or () if is_excluded(each.name, spec)]
    return Wrinkles(
        _with_meshes(surface, list(map(_with_morphs, meshes, added))),
        tuple(regions),
        driver_of(character.skeleton, curves, tables, np.concatenate(heights_m)),
        replace(spec, placements=tuple(placements)),
        wardrobe.skin_colour,
        (*wardrobe.notes, *notes),
        character,
    )


def only(wrinkles: Wrinkles, names: Collection[str]) -> Wrinkles:
    """Fitted again with just these regions."""
    if not names:
        driver = wrinkles.driver
        empty = {key: getattr(driver, key)[:0] for key in driver._fields[2:]}
        bare = replace(
            wrinkles.source, meshes=tuple(map(_without_wrinkles, wrinkles.source.meshes))
        )
        return replace(wrinkles, character=bare, regions=(), driver=driver._replace(**empty))
    spec = wrinkles.spec
    kept = (p for p in spec.placements or () if p.name in names or is_excluded(p.name, spec))
    again = fit(wrinkles.source, replace(spec, placements=tuple(kept)))
    return replace(again, notes=wrinkles.notes)


def played(driver: Driver, character: Character, clip: Clip) -> tuple[Floats, Floats]:
    """`drive` for a whole clip."""
    driven = [drive(driver, poses(character.skeleton, clip, b)) for b in blocks(clip.frames, 2048)]
    return np.concatenate([each[0] for each in driven]), np.concatenate([b[1] for b in driven])


def _sites(
    surface: Surface, wardrobe: Wardrobe, spec: Spec, all_places: bool
) -> tuple[list[_Site], list[str]]:
    is_auto = spec.placements is None
    sites, bare, unwanted = [], [], []
    for placement in candidates(surface) if spec.placements is None else spec.placements:
        if is_excluded(placement.name, spec):
            unwanted.append(placement.name)
            continue
        chart = chart_of(surface, placement)
        curve = chart and curve_of(surface, chart, placement.length_m)
        if chart and curve:
            patch = patch_of(surface, wardrobe, chart, placement)
            if patch.cover > (_LEAST_COVER if is_auto else 0.0):
                sites.append(_Site(patch, curve))
                continue
        bare.append(placement.name)
    notes = [f"left out, as told: {', '.join(unwanted)}"] if unwanted else []
    if not sites:
        where = "at its knees, elbows, hips or waist" if is_auto else "in any region of the spec"
        causes, less = (
            "; ".join([*wardrobe.notes, *notes]),
            "exclude less, or " * bool(spec.exclude),
        )
        raise JostleError(
            f"{surface.character.name}: there is no cloth {where} ({causes}); "
            f"{less}name its meshes or materials with {arg('cloth')}"
        )
    notes += [f"left out, with too little cloth: {', '.join(bare)}"] if bare else []
    if all_places or not is_auto:
        return sites, notes
    is_used = _most_compressions(surface.character, sites) >= _LEAST_COMPRESSION
    if not is_used.any():
        return sites, [*notes, "no clip compresses the cloth, so every usual place is prepared"]
    if idle := [site.placement.name for site, used in zip(sites, is_used, strict=True) if not used]:
        notes.append(f"left out, compressed by under {_LEAST_COMPRESSION:.0%}: {', '.join(idle)}")
    return [site for site, used in zip(sites, is_used, strict=True) if used], notes


def _most_compressions(character: Character, sites: list[_Site]) -> Floats:
    curves, count = [site.curve for site in sites], len(sites)
    driver = driver_of(character.skeleton, curves, [np.zeros((2, 1))] * count, np.zeros(count))
    peaks = [
        played(driver, character, c)[0].max(axis=0, initial=0) for c in character.clips.values()
    ]
    return np.asarray(np.max([np.zeros(count), *peaks], axis=0))


def _region(
    site: _Site,
    fine: Surface,
    sources: Ints,
    wardrobe: Wardrobe,
    amplitudes_m: Floats,
    added: list[dict[MorphKey, Morph]],
) -> Region:
    """Puts the region's targets in `added`, which has an entry for each mesh."""
    placement, stages = site.placement, site.patch.folds.stages
    stem = TARGET_PREFIX + placement.name
    names = [stem] if stages == 1 else [f"{stem}.{stage + 1}" for stage in range(stages)]
    moved = np.zeros(len(fine.points), dtype=bool)
    is_moved = site.patch.is_moved[sources]
    for index, stage, morph in targets_of(fine, is_moved, site.patch, amplitudes_m):
        mesh = fine.meshes[index]
        group = next((group for group, _ in mesh.morphs), mesh.name)
        added[index][group, names[stage]] = morph
        moved[fine.firsts[index] : fine.firsts[index + 1]] |= morph.positions.any(axis=1)
    red, green, blue = wardrobe.colours[site.patch.outermost].mean(axis=0).tolist()
    sizes = placement.length_m, placement.width_m, placement.wavelength_m
    return Region(
        placement.name, site.curve, *sizes, (red, green, blue), tuple(names), int(moved.sum())
    )


def _with_meshes(surface: Surface, meshes: Sequence[Mesh]) -> Character:
    new = dict(zip(surface.slots, meshes, strict=True))
    all_meshes = (new.get(slot, mesh) for slot, mesh in enumerate(surface.character.meshes))
    return replace(surface.character, meshes=tuple(all_meshes))


def _with_morphs(mesh: Mesh, new: dict[MorphKey, Morph]) -> Mesh:
    if not new:
        return mesh
    old = mesh.morphs
    return replace(mesh, morphs=Lazy([*old, *new], lambda key: new.get(key) or old[key]))


def _without_wrinkles(mesh: Mesh) -> Mesh:
    kept = [key for key in mesh.morphs if not is_wrinkle(key)]
    if len(kept) == len(mesh.morphs):
        return mesh
    return replace(mesh, morphs=Lazy(kept, mesh.morphs.__getitem__))
