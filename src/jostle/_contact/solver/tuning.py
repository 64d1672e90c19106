"""The solver's weights and ranges. They are our own choices, not published values.

Lengths are in body heights. A weight of 1 pulls on a hand about as hard as the copied pose holds
it. A goal that is missed by more than its `delta` pulls no harder. What differs from joint to joint
is in the table of `dofs`, and what differs from limb to limb is in that of `relations`.
"""

from typing import NamedTuple

import numpy as np


class Tuning(NamedTuple):
    # Reading the performer. A surface starts to matter at these gaps, and fully at `touching`.
    height_range: float = 0.15
    place_range: float = 0.10
    touch_range: float = 0.04
    touching: float = 0.012
    pin_range: float = 0.7
    """A pin closes a gap up to this much wider."""
    guessed_miss: float = 0.012
    """A bare skeleton's girth is a guess, so a hand that misses it by this much touches it."""
    touch_width: float = 0.015
    """How much further from the skin than the nearest a probe may be, and take part in a touch."""
    patch: float = 0.025
    """How much of a surface around the nearest point stands for the place."""
    sunk: float = 0.025
    """At this depth a limb is wholly buried: only the side that it is held to says where it is."""
    side_pull: float = 0.002
    """What it then costs, as a squared distance, for a place to face away from that side."""
    recentring: float = 0.7
    """How far a buried hand is put on its place by its middle."""
    # Lifetime. What is held follows what is read over this much of the performer's own travel.
    hold_travel: float = 0.025
    shallow: float = 0.01
    deep: float = 0.03
    deep_hold: float = 6.0
    """From the one depth to the other, a side takes up to this many times that travel more."""
    tremor: float = 0.03
    """A second's travel that is only the capture's noise."""
    dwell: float = 0.015
    """With look-ahead, what a second of rest counts for as travel."""
    free_gap: float = 0.03
    """From this gap on nothing is held, since the reading is beyond doubt."""
    hysteresis_s: float = 0.1
    # Which of a limb's surfaces counts.
    importance_range: float = 0.05
    """A surface this much further off than the nearest says little about place."""
    precedence: float = 3.0
    """The power to which a surface's claim is raised, against the strongest."""
    least_precedence: float = 0.15
    """The share of its pull that the weakest touch keeps."""
    # Keeping a touch: how far off the surface, where on it, the gap itself, and the palm's facing.
    height_weight: float = 12.0
    place_weight: float = 14.0
    touch_weight: float = 300.0
    facing_weight: float = 4.0
    facing_lever: float = 0.08
    facing_delta: float = 0.5
    """In radians."""
    height_handover: float = 0.9
    palm_weight: float = 4.0
    """How many times more a palm that is laid on a surface holds to its facing."""
    surface_turn: float = 0.7
    """How much of the difference in slope between two bodies' surfaces any other hand follows."""
    place_delta: float = 0.035
    touch_delta: float = 0.006
    pin_gain: float = 3.0
    side_weight: float = 30.0
    """Of a limb keeping to its side of a surface."""
    release: float = 1.0
    """How freely a limb on the wrong side of another passes through it to the right one."""
    nearest_band: float = 0.004
    """Probes this much further off than the nearest share in closing a gap."""
    # Staying outside.
    margin: float = 0.025
    """A probe this near a surface could enter it in one step, so it gets a bound."""
    clearance_weight: float = 1000.0
    clearance_delta: float = 0.02
    soft_skin: float = 0.002
    """How far a forearm may sink in as its radius goes from `slim` to a cartoon's `thick`."""
    slim: float = 0.042
    thick: float = 0.06
    socket_depth: float = 0.02
    """How far an upper arm or a leg may sink into skin that it wholly carries."""
    in_socket: float = 0.03
    elbow_fold: float = 0.005
    """How far a forearm may sink into its own upper arm, by the square of probes from the wrist."""
    under_skirt: float = 3.0
    """How far a leg may go into what is worn, as a multiple of its height over the flesh."""
    widest_spread: float = 0.13
    spread_depth: float = -0.002
    """Feet are set out by up to this share of a leg, until stout legs press only so far."""
    # Hands and fingers.
    hand_clearance_weight: float = 30.0
    hand_margin: float = 0.006
    hand_spacing: float = 0.012
    """How far apart the parts of a body's two hands are kept that do not touch in the source."""
    own_hands_weight: float = 12.0
    own_hands_facing_weight: float = 16.0
    tips_touch: float = 0.015
    tips_apart: float = 0.2
    """In hand lengths: fingertips this close touch, and this far apart do not matter."""
    tips_range: float = 0.05
    """Two hands' fingertips are looked at from this gap between the hands."""
    finger_delta: float = 0.002
    fingertip_weight: float = 300.0
    wrap_weight: float = 3.0
    """Of fingers closing onto a surface that they touch in the source."""
    free_hand_weight: float = 0.004
    """Of a hand keeping its facing in the world when its arm is moved, as a person's does."""
    # Free hands: those whose fingers were not captured. Angles are in radians.
    finger_noise: float = 0.03
    finger_ease: float = 0.45
    """Fingers that move more than the first, or are further from at ease, were captured."""
    palm_facing: float = 0.5
    edge_facing: float = -0.1
    """Cosines from a palm to a skin that it touches, at which it is laid on it and is not."""
    taking_arm: float = 0.55
    """Added to that cosine on a partner's arm."""
    stuck: float = 0.75
    glancing: float = 0.3
    """Cosines at which a buried hand points straight into a skin, and along it."""
    backing_out: float = 2.5
    """How far the side that it then comes out on leans to its back."""
    palm_reach: float = 0.5
    drape_reach: float = 0.6
    """In hand lengths: a surface this far off no longer draws a palm, or a finger."""
    palm_down_weight: float = 15.0
    palm_tilt_weight: float = 0.15
    palm_tilt_delta: float = 0.3
    most_tilt: float = 1.9
    """A palm that is turned further than this from a skin is not turned to it."""
    drape_s: float = 0.07
    drape_weight: float = 12.0
    thumb_drape_weight: float = 6.0
    drape_delta: float = 0.004
    under_finger: float = 0.4
    """The cosine from a finger's pad to a surface at which that draws it fully."""
    shape_weight: float = 1.5
    """Of draping fingers keeping to their shape, against the copied pose's hold on them."""
    spread_gain: float = 4.0
    tendon_weight: float = 0.02
    arch_weight: float = 0.004
    neighbour_weight: float = 0.006
    """Of a finger's last two joints bending together, its first two, and two fingers."""
    last_per_middle: float = 0.6
    most_extension: float = 0.1
    # Grips.
    grip_s: float = 0.35
    """Hands that stay together this long hold each other."""
    grip_memory_s: float = 0.15
    """The time in which hands that have parted forget that they were together."""
    raised: float = 0.45
    hand_hanging: float = 0.9
    side_by_side: float = 0.65
    palm_to_palm: float = 0.5
    """Cosines: from fingers to up, and to down; between two hands that lie alike, and opposed."""
    doubt: float = 0.15
    """How far either side of such a cosine a frame speaks for both readings."""
    clasp_s: float = 0.2
    """The time that fingers take to close, and to let go."""
    grip_range: float = 0.07
    """From this gap, hands that are going to meet turn their palms."""
    shake_bias: float = 0.35
    """The sine of the angle by which two right hands must rise to each other to hook thumbs."""
    shake_crossing: float = 2.15
    wrestle_crossing: float = 1.4
    crossing_play: float = 0.05
    """The angle between the fingers of two right hands, or two left, and how far it may differ."""
    least_crossing: float = 1.3
    most_crossing: float = 2.3
    """The same between a left and a right."""
    most_deviation: float = 0.8
    """How far a wrist bends sideways to cross so."""
    most_wrench: float = 2.1
    """A grip that turns a hand further than this from the performer's starts to let go."""
    shake_along: float = 0.9
    grip_along: float = 0.2
    """Where palms meet, from their middles to their knuckles."""
    grip_edgeways: float = 1.5
    grip_squeeze: float = 0.9
    """The share of two palms' thickness that is left between their middles."""
    grip_weight: float = 60.0
    grip_facing_weight: float = 0.15
    arrived: float = 0.15
    not_arrived: float = 0.5
    """In hand lengths: the gaps between two palms at which fingers close, and stay open."""
    least_hook: float = 0.25
    """How far the outer joints of gripping fingers close, whatever they meet."""
    clasp_gain: float = 40.0
    """How many times more firmly fingers keep the shape of a grip."""
    # The ground.
    on_ground: float = 0.022
    off_ground: float = 0.06
    """Heights up to which a part of the performer surely rests on it, and from which not."""
    watched_height: float = 0.12
    raised_height: float = 0.3
    """A seat or knee, and a hand, that is higher than this on both bodies is left alone."""
    still: float = 0.04
    moving: float = 0.3
    creep: float = 0.0004
    """Speeds, a second, of a planted limb, of a swinging one, and of a planted one's goal."""
    settle_s: float = 0.1
    noise_s: float = 0.025
    tremor_kept: float = 0.95
    pivot_depth: float = 0.008
    stance_weight: float = 4.0
    """How many times more firmly than the arms the stance is held, and its goals pull."""
    plant_weight: float = 5000.0
    plant_delta: float = 0.01
    most_level_weight: float = 1e9
    slipping_weight: float = 150.0
    """What that is in the draft that finds where crowded legs need their feet."""
    landing_travel: float = 0.01
    """A foot's place changes to suit over this much of its travel."""
    support_weight: float = 100.0
    balance_weight: float = 60.0
    # The set.
    set_reach: float = 0.3
    rest_reach: float = 0.08
    """From how far an arm, and a seat, back or knee, is drawn to it as the performer's is."""
    give: float = 0.002
    sole_give: float = 0.005
    """How far flesh, and a foot, may press into it."""
    set_delta: float = 0.005
    straightest_knee: float = 0.25
    seat_delta: float = 0.01
    lean_delta: float = 0.003
    seated_weight: float = 1200.0
    shuffling_weight: float = 60.0
    """Of seated hips keeping the planned height, and the planned place on the seat."""
    through: float = -0.3
    """The cosine between the ways out from a pierced limb's middle and from its skin."""
    # Terrain, in a stream.
    highest_step: float = 0.25
    steepest: float = 0.7
    """The cosine of the steepest slope that a foot lies on."""
    landing_s: float = 0.22
    """A foot lands ahead of the hips by so long of their travel."""
    swing_gain: float = 1.5
    step_ahead: float = 0.45
    """It has this many times the way from there yet to go, and looks no further ahead than this."""
    terrain_hold: float = 0.02
    """The share of the seated weight that keeps the hips level while a foot is lifted."""
    straight_leg: float = 0.985
    foot_level_s: float = 0.035
    body_level_s: float = 0.07
    # With a partner.
    partner_delta_scale: float = 3.0
    """A partner's size can put a touch much further off, so the deltas are this many times more."""
    partner_clearance_weight: float = 280.0
    partner_room: float = 0.004
    """Kept between two trunks, and their legs."""
    stretch: float = 0.95
    """Of an arm's length: further than this it looks strained."""
    meeting_weight: float = 80.0
    courtesy: float = 2.0
    """Two hands share the way to each other as this power of their arms' lengths."""
    handover: float = 0.1
    """Two hands that are held out may have something this wide between them."""
    held_out: float = 0.75
    hanging: float = 0.92
    """The cosines of an arm's angle from straight down."""
    # A limb that is directed, and not performed.
    reach_weight: float = 150.0
    reach_delta: float = 0.02
    turning_weight: float = 25.0
    """Of a hand facing its place."""
    pointing_share: float = 0.3
    """How much of that its fingers have, to point their way."""
    swivel_weight: float = 30.0
    """Of an elbow or a knee pointing its way, against the copied pose's hold on it."""
    directed_bend: float = 0.15
    """Radians that a directed knee or elbow keeps, since a straight one cannot begin to bend."""
    directed_slack: float = 0.92
    """The share of its hold on the copied pose that it loses."""
    directed_help: float = 0.5
    """How much an arm may ask of the rest of the body."""
    directed_iterations: float = 6.0
    directed_swing: float = 2.6
    directed_twist: float = 1.75
    """Radians: how far its upper arm may turn from the copy, and its hand twist on the forearm."""
    # Continuity.
    lag_s: float = 0.05
    """Without look-ahead, the time in which a correction that nothing holds fades."""
    inertia_s: float = 0.0
    """It then has inertia too, which rounds its starts and stops. Half of `lag_s` is critical."""
    live_rest_s: float = 0.0
    live_travel: float = 0.1
    """An arm's takes so long while the arm rests, or else about this much of its travel."""
    arm_smooth_s: float = 0.18
    leg_smooth_s: float = 0.08
    trunk_smooth_s: float = 0.35
    finger_smooth_s: float = 0.06
    """With look-ahead, the time over which a correction that nothing holds is smoothed."""
    rest_s: float = 3.0
    rest_travel: float = 0.05
    """It takes so long to change while an arm rests, or else about this much of its travel."""
    pause_s: float = 1.0
    paused: float = 0.025
    not_paused: float = 0.04
    """A hand that strays no further than the first, for that long, is seen to hold still."""
    paused_s: float = 5.0
    waking_s: float = 0.1
    guide_weight: float = 3.0
    final_trunk_weight: float = 10000.0
    final_leg_weight: float = 20.0
    """How firmly the last pass holds to the smoothed correction while it plants the feet."""
    # Iterating.
    drafts: float = 4.0
    first_clearance: float = 0.01
    """The share of the clearance weight that the first draft has."""
    draft_fps: float = 23.9
    """A draft takes every so many frames, to have from this many a second to twice as many."""
    iterations: float = 3.0
    cold_iterations: float = 30.0
    pass_through_iterations: float = 6.0
    """With nothing to start from, a limb first passes through the body to where its goal is."""
    tolerance: float = 0.003
    """Iteration stops once a step moves the body less than this."""
    flat: float = 0.006
    """This near to where it was measured, a surface is taken to be a plane."""
    idle_force: float = 0.002
    """A bound that is only so wrongly held, or left out, is not worth solving again for."""
    limit_weight: float = 300.0
    most_turn: float = 0.5
    """Radians in one step, within which the linear model is trusted."""


TUNING = np.dtype([(name, "f8") for name in Tuning._fields], align=True)
