# A one-minute study to make your own, of built-in motions or of your own videos.
# Try it as it is: run `jostle study build`, then `jostle study serve`, in this folder.
# docs/studies.md explains every key.
version: 1
title: Rating short videos  # participants see it
seed: 1

consent: |
  You will watch a few short videos and answer a question about each. It takes about a minute.

  Taking part is voluntary, and you may stop at any time by closing this page.

factors:
  method: {levels: [direct, contact]}
  scene: {levels: [clap, belly_pat]}

# For your own videos, put these two lines in place of the five below:
#   make: video
#   file: videos/${scene}_${method}.mp4
stimuli:
  make: motion
  motion: builtin:$scene
  character: builtin:heavy
  method: $method
  seconds: 4

tasks:
  - name: rating
    questions:
      - name: natural
        type: likert
        prompt: How natural was the movement?
        points: 7
        labels: [Not at all, Completely]
