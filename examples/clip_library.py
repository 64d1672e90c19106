"""Put several clips on one character, in one file. Usage: python clip_library.py [FOLDER]"""

import sys
from pathlib import Path

import jostle

path = Path(sys.argv[1] if len(sys.argv) > 1 else ".") / "child_library.glb"

character = jostle.load("builtin:child")
for name in ("clap", "head_scratch", "walk"):
    character = jostle.retarget(jostle.load(f"builtin:{name}"), character, fps=30).character
jostle.save(character, path)

print("clips:", ", ".join(jostle.load(path).clips))
