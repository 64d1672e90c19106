"""Reading an input that is on this disk or came as bytes, and packing one to be sent."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path, PureWindowsPath

from jostle._api.loading import load
from jostle._api.scenes import load_world
from jostle._apps.batch.jobs import BUILTIN, Input, Reference
from jostle._core.character import Character
from jostle._core.errors import FormatError, JostleError
from jostle._core.scene import Scene
from jostle._io.gltf.reader import GltfOrigin
from jostle._io.limits import MAX_FILE_BYTES, check_limit
from jostle._io.load import open_file
from jostle._io.members import MEMBER, file_and_member
from jostle._io.uris import from_disk, referring_through

_PLACE = "\0"  # stands for the place in a message that is made before the place is known


def packed(name: str, references: Iterable[Reference], allow_outside: bool) -> Input:
    """The input with its bytes, and with those of its side files that it may read."""
    if name.startswith(BUILTIN):
        return Input(name)
    path, member = file_and_member(name)
    try:
        if path.exists() and not path.is_file():
            raise FormatError(f"{name}: it is not an ordinary file; give a motion")
        check_limit(path.name, path.stat().st_size, MAX_FILE_BYTES, "bytes")
        content = path.read_bytes()
    except OSError as error:
        cause = error.strerror or error
        raise FormatError(f"{name}: it cannot be read ({cause}); check the path") from error
    sides: dict[Reference, bytes | str] = {}
    for reference in references:
        try:
            sides[reference] = from_disk(_PLACE, path.parent, reference, allow_outside)
        except FormatError as error:
            sides[reference] = str(error)
    return Input(name, content, sides, member)


@contextmanager
def on_disk(given: Input) -> Iterator[str]:
    """Yields a path to the input. Errors name it as the user did."""
    if given.content is None:
        yield given.name
        return
    with tempfile.TemporaryDirectory(prefix="jostle-", ignore_cleanup_errors=True) as folder:
        member = "" if given.member is None else MEMBER + given.member
        name = given.name.removesuffix(member)
        path = Path(folder, PureWindowsPath(name).name)  # which knows both kinds of slash
        path.write_bytes(given.content)
        try:
            yield f"{path}{member}"
        except JostleError as error:
            raise type(error)(str(error).replace(str(path), name)) from None


@contextmanager
def side_files_of(given: Input, asked: list[Reference]) -> Iterator[None]:
    """Notes each side file that is asked for. Those of a packed input come from the pack alone."""

    def read(place: str, folder: Path, reference: Reference, allow_outside: bool) -> bytes:
        if reference not in asked:
            asked.append(reference)
        if given.content is None:
            return from_disk(place, folder, reference, allow_outside)
        side = given.sides.get(reference, f"{_PLACE}: {reference[-1]!r:.120} was not sent")
        if isinstance(side, str):
            raise FormatError(side.replace(_PLACE, place, 1))
        return side

    with referring_through(read):
        yield


def lacks_sides(given: Input, asked: Iterable[Reference]) -> bool:
    """Whether a packed input has to be packed again, with more of its side files."""
    return given.content is not None and any(each not in given.sides for each in asked)


def loaded(
    given: Input, maps: Sequence[Input], asked: list[Reference]
) -> tuple[Character, int | None]:
    """The input, read with the first of the maps that fits it; and which map that was."""
    with ExitStack() as stack:
        stack.enter_context(side_files_of(given, asked))
        path = stack.enter_context(on_disk(given))
        for index, each in enumerate(() if path.startswith(BUILTIN) else maps):
            map_path = stack.enter_context(on_disk(each))
            if open_file(path).fits(map_path):
                return load(path, map=map_path), index
        return load(path), None


def loaded_body(
    given: Input, maps: Sequence[Input], asked: list[Reference]
) -> tuple[Character, int | None]:
    """Like `loaded`, with the images too that a glTF would read only when it is saved."""
    body, fitting = loaded(given, maps, asked)
    if isinstance(origin := body._origin, GltfOrigin):
        with side_files_of(given, asked):
            for index in range(len(origin.document.top.children("images"))):
                origin.document.image(index)
    return body, fitting


def loaded_set(given: Input, asked: list[Reference]) -> Scene:
    with side_files_of(given, asked), on_disk(given) as path:
        return load_world(path)
