"""Files that people try and jostle does not read: what each is, and how to convert it."""

import re

_THEN_GLB = "and export it as GLB"
_BLENDER = f"import it into Blender {_THEN_GLB}"
_MMD = "Blender with the MMD Tools add-on"
_USD = f"a USD scene; {_BLENDER}"
_BLEND = f"a Blender scene; open it in Blender {_THEN_GLB}"
_MAYA = "a Maya scene; export it from Maya as FBX"
_UNRIGGED = "which has no skeleton; rig it, in Blender or Mixamo, and export it as GLB or FBX"
_ASF = "CMU's ASF/AMC mocap; convert the pair to BVH, as amc2bvh does"
_PICKLE = (
    "pickled Python data, which can run code and is never loaded; if you trust it, load it in "
    "Python and save its arrays by name, as in numpy.savez('take.npz', **{})"
)
_UNITY = "a Unity asset; give the FBX that it came from, or export one with Unity's FBX Exporter"
_XSENS = "an Xsens recording; export it from MVN as BVH or FBX"
_VIDEO = "a video; give the joint positions, BVH or FBX that a pose estimator makes from it"

_BY_START = {
    rb"version https://git-lfs": "a Git LFS pointer, not the file itself; run `git lfs pull`",
    rb"(?i:<!doctype html|<html)": "a web page, not a model; download the file itself",
    rb"<.{0,4000}?(?<=<)COLLADA\b": (
        f"COLLADA; import it into Blender 4.5 or older {_THEN_GLB}, or run `assimp export` on it"
    ),
    rb"<.{0,4000}?(?<=<)mvnx\b": _XSENS,
    rb"PMX ": f"a MikuMikuDance model (PMX); import it into {_MMD} {_THEN_GLB}",
    rb"Pmd": f"a MikuMikuDance model (PMD); import it into {_MMD} {_THEN_GLB}",
    rb"Vocaloid (Motion|Pose) Data": (
        f"a MikuMikuDance motion or pose (VMD or VPD); load it onto its model in {_MMD} {_THEN_GLB}"
    ),
    rb"#usda |PXR-USDC": _USD,
    rb"PK\x03\x04.{26}[^\0]{1,200}?\.usd": _USD,  # a USDZ starts with its scene
    rb"BLENDER": _BLEND,
    rb"Ogawa": "an Alembic cache, which has no skeleton; export the rig as FBX or GLB",
    rb"//Maya ASCII|FOR[48].{4,12}Maya": _MAYA,
    rb"\xc1\x83\x2a\x9e": "an Unreal asset; export it from the editor as FBX",
    rb"%YAML 1\.1\s+%TAG !u!|UnityFS": _UNITY,
    rb"xof 0": "a DirectX model; run `assimp export` on it to make a GLB",
    rb"PathFileType": "a TRC file of markers; solve it to a skeleton and export it as FBX or BVH",
}

_BY_SUFFIX = {
    ".blend .blend1": _BLEND,  # compressed
    ".max .bip": "a 3ds Max file; export it from 3ds Max as FBX",
    ".c4d": "a Cinema 4D scene; export it from Cinema 4D as FBX or GLB",
    ".vroid": "a VRoid Studio project; export it from VRoid Studio as VRM",
    ".duf .dsf": "a DAZ Studio file; export it from DAZ Studio as FBX",
    ".iavatar .ccavatar .imotion .rlmotion": "a Reallusion file; export it from iClone as FBX",
    ".unitypackage": _UNITY,
    ".obj": f"a plain mesh, {_UNRIGGED}. As it is, it can be a set or a prop",
    ".stl .ply .3ds": f"a plain mesh, {_UNRIGGED}",
    ".asf .amc": _ASF,
    ".htr": "HTR mocap; convert it to BVH or FBX, as MotionBuilder does",
    ".smd": f"a Source model; import it into Blender with Blender Source Tools {_THEN_GLB}",
    ".mvn": _XSENS,
    ".pkl .pickle": _PICKLE.format("pickle.load(file)"),
    ".pt .pth": _PICKLE.format("torch.load(file, 'cpu')['smpl_params_global']"),
    ".mp4 .mov .webm .avi .mkv": _VIDEO,
}

_CONTAINERS = {
    rb"PK\x03\x04": "a ZIP archive; unpack it and give the file inside",
    rb"Rar!|7z\xbc\xaf": "an archive; unpack it and give the file inside",
    rb"\x1f\x8b": "compressed with gzip; unpack it first",
    rb"<": "a web page or XML, not a model; download it again, or export it as GLB or BVH",
}


def foreign(head: bytes, suffix: str) -> str | None:
    """What a file with these first bytes is, and the remedy, if it is a known stranger."""

    def starting(table: dict[bytes, str]) -> str | None:
        return next((table[start] for start in table if re.match(start, head, re.DOTALL)), None)

    named = (what for suffixes, what in _BY_SUFFIX.items() if suffix in suffixes.split())
    return starting(_BY_START) or next(named, None) or starting(_CONTAINERS)
