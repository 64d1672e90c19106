# A theft behind a shopkeeper's back. The thief gives way because he fears her; make him a hothead,
# and he keeps the vase.
version: 1
title: Theft
about: Kit takes a vase behind Olga's back. Ned cries out, and Kit is too afraid of her to keep it.
seed: 1
camera: {angle: 0, elevation: 14}

props:
  shelves: {kind: shelves, at: [-2.6, -2.0]}   # x and z, in metres
  stock: {kind: shelves, at: [-0.9, -2.0]}
  counter: {kind: counter, at: [-0.5, 0.2], size: [0.9, 0.78, 0.45]}
  vase: {kind: vase, on: counter, at: [-0.14, 0.2]}
  table: {kind: table, at: [-3.3, -0.5], facing: [0, -0.5]}
  parcel: {kind: box, size: [0.44, 0.22, 0.26]}
  chair: {kind: chair, at: [1.7, -1.7], facing: [0.4, 1]}
  door: {kind: doorway, at: [5.2, -1.0], facing: [3.2, 1]}

cast:
  Olga:
    body: builtin:heavy
    shape: {height_m: 1.76, shoulders: 0.92}
    look: {top: "#3f8f6b", hair: "#8a8a90", bob: true}
    at: [-1.5, -0.6]
    facing: Kit
    has: parcel
    personality: {optimism: 0.1}
    likes: {Ned: 0.6, Kit: -0.3}
    goals: {stolen: -0.9, kept: -0.9, returned: 0.8}
    script:
      - {do: speak, says: "Back in a moment.", facing: Kit}
      - {do: put_down, on: table, achieves: busy}
      - {do: speak, says: "My vase!", facing: Kit, needs: stolen, achieves: spotted}
      - {do: chase, to: Kit, says: "Come back here!", achieves: caught}

  Kit:
    body: builtin:thin
    look: {top: "#34373f", trousers: "#34373f"}
    at: [2.3, 0.5]
    facing: vase
    likes: {Olga: -0.5}
    fears: {Olga: 0.7}
    goals: {stolen: 0.25, kept: 0.25, returned: -0.4, alarm: -0.45}
    script:
      - {do: wait, seconds: 3.4}
      - {do: sneak, to: [0.6, 0.25], facing: vase}
      - {do: take, what: vase, announced: false, needs: busy, achieves: stolen}
      - {do: sneak, to: [0.45, 1.5]}
      - {do: run, to: [3.0, 1.6], needs: spotted}
      - do: refuse
        at: Olga
        says: "It's mine!"
        confidence: 70
        needs: caught
        achieves: kept
        if_cancelled: {do: give, to: Olga, says: "Sorry.", confidence: 100, achieves: returned}
        if_succeeds: {do: run, to: [6.5, 2.5]}

  Ned:
    look: {top: "#ecb73f"}
    at: [1.3, -0.9]
    facing: Olga
    personality: {optimism: 0.1}
    likes: {Olga: 0.7}
    script:
      - {do: sit, on: chair}
      - {do: stand, needs: stolen}
      - {do: speak, says: "Stop, thief!", facing: Kit, tells: stolen, achieves: alarm}
      - {do: run, to: [4.4, -0.2], facing: Kit}

actions:
  refuse: {gesture: back_off, wind_up: 3}
