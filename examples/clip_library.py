"""Put several clips on one character, in one file. Usage: python clip_library.py [FOLDER]"""

import sys
from pathlib import Path

import jostle

path = Path(sys.argv[1] if len(sys.argv) > 1 else ".") / "child_library.glb"

character = jostle.load("builtin:child")
for name in ("clap", "head_scratch", "walk"):
    character = jostle.retarget(jostle.load(f"builtin:{name}"), character, fps=30).character
jostle.save(character, path)
# For an engine that already has the mesh.
jostle.save(character, path.with_stem("child_moves"), animation_only=True, key_error_mm=1)

print("clips:", ", ".join(jostle.load(path).clips))
