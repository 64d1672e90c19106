"""Put a motion on a body of another shape. Usage: python first_retarget.py [FOLDER]"""

import sys
from pathlib import Path

import jostle

folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")

motion = jostle.load("builtin:belly_pat")  # or "dance.bvh"
character = jostle.load("builtin:heavy")  # or "hero.glb", "avatar.vrm"
result = jostle.retarget(motion, character)
jostle.save(result, folder / "heavy_belly_pat.glb")

for touch in result.touches:
    print(f"{touch.start_s:.2f} s: {touch.limb} on {touch.surface}, kept: {touch.kept}")
