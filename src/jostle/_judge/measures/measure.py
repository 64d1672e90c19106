"""Measure a retargeted clip on its real skin. docs/reference/measures.md defines how."""

from dataclasses import dataclass, replace

import numpy as np

from jostle._body.parts import Part
from jostle._body.roles import LEGS, LIMB_BONES, SIDES
from jostle._core.arrays import Bools, Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.errors import JostleError
from jostle._judge.measures import ground
from jostle._judge.measures.burial import Burials, no_burials, record_burials
from jostle._judge.measures.contact import Contacts, no_contacts, record_depths, record_places
from jostle._judge.measures.figures import Figures, Tally, tally, worst
from jostle._judge.measures.gaps import KEPT_H, gaps_h, has_skin
from jostle._judge.measures.playback import AnimatedBody, Tracks, skins_of, take_of, tracks_of
from jostle._judge.measures.source import Source, analyse_source, sampled_frames
from jostle._judge.measures.steadiness import wander_h
from jostle._judge.measures.surface import SUPPORTS, Surface, surface_of

ALONG_SHARE = 0.25
AROUND_DEG = 45.0

_PLACED = 0.6  # of the head's radius
_ELBOWS_AND_WRISTS = tuple(side + bone for side in SIDES for bone in ("LowerArm", "Hand"))


@dataclass(frozen=True, eq=False)
class ArmSamples:
    """The first two axes are (samples, left and right); the last of three is by `Part`."""

    touched: Bools
    """(..., parts): what the source's hand touched."""
    contacts: Contacts
    """The result's gaps to those parts, its places on them, and its penetration."""
    along_error: Floats
    """(..., parts): the result's place less the source's, in part lengths; NaN if not landed."""
    around_error_deg: Floats
    """(..., parts): likewise, from -180 to 180."""
    face_error_deg: Floats
    """The angle at the head's middle between the two places, if one is on its front half."""

    @property
    def touching(self) -> Bools:
        return np.asarray(self.touched.any(axis=-1))

    @property
    def gap_h(self) -> Floats:
        """To the nearest part that the source touched; infinite if it touched none."""
        return np.asarray(self.contacts.gap_h.min(axis=-1))

    @property
    def kept(self) -> Bools:
        return (self.gap_h < KEPT_H) & ~self.contacts.penetrating

    @property
    def right_place(self) -> Bools:
        along = np.abs(self.along_error) <= ALONG_SHARE
        around = np.abs(self.around_error_deg) <= AROUND_DEG
        return np.asarray(self.kept & (along & around).any(axis=-1))


@dataclass(frozen=True, eq=False)
class Measures:
    """The figures, and the samples behind them. NaN marks a sample that does not count."""

    figures: Figures
    times_s: Floats
    """(samples,): when the skin was looked at."""
    arms: ArmSamples
    floor_h: Floats
    """(samples, `SUPPORTS`): height above the floor, while the source's rests on it."""
    raised_feet_h: Floats
    """(samples, 2): height above where a still, raised sole should be."""
    frame_times_s: Floats
    """(frames,): joints are followed in every frame, whatever the rate."""
    slide_cm_s: Floats
    """(frames, 2)."""
    bone_error_deg: Floats
    """(frames, `LIMB_BONES`)."""
    burials: Burials
    """By sample."""
    wander_h: Floats
    """(frames, 2): of each wrist, in the second that starts there. It needs the rotation copy."""


