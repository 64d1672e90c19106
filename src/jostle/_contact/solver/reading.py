"""Which contacts a body has in this frame, and how much each of them counts."""

from jostle._body.proxy.layout import FOREARM, HAND, HAND_PROBES, NECK, SIDE, THIGH, UPPER_ARM
from jostle._contact.solver.contacts import (
    CLAIM,
    CLOSED,
    close_unread,
    find,
    leave,
    opened,
    probes_of,
)
from jostle._contact.solver.edits import emphasis_on, least_emphasis
from jostle._contact.solver.egocentric import carry_over, read_contact
from jostle._contact.solver.hand_terms import carry_hands_over, read_hands
from jostle._contact.solver.relations import FLOOR
from jostle._contact.solver.surfaces import (
    CHARACTER,
    FAR,
    PERFORMER,
    PLANE,
    SOLID,
    SPHERES,
    has_places,
    is_partners,
    least_gap,
    own_row,
    relation_to,
)
from jostle._core.compiled import routine
from jostle._core.vec import Record, fade


@routine
def first_effector(s: Record) -> int:
    """They run from this part up to the neck."""
    return THIGH if s.legs else UPPER_ARM


@routine
def _is_watched(s: Record, row: Record, relation: Record) -> bool:
    heeded = s.legs or row.kind != PLANE
    return bool(relation.clearance > 0.0 and heeded and (s.whole_hands or relation.outline > 0.0))


@routine
def read_contacts(s: Record, bodies: Record, surfaces: Record) -> None:
    """Open, read and close the performer's contacts."""
    tuning = s.tuning
    for effector in range(THIGH, NECK):
        is_hand = probes_of(effector) == HAND_PROBES
        is_read = effector >= first_effector(s) and (s.whole_hands or is_hand)
        for surface in range(len(surfaces)):
            row = surfaces[surface]
            o, relation = bodies[row.body], relation_to(s, effector, row)
            emphasis = emphasis_on(s, effector, surface)
            reach = tuning.height_range * relation.range
            reach += max(emphasis - 1.0, 0.0) * tuning.pin_range
            if (
                is_read
                and relation.worth > 0.0
                and _is_watched(s, row, relation)
                and least_gap(s, o, row, PERFORMER, effector) < reach + tuning.free_gap
            ):
                c = opened(s, effector, surface)
                c.emphasis, c.looked_up = emphasis, 0
                if row.kind == SPHERES:
                    read_hands(s, o, row, surface, c, reach)
                else:
                    read_contact(s, o, row, surface, c, reach)
                c.looked_up = 0
            elif relation.clearance > 0.0:
                leave(s, effector, surface)
        close_unread(s, effector)


@routine
def own_hands_gap(s: Record) -> float:
    """The performer's, from hand to hand."""
    k = find(s, HAND, own_row(s, HAND + SIDE))
    return float(s.contacts[HAND, k].gap) if k >= 0 else FAR


@routine
def _by_itself(s: Record, row: Record, c: Record) -> float:
    """0 for a touch on the other wrist that only comes of two hands being together, else 1."""
    if is_partners(s, row) or row.part not in (FOREARM, FOREARM + SIDE):
        return 1.0
    hands, touching = own_hands_gap(s), s.tuning.touching
    return 1.0 - fade(hands, touching, 2.0 * touching) * fade(hands - c.gap, 0.0, 0.5 * touching)


@routine
def weigh_contacts(s: Record, bodies: Record, surfaces: Record) -> None:
    """Carry each contact over to the character, and weigh it against its effector's others."""
    tuning = s.tuning
    s.help[0] = s.help[1] = 0.0
    for effector in range(first_effector(s), NECK):
        least = own_hands_gap(s) if effector == HAND + SIDE else FAR
        strongest, weakest = 1e-9, least_emphasis(s, effector)
        for k in range(s.contact_count[effector]):
            if s.contact_surface[effector, k] == CLOSED:
                continue
            c, row = s.contacts[effector, k], surfaces[s.contact_surface[effector, k]]
            if c.emphasis <= 1.0 and row.kind != SPHERES:
                # The near misses around a touch would bring it about anyway, so they go with it.
                touching = fade(c.gap, 0.0, tuning.touching) * (row.part < UPPER_ARM)
                c.emphasis = min(c.emphasis, max(weakest, touching))
            if row.kind == SPHERES:
                carry_hands_over(s, bodies[row.body], row, c)
            else:
                carry_over(s, bodies[row.body], row, c)
            c.reading[CLAIM] *= relation_to(s, effector, row).claim * has_places(row)
            c.reading[CLAIM] = c.reading[CLAIM] * min(c.emphasis, 1.0) + 4.0 * max(
                c.emphasis - 1, 0
            )
            least = min(least, c.gap) if c.emphasis > 0.5 else least
            strongest = max(strongest, c.reading[CLAIM])
        for k in range(s.contact_count[effector]):
            if s.contact_surface[effector, k] == CLOSED:
                continue
            c, row = s.contacts[effector, k], surfaces[s.contact_surface[effector, k]]
            c.importance = fade(max(c.gap, 0.0) - max(least, 0.0), 0.0, tuning.importance_range)
            if has_places(row):
                c.importance *= (c.reading[CLAIM] / strongest) ** tuning.precedence
                c.importance *= _by_itself(s, row, c)
            if probes_of(effector) == HAND_PROBES:
                asks = fade(c.gap, tuning.touching, tuning.touch_range) * min(c.emphasis, 1.0)
                s.help[int(effector > HAND)] = max(s.help[int(effector > HAND)], asks)
                if row.kind == SPHERES and not is_partners(s, row):
                    s.help[1] = max(s.help[1], asks)


@routine
def watch_character(s: Record, bodies: Record, surfaces: Record) -> None:
    """Open a contact wherever the character's limb could run into a surface."""
    for effector in range(first_effector(s), NECK):
        for surface in range(len(surfaces)):
            row = surfaces[surface]
            if (
                _is_watched(s, row, relation_to(s, effector, row))
                and least_gap(s, bodies[row.body], row, CHARACTER, effector) < s.tuning.margin
            ):
                opened(s, effector, surface)


@routine
def note_gaps(s: Record, surfaces: Record) -> None:
    """Fill in `s.gaps`."""
    for side in range(2):
        for part in range(FLOOR + 1):
            s.gaps[side, part, PERFORMER] = s.gaps[side, part, CHARACTER] = FAR
    for side in range(2):
        hand = HAND + SIDE * side
        for k in range(s.contact_count[hand]):
            c, row = s.contacts[hand, k], surfaces[max(s.contact_surface[hand, k], 0)]
            if s.contact_surface[hand, k] != CLOSED and not (
                is_partners(s, row) or row.kind == SOLID
            ):
                s.gaps[side, row.part, PERFORMER] = c.gap
                s.gaps[side, row.part, CHARACTER] = c.target_gap
    for which in range(2):
        s.gaps[1, HAND, which] = s.gaps[0, HAND + SIDE, which]
