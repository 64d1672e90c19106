"""How far joints move: what is published, and apart from it what we assume. All in degrees."""

PUBLISHED = {
    # International Scholarly Research Notices 2012, article 751768, table 8: "Standards for
    # evaluating range of motion of adults' joints". Where it gives a range, the upper end.
    "elbow_hyperextension": 15.0,
    "knee_hyperextension": 10.0,
    "wrist_flexion": 80.0,
    "wrist_extension": 70.0,
    "wrist_ulnar_deviation": 30.0,
    "wrist_radial_deviation": 20.0,
    "forearm_pronation": 90.0,
    "forearm_supination": 80.0,
    "hip_abduction": 45.0,
    "hip_adduction": 30.0,
    "ankle_dorsiflexion": 20.0,
    "ankle_plantar_flexion": 50.0,
    "neck_side_bend": 45.0,
    "spine_side_bend": 35.0,
    # "Normal Ranges of Joint Motion", after Kurz: yoga-age.com/articles/stretching/joint.html.
    "neck_flexion": 90.0,
    "neck_extension": 55.0,
    "neck_rotation": 70.0,
    "spine_flexion": 75.0,
    "spine_extension": 30.0,
    "elbow_flexion": 150.0,
    "hip_flexion": 130.0,
    "hip_extension": 30.0,
    "hip_rotation": 45.0,
}
"""Clinical ranges of an ordinary adult, one movement at a time."""

MARGIN = 40.0
"""Our assumption of what to add: for load, training and style, and for a rig's own neutral pose."""
OTHER_MARGINS = {
    # The eye is quick to see a hinge bend backwards.
    "elbow_hyperextension": 10.0,
    "knee_hyperextension": 10.0,
    # The published ankle bears no weight, and a crouch bends it much further.
    "ankle_dorsiflexion": 55.0,
    # Rigs and animators share an arm's roll among its bones as they please.
    "forearm_pronation": 60.0,
    "forearm_supination": 60.0,
}

ASSUMED = {
    "elbow_side_bend": 75.0,
    "knee_flexion": 175.0,
    "knee_side_bend": 45.0,
    "knee_rotation": 70.0,
    "ankle_side_bend": 65.0,
    "ankle_rotation": 70.0,
    "shoulder_rotation": 140.0,
    "spine_rotation": 90.0,
}
"""Our own limits, with no margin to add, for movements that neither table has."""

DEFAULTS = {
    **{name: degrees + OTHER_MARGINS.get(name, MARGIN) for name, degrees in PUBLISHED.items()},
    **ASSUMED,
}
