# The scenario of section 4.3.1 of Soccer Pucks. Who does what is the paper's. The places, the
# numbers and the high five are ours. Make Top stubborn, and he shoots.
version: 1
title: Pass
about: Top points at the goal. Bottom waves for the ball, and Top relents.
seed: 1
camera: {angle: 0, elevation: 13}

props:
  ball: football
  goal: {kind: goal, at: [0, -3.2], facing: [0, 0], size: [2.4, 1.6, 0.9]}
  grass: {kind: goal_end, at: [0, -3.2], facing: [0, 0]}

cast:
  Top:
    body: builtin:average
    look: {top: "#d6352f", trousers: "#f2efe8"}
    at: [-1.5, -0.2]              # x and z, in metres
    facing: goal
    has: ball
    personality: steady
    skill: {shoot: 0.5, pass: 0.95}
    likes: {Bottom: 0.8}
    goals: {goal: 1}
    script:
      - {do: dribble, to: [-3.0, -2.2], facing: goal}
      - do: shoot
        at: goal
        confidence: 60
        achieves: goal
        if_cancelled: {do: pass, to: Bottom}

  Bottom:
    body: builtin:thin
    look: {top: "#d6352f", trousers: "#f2efe8"}
    at: [2.3, 1.4]
    facing: goal
    personality: steady
    skill: {shoot: 0.9}
    likes: {Top: 0.8}
    goals: {goal: 1}
    asks_for: pass
    script:
      - {do: walk, to: [1.7, -0.3], facing: Top}
      - do: shoot                 # it waits for the ball
        at: goal
        wind_up: 1.5
        achieves: goal
        if_succeeds: {do: high_five, with: Top}

actions:
  shoot: {follow_through: 2.2}
  pass: {signal: none, wind_up: 1.6}  # a second point would be taken for the first
