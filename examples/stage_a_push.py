"""Make one character shove another. Usage: python stage_a_push.py [FOLDER]"""

import sys
from pathlib import Path

import jostle
from jostle._push.act import act
from jostle._push.pair import pair
from jostle._push.react import react

folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")

action = act(jostle.load("builtin:heavy"), level=4)  # or jostle.load("punch.bvh")
reaction = react(jostle.load("builtin:thin"), level=4, direction_deg=180)  # from the front
scene = pair(action, reaction)
jostle.save(scene, folder / "shove.glb")

print(f"{' and '.join(scene.cast)}, {scene.duration_s:.1f} s")
