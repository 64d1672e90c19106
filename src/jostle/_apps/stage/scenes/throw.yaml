# The example of section 2.2 of 3Motion (Rodrigues and Martinho). Bob, Hanna, Steve and the order of
# their feelings are the paper's. The cans, the places and the numbers are ours.
version: 1
title: Throw
about: Bob winds up. Hanna is glad for him, and Steve fears a miss until the cans fall.
seed: 1

props:
  ball: ball
  cans: {kind: cans, at: [2.6, 0.6], facing: [0, 2]}

cast:
  Bob:
    body: builtin:average
    at: [-1.7, 0.3]               # x and z, in metres
    facing: cans
    has: ball
    personality: cheerful
    skill: {throw: 0.93}
    likes: {Hanna: 0.8, Steve: 0.6}
    goals: {cans down: 1}
    script:
      - {do: throw, at: cans, confidence: 70, achieves: cans down}

  Hanna:
    body: builtin:thin
    shape: {height_m: 1.66, shoulders: 0.82, head: 1.08, hands: 0.9, feet: 0.9}
    look: {top: "#e0568a", hair: "#3a2016", fringe: true, bob: true}
    at: [-0.2, -1.3]
    facing: Bob
    personality: cheerful
    likes: {Bob: 0.9}

  Steve:
    body: builtin:heavy
    look: {top: "#ecb73f"}
    at: [1.3, -1.4]
    facing: Bob
    personality: anxious
    likes: {Bob: 0.9}

actions:
  throw: {stroke: 1.4}            # a high lob, so that there is time to see what each feels
