"""Fold a walker's clothes, and keep the spec to edit. Usage: python wrinkle_a_walk.py [FOLDER]"""

import sys
from pathlib import Path

import jostle

folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")

wrinkled = jostle.wrinkle(jostle.load("builtin:walk"))
jostle.save(wrinkled, folder / "wrinkled_walk.glb")
wrinkled.save_spec(folder / "wrinkles.yaml")

# Live use needs no clip: any pose gives the weights.
weights = wrinkled.weights(jostle.pose_at(wrinkled.character, 0.4))
for name, weight in zip(wrinkled.targets, weights, strict=True):
    print(f"{name}: {weight:.2f}")
