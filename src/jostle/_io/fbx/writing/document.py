"""A draft as a whole FBX 7.4, in centimetres with Y up and the front towards +Z."""

from collections.abc import Sequence

import numpy as np

from jostle._core.version import VERSION as RELEASE
from jostle._io.atomic import FilePath, write_whole
from jostle._io.fbx.records import VERSION, Record, encoded, record
from jostle._io.fbx.writing.draft import ROOT, Draft, properties, setting, titled
from jostle._io.seals import BLANK_SEAL

SEAL = record("JostleSeal", BLANK_SEAL)
"""For the header, where `seals` fills it in."""

_JOINED_BYTES = 1 << 24  # one write is quicker than thousands, and worth the copy
_AXES = {"UpAxis": 1, "FrontAxis": 2, "CoordAxis": 0, "OriginalUpAxis": 1}
_STAMP = {"Version": 1000, "Year": 1970, "Month": 1, "Day": 1, "Hour": 10}
_STAMP |= {"Minute": 0, "Second": 0, "Millisecond": 0}


def write_fbx(records: Sequence[Record], path: FilePath, version: int = VERSION) -> None:
    pieces = encoded(records, version)
    write_whole(path, b"".join(pieces) if sum(map(len, pieces)) < _JOINED_BYTES else pieces)


def document(draft: Draft, times: Sequence[Record], current: str, credits: str) -> list[Record]:
    """`times` are from `time_settings`, and `current` names the take that is open."""
    axes = [
        row
        for name, axis in _AXES.items()
        for row in (setting(name, "int", axis), setting(f"{name}Sign", "int", 1))
    ]
    units = [setting(f"{which}UnitScaleFactor", "double", 1.0) for which in ("", "Original")]
    opened = properties(
        record("P", "SourceObject", "object", "", ""),
        setting("ActiveAnimStackName", "KString", current),
    )
    scene = Record(
        "Document",
        (np.int64(draft.next_id), "", "Scene"),
        [opened, record("RootNode", np.int64(ROOT))],
    )
    counts = {"GlobalSettings": 1} | {kind: count for kind, count in draft.counts.items() if count}
    kinds = [Record("ObjectType", (kind,), [record("Count", n)]) for kind, n in counts.items()]
    total = record("Count", sum(counts.values()))
    return [
        _header(credits),
        record("Creator", f"jostle {RELEASE}"),
        Record("GlobalSettings", (), [record("Version", 1000), properties(*axes, *units, *times)]),
        Record("Documents", (), [record("Count", 1), scene]),
        Record("References"),
        Record("Definitions", (), [record("Version", 100), total, *kinds]),
        Record("Objects", (), draft.objects),
        Record("Connections", (), draft.connections),
        Record("Takes", (), [record("Current", current), *draft.takes]),
    ]


def _header(credits: str) -> Record:
    """Its time is fixed, so that the same values always give the same bytes."""
    blanks = (record(key, "") for key in ("Title", "Subject", "Author", "Keywords", "Revision"))
    about = [
        record("Type", "UserData"),
        record("Version", 100),
        Record("MetaData", (), [record("Version", 100), *blanks, record("Comment", credits)]),
        properties(
            setting("Original", "Compound"),
            setting("Original|ApplicationName", "KString", "jostle"),
            setting("Original|ApplicationVersion", "KString", RELEASE),
        ),
    ]
    children = [
        record("FBXHeaderVersion", 1003),
        record("FBXVersion", VERSION),
        record("EncryptionType", 0),
        Record("CreationTimeStamp", (), [record(*part) for part in _STAMP.items()]),
        record("Creator", f"jostle {RELEASE}"),
        SEAL,
        Record("SceneInfo", (titled("GlobalInfo", "SceneInfo"), "UserData"), about),
    ]
    return Record("FBXHeaderExtension", (), children)
