# Limits for jostle check. Whatever is left out has the value shown here.
# A level is error, warning or off; only an error fails the check.
# Percentages are of the body's height, but accepted_percent is of viewers.
# A fault shorter than duration_s passes.
version: 1

not_body: []  # meshes or materials to leave out, such as [Cape, 'Hair*']
floor_m: null  # null is 0 under a skinned character, and found under a bare skeleton

rules:
  arm_in_body:  # A hand or forearm inside the torso, the head or a leg.
    level: error
    depth_percent: 1.5
    duration_s: 0.05
  arm_in_arm:  # A hand or forearm through the other forearm.
    level: error
    depth_percent: 1.0
    duration_s: 0.1
  leg_in_leg:  # One leg inside the other.
    level: error
    depth_percent: 1.5
    duration_s: 0.05
  in_partner:  # In a scene, any part inside another character's torso, head or legs.
    level: error
    depth_percent: 1.5
    duration_s: 0.05
  touch_lost:  # A hand that misses what it touches in the source.
    level: error
    gap_percent: 1.5
    duration_s: 0.1
  touch_moved:  # A touch that lands on the same part as in the source, but elsewhere.
    level: error
    distance_percent: 8.0
    duration_s: 0.3
  foot_slide:  # A planted foot that moves over the floor.
    level: error
    distance_percent: 2.5
  foot_floating:  # A foot that stands above the floor.
    level: error
    height_percent: 1.5
  foot_sunken:  # A foot under the floor.
    level: error
    depth_percent: 1.5
    duration_s: 0.1
  body_sunken:  # Any other part under the floor.
    level: error
    depth_percent: 3.0
    duration_s: 0.1
  pop:  # A jump from one frame to the next that the motion around it does not lead to.
    level: error
    angle_deg: 12.0
    distance_percent: 2.0
  jitter:  # A lasting shake, faster than a performer moves.
    level: error
    amplitude_percent: 0.25
    duration_s: 0.25
  push_timing:  # In a scene, a reaction so early or late that fewer viewers accept it.
    level: error
    accepted_percent: 50.0
  push_force:  # In a scene, a reaction so much harder or softer than its push that fewer accept it.
    level: error
    accepted_percent: 65.0
  push_angle:  # In a scene, a reaction so far off the line of its push that fewer accept it.
    level: error
    accepted_percent: 65.0
  joint_limit:  # A joint bent or twisted further than a body can.
    level: error
    duration_s: 0.05
    ranges_deg:
      ankle_dorsiflexion: 75  # published 20, and our margin
      ankle_plantar_flexion: 90  # published 50, and our margin
      ankle_rotation: 70  # assumed
      ankle_side_bend: 65  # assumed
      elbow_flexion: 190  # published 150, and our margin
      elbow_hyperextension: 25  # published 15, and our margin
      elbow_side_bend: 75  # assumed
      forearm_pronation: 150  # published 90, and our margin
      forearm_supination: 140  # published 80, and our margin
      hip_abduction: 85  # published 45, and our margin
      hip_adduction: 70  # published 30, and our margin
      hip_extension: 70  # published 30, and our margin
      hip_flexion: 170  # published 130, and our margin
      hip_rotation: 85  # published 45, and our margin
      knee_flexion: 175  # assumed
      knee_hyperextension: 20  # published 10, and our margin
      knee_rotation: 70  # assumed
      knee_side_bend: 45  # assumed
      neck_extension: 95  # published 55, and our margin
      neck_flexion: 130  # published 90, and our margin
      neck_rotation: 110  # published 70, and our margin
      neck_side_bend: 85  # published 45, and our margin
      shoulder_rotation: 140  # assumed
      spine_extension: 70  # published 30, and our margin
      spine_flexion: 115  # published 75, and our margin
      spine_rotation: 90  # assumed
      spine_side_bend: 75  # published 35, and our margin
      wrist_extension: 110  # published 70, and our margin
      wrist_flexion: 120  # published 80, and our margin
      wrist_radial_deviation: 60  # published 20, and our margin
      wrist_ulnar_deviation: 70  # published 30, and our margin

# Other settings for some clips, by name or pattern. Later entries win.
# clips:
#   'Moonwalk*':
#     rules:
#       foot_slide: off
