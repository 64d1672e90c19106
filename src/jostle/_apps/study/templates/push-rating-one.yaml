# How hard is a push? Only the pusher or only the target is shown.
# After Hoyet, McDonnell and O'Sullivan (2012), "Push it Real", section 4.2.
# The paper prints 60 trials a block, but its factors give 5 levels x 3 takes x 3 repetitions = 45.
# We follow the factors, so the 4 blocks have 180 trials. It had 14 people.
#
# Values marked `published` are the paper's. All others, and all wording, are ours: edit them.
# Then run `jostle study build --draft` in this folder. docs/studies.md explains every key.
version: 1
title: Judging pushes  # participants see it
seed: 1

# Replace this with the text that your ethics board approved, and say how to reach you.
consent: |
  You will watch short animations and answer questions about them. It takes about 20 minutes.

  We store your answers and how long they took, but not your name. Taking part is voluntary, and
  you may stop at any time by closing this page.

instructions: |
  In each video, one person pushes another, but you can see only one of them. Say how hard the
  push was.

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
  role:  # published
    levels:
      source: {show: pusher}
      target: {show: target}
  direction:  # published
    levels:
      back: {direction: 0}
      front: {direction: 180}
  level: {levels: [1, 2, 3, 4, 5]}  # published: very light to very heavy
  take: {levels: [1, 2, 3]}  # published. Ours differ by 0.12 of a level, and by 6 degrees

# The paper's pushes were captured, and these are generated. To use your own takes, add lines such
# as `action: takes/push.fbx` and `reaction: takes/stumble.fbx`, with $factor in the names.
stimuli:
  make: push
  pusher: builtin:average  # or your own, such as characters/anna.glb
  target: builtin:thin
  level: $level
  take: $take
  hand: right  # published
  size: 1280x1024  # published
  fps: 60  # published
  background: white  # published
  floor: shadow
  angle: -135  # the hand shows. 0 faces the pusher; from the side, at -90, the bodies are smaller
  seconds: 4

tasks:
  - name: rating
    blocks: [role, direction]  # published: half begin with both of the source's blocks
    repetitions: 3  # published
    practice:
      # published: an example of a light push, from a direction that is not tested
      - show: {level: 2}
        set: {direction: 90, show: both}
        text: This is an example of a light push.
        ask: false
    questions:
      - name: force
        type: likert
        prompt: How hard was the push?
        points: 5  # published, with its two ends
        labels: [Very light, Very heavy]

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
  tests:
    - kind: anova  # published, with Newman-Keuls
      factors: [role, level, direction]
      expect: [level, role]  # what jostle study power has to find

# For jostle study power. All of this is assumed, and none of it is a finding.
observers:
  noise: 0.2  # of one rating, as a share of the scale
  spread: 0.4  # between people, in units of that noise
  effect_spread: 0.3  # how much each effect varies between people, as a share of it
  lapses: 0.03  # the share of answers given at random
  answers:
    - mean: 3
      shifts:
        - {when: {level: 1}, add: -1.5}
        - {when: {level: 2}, add: -0.75}
        - {when: {level: 4}, add: 0.75}
        - {when: {level: 5}, add: 1.5}
        - {when: {role: source, direction: front}, add: -0.3}
