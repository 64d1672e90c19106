"""The small glTF of `files`, compressed as exporters do it."""

import DracoPy
import meshopt
import numpy as np

from tests.io.files import CORNERS, FACES, WEIGHTS

DRACO = "KHR_draco_mesh_compression"


def with_draco(gltf, weights=WEIGHTS):
    """Ids are not in the order of the attributes, so a reader has to go by them."""
    joints = ([0, 1, 2, 0] * (WEIGHTS > 0)).astype("u1")
    data = DracoPy.encode(
        CORNERS.astype("f4"),
        FACES.astype("u4"),
        quantization_bits=16,
        preserve_order=True,
        generic_attributes={7: weights.astype("f4"), 9: joints},
    )
    position = DracoPy.decode(data).get_attribute_by_type(0)["unique_id"]
    ids = {"POSITION": position, "JOINTS_0": 9, "WEIGHTS_0": 7}
    for index in (*(gltf.attributes[key] for key in ids), gltf.primitive["indices"]):
        del gltf.root["accessors"][index]["bufferView"]
    gltf.primitive["extensions"] = {DRACO: {"bufferView": gltf.view(data), "attributes": ids}}
    _require(gltf, DRACO)
    return gltf


class Meshopt:
    """Replaces a `Gltf`'s accessors by packed ones. Add nothing to the file after `done`."""

    def __init__(self, gltf, name="EXT_meshopt_compression"):
        self.gltf, self.name, self.unpacked = gltf, name, 0

    def pack(self, accessor, rows, mode="ATTRIBUTES", filter="NONE", **keys):
        gltf, rows = self.gltf, np.ascontiguousarray(rows)
        data = meshopt.encode_gltf_buffer(rows, mode, int(self.name.startswith("KHR")))
        index, stride = gltf.view(data), rows.nbytes // len(rows)
        packing = gltf.root["bufferViews"][index]
        packing |= {"count": len(rows), "byteStride": stride, "mode": mode, "filter": filter}
        view = {"buffer": 1, "byteOffset": self.unpacked, "byteLength": rows.nbytes}
        if accessor in gltf.attributes.values():
            view["byteStride"] = stride
        gltf.root["bufferViews"][index] = view | {"extensions": {self.name: packing}}
        gltf.root["accessors"][accessor] |= {"bufferView": index, **keys}
        self.unpacked += rows.nbytes
        return packing

    def done(self):
        fallback = {"byteLength": self.unpacked, "extensions": {self.name: {"fallback": True}}}
        self.gltf.root["buffers"] = [{"byteLength": len(self.gltf.binary)}, fallback]
        _require(self.gltf, self.name)
        return self.gltf


def with_meshopt(gltf):
    packer = Meshopt(gltf)
    packer.pack(gltf.attributes["POSITION"], CORNERS.astype("f4"))
    packer.pack(gltf.primitive["indices"], FACES.ravel().astype("u2"), "TRIANGLES")
    return packer.done()


def _require(gltf, name):
    for key in ("extensionsUsed", "extensionsRequired"):
        gltf.root.setdefault(key, []).append(name)
