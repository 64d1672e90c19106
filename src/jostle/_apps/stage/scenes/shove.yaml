# One squares up, a friend objects, and the other staggers. Make Rex obliging, and he relents.
version: 1
title: Shove
about: Rex squares up to Sam. Mia objects, but Rex is a hothead.
seed: 1

cast:
  Rex:
    body: builtin:heavy
    wrinkles: true
    at: [-2.7, 0.2]               # x and z, in metres
    facing: Sam
    personality: hothead
    likes: {Mia: 0.9, Sam: -0.7}
    goals: {fight: 0.55}
    script:
      - {do: shove, at: Sam, level: 4, confidence: 82, achieves: fight}

  Sam:
    body: builtin:thin
    look: {top: "#eceae4", trousers: "#8fa9c9"}
    wrinkles: true
    at: [0.3, 0.2]
    facing: [-1, 2]
    personality: steady
    likes: {Rex: -0.3, Mia: 0.5}

  Mia:
    body: builtin:average
    shape: {height_m: 1.65, shoulders: 0.82, girth: 0.88, head: 1.08, hands: 0.9, feet: 0.9}
    look: {top: "#7d62ad", hair: "#c9863a", fringe: true, bob: true}
    at: [-2.2, -1.0]
    facing: Sam
    personality: steady
    likes: {Rex: 0.6, Sam: 0.6}
    goals: {fight: -0.9}
