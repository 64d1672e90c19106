"""A file or a built-in, by name."""

import os
from dataclasses import replace

from jostle._core.arguments import checked
from jostle._core.character import Character
from jostle._core.errors import JostleError
from jostle._io.arrays.stated import stating
from jostle._io.load import open_file
from jostle._io.provenance import traced
from jostle._io.uris import allowing_outside

BUILTIN = "builtin:"


@checked
@traced
def load(
    path: str | os.PathLike[str],
    *,
    map: str | os.PathLike[str] | None = None,
    source_fps: float | None = None,
    layout: str | os.PathLike[str] | None = None,
    smpl_model: str | os.PathLike[str] | None = None,
    allow_outside: bool = False,
) -> Character:
    """Read a BVH, FBX, glTF, GLB, VRM, VRMA, NPY, NPZ or body file, or make `builtin:NAME`.

    Args:
        path: A file, or `builtin:` and the name of a body preset or of a built-in motion
            or gesture.
            `FILE#NAME` or `FILE#2` is one of the characters in a file of several.
        map: A map file, as `jostle inspect --write-map` writes, to overrule what is detected.
        source_fps: The frames a second of an NPY or NPZ. It overrules any that the file states.
        layout: Which joints an array of positions holds: a known layout's name, or a layout file.
            By default their number and their distances tell.
        smpl_model: For SMPL parameters, your own copy of the model as a .npz, or a folder of them.
            The performer then has their own shape, and not an average one.
        allow_outside: Follow the file's references to buffers and textures outside its folder.
            Give it only for a file that you trust: what it names is copied into the output.

    Raises:
        JostleError: The file is missing, damaged or of another kind. A skeleton that is not a
            humanoid's does load, and `retarget` refuses it.
    """
    if isinstance(path, str) and path.startswith(BUILTIN):
        if map is not None:
            raise JostleError(f"{path}: a built-in needs no map; leave {map} out")
        return _builtin(path)
    with allowing_outside(allow_outside), stating(source_fps, layout, smpl_model):
        return open_file(path).character(map)


def _builtin(spelling: str) -> Character:
    from jostle._body.mannequin import PRESETS, mannequin
    from jostle._motion.builtin import MOTIONS, builtin_motion

    name = spelling.removeprefix(BUILTIN)
    if name in PRESETS:
        return replace(mannequin(PRESETS[name]), name=spelling)
    if name in MOTIONS:
        return replace(builtin_motion(name), name=spelling)
    if name == "calibration":
        from jostle._motion.builtin.calibration_routine import demonstration

        return replace(demonstration(), name=spelling)
    from jostle._motion.actor.gestures.repertoire import GESTURES
    from jostle._motion.builtin.gestured import gesture_motion

    if name in GESTURES:
        return replace(gesture_motion(name), name=spelling)
    raise JostleError(
        f"{spelling}: there is no such built-in; the bodies are {', '.join(PRESETS)}, "
        f"and the motions are {', '.join(MOTIONS)}, calibration, and the gestures "
        + ", ".join(each for each in GESTURES if each not in MOTIONS)
    )
