# How far may a reaction veer from the direction of the push?
# After Hoyet, McDonnell and O'Sullivan (2012), "Push it Real", section 5.3.
# 4 pushes x 7 signed distortions x 2 views x 3 repetitions = 168 trials. The paper prints 168, and
# leaves the distortions out of its product. It had one group, of 15 people.
#
# Values marked `published` are the paper's. All others, and all wording, are ours: edit them.
# Then run `jostle study build --draft` in this folder. docs/studies.md explains every key.
version: 1
title: Judging pushes  # participants see it
seed: 1

# Replace this with the text that your ethics board approved, and say how to reach you.
consent: |
  You will watch short animations and answer questions about them. It takes about 17 minutes.

  We store your answers and how long they took, but not your name. Taking part is voluntary, and
  you may stop at any time by closing this page.

instructions: |
  In each video, one person pushes another. Say whether what happens looks correct.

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
  # The paper ran this experiment with contact only. For a 1 m control group as in its other two,
  # uncomment the last level.
  contact:
    between: true
    levels:
      edited: {contact: true}  # published
      # control: {contact: false}
  push: {levels: [0, 22, 45, 67], unit: degrees}  # published: from the centre of the back
  # Published sizes. Positive is outwards, away from the pusher's body. As in the paper, a push on
  # the target's right side veers outwards, and one on its left side veers inwards.
  distortion:
    unit: degrees
    levels:
      -67: {veer: 67, direction: -$push}
      -45: {veer: 45, direction: -$push}
      -22: {veer: 22, direction: -$push}
      0: {veer: 0, direction: $push}
      22: {veer: -22, direction: $push}
      45: {veer: -45, direction: $push}
      67: {veer: -67, direction: $push}
  view:  # published: one from either side of the pusher. The angles are ours
    levels:
      left: {angle: 125}
      right: {angle: -125}

# The paper's pushes were captured, and these are generated. To use your own takes, add lines such
# as `action: takes/push.fbx` and `reaction: takes/stumble.fbx`, with $factor in the names.
stimuli:
  make: push
  pusher: builtin:average  # or your own, such as characters/anna.glb
  target: builtin:thin
  level: 3  # published: medium
  hand: right  # published
  size: 1280x1024  # published
  fps: 60  # published
  background: white  # published
  floor: shadow
  elevation: 22
  seconds: 4

tasks:
  - name: angle
    repetitions: 3  # published
    # No practice: the paper did not tell people what is correct.
    questions:
      - name: accepted
        type: yes_no
        prompt: Was the interaction correct?
        labels: [Correct, Incorrect]  # published

# Spread through the session. The paper reports none.
attention:
  - name: check_number
    type: likert
    prompt: To show that you are paying attention, choose 2.
    correct: 2
  - name: check_word
    type: choice
    prompt: To show that you are paying attention, choose Window.
    options: [Door, Window, Roof, Wall]
    correct: Window

# For jostle study analyse. Questions that no test names get a suitable one.
analysis:
  exclude: {incomplete: true, failed_checks_over: 0, dropped_frames_over: 0.1}  # ours
  derived:
    size: {of: distortion, take: size}
    rotation: {of: distortion, take: sign, names: [inwards, none, outwards]}
  tests:
    - kind: anova  # published, with Newman-Keuls, from the least forgiving view
      title: Acceptance by distortion
      factors: [push, size]
      lowest_of: view
      each: contact
      expect: size  # what jostle study power has to find
    - kind: anova  # published. No distortion has no rotation, so it is left out here
      title: Inwards and outwards
      factors: [push, rotation, size]
      where: {rotation: [inwards, outwards]}
      lowest_of: view
      each: contact
      expect: rotation
    - kind: anova  # published: whether the view matters
      title: Both views
      factors: [view, push, rotation, size]
      where: {rotation: [inwards, outwards]}
      each: contact
  model:  # for --write-model. It takes both views, since the lower of two means is biased
    - {table: push.angle, along: size, where: {contact: edited}}

# For jostle study power. All of this is assumed, and none of it is a finding.
observers:
  spread: 0.4  # between people, in log odds
  effect_spread: 0.3  # how much each effect varies between people, as a share of it
  lapses: 0.03  # the share of answers given at random
  answers:
    - mean: 0.83
      shifts:  # in log odds, which come near to the paper's shares
        - {when: {size: 22}, add: -0.8}
        - {when: {size: 45}, add: -1.3}
        - {when: {size: 67}, add: -2.1}
        - {when: {rotation: outwards}, add: 0.3}
