"""The character's poses at an even rate, kept on disk until the session ends."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from jostle._body.armature import armature_of
from jostle._cloth.secondary_motion import with_secondary_motion
from jostle._contact.slot_tracks import blank_clip
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.errors import JostleError
from jostle._core.series import blocks
from jostle._core.skeleton import Pose
from jostle._core.transform import with_clip
from jostle._io.limits import MAX_FRAMES, MAX_KEYS
from jostle._io.save import check_savable, save

_LONGEST_PAUSE_S = 10.0


class Recorder:
    """Holds one pose in memory, however long it runs."""

    def __init__(self, character: Character, path: Path, fps: float, springs: bool = True) -> None:
        check_savable(character, path)
        self.path, self.fps, self.frames = path, fps, 0
        self.ended = ""
        """Why it takes no more frames, once it does not."""
        self._character, self._springs = character, springs
        armature = armature_of(character)
        driven = np.union1d(armature.joints, list(humanoid_of(character).roles.values()))
        self._blank = blank_clip(character, armature, driven, 1, fps)
        self._split = 4 * len(self._blank.rotated)
        self._width = self._split + 3 * len(self._blank.moved)
        self._most_frames = min(MAX_FRAMES, MAX_KEYS // self._width)
        self._last: Floats | None = None
        self._last_s = self._clock_s = 0.0
        try:
            self._spool = tempfile.TemporaryFile(buffering=0, dir=path.parent)  # noqa: SIM115
        except OSError as error:
            raise JostleError(
                f"{path}: it cannot be written ({error.strerror}); choose another place"
            ) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self._spool.close()

    def add(self, pose: Pose, time_s: float) -> None:
        """Write the frames that fall between the last pose and this one."""
        turns = pose.rotations[self._blank.rotated]
        if self._last is not None:
            agreement = np.einsum("jk,jk->j", turns, self._last[: self._split].reshape(-1, 4))
            turns[agreement < 0] *= -1
        keys = np.concatenate([turns.ravel(), pose.translations[self._blank.moved].ravel()])
        before = keys if self._last is None else self._last
        step_s = 0.0 if self._last is None else min(time_s - self._last_s, _LONGEST_PAUSE_S)
        self._last, self._last_s, self._clock_s = keys, time_s, self._clock_s + step_s
        while not self.ended and (ago_s := self._clock_s - self.frames / self.fps) > -1e-4:
            # Across a pause the last pose is held, as the renderer held it.
            share = min(max(ago_s, 0.0) / min(step_s, 0.25), 1.0) if step_s > 0 else 0.0
            self._write((keys + share * (before - keys)).astype(np.float32).tobytes())

    def _write(self, row: bytes) -> None:
        try:
            is_whole = self._spool.write(row) == len(row)
        except OSError:
            is_whole = False
        self.frames += is_whole
        if not is_whole:
            self.ended = "its disk takes no more"
        elif self.frames == self._most_frames:
            self.ended = "it is as long as a clip can be"

    def save(self) -> None:
        """Write the character with the clip, which needs a frame at least."""
        self._spool.seek(0)
        rotations = np.empty((self.frames, self._split // 4, 4), dtype=np.float32)
        translations = np.empty((self.frames, len(self._blank.moved), 3), dtype=np.float32)
        for block in blocks(self.frames):
            count = block.stop - block.start
            rows = np.frombuffer(self._spool.read(4 * self._width * count), dtype=np.float32)
            turns, places = np.hsplit(rows.reshape(count, -1), [self._split])
            rotations[block] = quat.unit(turns.reshape(count, -1, 4))
            translations[block] = places.reshape(count, -1, 3)
        clip = replace(self._blank, rotations=rotations, translations=translations)
        recorded = with_clip(
            self._character, "live", with_secondary_motion(self._character, clip, self._springs)
        )
        try:
            save(recorded, self.path)
        except JostleError as error:
            raise JostleError(f"{error}{_rescued(recorded)}") from None


def _rescued(recorded: Character) -> str:
    """A performance cannot be had again, so it is kept wherever it can be. Says where."""
    with suppress(OSError, JostleError):
        path = Path(tempfile.mkdtemp(prefix="jostle-")) / "live.glb"
        save(recorded, path)
        return f"; the recording is kept in {path}"
    return ""
