# Wrinkles for jostle. Edit this file and pass it back with --spec.
# A region's control curve runs along the bone of its joint, and folds form across it.
#   around_deg    round the bone in the T-pose: 0 front, 90 left (top, on an arm), 180 back
#   offset_m      from the joint to the middle of the curve: down a limb, up the trunk
#   length_m      of the curve; width_m is across it, and wavelength_m from fold to fold
#   spread        where folds rise first: even, start, end, both or middle
#   height        1 keeps the curve's length; less is tighter cloth
#   tilt_deg, fan, bow    slant the folds, spread them at the sides, curve them
#   irregularity  0 gives plain waves; another seed gives other folds
version: 1
cloth: []
skin: []
regions:

- name: belly
  joint: spine
  length_m: 0.27
  width_m: 0.366
  wavelength_m: 0.058
  around_deg: 0.0
  offset_m: 0.05
  spread: even
  height: 0.7
  tilt_deg: 0.0
  fan: 0.15
  bow: 0.1
  irregularity: 1.0
  seed: 5

- name: left_waist
  joint: spine
  length_m: 0.22
  width_m: 0.2631
  wavelength_m: 0.058
  around_deg: 111.0
  offset_m: 0.05
  spread: even
  height: 0.65
  tilt_deg: 0.0
  fan: 0.4
  bow: 0.0
  irregularity: 1.0
  seed: 8

- name: right_waist
  joint: spine
  length_m: 0.22
  width_m: 0.2631
  wavelength_m: 0.058
  around_deg: 249.0
  offset_m: 0.05
  spread: even
  height: 0.65
  tilt_deg: 0.0
  fan: 0.4
  bow: 0.0
  irregularity: 1.0
  seed: 18

- name: left_hip
  joint: leftUpperLeg
  length_m: 0.2036
  width_m: 0.2359
  wavelength_m: 0.0509
  around_deg: 25.0
  offset_m: 0.0764
  spread: even
  height: 0.5
  tilt_deg: -18.0
  fan: 0.2
  bow: 0.0
  irregularity: 1.0
  seed: 4

- name: right_hip
  joint: rightUpperLeg
  length_m: 0.2036
  width_m: 0.2359
  wavelength_m: 0.0509
  around_deg: 335.0
  offset_m: 0.0764
  spread: even
  height: 0.5
  tilt_deg: 18.0
  fan: 0.2
  bow: 0.0
  irregularity: 1.0
  seed: 14

- name: left_knee_back
  joint: leftLowerLeg
  length_m: 0.2952
  width_m: 0.3689
  wavelength_m: 0.0489
  around_deg: 180.0
  offset_m: 0.0
  spread: even
  height: 0.55
  tilt_deg: 0.0
  fan: 0.45
  bow: 0.0
  irregularity: 1.0
  seed: 7

- name: right_knee_back
  joint: rightLowerLeg
  length_m: 0.2952
  width_m: 0.3689
  wavelength_m: 0.0489
  around_deg: 180.0
  offset_m: 0.0
  spread: even
  height: 0.55
  tilt_deg: 0.0
  fan: 0.45
  bow: 0.0
  irregularity: 1.0
  seed: 0

- name: left_knee_front
  joint: leftLowerLeg
  length_m: 0.3869
  width_m: 0.2225
  wavelength_m: 0.0611
  around_deg: 0.0
  offset_m: 0.0
  spread: both
  height: 0.25
  tilt_deg: 0.0
  fan: -0.35
  bow: 0.0
  irregularity: 1.0
  seed: 2

- name: right_knee_front
  joint: rightLowerLeg
  length_m: 0.3869
  width_m: 0.2225
  wavelength_m: 0.0611
  around_deg: 0.0
  offset_m: 0.0
  spread: both
  height: 0.25
  tilt_deg: 0.0
  fan: -0.35
  bow: 0.0
  irregularity: 1.0
  seed: 12
