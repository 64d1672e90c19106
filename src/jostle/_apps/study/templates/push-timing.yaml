# How early or late may a reaction to a push be? With contact, and with a 1 m gap.
# After Hoyet, McDonnell and O'Sullivan (2012), "Push it Real", section 5.1.
# The paper prints 96 movies for 2 directions x 3 levels x 2 reactions x 8 offsets x 3 repetitions.
# That is 96 without the repetitions. We follow the factors: 96 videos a group, in 288 trials.
# Its "2AFC" is a yes/no question about one video.
#
# Values marked `published` are the paper's. All others, and all wording, are ours: edit them.
# Then run `jostle study build --draft` in this folder. docs/studies.md explains every key.
version: 1
title: Judging pushes  # participants see it
seed: 1

# Replace this with the text that your ethics board approved, and say how to reach you.
consent: |
  You will watch short animations and answer questions about them. It takes about 30 minutes.

  We store your answers and how long they took, but not your name. Taking part is voluntary, and
  you may stop at any time by closing this page.

instructions: |
  In each video, one person pushes another. Say whether the timing of the reaction was correct.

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
  level: {levels: [1, 3, 5]}  # published: very light, medium and very heavy
  reaction:  # published
    levels:
      early: {delay_ms: -$offset}
      late: {delay_ms: $offset}
  offset: {levels: [0, 50, 100, 150, 200, 250, 350, 450], unit: ms}  # published

# The paper's pushes were captured, and these are generated. To use your own takes, add lines such
# as `action: takes/push.fbx` and `reaction: takes/stumble.fbx`, with $factor in the names.
stimuli:
  make: push
  pusher: builtin:average  # or your own, such as characters/anna.glb
  target: builtin:thin
  level: $level
  hand: right  # published
  size: 1280x1024  # published
  fps: 60  # published
  background: white  # published
  floor: shadow
  angle: -135  # the hand shows. 0 faces the pusher; from the side, at -90, the bodies are smaller
  seconds: 4

tasks:
  - name: timing
    blocks: [reaction, direction]  # published. The paper drew their order at random; we balance it
    repetitions: 3  # published
    practice:
      - show: {level: 3, offset: 0}
      - show: {level: 3, offset: 450, reaction: late, direction: front}
    questions:
      - name: accepted
        type: yes_no
        prompt: Was the timing correct?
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
  tests:
    - kind: psychometric  # published: a logistic curve for each level
      title: Timing thresholds
      factors: [offset, level]
      each: contact
      precision: 25  # jostle study power has to fix each threshold to within this many ms
    - kind: anova  # published, with Newman-Keuls
      title: Acceptance
      factors: [direction, level, reaction, offset]
      each: contact
      expect: [offset, level]  # and it has to find these
  model:  # for --write-model
    - {table: push.timing, along: offset, without_contact: {contact: control}}

# For jostle study power. All of this is assumed, and none of it is a finding.
observers:
  spread: 0.4  # between people, in log odds
  effect_spread: 0.3  # how much each effect varies between people, as a share of it
  lapses: 0.03  # the share of answers given at random
  answers:
    - curve: {along: offset, half: 150, width: 100}  # as the paper's threshold; the width is ours
      shifts:
        - {when: {contact: control}, half: 50}
        - {when: {level: 1}, half: 30}
        - {when: {level: 5}, half: -30}
