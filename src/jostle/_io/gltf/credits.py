"""A glTF's copyright and licence, for a file that is made from it."""

from jostle._io.gltf.entry import Entry, Json


def credits_of(top: Entry) -> Json:
    """Who made the character and on what terms, as its file had it."""
    asset, extensions = top.child("asset"), top.child("extensions")
    credits: Json = {}
    if kept := {key: asset.data[key] for key in ("copyright", "extras") if key in asset}:
        credits["asset"] = kept
    for name in ("VRM", "VRMC_vrm"):
        if meta := extensions.child(name, "meta").data:
            # These two are indices of a thumbnail, which is not copied.
            credits[name] = {
                k: v for k, v in meta.items() if k not in ("texture", "thumbnailImage")
            }
    return credits
