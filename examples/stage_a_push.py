"""Make one character shove another. Usage: python stage_a_push.py [FOLDER]"""

import sys
from pathlib import Path

import jostle
from jostle import push

folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")

action = push.act(jostle.load("builtin:heavy"), level=4)  # or jostle.load("punch.bvh")
reaction = push.react(jostle.load("builtin:thin"), level=4, direction_deg=180)  # from the front
scene = push.pair(action, reaction)
jostle.save(scene, folder / "shove.glb")

found = push.judge(scene)
print(f"the reaction is {found.timing_ms:.0f} ms late; {found.timing_share.value:.0%} accept that")
