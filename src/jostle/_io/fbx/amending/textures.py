"""The textures that lay beside an FBX, put inside it."""

from collections.abc import Mapping

from jostle._io.fbx.amending.filed import Filed, value_of, with_rows
from jostle._io.fbx.images import is_image
from jostle._io.fbx.records import record
from jostle._io.fbx.writing.draft import properties, titled


def embed_images(filed: Filed, images: Mapping[str, bytes]) -> None:
    """Each is held once, by a `Video`. Readers share it among the textures that name that file."""
    waiting = dict(images)
    for key in filed.ranked("Texture") if images else ():
        if key not in filed:
            continue
        relative, absolute = (
            value_of(filed[key], n) or "" for n in ("RelativeFilename", "FileName")
        )
        data = waiting.pop(relative or absolute, None)
        if data is None or not is_image(data):
            continue
        content = record("Content", data)
        if videos := filed.below(key, "Video"):
            filed[videos[0]] = with_rows(filed[videos[0]], content)
            continue
        video = filed.draft.add(
            "Video",
            titled(filed.name(key), "Video"),
            "Clip",
            record("Type", "Clip"),
            properties(record("P", "Path", "KString", "XRefUrl", "", absolute or relative)),
            record("Filename", absolute or relative),
            record("RelativeFilename", relative),
            content,
        )
        filed.draft.connect(video, key)
