"""The solver's state, made ready for some performers and their characters."""

from collections.abc import Sequence

import numpy as np

from jostle._body import armature as slots
from jostle._contact.pairing import Pairing
from jostle._contact.rotation_copy import bone_span
from jostle._contact.solver.balance_terms import plan_balance
from jostle._contact.solver.dofs import plan_joints
from jostle._contact.solver.hands import plan_hands
from jostle._contact.solver.relations import FINGERTIP_PAIRS, relation_table
from jostle._contact.solver.route import level_route
from jostle._contact.solver.state import blank_state
from jostle._contact.solver.surfaces import FAR, plan_surfaces
from jostle._contact.solver.tuning import Tuning
from jostle._core.vec import Record


def state_for(pairings: Sequence[Pairing], tuning: Tuning, partner_ratio: float = 1.0) -> Record:
    """The block of `state`, before its first frame. Every body needs a skin."""
    state = blank_state(len(pairings))
    bodies = state["bodies"]
    bodies["tuning"], bodies["relations"] = tuple(tuning), relation_table()
    bodies["route"], bodies["planes"]["least"] = level_route(1), FAR
    bodies["index"] = np.arange(len(pairings))
    bodies["whole_hands"] = True
    for body, pairing in zip(bodies, pairings, strict=True):
        source, target = pairing.performer.armature, pairing.character.armature
        body["copy"] = pairing.copy[0]
        body["source_proxy"] = pairing.performer.proxy
        body["target_proxy"] = pairing.character.proxy
        body["legs"] = pairing.has_legs
        body["is_guessed"] = pairing.guessed_body
        body["height_m"] = source.height_m, target.height_m
        body["partner_ratio"] = partner_ratio * source.height_m / target.height_m
        body["arm_length"] = bone_span(target, slots.UPPER_ARM)
        plan_joints(body["joints"], target, pairing.character.proxy)
        plan_hands(body["hands"], pairing.character.proxy)
        plan_balance(body["balance"], target, pairing.character.proxy)
        sides, fingers = FINGERTIP_PAIRS[:, ::2], FINGERTIP_PAIRS[:, 1::2]
        knuckles = slots.FINGERS + slots.HAND_SLOTS * sides + 3 * fingers
        watched = body["copy"]["tracked"][knuckles] & target.record["real"][knuckles]
        body["tips"]["watched"] = watched.all(axis=1)
    plan_surfaces(state["surfaces"], bodies["height_m"])
    return state
