# A small study of your own videos. Put them in videos/, named as `file` says, then run
#   jostle study build .
#   jostle study serve .
version: 1
title: Rating short videos
seed: 1

consent: |
  You will watch a few short videos and answer a question about each. It takes about a minute.

  Taking part is voluntary, and you may stop at any time by closing this page.

factors:
  version: {levels: [before, after]}
  scene: {levels: [one, two]}

stimuli:
  make: video
  file: videos/${scene}_${version}.mp4

tasks:
  - name: rating
    questions:
      - name: natural
        type: likert
        prompt: How natural was the movement?
        points: 7
        labels: [Not at all, Completely]
