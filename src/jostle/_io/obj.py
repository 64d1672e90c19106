"""Wavefront OBJ to props: one for each object or group, coloured by its MTL files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.colour import from_srgb
from jostle._core.errors import FormatError, warn
from jostle._core.mesh import Material, Mesh
from jostle._core.names import printable, unique_names
from jostle._core.prop import Prop, prop_mesh
from jostle._io.limits import MAX_ELEMENTS, MAX_JOINTS, MAX_MAGNITUDE, check_limit
from jostle._io.polygons import triangulated
from jostle._io.text import decoded
from jostle._io.unsupported_formats import foreign
from jostle._io.uris import outside_allowed, referenced

_NO_GROUP = ("", "default", "off", "(null)")
_KEYWORD = re.compile(r"[a-z][a-z_0-9]*")


@dataclass
class _Rows:
    """The statements of one kind."""

    lines: list[int] = field(default_factory=list)
    words: list[list[str]] = field(default_factory=list)

    def error(self, file: str, row: int, cause: str) -> FormatError:
        return FormatError(f"{file}: line {self.lines[row]}: {cause}; export the file again")


def read_obj(path: Path) -> dict[str, Prop]:
    """In the file's own numbers, since it states no unit and no up axis."""
    file, data = path.name, path.read_bytes()
    if what := foreign(data[:4096].lstrip(), ""):
        raise FormatError(f"{file}: it is {what}")
    rows = {"v": _Rows(), "vn": _Rows(), "f": _Rows()}
    libraries: list[list[str]] = []
    thing = group = paint = ""
    runs = {0: (thing, group, paint)}  # by their first face
    for line, keyword, words in _statements(data):
        if (own := rows.get(keyword)) is not None:
            own.lines.append(line)
            own.words.append(words)
        elif keyword in ("o", "g", "usemtl"):
            name = " ".join(words)
            if keyword == "usemtl":
                paint = name
            else:
                thing, group = (name, "") if keyword == "o" else (thing, name)
            runs[len(rows["f"].lines)] = thing, "" if group in _NO_GROUP else group, paint
        elif keyword == "mtllib":
            libraries.append(words)
        elif rows["v"].lines and not _KEYWORD.fullmatch(keyword):
            raise FormatError(
                f"{file}: line {line}: {keyword!r:.40} is no OBJ statement; export the file again"
            )
    if not rows["f"].lines:
        raise FormatError(f"{file}: it has no faces; export the model as an OBJ of polygons")

    parts = {part: index for index, part in enumerate(dict.fromkeys(runs.values()))}
    check_limit(file, len(parts), MAX_JOINTS, "groups")
    lengths = np.diff([*runs, len(rows["f"].lines)])
    part_of_face = np.repeat([parts[part] for part in runs.values()], lengths)
    paints = {name: each for words in libraries for name, each in _library(path, words).items()}
    things: dict[tuple[str, str], list[Mesh]] = {}
    for (thing, group, paint), mesh in zip(
        parts, _meshes(file, rows, part_of_face, len(parts)), strict=True
    ):
        if mesh is not None:
            name = printable(group or thing or path.stem) or "prop"
            mesh = replace(mesh, name=name, material=paints.get(paint, mesh.material))
            things.setdefault((thing, group), []).append(mesh)
    names = unique_names([meshes[0].name for meshes in things.values()])
    return {name: Prop(tuple(meshes)) for name, meshes in zip(names, things.values(), strict=True)}


def _statements(data: bytes) -> Iterator[tuple[int, str, list[str]]]:
    """Each one's line, keyword and other words. A backslash continues a line."""
    begun = ""
    for line, text in enumerate(decoded(data).rstrip("\0\x1a").splitlines(), 1):
        text = begun + text.rstrip()
        if "#" in text:  # which may be in a name, as in 3ds Max's "Material #25"
            is_name = text.lstrip().startswith(("usemtl", "newmtl", "mtllib"))
            text = text if is_name else text.partition("#")[0]
        begun = f"{text[:-1]} " if text.endswith("\\") else ""
        if not begun and (words := text.split()):
            yield line, words[0].lower(), words[1:]


