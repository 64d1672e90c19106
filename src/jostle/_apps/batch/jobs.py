"""What goes to a worker, and what comes back."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

BUILTIN = "builtin:"

Reference: TypeAlias = tuple[str, ...]
"""A side file, such as a buffer or a texture, by the spellings under which a reader asks for it."""


@dataclass(frozen=True)
class Input:
    """A file or a built-in. With `content`, a worker needs no access to the disk that it is on."""

    name: str
    content: bytes | None = field(default=None, repr=False)
    sides: Mapping[Reference, bytes | str] = field(default_factory=dict, repr=False)
    """With `content`: each side file's bytes, or why it cannot be had."""
    member: str | None = None
    """With `content`: what follows the file's name in `scene.glb#ann`."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """Every setting, other than a file, that can change a result."""

    suffix: str = ".glb"
    method: Literal["contact", "direct"] = "contact"
    clip: str | None = None
    start: float = 0.0
    end: float | None = None
    fps: float | None = None
    loop: bool | None = None
    root_motion: Literal["keep", "in-place", "root-bone"] = "keep"
    keep_height: bool = False
    springs: bool = True
    with_world: bool = False
    animation_only: bool = False
    key_error_mm: float | None = None
    wrinkles: bool = False
    check: bool = False
    allow_outside: bool = False
    source_fps: float | None = None
    layout: str | None = None
    """A known one's name."""
    smpl_model: str | None = None
    """A path that every worker can read: the model is licensed, so it is not sent."""


@dataclass(frozen=True, kw_only=True)
class Setup:
    """What all the jobs of a run share. A worker receives it once."""

    characters: tuple[Input, ...]
    options: Options = Options()
    source_body: Input | None = None
    world: tuple[Input, ...] = ()
    maps: tuple[Input, ...] = ()
    character_maps: tuple[Input, ...] = ()
    edits: Input | None = None
    layout: Input | None = None
    wrinkle_spec: Input | None = None
    limits: Input | None = None
    names_flags: bool = False
    """Whether messages are for the user of the command."""
    timeout_s: float = math.inf
    """How long a job may go without a sign of progress."""


@dataclass(frozen=True)
class Job:
    """One file of motion onto one character."""

    motion: str
    character: int
    """An index into the setup's."""
    output: str
    """From the output folder, with forward slashes."""


@dataclass(frozen=True)
class Fault:
    """A span of a clip that a person should look at."""

    rule: str
    """ "touch_missed", or a rule of `check`."""
    level: str
    """ "error" or "warning"."""
    start_s: float
    end_s: float
    message: str


@dataclass(frozen=True)
class ClipResult:
    name: str
    error: str = ""
    """Why this clip was left out of a file whose other clips were written."""
    frames: int = 0
    fps: float = 0.0
    duration_s: float = 0.0
    touches: int = 0
    touches_missed: int = 0
    worst_miss_m: float = 0.0
    check_errors: int | None = None
    """None when it was not checked."""
    check_warnings: int | None = None
    badness: float = 0.0
    """For ranking: the sum over its faults of the seconds, times the size in limits."""
    faults: tuple[Fault, ...] = ()
    """The worst few, worst first."""


@dataclass(frozen=True)
class Outcome:
    """How a job went."""

    clips: tuple[ClipResult, ...] = ()
    error: str = ""
    """Why nothing was written."""
    is_still: bool = False
    """The error is that the file holds no animation."""
    warnings: tuple[str, ...] = ()
    references: tuple[Reference, ...] = ()
    """The side files that the motion asked for, whether or not they were there."""
    map: int | None = None
    """Which of the setup's maps fitted the motion."""


@dataclass(frozen=True)
class Finished:
    job: Job
    outcome: Outcome
    content: bytes = field(default=b"", repr=False)
    """The file to write. Only the process that holds the output folder writes there."""


def outcome_from(values: Mapping[str, Any]) -> Outcome:
    """The inverse of `asdict`, after a trip through JSON."""
    clips = tuple(
        ClipResult(**{**clip, "faults": tuple(Fault(**fault) for fault in clip["faults"])})
        for clip in values["clips"]
    )
    references = tuple(map(tuple, values["references"]))
    return Outcome(
        clips,
        values["error"],
        values["is_still"],
        tuple(values["warnings"]),
        references,
        values["map"],
    )
