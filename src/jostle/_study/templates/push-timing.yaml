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

debrief: Thank you. Your answers have been saved.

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
  angle: -65  # 0 faces the pusher, and -90 is its right side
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
