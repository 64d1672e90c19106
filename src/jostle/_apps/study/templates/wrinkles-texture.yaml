# Do wrinkles add realism? By the colours of skin and cloth, and viewing angle.
# After a perceptual study of dynamic wrinkles on the clothes of game characters, section 5.
# 6 textures x 2 kinds of skinning x 6 views = 72 videos, each seen once. It had 30 people.
# It fixed the viewing distance with a chin rest, which a browser cannot do.
#
# Values marked `published` are the paper's. All others, and all wording, are ours: edit them.
# Then run `jostle study build --draft` in this folder. docs/studies.md explains every key.
version: 1
title: Judging animations  # participants see it
seed: 1

# Replace this with the text that your ethics board approved, and say how to reach you.
consent: |
  You will watch short animations and answer questions about them. It takes about 12 minutes.

  We store your answers and how long they took, but not your name. Taking part is voluntary, and
  you may stop at any time by closing this page.

instructions: |
  Start each video when you are ready, then say how realistic it was. Please stay at the same
  distance from the screen throughout.

# debrief: What the study was about, for its last page.

demographics:
  - {name: age, type: number, prompt: "How old are you?", min: 18, max: 120}
  - name: gender
    type: choice
    prompt: What is your gender?
    options: [Woman, Man, Another, Prefer not to say]
  - name: gaming
    type: choice
    prompt: How often do you play video games?
    options: [Never, Now and then, Every week, Every day]

# prolific:
#   completion_url: https://app.prolific.com/submissions/complete?cc=YOUR_CODE

factors:
  # Published: the six textures are three skins with two tops. The colours' values are ours.
  skin:
    levels:
      bright: {skin_colour: "#f0c8aa"}
      tanned: {skin_colour: "#b98057"}
      dark: {skin_colour: "#6e4530"}
  top:
    levels:
      white: {top_colour: "#f0f0f0"}
      black: {top_colour: "#161616"}
  wrinkles:  # published
    levels:
      without: {wrinkles: false}
      with: {wrinkles: true}
  # Published: six views, at 0 (twice), 45, -45, 90 and -90 degrees.
  angle: {levels: [0, 45, 90], unit: degrees}
  side:
    levels:
      left: {angle: $angle}
      right: {angle: -$angle}

stimuli:
  make: motion
  # character: characters/anna.glb  # your own. `cloth`, `top` and `skin` then name its meshes
  motion: builtin:sit_up  # published
  cloth: top  # published: nothing else folds
  camera: follow  # published, and at one distance in every video
  light: flat  # published
  background: matched  # published: a grey as bright as the character's textures
  floor: shadow
  seconds: 5  # published
  fps: 24  # published
  size: 1080x1080

tasks:
  - name: realism
    start: click  # published
    questions:
      - name: realism
        type: likert
        prompt: How realistic was the animation?
        points: 7  # published, with its two ends
        labels: [Not realistic, Highly realistic]

# Spread through the session. The paper reports none.
attention:
  - name: check_number
    type: likert
    prompt: To show that you are paying attention, choose 2.
    correct: 2

# For jostle study analyse. Questions that no test names get a suitable one.
analysis:
  exclude: {incomplete: true, failed_checks_over: 0, dropped_frames_over: 0.1}  # ours
  tests:
    # Published, with skin and top apart where the paper has six textures. Its F(1, 59) counts
    # each of 30 people twice; we average the two sides.
    - kind: anova
      factors: [skin, top, wrinkles, angle]
      expect: ["top:wrinkles", "wrinkles:angle"]  # what jostle study power has to find
    - kind: anova  # published
      title: White tops alone
      factors: [skin, wrinkles, angle]
      where: {top: white}
  model:  # for --write-model
    - {table: wrinkles.angle, along: angle, gain: {wrinkles: with}, where: {top: white}}

# For jostle study power. All of this is assumed, and none of it is a finding.
observers:
  noise: 0.18  # of one rating, as a share of the scale
  spread: 0.4  # between people, in units of that noise
  effect_spread: 0.3  # how much each effect varies between people, as a share of it
  lapses: 0.03  # the share of answers given at random
  answers:
    - mean: 3.6
      shifts:
        - {when: {wrinkles: with, top: white, angle: 45}, add: 0.6}
        - {when: {wrinkles: with, top: white, angle: 90}, add: 1.0}
        - {when: {wrinkles: with, top: white, skin: dark}, add: 0.25}
