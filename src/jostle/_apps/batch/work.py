"""One job, from the motion's file to the result's bytes. It runs inside a worker."""

import tempfile
from collections.abc import Callable, Mapping
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jostle._api.libraries import retarget_all
from jostle._api.retargeting import Retargeted, retarget
from jostle._api.subjects import with_its_props
from jostle._apps.batch.grading import graded
from jostle._apps.batch.inputs import lacks_sides, loaded, loaded_body, loaded_set, on_disk
from jostle._apps.batch.jobs import ClipResult, Finished, Input, Job, Outcome, Reference, Setup
from jostle._apps.batch.wrinkles import wrinkles_for
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.errors import JostleError, arg, collected_warnings, naming_flags, warn
from jostle._core.scene import Scene
from jostle._io.arrays.stated import stating
from jostle._io.save import save
from jostle._io.uris import allowing_outside

if TYPE_CHECKING:
    from jostle._api.libraries import RetargetedClips
    from jostle._cloth.fit import Wrinkles
    from jostle._judge.check.findings import Report
    from jostle._judge.check.limits import Limits

_HOLD_ONE_CLIP = (".bvh", ".vrma")


@dataclass(frozen=True, eq=False)
class _Motion:
    name: str
    character: Character
    outcome: Outcome
    """What reading it brought to light."""


class Bench:
    """What a worker keeps between jobs. A body stays fitted for as long as it is kept here."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._bodies: dict[str, Character] = {}
        self._wrinkles: dict[int, Wrinkles] = {}
        self._motion: _Motion | None = None

    def perform(self, job: Job, motion: Input, progress: Callable[[float], None]) -> Finished:
        """Whatever goes wrong is in the outcome."""
        with naming_flags(self._setup.names_flags):
            return self._performed(job, motion, progress)

    def _performed(self, job: Job, motion: Input, progress: Callable[[float], None]) -> Finished:
        asked: list[Reference] = []
        outcome, content = Outcome(), b""
        try:
            with allowing_outside(self._setup.options.allow_outside), collected_warnings() as said:
                source = self._read(motion, asked)
                outcome = source.outcome
                if not source.character.clips:
                    outcome = replace(outcome, is_still=True)
                    clip_name(source.character)  # says so
                clips, content = self._make(source.character, job.character, progress)
                outcome = replace(outcome, clips=clips)
        except JostleError as error:
            outcome = replace(outcome, error=str(error))
        except MemoryError:
            cause = (
                f"there is not enough memory for it; run fewer {arg('jobs')}, or cut it with "
                f"{arg('end')}"
            )
            outcome = replace(outcome, error=f"{job.motion}: {cause}")
        except Exception as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            remedy = "please report it, with what `jostle retarget` prints for this file"
            outcome = replace(outcome, error=f"{job.motion}: jostle failed ({cause}); {remedy}")
        left_out = [clip.error for clip in outcome.clips if clip.error]
        said = [text for text in said if not any(error in text for error in left_out)]
        outcome = replace(
            outcome,
            warnings=tuple(dict.fromkeys([*outcome.warnings, *said])),
            references=outcome.references or tuple(asked),
        )
        return Finished(job, outcome, content)

    def _read(self, motion: Input, asked: list[Reference]) -> _Motion:
        """The last motion is kept, since it goes onto each of the characters in turn."""
        if self._motion is None or self._motion.name != motion.name:
            self._motion = None
            options, file = self._setup.options, self._setup.layout
            with (
                on_disk(file) if file else nullcontext(options.layout) as layout,
                stating(options.source_fps, layout, options.smpl_model),
                collected_warnings() as said,
            ):
                character, fitting = loaded(motion, self._setup.maps, asked)
            if lacks_sides(motion, asked):
                raise JostleError(f"{motion.name}: its side files have yet to be sent")
            outcome = Outcome(warnings=tuple(said), references=tuple(asked), map=fitting)
            self._motion = _Motion(motion.name, character, outcome)
        return self._motion

    def _body(self, given: Input) -> Character:
        if given.name not in self._bodies:
            with collected_warnings():  # its warnings were shown when the run began
                self._bodies[given.name] = loaded_body(given, self._setup.character_maps, [])[0]
        return self._bodies[given.name]

    @cached_property
    def _world(self) -> list[Scene]:
        with collected_warnings():  # its warnings were shown when the run began
            return [loaded_set(each, []) for each in self._setup.world]

    def _make(
        self, motion: Character, index: int, progress: Callable[[float], None]
    ) -> tuple[tuple[ClipResult, ...], bytes]:
        setup, options = self._setup, self._setup.options
        body = self._body(setup.characters[index])
        source_body = None if setup.source_body is None else self._body(setup.source_body)
        result: Retargeted | RetargetedClips
        failed: Mapping[str, str] = {}
        humanoid_of(motion)
        with ExitStack() as stack:
            edits = stack.enter_context(on_disk(setup.edits)) if setup.edits else None
            is_cut = options.start != 0.0 or options.end is not None
            takes_one = is_cut or options.suffix in _HOLD_ONE_CLIP
            shared: dict[str, Any] = {
                "method": options.method,
                "fps": options.fps,
                "source_body": source_body,
                "edits": edits,
                "loop": options.loop,
                "root_motion": options.root_motion,
                "keep_height": options.keep_height,
                "springs": options.springs,
                "world": self._world or None,
                "with_world": options.with_world,
                "progress": progress,
            }
            if takes_one or options.clip is not None or len(motion.clips) == 1:
                name, start, end = clip_name(motion, options.clip), options.start, options.end
                result = retarget(motion, body, clip=name, start=start, end=end, **shared)
                names = {name: clip_name(result.character)}
            else:
                result = retarget_all(motion, body, **shared)
                names, failed = {name: name for name in result.clips}, result.failed
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="jostle-"))
            path = Path(folder, f"result{options.suffix}")
            made = with_its_props(result)
            save(
                self._wrinkled(made, index) if options.wrinkles else made,
                path,
                animation_only=options.animation_only,
                key_error_mm=options.key_error_mm,
                vrma_beside=False,
            )
            content = path.read_bytes()
        clips = [
            graded(ours, made.clips[ours], made, self._check(made, ours, motion, theirs))
            for theirs, ours in names.items()
        ]
        return (*clips, *(ClipResult(name, error) for name, error in failed.items())), content

    def _wrinkled(self, made: Character, index: int) -> Character:
        from jostle._cloth.bake import baked

        if index not in self._wrinkles:
            body = self._body(self._setup.characters[index])
            self._wrinkles[index] = wrinkles_for(body, self._setup)
        fitted = self._wrinkles[index]
        return baked(replace(fitted, character=replace(made, meshes=fitted.character.meshes)))

    def _check(self, made: Character, ours: str, motion: Character, theirs: str) -> "Report | None":
        options = self._setup.options
        if not options.check:
            return None
        from jostle._api.check_inputs import set_for
        from jostle._judge.check.clips import check

        try:
            world, motion = set_for(self._world, motion, theirs)
            return check(
                made,
                motion,
                clip=ours,
                source_clip=theirs,
                source_start=options.start,
                limits=self._limits,
                world=world,
            )
        except JostleError as error:
            warn(f"clip {ours!r} could not be checked: {error}")
            return None

    @cached_property
    def _limits(self) -> "Limits | None":
        from jostle._judge.check.limits import read_limits

        if self._setup.limits is None:
            return None
        with on_disk(self._setup.limits) as path:
            return read_limits(path)
