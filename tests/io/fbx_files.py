"""Small ASCII FBX files, put together object by object."""

import base64
import io

import numpy as np
from PIL import Image

import jostle
from jostle._core.skeleton import forward_kinematics

TICKS = 46_186_158_000  # in a second
SQUARE = np.array([[0, 0, 0], [100, 0, 0], [100, 100, 0], [0, 100, 0]], dtype=float)
Z_UP = {"UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1}


def picture(pixels, kind="PNG"):
    output = io.BytesIO()
    Image.fromarray(np.array(pixels, dtype=np.uint8)).save(output, kind)
    return output.getvalue()


def pixels(encoded):
    return np.asarray(Image.open(io.BytesIO(encoded), formats=["PNG"])).tolist()


def moved(x, y, z):
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def array(name, values):
    values = np.ravel(values).tolist()
    return f"{name}: *{len(values)} {{\na: {','.join(map(str, values))}\n}}\n"


def properties(values):
    """Keys have _ for a space. Numbers and triples are told apart by their values."""
    lines = []
    for key, value in values.items():
        kind = "Vector3D" if np.ndim(value) else "int" if isinstance(value, int) else "double"
        numbers = ",".join(map(str, np.ravel(value).tolist()))
        lines.append(f'P: "{key.replace("_", " ")}", "{kind}", "", "A",{numbers}\n')
    return f"Properties70: {{\n{''.join(lines)}}}\n"


def layer(kind, mapping, name, values):
    return (
        f'LayerElement{kind}: 0 {{\nMappingInformationType: "{mapping}"\n'
        f'ReferenceInformationType: "Direct"\n{array(name, values)}}}\n'
    )


class Fbx:
    """Centimetres, Y up and 30 fps, unless `settings` say otherwise."""

    def __init__(self, **settings):
        axes = {"UpAxis": 1, "FrontAxis": 2, "CoordAxis": 0}
        signs = {f"{axis}Sign": 1 for axis in axes}
        self.settings = axes | signs | {"UnitScaleFactor": 1.0, "TimeMode": 6} | settings
        self.objects, self.links = [], []

    def add(self, kind, name, subtype="", body="", to=None, prop=None):
        number = 1000 + len(self.objects)
        self.objects.append(f'{kind}: {number}, "{kind}::{name}", "{subtype}" {{\n{body}}}\n')
        if to is not None:
            self.link(number, to, prop)
        return number

    def link(self, source, to, prop=None):
        self.links.append(
            f'C: "OP",{source},{to},"{prop}"\n' if prop else f'C: "OO",{source},{to}\n'
        )

    def node(self, name, parent=0, kind="LimbNode", **values):
        values = {"InheritType": 1, "RotationActive": 1} | values
        node = self.add("Model", name, kind, properties(values), parent)
        if kind != "Mesh":
            self.add("NodeAttribute", name, kind, to=node)
        return node

    def mesh(self, name, parent=0, points=SQUARE, faces=((0, 1, 2, 3),), layers="", **values):
        """The node and its geometry."""
        node = self.node(name, parent, "Mesh", **values)
        corners = [corner for face in faces for corner in (*face[:-1], ~face[-1])]
        body = array("Vertices", points) + array("PolygonVertexIndex", corners) + layers
        return node, self.add("Geometry", name, "Mesh", body, node)

    def skin(self, geometry, *clusters):
        """Each cluster is a bone, its world matrix when bound, and {point: weight}."""
        skin = self.add("Deformer", "skin", "Skin", to=geometry)
        for bone, bound, weights in clusters:
            body = array("Indexes", list(weights)) + array("Weights", list(weights.values()))
            body += array("Transform", np.linalg.inv(bound).T) + array("TransformLink", bound.T)
            self.link(bone, self.add("Deformer", "cluster", "Cluster", body, skin))

    def shape(self, geometry, name, offsets, percent=0.0, mask=(100,)):
        blend = self.add("Deformer", "shapes", "BlendShape", to=geometry)
        body = properties({"DeformPercent": percent}) + array("FullWeights", list(mask))
        channel = self.add("Deformer", name, "BlendShapeChannel", body, blend)
        body = array("Indexes", list(offsets)) + array("Vertices", list(offsets.values()))
        self.add("Geometry", name, "Shape", body, channel)
        return channel

    def material(self, node, name, **values):
        return self.add("Material", name, "", 'ShadingModel: "phong"\n' + properties(values), node)

    def texture(self, material, prop, path, content=None, **values):
        body = f'RelativeFilename: "{path}"\n'
        texture = self.add("Texture", prop, "", body + properties(values), material, prop)
        if content:
            body += f'Content: ,\n"{base64.b64encode(content).decode()}"\n'
            self.add("Video", prop, "Clip", body, texture)

    def take(self, name, times_s, *tracks):
        """Each track is an object, a property, and its (keys, 1 or 3) values, joined by lines."""
        ticks = np.round(np.multiply(times_s, TICKS)).astype(np.int64)
        span = {"LocalStart": int(ticks[0]), "LocalStop": int(ticks[-1])}
        stack = self.add("AnimationStack", name, "", properties(span))
        base = self.add("AnimationLayer", "base", to=stack)
        for target, prop, values in tracks:
            node = self.add("AnimationCurveNode", "track", to=base)
            self.link(node, target, prop)
            columns = np.transpose(values)
            for axis, column in zip("XYZ" if len(columns) == 3 else [prop], columns, strict=True):
                body = array("KeyTime", ticks) + array("KeyValueFloat", column)
                body += array("KeyAttrFlags", [4]) + array("KeyAttrDataFloat", [0] * 4)
                body += array("KeyAttrRefCount", [len(ticks)])
                self.add("AnimationCurve", "", "", body, node, f"d|{axis}")

    def text(self):
        return (
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
            f"GlobalSettings: {{\n{properties(self.settings)}}}\n"
            f"Objects: {{\n{''.join(self.objects)}}}\nConnections: {{\n{''.join(self.links)}}}\n"
        )


def arm(fbx):
    """Two bones, and a square whose upper half follows the second. Gives these and its geometry."""
    upper = fbx.node("upper")
    lower = fbx.node("lower", upper, Lcl_Translation=(0, 50, 0))
    layers = layer("UV", "ByVertice", "UV", SQUARE[:, :2] / 100)
    layers += layer("Normal", "ByVertice", "Normals", [[0, 0, 1]] * 4)
    node, geometry = fbx.mesh("body", layers=layers)
    fbx.skin(geometry, (upper, np.eye(4), {0: 1, 1: 1}), (lower, moved(0, 50, 0), {2: 1, 3: 1}))
    return upper, lower, node, geometry


def people(*prefixes):
    """A skeleton of the average mannequin for each prefix, a metre apart, in one take."""
    fbx, tracks = Fbx(), []
    skeleton = jostle.load("builtin:average").skeleton
    places = 100 * forward_kinematics(skeleton, skeleton.rest).translations
    for index, prefix in enumerate(prefixes):
        nodes, start = [], places[0] + (100 * index, 0, 0)
        for joint, parent in enumerate(skeleton.parents):
            offset = start if parent < 0 else places[joint] - places[parent]
            above = 0 if parent < 0 else nodes[parent]
            nodes.append(fbx.node(prefix + skeleton.names[joint], above, Lcl_Translation=offset))
        tracks.append((nodes[0], "Lcl Translation", [start, np.add(start, (0, 0, 50))]))
    fbx.take("glide", [0, 1], *tracks)
    return fbx


def full_fbx():
    """One of everything."""
    fbx = Fbx()
    _, lower, node, geometry = arm(fbx)
    material = fbx.material(node, "cloth", EmissiveFactor=0.5)
    fbx.texture(material, "DiffuseColor", "colour.tga", picture([[[200, 10, 20]] * 2], "TGA"))
    fbx.texture(material, "TransparentColor", "mask.bmp", picture([[0, 255]], "BMP"))
    fbx.texture(material, "NormalMap", "normal.tif", picture([[[128, 128, 255]]], "TIFF"))
    fbx.texture(material, "EmissiveColor", "glow.png", picture([[[0, 255, 0]]]))
    sword, _ = fbx.mesh("sword", lower, GeometricTranslation=(0, 0, 10))
    fbx.link(material, sword)
    smile = fbx.shape(geometry, "shapes.smile", {2: (0, 0, 20)}, 25.0)
    bend = (lower, "Lcl Rotation", [(0, 0, 0), (0, 0, 90)])
    fbx.take("bend", [1, 2], bend, (smile, "DeformPercent", [[0], [100]]))
    return fbx
