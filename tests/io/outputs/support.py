"""A folder of a user's files, and a way to see that none of them changes."""

import json
from dataclasses import replace
from pathlib import Path

from PIL import Image

import jostle
from jostle._core.clip import cut
from tests.apps.batch.support import with_side_file
from tests.support.bodies import builtin, clip_of, with_only


def snapshot(folder="."):
    """Every file with its bytes, but for jostle's own bookkeeping in hidden folders."""
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {p: p.read_bytes() for p in paths if not {".jostle-batch", ".cache"} & set(p.parts)}


def short(character, start=0.5, end=1.0):
    return with_only(character, cut(clip_of(character), start, end, 10.0))


def write_take(path):
    jostle.save(replace(short(builtin("clap")), meshes=()), path)


def write_model(path, character, texture=None):
    """A .gltf with its buffer and a texture beside it. The texture is one that nothing shows."""
    path = Path(path)
    jostle.save(character, path)
    with_side_file(path)
    document = json.loads(path.read_text())
    document["images"] = [{"uri": texture or f"{path.stem}.png"}]
    path.write_text(json.dumps(document))
    Image.new("RGB", (2, 2), "red").save(path.parent / document["images"][0]["uri"])
