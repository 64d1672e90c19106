"""A character's skeleton and meshes, as the page's script reads them."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from jostle._body.parts import Part, joint_parts
from jostle._body.sizes import height_of
from jostle._core.arrays import Ints
from jostle._core.character import Character
from jostle._core.errors import warn
from jostle._core.mesh import Mesh, MorphKey
from jostle._show.viewer.blobs import Blobs, Json
from jostle._show.viewer.proxy import proxy_of

NO_PART = len(Part)
_INFLUENCES = 4  # three.js skins with no more
_TEXTURE_SIDE = 2048


def pack_body(character: Character, morphs: Sequence[MorphKey], blobs: Blobs) -> Json:
    """Of its morph targets only these go in, each known by its place among them."""
    skeleton, humanoid = character.skeleton, character.humanoid
    parts = np.full(len(skeleton), NO_PART) if humanoid is None else joint_parts(character)
    images = _images(character.meshes, blobs)
    body: Json = {
        "parents": skeleton.parents.tolist(),
        "translations": blobs.add(skeleton.rest.translations, "f4"),
        "rotations": blobs.add(skeleton.rest.rotations, "f4"),
        "roles": {role: int(joint) for role, joint in humanoid.roles.items()} if humanoid else {},
        "height": height_of(character),
        "images": list(images.values()),
        "meshes": [
            _geometry(mesh, parts, blobs)
            | _paint(mesh, list(images), blobs)
            | {"morphs": _morphs(mesh, morphs, blobs)}
            for mesh in character.meshes
            if len(mesh.triangles)
        ],
    }
    key = repr(body)
    if key not in blobs.proxies:
        blobs.proxies[key] = _proxy(character, parts, blobs)
    return body | {"proxy": blobs.proxies[key]}


def pack_rigid(meshes: Sequence[Mesh], blobs: Blobs) -> Json:
    """A prop's meshes, which need no skin."""
    images = _images(meshes, blobs)
    packed = [_shape(mesh, blobs) | _paint(mesh, list(images), blobs) for mesh in meshes]
    return {"images": list(images.values()), "meshes": packed}


def _proxy(character: Character, parts: Ints, blobs: Blobs) -> Json | None:
    proxy = proxy_of(character)
    if proxy is None:
        return None
    return {
        "grid": _geometry(proxy.grid, parts, blobs),
        "edges": blobs.add(proxy.edges, "u4"),
        "probeJoints": proxy.probe_joints.tolist(),
        "probes": blobs.add(proxy.probes, "f4"),
    }


def _shape(mesh: Mesh, blobs: Blobs) -> Json:
    return {
        "positions": blobs.add(mesh.positions, "f4"),
        "normals": None if mesh.normals is None else blobs.add(mesh.normals, "f4"),
        "triangles": blobs.add(mesh.triangles, "u4"),
    }


def _geometry(mesh: Mesh, parts: Ints, blobs: Blobs) -> Json:
    spare = ((0, 0), (0, _INFLUENCES))
    bones, weights = np.pad(mesh.bones, spare), np.pad(mesh.weights, spare)
    heaviest = np.argsort(-weights, axis=1, kind="stable")[:, :_INFLUENCES]
    bones = np.take_along_axis(bones, heaviest, axis=1)
    weights = np.take_along_axis(weights, heaviest, axis=1)
    return {
        **_shape(mesh, blobs),
        "bones": blobs.add(bones, "u2"),
        "weights": blobs.add(weights / weights.sum(axis=1, keepdims=True), "f4"),
        "parts": blobs.add(parts[mesh.bind_joints[bones[:, 0]]], "u1"),
        "joints": mesh.bind_joints.tolist(),
        "inverseBinds": blobs.add(mesh.inverse_binds.transpose(0, 2, 1), "f4"),
    }


def _morphs(mesh: Mesh, keys: Sequence[MorphKey], blobs: Blobs) -> list[Json]:
    own = {place: mesh.morphs[key] for place, key in enumerate(keys) if key in mesh.morphs}
    return [
        {
            "key": place,
            "rest": morph.rest_weight,
            "positions": blobs.add(morph.positions, "f4"),
            "normals": None if morph.normals is None else blobs.add(morph.normals, "f4"),
        }
        for place, morph in own.items()
    ]


def _paint(mesh: Mesh, images: list[bytes], blobs: Blobs) -> Json:
    material = mesh.material
    texture = b"" if mesh.uvs is None else material.texture or b""
    return {
        "colour": [float(channel) for channel in material.colour],
        "cutoff": material.alpha_cutoff,
        "colours": None if mesh.colours is None else blobs.add(mesh.colours, "f4"),
        "uvs": None if mesh.uvs is None else blobs.add(np.nan_to_num(mesh.uvs), "f4"),
        "image": images.index(texture) if texture in images else None,
    }


def _images(meshes: Sequence[Mesh], blobs: Blobs) -> dict[bytes, Json]:
    """Those of their textures that can be decoded."""
    textures = {m.material.texture: m.material.name or m.name for m in meshes}
    decoded = {data: _image(data, name, blobs) for data, name in textures.items() if data}
    return {data: image for data, image in decoded.items() if image}


def _image(encoded: bytes, name: str, blobs: Blobs) -> Json | None:
    """The image at a size and in a format that every browser takes; None if it is damaged."""
    try:
        image = Image.open(io.BytesIO(encoded))
        image.load()
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        warn(f"the texture of {name!r} cannot be decoded; it is shown in its plain colour")
        return None
    if max(image.size) > _TEXTURE_SIDE or image.format not in ("PNG", "JPEG", "WEBP"):
        factor = -(-max(image.size) // _TEXTURE_SIDE)
        # Bands shrink apart: together, Pillow would blacken the colour under zero alpha.
        bands = [band.reduce(factor) for band in image.convert("RGBA").split()]
        smaller = io.BytesIO()
        Image.merge("RGBA", bands).save(smaller, "PNG", compress_level=3)
        encoded = smaller.getvalue()
    return blobs.add(encoded, "u1")
