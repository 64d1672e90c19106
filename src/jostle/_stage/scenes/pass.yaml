# The scenario of section 4.3.1 of Soccer Pucks. Who does what is the paper's. The places, the
# numbers and the high five are ours. Make Top stubborn, and he shoots.
version: 1
title: Pass
about: Top points at the goal. Bottom waves for the ball, and Top relents.
seed: 1
camera: {angle: 35, elevation: 17}

props:
  ball: football
  goal: {kind: goal, at: [4, 0], facing: [0, 0]}
  grass: {kind: goal_end, at: [4, 0], facing: [0, 0]}

cast:
  Top:
    body: builtin:average
    colours: {top: "#d6352f", trousers: "#f2efe8"}
    at: [-2.2, -1.6]              # x and z, in metres
    facing: goal
    has: ball
    personality: steady
    skill: {shoot: 0.3, pass: 0.95}
    likes: {Bottom: 0.8}
    goals: {goal: 1}
    script:
      - {do: dribble, to: [0.6, -3.0], facing: goal}
      - do: shoot
        at: goal
        confidence: 60
        achieves: goal
        if_cancelled: {do: pass, to: Bottom}

  Bottom:
    body: builtin:thin
    colours: {top: "#d6352f", trousers: "#f2efe8"}
    at: [-3.0, 1.2]
    facing: goal
    personality: steady
    skill: {shoot: 0.9}
    likes: {Top: 0.8}
    goals: {goal: 1}
    asks_for: pass
    script:
      - {do: run, to: [-0.4, 0.7], facing: Top}
      - do: shoot                 # it waits for the ball
        at: goal
        wind_up: 1.7
        achieves: goal
        if_succeeds: {do: high_five, with: Top}
