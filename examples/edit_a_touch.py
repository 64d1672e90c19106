"""Find a touch, and tell jostle to ignore it. Usage: python edit_a_touch.py [FOLDER]"""

import sys
from pathlib import Path

import jostle

folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
motion, character = jostle.load("builtin:clap"), jostle.load("builtin:giant")

first = jostle.retarget(motion, character).touches[0]
edits = folder / "edits.yaml"
edits.write_text(
    f"""\
version: 1
touches:
  - limb: {first.limb}
    surface: {first.surface}
    start: {first.start_s}
    end: {first.end_s}
    action: ignore
"""
)
result = jostle.retarget(motion, character, edits=edits)
jostle.save(result, folder / "giant_clap.glb")

for name, touch in (("kept", first), ("ignored", result.touches[0])):
    print(f"first clap {name}: the hands are {100 * touch.miss_m:.1f} cm apart")
