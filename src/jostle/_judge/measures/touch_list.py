"""The touches that `retarget` and `duet` list, each with the verdict that `check` would give."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from jostle._body.floor import floor_height
from jostle._body.parts import skin_of
from jostle._contact.editing.emphasis import listed_as, pins_of
from jostle._contact.editing.values import LimbEdit
from jostle._contact.fit_cache import BodyFit, fit_of
from jostle._core.arrays import Bools, Floats
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.errors import warn
from jostle._core.touch import PARTNERS, Edit, Touch
from jostle._judge.measures.gaps import (
    CLOSED_H,
    KEPT_H,
    Player,
    gaps_h,
    has_skin,
    player_of,
    skin_tree_of,
)
from jostle._judge.measures.sinking import unless_sunk
from jostle._judge.measures.skin_tree import SkinTree
from jostle._judge.measures.surface import FOREARMS
from jostle._judge.measures.touches import (
    GUESSED_PERCENT,
    LIMBS,
    SKIN_RATE_HZ,
    SURFACES,
    Span,
    cells_of,
    demanded,
    is_brush,
    is_mostly,
    left_out,
    lost_in,
    partner_times_s,
    skin_step,
    spans_of,
    told_once,
    touched_in,
)

_SCOUTED = 6  # every so many samples of a miss are measured first, to spare the rest
_TREES: WeakKeyDictionary[BodyFit, SkinTree] = WeakKeyDictionary()

Pair = tuple[Player, Player]
"""Whose hands, and whose surfaces."""


def playing(character: Character, clip: Clip, floor_m: float = 0.0, start_s: float = 0.0) -> Player:
    """A character's skin, or the mannequin's on a bare one. It is indexed once."""
    fit = fit_of(character, skin=True)
    if fit not in _TREES:
        skin = skin_of(fit.body)
        tposed, joints = skin.posed(fit.armature.tpose), len(fit.body.skeleton)
        _TREES[fit] = skin_tree_of(skin.meshes, skin.triangles, skin.parts, tposed, joints)
    player = player_of(fit.body, clip, _TREES[fit])
    return player._replace(floor_m=floor_m, start_s=start_s, is_guessed=not character.meshes)


def own_touches(
    source: Player, result: Player, edits: Mapping[Edit, Bools] | None = None
) -> tuple[Touch, ...]:
    """On a body's own skin, and the floor. `edits` holds a table of every frame for each kind."""
    step, clip = skin_step(result.clip), result.clip
    times_s = np.arange(0, clip.frames, step) / clip.fps
    sampled = {edit: table[::step] for edit, table in (edits or {}).items()}
    return _listed((source, source), (result, result), times_s, clip.fps / step, sampled)


def with_touches_together(
    performers: Sequence[Character],
    clips: Sequence[Clip],
    cast: Mapping[str, Character],
    results: Sequence[Clip],
    closing: Mapping[tuple[int, int], Floats],
    edits: Sequence[LimbEdit] = (),
) -> list[Clip]:
    """Several people's results, each with its touches on itself and on the others.

    `closing` has each body with each partner that it comes near, and (frames, hand, part) shares
    of their near misses. Those that were wholly closed are listed as pinned.
    """
    sources = [playing(*each) for each in zip(performers, clips, strict=True)]
    made = [playing(*each) for each in zip(cast.values(), results, strict=True)]
    names = list(cast) if len(cast) > 2 else [None, None]
    times_s, last = partner_times_s(results[0].duration_s), results[0].frames - 1
    frames = np.minimum(np.rint(times_s * results[0].fps).astype(np.int64), last)
    pins, every_s = pins_of(closing), np.arange(last + 1) / results[0].fps

    def edited(who: int, other: int) -> dict[Edit, Bools]:
        return listed_as(edits, every_s, len(cast), (who, other), SURFACES, pins)

    touches = []
    for who, (performer, source) in enumerate(zip(performers, sources, strict=True)):
        grounded = source._replace(floor_m=floor_height(performer, source.clip))
        touches.append(list(own_touches(grounded, made[who], edited(who, who))))
    for who, other in sorted(closing):
        pairs = (sources[who], sources[other]), (made[who], made[other])
        tables = {edit: table[frames] for edit, table in edited(who, other).items()}
        found = _listed(*pairs, times_s, SKIN_RATE_HZ, tables)
        touches[who] += [replace(touch, partner=names[other]) for touch in found]
    return [
        replace(result, touches=tuple(sorted(own, key=lambda touch: touch.start_s)))
        for result, own in zip(results, touches, strict=True)
    ]


