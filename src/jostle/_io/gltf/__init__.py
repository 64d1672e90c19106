"""glTF 2.0 files, as JSON or GLB, and the VRM avatars built on them."""
