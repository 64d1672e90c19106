"""The `.pucks` file: gzipped JSON. A track is whole numbers, each the change from the last frame.

A track is a list of columns, one for each number in a frame, with players before axes.
"""

import gzip
import json
import math
import zlib
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from jostle._apps.pucks.pitch import Pitch
from jostle._apps.pucks.replay import Event, Player, Replay, Span, Track
from jostle._core.errors import FormatError
from jostle._io.atomic import FilePath

SUFFIX = ".pucks"
VERSION = 1
_FORMAT = "jostle-pucks-replay"
_MOST_BYTES = 200_000_000
_REMEDY = "record it again with `jostle pucks simulate --replays DIR`"
# name: (steps to the unit, whether each player has one, axes)
_TRACKS: dict[str, tuple[int, bool, tuple[int, ...]]] = {
    "clock_s": (100, False, ()),
    "ball": (200, False, (2,)),
    "places": (200, True, (2,)),
    "headings": (100, True, ()),
    "gazes": (20, True, (2,)),
    "aims": (20, True, (2,)),
    "confidences": (100, True, ()),
}


class _Document(BaseModel, allow_inf_nan=False):
    title: str
    condition: str
    seed: int
    fps: int = Field(ge=1, le=1000)
    pitch: Pitch
    players: tuple[Player, ...] = Field(min_length=1, max_length=22)
    tracks: dict[str, list[list[Annotated[int, Field(gt=-(2**31), lt=2**31)]]]]
    signals: tuple[Span, ...]
    emotions: tuple[Span, ...]
    stages: tuple[Span, ...]
    events: tuple[Event, ...]


def encode_replay(replay: Replay) -> bytes:
    """The same replay gives the same bytes."""
    document: dict[str, Any] = {"format": _FORMAT, "version": VERSION}
    for key in ("title", "condition", "seed", "fps"):
        document[key] = getattr(replay, key)
    document["pitch"] = asdict(replay.pitch)
    for key in ("players", "signals", "emotions", "stages", "events"):
        document[key] = [asdict(each) for each in getattr(replay, key)]
    document["tracks"] = {
        name: _columns(getattr(replay, name), steps) for name, (steps, _, _) in _TRACKS.items()
    }
    return gzip.compress(json.dumps(document, separators=(",", ":")).encode(), 6, mtime=0)


def decode_replay(data: bytes, name: str = "replay") -> Replay:
    """Any bytes give a sound replay or a FormatError. The JSON may also come without gzip."""
    try:
        document = _Document.model_validate(_opened(data, name))
        return _replay(document)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except (ValueError, RecursionError, zlib.error) as error:
        cause = str(error)
    raise FormatError(f"{name}: it is not a sound replay ({cause}); {_REMEDY}")


def read_replay(path: FilePath) -> Replay:
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise FormatError(f"{path}: it cannot be read ({error.strerror}); check the name") from None
    return decode_replay(data, str(path))


def _columns(track: Track, steps: int) -> Any:
    whole = np.rint(track.reshape(len(track), -1) * steps).astype(np.int64)
    return np.diff(whole, axis=0, prepend=0).T.tolist()


def _opened(data: bytes, name: str) -> object:
    if data.startswith(b"\x1f\x8b"):
        stream = zlib.decompressobj(wbits=31)
        data = stream.decompress(data, _MOST_BYTES)
        if not stream.eof:
            raise ValueError("it is too long" if stream.unconsumed_tail else "it is cut short")
    document = json.loads(data)
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise ValueError(f'it lacks "format": "{_FORMAT}"')
    version = document.get("version")
    if not isinstance(version, int) or version < 1:
        raise ValueError("it has no version")
    if version > VERSION:
        raise FormatError(
            f"{name}: it is a version {version} replay and this jostle reads up to {VERSION}; "
            "upgrade jostle"
        )
    return document


def _replay(document: _Document) -> Replay:
    count = len(document.players)
    if not all(0 < size < 1000 for size in astuple(document.pitch)):
        raise ValueError("a size of the pitch is not between 0 and 1000 m")
    tracks: dict[str, Any] = {}
    frames = max(map(len, document.tracks.get("ball", [])), default=0)
    for name, (steps, each, axes) in _TRACKS.items():
        shape = (count, *axes) if each else axes
        columns = document.tracks.get(name, [])
        if not frames or [len(column) for column in columns] != [frames] * math.prod(shape):
            raise ValueError(f"the track {name} does not hold every player in every frame")
        tracks[name] = (np.cumsum(columns, axis=1).T / steps).reshape(frames, *shape)
    spans = (*document.signals, *document.emotions, *document.stages)
    named = [span.player for span in spans] + [event.player or 0 for event in document.events]
    if not all(0 <= player < count for player in named):
        raise ValueError("it names a player who is not in it")
    if not all(0 <= span.start_s <= span.end_s for span in spans):
        raise ValueError("something in it ends before it starts")
    return Replay(**{key: value for key, value in document if key != "tracks"}, **tracks)
