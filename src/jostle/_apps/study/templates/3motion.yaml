# Are characters more believable when they show intent in time? 3Motion's three conditions.
# After Rodrigues and Martinho, "Towards Believable Interactions between Synthetic Characters",
# section 3. Each of its 52 people saw one of three videos. It names the dimensions that it asked
# about, but prints no statements and no scale.
#
# Values marked `published` are the paper's. All others, and all wording, are ours: edit them.
# Then run `jostle study build --draft` in this folder. docs/studies.md explains every key.
version: 1
title: Watching characters  # participants see it
seed: 1

# Replace this with the text that your ethics board approved, and say how to reach you.
consent: |
  You will watch short animations and answer questions about them. It takes about 4 minutes.

  We store your answers and how long they took, but not your name. Taking part is voluntary, and
  you may stop at any time by closing this page.

instructions: |
  You will watch one short scene, as often as you like. Then say how far you agree with some
  statements about the characters.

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
  condition:  # published
    between: true
    levels:
      classic: {condition: classic}  # actions have no stages
      3motion: {condition: full}  # intent and emotion are shown in time
      misguided: {condition: misguided}  # as much is shown, at the wrong times

stimuli:
  make: stage
  scene: builtin:throw  # the example in the paper's section 2.2; or a scene file of your own
  # bodies: Bob=characters/bob.glb, Hanna=characters/hanna.glb
  size: 1280x720
  fps: 30

tasks:
  - name: believability
    start: click
    replay: true
    shuffle_questions: true
    questions:  # one for each published dimension
      - name: awareness
        type: likert
        prompt: The characters noticed what went on around them.
        labels: &agreement [Strongly disagree, Strongly agree]
      - name: understandability
        type: likert
        prompt: I could tell why the characters acted as they did.
        labels: *agreement
      - name: predictability
        type: likert
        prompt: I could foresee what the characters would do.
        labels: *agreement
      - name: coherence
        type: likert
        prompt: What the characters did made sense as a whole.
        labels: *agreement
      - name: experience
        type: likert
        prompt: What happened changed how the characters behaved.
        labels: *agreement
      - name: sociability
        type: likert
        prompt: The characters behaved as people do in company.
        labels: *agreement
      - name: perception
        type: likert
        prompt: The characters noticed what each other meant to do.
        labels: *agreement
      - name: interaction
        type: likert
        prompt: The characters responded to each other.
        labels: *agreement

closing:
  - {name: story, type: text, prompt: "In a sentence or two, what happened?", required: false}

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
    - kind: ranks  # the paper names no test. These are Kruskal-Wallis, then Mann-Whitney
      title: Believability
      questions:
        [awareness, understandability, predictability, coherence, experience, sociability,
         perception, interaction]
      factors: condition
      expect: [3motion > classic, 3motion > misguided]  # what jostle study power has to find

# For jostle study power. All of this is assumed, and none of it is a finding.
observers:
  noise: 0.2  # of one rating, as a share of the scale
  spread: 0.4  # between people, in units of that noise
  effect_spread: 0.3  # how much each effect varies between people, as a share of it
  lapses: 0.03  # the share of answers given at random
  answers:
    - mean: 3
      shifts:
        - {when: {condition: 3motion}, add: 0.7}