def measure(
    result: Character,
    source: Character | Source | None = None,
    *,
    direct: Character | None = None,
    clip: str | None = None,
    source_clip: str | None = None,
    rate_hz: float | None = None,
    surface: Surface | None = None,
) -> Measures:
    """Compare a result, which stands on y = 0, with the source that it was made from.

    Pass `analyse_source(...)` as the source to share that work among results; it then sets the
    clip and rate. `direct` is the rotation copy on the result's character, for jerk and wander.
    With no source there are only penetration and burial. `surface` is the skin, if already indexed.
    """
    take = take_of(result, clip)
    if isinstance(source, Character):
        source = analyse_source(source, clip=source_clip, rate_hz=rate_hz)
    timeline = take if source is None else source.take
    _check_same_length(take, timeline)
    frames = sampled_frames(take, rate_hz) if source is None else source.frames
    times_s = timeline.times_s[frames]
    touched = np.zeros((len(frames), 2, len(Part)), bool) if source is None else source.touched

    surface, contacts = surface or surface_of(take.character), no_contacts(len(frames))
    heights_h, burials = np.empty((len(frames), len(SUPPORTS))), no_burials(len(frames))
    player = take.on(surface)
    touched = touched & has_skin(player.tree, player.tree)[:, : len(Part)]
    contacts.gap_h[:], nearest = gaps_h(player, player, times_s, touched)
    for sample, positions in enumerate(skins_of(take, surface, times_s)):
        record_depths(contacts, sample, surface, positions)
        record_burials(burials, sample, surface, positions)
        record_places(contacts, sample, surface, positions, nearest[sample], KEPT_H)
        heights_h[sample] = ground.support_heights_h(surface, positions)
    tracks = tracks_of(take, timeline.times_s, timeline.clip.fps)

    floor_h: Floats
    raised_h: Floats
    if source is None:
        wanted = contacts
        floor_h, raised_h = heights_h * np.nan, heights_h[:, :2] * np.nan
        slide = np.full((take.clip.frames, 2), np.nan)
        bone_error = tracks.bone_directions()[..., 0] * np.nan
    else:
        wanted = source.contacts
        leg_ratio = ground.leg_length_h(take.character) / source.leg_length_h
        floor_h, raised_h = ground.floor_errors_h(
            source.tracks, frames, source.supports_h, heights_h, leg_ratio
        )
        slide = ground.slide_cm_s(source.tracks, tracks)
        cosines = np.sum(source.tracks.bone_directions() * tracks.bone_directions(), axis=-1)
        bone_error = np.degrees(np.arccos(np.clip(cosines, -1.0, 1.0)))
        if humanoid_of(take.character).legless:
            slide[:], bone_error[:, [start in LEGS for start, _ in LIMB_BONES]] = np.nan, np.nan
    turn = (contacts.around_deg - wanted.around_deg + 180.0) % 360.0 - 180.0
    on_face = _apart_on_face_deg(contacts.on_head, wanted.on_head)
    arms = ArmSamples(touched, contacts, contacts.along - wanted.along, turn, on_face)

    figures = Figures(
        touches_kept=tally(arms.kept[arms.touching]),
        right_place=tally(arms.right_place[arms.kept]),
        penetrating=tally(contacts.penetrating),
        foot_slide_cm_s=tally(slide),
        floor_h=tally(np.abs(floor_h)),
        raised_feet_h=tally(np.abs(raised_h)),
        bone_error_deg=tally(bone_error),
        buried=tally(burials.buried),
    )
    wander = np.full((timeline.clip.frames, 2), np.nan)
    if direct is not None:
        copy = take_of(direct, None)
        figures = _with_jerk(figures, take, tracks, copy)
        wander = wander_h(tracks, tracks_of(copy, timeline.times_s, timeline.clip.fps))
        figures = replace(figures, wander_h=worst(wander))
    by_frame = timeline.times_s, slide, bone_error
    return Measures(figures, times_s, arms, floor_h, raised_h, *by_frame, burials, wander)


def _apart_on_face_deg(ours: Floats, theirs: Floats) -> Floats:
    is_ahead = np.maximum(ours[..., 1], theirs[..., 1]) > 0.0
    is_placed = np.linalg.norm([ours, theirs], axis=-1).min(axis=0) > _PLACED
    turn = np.arctan2(np.linalg.norm(np.cross(ours, theirs), axis=-1), np.sum(ours * theirs, -1))
    return np.where(is_ahead & is_placed, np.degrees(turn), np.nan)


def _with_jerk(
    figures: Figures, take: AnimatedBody, tracks: Tracks, direct: AnimatedBody
) -> Figures:
    """Jerk is taken at the result's own frames: between them there is only interpolation."""
    _check_same_length(take, direct)
    if abs(tracks.fps / take.clip.fps - 1.0) > 1e-5:
        tracks = tracks_of(take, take.times_s, take.clip.fps)
    copied = tracks_of(direct, take.times_s, take.clip.fps)
    frames = min(len(tracks.positions_h), round(direct.clip.duration_s * tracks.fps) + 1)
    frames = min(frames, take.clip.frames)

    def squared(each: Tracks) -> Tally:
        jerk = np.diff(each.of(_ELBOWS_AND_WRISTS)[:frames], n=3, axis=0) * each.fps**3
        return tally(np.sum(jerk**2, axis=-1))

    return replace(figures, squared_jerk=squared(tracks), squared_jerk_direct=squared(copied))


def _check_same_length(take: AnimatedBody, other: AnimatedBody) -> None:
    slack_s = 1.5 / min(take.clip.fps, other.clip.fps)
    if abs(take.clip.duration_s - other.clip.duration_s) > slack_s:
        raise JostleError(
            f"{take.character.name}: its clip lasts {take.clip.duration_s:.2f} s but that of "
            f"{other.character.name} lasts {other.clip.duration_s:.2f} s; compare the same span"
        )
