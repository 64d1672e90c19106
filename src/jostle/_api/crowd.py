"""Stepping many streams or actors at once."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from jostle._api.streaming import Stream
from jostle._core.arguments import check_type, checked
from jostle._core.errors import JostleError
from jostle._core.skeleton import Pose
from jostle._motion.actor.activity import Activity
from jostle._motion.actor.actor import Actor

_MOST_THREADS = 64


@checked
def step_all(
    streams: Sequence[Stream | Actor],
    poses: Sequence[Pose | Activity],
    dt_s: float,
    *,
    threads: int | None = None,
) -> list[Pose]:
    """Step each stream with its pose, or each actor with its activity, on all cores.

    It returns what each `step` would, and the next step overwrites those arrays. Actors see each
    other as they were before it.

    Args:
        streams: A `Stream` or an `Actor` for each character.
        poses: A pose of its performer for each stream, and an `Activity` for each actor.
        dt_s: Seconds since the last step.
        threads: How many to use; one a core by default.

    Raises:
        JostleError: The counts differ, one is listed twice, or a pose does not fit.
    """
    if len(streams) != len(poses):
        are_streams = any(isinstance(each, Stream) for each in streams)
        what, whom = ("poses", "streams") if are_streams else ("activities", "actors")
        raise JostleError(f"there are {len(poses)} {what} for {len(streams)} {whom}; give one each")
    if len(set(streams)) != len(streams):
        raise JostleError("a stream or an actor is listed twice; make one for each character")
    if threads is not None and threads < 1:
        raise JostleError(f"threads={threads} would do no work; give 1 or more")
    for stream, pose in zip(streams, poses, strict=True):
        if isinstance(stream, Stream) and type(pose) is not Pose:
            check_type("step_all", "poses", pose, Pose)
        stream._give(pose, dt_s)  # type: ignore[arg-type]
    waiting = iter([stream._advance for stream in streams])

    def work() -> None:
        for step in waiting:  # each step lets go of the GIL
            step()

    count = min(threads or os.cpu_count() or 1, len(streams), _MOST_THREADS)
    others = [_pool(os.getpid()).submit(work) for _ in range(count - 1)]
    work()
    for other in others:
        other.result()
    return [stream._result for stream in streams]


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a fork takes no threads along."""
    return ThreadPoolExecutor(_MOST_THREADS, thread_name_prefix="jostle")
