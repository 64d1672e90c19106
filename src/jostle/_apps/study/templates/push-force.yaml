# How far may a reaction's force be from the push's? With contact, and with a 1 m gap.
# After Hoyet, McDonnell and O'Sullivan (2012), "Push it Real", section 5.2.
# 2 directions x 5 source levels x 5 target levels x 3 repetitions = 150 trials, as it prints.
# It also speaks of two reactions for each level, which that count has no room for. We make one.
#
# Values marked `published` are the paper's. All others, and all wording, are ours: edit them.
# Then run `jostle study build --draft` in this folder. docs/studies.md explains every key.
version: 1
title: Judging pushes  # participants see it
seed: 1

# Replace this with the text that your ethics board approved, and say how to reach you.
consent: |
  You will watch short animations and answer questions about them. It takes about 15 minutes.

  We store your answers and how long they took, but not your name. Taking part is voluntary, and
  you may stop at any time by closing this page.

instructions: |
  In each video, one person pushes another. Say whether the reaction suited the force of the push.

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
  contact:  # published: a group of 15 people for each
    between: true
    levels:
      edited: {contact: true}  # the hand is held on the target
      control: {contact: false}  # the motions are untouched, and 1 m apart
  direction:  # published
    levels:
      back: {direction: 0}
      front: {direction: 180}
  source_level: {levels: [1, 2, 3, 4, 5]}  # published: very light to very heavy
  target_level: {levels: [1, 2, 3, 4, 5]}  # published

# The paper's pushes were captured, and these are generated. To use your own takes, add lines such
# as `action: takes/push.fbx` and `reaction: takes/stumble.fbx`, with $factor in the names.
stimuli:
  make: push
  pusher: builtin:average  # or your own, such as characters/anna.glb
  target: builtin:thin
  level: $source_level
  reaction_level: $target_level
  hand: right  # published
  size: 1280x1024  # published
  fps: 60  # published
  background: white  # published
  floor: shadow
  angle: -135  # the hand shows. 0 faces the pusher; from the side, at -90, the bodies are smaller
  seconds: 4

tasks:
  - name: force
    blocks: [direction]  # published
    repetitions: 3  # published
    practice:
      - show: {source_level: 3, target_level: 3}
      - show: {source_level: 5, target_level: 1, direction: front}
    questions:
      - name: accepted
        type: yes_no
        prompt: Was the reaction appropriate to the force of the push?
        labels: [Appropriate, Inappropriate]  # published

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
  derived:  # published: trials are sorted by the size and the sign of the mismatch
    mismatch: {of: [target_level, source_level], take: size}
    reaction: {of: [target_level, source_level], take: sign, names: [under, matched, over]}
  tests:
    - kind: anova  # ours, to set the matched pushes beside the rest
      title: Acceptance by mismatch
      factors: [mismatch, contact]
    - kind: anova  # published, with Newman-Keuls
      title: Over- and under-reactions
      factors: [direction, reaction, mismatch]
      where: {reaction: [under, over]}
      each: contact
      expect: [mismatch, reaction]  # what jostle study power has to find
  model:  # for --write-model
    - {table: push.force, along: mismatch, where: {contact: edited}}

# For jostle study power. All of this is assumed, and none of it is a finding.
observers:
  spread: 0.4  # between people, in log odds
  effect_spread: 0.3  # how much each effect varies between people, as a share of it
  lapses: 0.03  # the share of answers given at random
  answers:
    - mean: 0.82
      shifts:  # in log odds, which come near to the paper's shares
        - {when: {mismatch: 1}, add: -0.9}
        - {when: {mismatch: 2}, add: -2.4}
        - {when: {mismatch: 3}, add: -3.4}
        - {when: {mismatch: 4}, add: -4.4}
        - {when: {reaction: over}, add: 0.5}
