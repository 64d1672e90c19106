# Are teammates more believable when they signal and feel? Soccer Pucks' four conditions.
# After the Soccer Pucks study, sections 4.2 to 4.4. Everyone sees all four videos, then ranks them.
# The paper speaks of nine videos, but describes and analyses only these four, so we make four.
# It had eight orders of its questions, and here each participant has their own.
#
# Values marked `published` are the paper's. All others, and all wording, are ours: edit them.
# Then run `jostle study build --draft` in this folder. docs/studies.md explains every key.
version: 1
title: Watching a football game  # participants see it
seed: 1

# Replace this with the text that your ethics board approved, and say how to reach you.
consent: |
  You will watch short animations and answer questions about them. It takes about 10 minutes.

  We store your answers and how long they took, but not your name. Taking part is voluntary, and
  you may stop at any time by closing this page.

instructions: |
  You will watch four versions of a short play between two teammates: one nearer the top of the
  picture, and one nearer the bottom. After each, answer some questions about them.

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
    levels:
      anticipation: {condition: full}  # signals and emotions
      reaction: {condition: reaction}  # emotions alone
      none: {condition: none}
      random: {condition: random}  # animations that have nothing to do with the play

stimuli:
  make: pucks  # the paper's scene, of about 15 seconds
  camera: follow  # it goes by the play, which is the same in all four
  size: 1280x720
  fps: 30

tasks:
  - name: believability
    start: click
    replay: true
    shuffle_questions: true
    questions:
      # The six published statements, in our own words.
      - name: intentions
        type: likert
        prompt: I could easily tell what the players meant to do.
        labels: &agreement [Strongly disagree, Strongly agree]  # published, on 5 points
      - name: awareness
        type: likert
        prompt: The players noticed what went on around them.
        labels: *agreement
      - name: focus
        type: likert
        prompt: I could easily tell what each player was attending to.
        labels: *agreement
      - name: communication
        type: likert
        prompt: The players exchanged messages with one another.
        labels: *agreement
      - name: emotions
        type: likert
        prompt: I could easily tell how the players felt.
        labels: *agreement
      - name: personality
        type: likert
        prompt: Each player had a character of its own that came across.
        labels: *agreement
      # The two published questions on intent, in our own words.
      - name: top_intent
        type: choice
        prompt: Why did the top player pass the ball?
        options: [Its teammate wanted the pass, It wanted to pass, The video does not show]
      - name: bottom_intent
        type: choice
        prompt: Did the bottom player mean to get the ball?
        options: [It did, It did not, The video does not show]
      # The paper asks only how clear the emotions were. This asks which one was seen.
      - name: emotion_seen
        type: choice
        prompt: How did the player who scored feel at the end?
        options: [Joyful, Frustrated, Angry, The video does not show]

  - name: ranking  # published, with the two open questions
    instructions: Now you will see the four videos together.
    compare: condition
    start: click
    replay: true
    questions:
      - name: lifelike
        type: ranking
        prompt: Put the videos in order, from the most lifelike players to the most robotic.
      - {name: reason, type: text, prompt: "Briefly, why did you choose that order?"}
      - name: suggestion
        type: text
        prompt: What would make your favourite better?
        required: false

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
    - kind: ranks  # published: Shapiro-Wilk, Friedman, Wilcoxon and Cronbach's alpha
      title: Believability
      questions: [intentions, awareness, focus, communication, emotions, personality]
      factors: condition
      # What jostle study power has to find:
      expect: [anticipation > reaction, anticipation > random]
    - {kind: ranks, title: Order of preference, questions: lifelike, factors: condition}

# For jostle study power. All of this is assumed, and none of it is a finding.
observers:
  noise: 0.22  # of one rating, as a share of the scale
  spread: 0.4  # between people, in units of that noise
  effect_spread: 0.3  # how much each effect varies between people, as a share of it
  lapses: 0.03  # the share of answers given at random
  answers:
    - questions: [intentions, awareness, focus, communication, emotions, personality]
      mean: 2.8
      shifts:
        - {when: {condition: anticipation}, add: 1.0}
        - {when: {condition: reaction}, add: 0.45}
        - {when: {condition: random}, add: 0.1}
    - questions: lifelike
      shifts:  # in log odds, as are those below
        - {when: {condition: anticipation}, add: 2.0}
        - {when: {condition: reaction}, add: 0.6}
    - questions: top_intent
      shifts:
        - {when: {condition: anticipation}, option: Its teammate wanted the pass, add: 2.5}
        - {option: It wanted to pass, add: 0.7}
    - questions: bottom_intent
      shifts:
        - {when: {condition: anticipation}, option: It did, add: 2.0}
        - {option: It did, add: 1.0}
    - questions: emotion_seen
      shifts:
        - {when: {condition: [anticipation, reaction]}, option: Joyful, add: 3.0}
        - {when: {condition: none}, option: The video does not show, add: 2.0}
