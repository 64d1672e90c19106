"""Every clip of a file onto one character."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from jostle._api.choices import (
    METHOD,
    ROOT_MOTION,
    Method,
    RootMotion,
)
from jostle._api.retargeting import check_arguments, retarget
from jostle._api.world import World
from jostle._body.stray_weights import with_strays_bound
from jostle._core.arguments import Progress, checked
from jostle._core.character import Character, clip_name
from jostle._core.clip import Clip
from jostle._core.errors import JostleError, warn, worded
from jostle._core.mesh_patterns import without_meshes
from jostle._core.names import free_name
from jostle._core.prop import Prop
from jostle._core.touch import Touch
from jostle._core.transform import with_clips
from jostle._io.clip_check import check_clip
from jostle._io.clip_renaming import with_clips_renamed
from jostle._io.provenance import traced
from jostle._io.root_joint import with_root_bone


@dataclass(frozen=True, eq=False)
class RetargetedClips:
    """What `retarget_all` made. `save` takes it as it is."""

    character: Character
    """The character with the new clips added."""
    clips: Mapping[str, Clip]
    """The new clips, under the names and in the order that they have in the motion."""
    failed: Mapping[str, str]
    """For each clip that was left out, the reason in one line."""
    props: Mapping[str, Prop] = field(default_factory=dict)
    """The set, if that was asked for."""

    @property
    def touches(self) -> tuple[Touch, ...]:
        """Those of all the clips, one clip after another."""
        return tuple(touch for clip in self.clips.values() for touch in clip.touches)


@checked
@traced
def retarget_all(
    motion: Character,
    character: Character,
    *,
    method: Method = METHOD,
    fps: float | None = None,
    source_body: Character | None = None,
    edits: str | os.PathLike[str] | None = None,
    world: World | None = None,
    with_world: bool = False,
    loop: bool | None = None,
    root_motion: RootMotion = ROOT_MOTION,
    keep_height: bool = False,
    springs: bool = True,
    progress: Progress | None = None,
) -> RetargetedClips:
    """Put every clip of a motion on a character, each under its own name.

    The arguments are those of `retarget`, except that `edits` may hold only `not_body`. A clip of
    the character's that has one of the names is kept as `NAME_original`. A clip that cannot be
    read or retargeted is left out, with a warning.

    Raises:
        JostleError: An argument is wrong, or every clip failed.
    """
    check_arguments(motion, character, method, fps, source_body, edits)
    names = list(motion.clips) or [clip_name(motion)]
    # A body is fitted once for as long as it is the same object.
    body = character = with_strays_bound(character)
    if edits is not None:
        from jostle._io.edits_file import bodies_of, read_edits

        read = read_edits(edits)
        for key in ("touches", "furniture", "held"):
            if getattr(read, key):
                one = worded(program="use retarget", command="choose one with --clip")
                cause, remedy = "they are for one clip", f"remove them, or {one}"
                raise read.lines.error((key,), cause, remedy)
        if source_body is None:
            motion, body = bodies_of(read, [motion, character])
        else:
            source_body, body = bodies_of(read, [source_body, character])
            motion = without_meshes(motion, read.not_body)

    clips: dict[str, Clip] = {}
    errors: dict[str, JostleError] = {}
    props: dict[str, Prop] = {}

    def report(share: float) -> None:
        if progress is not None:
            progress((len(clips) + len(errors) + share) / len(names))

    for name in names:
        try:
            made = retarget(
                motion,
                body,
                method=method,
                clip=name,
                fps=fps,
                source_body=source_body,
                world=world,
                with_world=with_world,
                loop=loop,
                root_motion=root_motion,
                keep_height=keep_height,
                springs=springs,
                progress=report,
            )
            if any(prop.frames > 1 for prop in made.props.values()) and len(names) > 1:
                one = worded(program="use retarget", command="choose it with --clip")
                raise JostleError(f"{motion.name}: its props move with this clip alone; {one}")
            props |= made.props
            clips[name] = check_clip(with_clips(made.character, {name: made.clip}), name)
        except JostleError as error:
            errors[name] = error
        report(0.0)
    if not clips:
        raise errors[names[0]]
    failed = {name: str(errors[name]) for name in errors}
    for name, cause in failed.items():
        warn(f"clip {name!r} is left out: {cause}")
    if root_motion == "root-bone":
        character = with_root_bone(character)[0]
    return RetargetedClips(with_clips(_making_way(character, clips), clips), clips, failed, props)


def _making_way(character: Character, clips: Mapping[str, Clip]) -> Character:
    """Engines play clips by name, so it is the old clip that has to take another."""
    new_names: dict[str, str] = {}
    for name in clips:
        if name in character.clips:
            taken = {*character.clips, *clips, *new_names.values()}
            new_names[name] = free_name(f"{name}_original", taken)
    if not new_names:
        return character
    old, new = next(iter(new_names.items()))
    others = f", and likewise {len(new_names) - 1} more" if len(new_names) > 1 else ""
    warn(f"{character.name}: it already has a clip {old!r}, which is renamed {new!r}{others}")
    return with_clips_renamed(character, new_names)