def _listed(
    source: Pair, result: Pair, times_s: Floats, rate_hz: float, edits: Mapping[Edit, Bools]
) -> tuple[Touch, ...]:
    on_partner = result[0] is not result[1]
    limit_h = KEPT_H + GUESSED_PERCENT / 100 * any(each.is_guessed for each in (*source, *result))

    def blank(span: Span, edit: Edit | None) -> Touch:
        start_s, end_s = (round(float(time_s), 3) for time_s in times_s[span.samples[[0, -1]]])
        surface = PARTNERS * on_partner + SURFACES[span.surface]
        return Touch(LIMBS[span.side], surface, start_s, end_s, 0.0, False, edit)

    skinned = has_skin(result[0].tree, result[1].tree)
    performed = touched_in(*source, times_s)
    if not on_partner and (words := left_out(performed, *result, rate_hz)):
        warn(f"{result[0].name}: {words}")
    performed &= skinned
    edited = [
        (span, blank(span, edit))
        for edit, table in edits.items()
        for span in spans_of(
            table & (skinned if edit == "pinned" else performed), rate_hz, on_partner
        )
    ]
    demand = demanded(performed, *result, times_s, [touch for _, touch in edited])
    wanted, plain = demand.touched, demand.touched
    for span, _ in edited:
        for cell in cells_of(span, on_partner):
            wanted[span.samples, *cell] = True
            plain[span.samples, *cell] = False
    near = gaps_h(*result, times_s, wanted, limit_h, limit_h)[0] < limit_h
    lost = lost_in(demand, near, rate_hz, on_partner=on_partner)
    held, missed = told_once(near, on_partner), told_once(lost, on_partner)

    # The gap is measured where a touch is lost, and else in the middle of it.
    found = edited + [
        (span, blank(span, None)) for span in _told(plain, held, missed, rate_hz, on_partner)
    ]
    probes, verdicts = [], []
    for span, touch in found:
        at = span.samples, span.side, span.surface
        is_lost = bool(missed[at].any())
        is_held = is_mostly(held[at])
        kept = not is_lost and touch.edit != "ignored" and is_held
        shown = span.samples[missed[at] if is_lost else held[at] == is_held]
        probes.append(span._replace(samples=shown if is_lost else shown[len(shown) // 2 :][:1]))
        # A pin that is not lost is kept, though it be by a part beside the one that it names.
        verdicts.append(replace(touch, kept=kept or (touch.edit == "pinned" and not is_lost)))
    gaps = _widest(result, times_s, probes, lost, wanted)
    touches = [
        replace(touch, miss_m=round(gap_m, 4), worst_s=time_s)
        for touch, (gap_m, time_s) in zip(verdicts, gaps, strict=True)
    ]
    touches = unless_sunk(touches, *result, times_s, rate_hz)
    return tuple(sorted(touches, key=lambda touch: touch.start_s))


def _told(
    touched: Bools, held: Bools, missed: Bools, rate_hz: float, on_partner: bool
) -> list[Span]:
    """The spans that are worth a line, and of the others those that alone show a loss.

    One that gave way to another part, such as the shin of a hand on a knee, is left out.
    """
    told, minor, shown = [], [], np.zeros(touched.shape[:2], bool)
    for span in spans_of(touched, rate_hz, on_partner):
        samples, side, surface = span.samples, span.side, span.surface
        lost = samples[missed[samples, side, surface]]
        # Hands that meet also come near each other's wrists, which is no second touch.
        is_wrist = surface in FOREARMS and is_mostly(touched[samples, side, surface + 1])
        if is_wrist or is_brush(span, rate_hz, len(touched)):
            minor.append((span, lost))
        elif len(lost) or is_mostly(held[samples, side, surface]):
            told.append(span)
            shown[lost, side] = True
    for span, lost in minor:
        if not shown[lost, span.side].all():
            told.append(span)
            shown[lost, span.side] = True
    return told


def _widest(
    pair: Pair, times_s: Floats, spans: list[Span], lost: Bools, wanted: Bools
) -> list[tuple[float, float]]:
    """The widest gap in each span's samples, in metres, and its time."""
    on_partner, asked = pair[0] is not pair[1], np.zeros_like(wanted)
    scouted, enough_h = asked.copy(), np.full(asked.shape, CLOSED_H)
    for span in spans:
        for cell in cells_of(span, on_partner):
            rows = span.samples
            asked[rows, *cell] = (lost if lost[rows, *cell].any() else wanted)[rows, *cell]
            scouted[rows[::_SCOUTED], *cell] = asked[rows[::_SCOUTED], *cell]

    def across(span: Span, gaps: Floats) -> Floats:
        least = np.min([gaps[span.samples, *cell] for cell in cells_of(span, on_partner)], axis=0)
        return np.where(np.isfinite(least) & (least > CLOSED_H), least, 0.0)

    gaps = gaps_h(*pair, times_s, scouted)[0]
    if (asked := asked & ~scouted).any():
        for span in spans:
            for cell in cells_of(span, on_partner):
                enough_h[span.samples, *cell] = across(span, gaps).max(initial=CLOSED_H)
        gaps = np.minimum(gaps, gaps_h(*pair, times_s, asked, enough_h=enough_h)[0])
    height_m, widest = min(each.height_m for each in pair), []
    for span in spans:
        sizes = across(span, gaps)
        time_s = round(float(times_s[span.samples[sizes.argmax()]]), 3)
        widest.append((float(sizes.max(initial=0.0)) * height_m, time_s))
    return widest
