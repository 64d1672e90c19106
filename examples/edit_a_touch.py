"""Find a touch, and tell jostle to ignore it. Usage: python edit_a_touch.py [FOLDER]"""

import sys
from pathlib import Path

import jostle

folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
motion, character = jostle.load("builtin:clap"), jostle.load("builtin:heavy")


def first_clap(result: jostle.Retargeted) -> jostle.Touch:
    return next(touch for touch in result.touches if touch.surface == "right hand")


first = first_clap(jostle.retarget(motion, character))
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
jostle.save(result, folder / "heavy_clap.glb")

for name, touch in (("kept", first), ("ignored", first_clap(result))):
    print(f"first clap {name}: the hands are {100 * touch.miss_m:.1f} cm apart")
