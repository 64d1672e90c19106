# Is contact retargeting preferred to rotation copy? Both are shown beside the source.
# After a study of real-time retargeting that keeps self-contacts, section 4. It had 20 people.
# It gives no count of trials, and no scale. Its source was a recording of the performer, and ours
# is drawn. To show a recording, change the reference's `set` to {make: video, file: ...}.
#
# Values marked `published` are the paper's. All others, and all wording, are ours: edit them.
# Then run `jostle study build --draft` in this folder. docs/studies.md explains every key.
version: 1
title: Comparing animations  # participants see it
seed: 1

# Replace this with the text that your ethics board approved, and say how to reach you.
consent: |
  You will watch short animations and answer questions about them. It takes about 10 minutes.

  We store your answers and how long they took, but not your name. Taking part is voluntary, and
  you may stop at any time by closing this page.

instructions: |
  On the left is a person's movement. Beside it are two animations of another character, who should
  make the same movement. Rate each of the two.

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
  method:  # published: placed at random, and unlabelled
    levels:
      copy: {method: direct}
      contact: {method: contact}
  # Published: self-contacts, meaningful poses and the ground. The motions themselves are ours.
  movement:
    levels:
      clap: {motion: "builtin:clap", angle: 15}  # or your own, such as takes/wave.bvh
      belly pat: {motion: "builtin:belly_pat", angle: 40}
      hands on hips: {motion: "builtin:hands_on_hips", angle: 15}
      arms crossed: {motion: "builtin:arms_crossed", angle: 20}
      facepalm: {motion: "builtin:facepalm", angle: -35}
      kneel: {motion: "builtin:kneel", angle: 50}
  avatar:  # published: shapes that are more and less like the performer's. The bodies are ours
    levels:
      thin: {character: "builtin:thin"}  # or your own, such as characters/anna.glb
      heavy: {character: "builtin:heavy"}
      cartoon: {character: "builtin:cartoon"}

stimuli:
  make: motion
  framing: $movement $avatar  # the two methods share one camera
  size: 640x900
  fps: 30

tasks:
  - name: comparison
    compare: method
    reference:  # published
      label: Source
      set: {method: source, framing: $movement source}
    replay: true
    questions:
      - name: score
        type: slider
        prompt: How faithful is this animation to the source?
        labels: [Not at all, Completely]
      - name: preferred
        type: side_by_side
        prompt: Which of the two do you prefer?

closing:
  - {name: comments, type: text, prompt: "What did you go by?", required: false}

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
    - kind: t  # published: paired, then one-sided, with Cohen's d and box plots
      questions: score
      factors: method
      higher: contact
      each: [movement, avatar]
      expect: method  # what jostle study power has to find

# For jostle study power. All of this is assumed, and none of it is a finding.
observers:
  noise: 0.2  # of one rating, as a share of the scale
  spread: 0.4  # between people, in units of that noise
  effect_spread: 0.3  # how much each effect varies between people, as a share of it
  lapses: 0.03  # the share of answers given at random
  answers:
    - questions: score
      mean: 60
      shifts:
        - {when: {method: contact}, add: 5}
        - {when: {method: contact, avatar: [heavy, cartoon]}, add: 4}
        - {when: {method: contact, movement: kneel}, add: -7}
    - questions: preferred
      shifts:  # in log odds
        - {when: {method: contact}, add: 0.8}
        - {when: {method: contact, movement: kneel}, add: -0.8}