def _meshes(
    file: str, rows: dict[str, _Rows], part_of_face: Ints, parts: int
) -> Iterator[Mesh | None]:
    """One for each part, of only the vertices that it uses."""
    check_limit(file, len(rows["v"].lines), MAX_ELEMENTS, "vertices")
    faces = rows["f"]
    sizes = np.array([len(words) for words in faces.words])
    check_limit(file, (sizes - 2).sum(), MAX_ELEMENTS, "triangles")
    if sizes.min() < 3:
        raise faces.error(file, int(sizes.argmin()), "a face needs three corners")
    points, normals = (_numbers(file, rows[keyword], 0) for keyword in ("v", "vn"))
    colours = None
    if all(len(words) in (6, 7) for words in rows["v"].words) and len(points):
        colours = _numbers(file, rows["v"], 3)
        colours = from_srgb(np.clip(colours / (255 if colours.max() > 2 else 1), 0.0, 1.0))
    face_of = np.repeat(np.arange(len(sizes)), sizes)
    corners = list(chain.from_iterable(faces.words))
    at = _indices(file, faces, face_of, [c.partition("/")[0] for c in corners], rows["v"], "vertex")
    facing = np.full(len(at), -1)
    if len(normals):
        words = [c.partition("/")[2].partition("/")[2] for c in corners]
        has = np.flatnonzero([bool(word) for word in words])
        words = [word for word in words if word]
        facing[has] = _indices(file, faces, face_of[has], words, rows["vn"], "normal")
    triangles, owners = triangulated(np.column_stack([sizes.cumsum() - sizes, sizes]), points[at])
    order = np.argsort(part_of_face[owners], kind="stable")
    ends = np.searchsorted(part_of_face[owners][order], np.arange(1, parts))
    normals, has_length = quat.unit(normals), np.append(normals.any(axis=1), False)
    plain = Material()
    for own in np.split(triangles[order], ends):
        if not len(own):
            yield None
            continue
        own = own.ravel()
        has_normals = has_length[facing[own]].all()
        keys = at[own] * len(normals) + facing[own] if has_normals else at[own]
        _, firsts, renumbered = np.unique(keys, return_index=True, return_inverse=True)
        used = own[firsts]
        yield prop_mesh(
            "",
            points[at[used]],
            renumbered.reshape(-1, 3),
            plain,
            normals=normals[facing[used]] if has_normals else None,
            colours=None if colours is None else colours[at[used]],
        )


def _numbers(file: str, rows: _Rows, first: int) -> Floats:
    """(rows, 3), from each row's word `first` on."""
    values = np.empty((len(rows.words), 3))
    for row, words in enumerate(rows.words):
        try:
            x, y, z = words[first : first + 3]
            values[row] = _number(x), _number(y), _number(z)
        except ValueError:
            raise rows.error(file, row, f"{' '.join(words)!r:.60} is not three numbers") from None
    if (unsound := np.flatnonzero(~(np.abs(values) <= MAX_MAGNITUDE).all(axis=1))).size:
        words = rows.words[unsound[0]]
        raise rows.error(file, unsound[0], f"{' '.join(words)!r:.60} is not three usable numbers")
    return values


def _number(word: str) -> float:
    return float(word.replace(",", "."))


def _indices(
    file: str, faces: _Rows, face_of: Ints, words: list[str], listed: _Rows, noun: str
) -> Ints:
    """From 0. In the file they count from 1, or back from the face if they are negative."""
    try:
        given = np.fromiter(map(int, words), np.int64, len(words))
    except (ValueError, OverflowError):
        bad = next(i for i, word in enumerate(words) if not re.fullmatch(r"[+-]?\d{1,18}", word))
        cause = f"{words[bad]!r:.40} is not the number of a {noun}"
        raise faces.error(file, face_of[bad], cause) from None
    before = np.searchsorted(listed.lines, faces.lines)[face_of]
    found = np.where(given < 0, before + given, given - 1)
    if (stray := np.flatnonzero((found < 0) | (found >= len(listed.lines)))).size:
        cause = f"a face has {noun} {given[stray[0]]}, but there are {len(listed.lines)}"
        raise faces.error(file, face_of[stray[0]], cause)
    return found


def _library(path: Path, words: list[str]) -> dict[str, Material]:
    """The words are one file's name, or several that each end in .mtl. Colour is not vital."""
    paints: dict[str, Material] = {}
    for spelling in filter(None, re.split(r"(?i)(?<=\.mtl) ", " ".join(words))):
        try:
            data = referenced(path.name, path.parent, spelling, allow_outside=outside_allowed())
        except FormatError as error:
            warn(f"{error}. Until then its colours are grey")
            continue
        name = ""
        for line, keyword, values in _statements(data):
            if keyword == "newmtl":
                paints[name := " ".join(values)] = Material(printable(name))
            elif keyword == "kd" and name in paints:
                try:  # one number is a grey
                    red, green, blue = (min(1.0, max(0.0, _number(v))) for v in (values * 3)[:3])
                except ValueError:
                    warn(
                        f"{printable(spelling)}: line {line}: its colour is not RGB, so it is grey"
                    )
                else:
                    paints[name] = replace(paints[name], colour=(red, green, blue, 1.0))
    return paints
