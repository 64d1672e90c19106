"""A folder of reactions to a library."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from jostle._core.arguments import Progress, checked
from jostle._core.character import humanoid_of
from jostle._core.errors import JostleError, arg
from jostle._core.mesh_patterns import matches
from jostle._io.folders import SUFFIXES, MotionFile, find_motions
from jostle._io.load import open_file
from jostle._io.performer import as_performer
from jostle._judge.perception.model import Model, as_model
from jostle._judge.push.levels import assumed_mass_kg, wrapped_deg
from jostle._judge.push.reaction import find_pushes, find_reaction
from jostle._judge.push.track import track_of
from jostle._motion.reaction_library.choice import choice_tables
from jostle._motion.reaction_library.library import ReactionLibrary
from jostle._motion.reaction_library.reactions import LeftOut, LibraryReaction


@checked
def index_reactions(
    folder: str | os.PathLike[str],
    *,
    clips: str | Sequence[str] = (),
    model: Model | str | os.PathLike[str] | None = None,
    map: str | os.PathLike[str] | None = None,
    progress: Progress | None = None,
) -> ReactionLibrary:
    """Measure every clip of every motion file in a folder and below it, or of one file.

    A file that cannot be read, and a clip that shows no push, go in the library's `left_out`.

    Args:
        folder: Where the reactions are.
        clips: Names or patterns such as "Hit*", to take only those. Motion alone cannot always
            tell a reaction from a lunge or a jump.
        model: A model or its file, in place of the published shares that `pick` goes by.
        map: A map file, for each file that it fits.
        progress: Called now and then with the share done, from 0 to 1.

    Raises:
        JostleError: The folder is missing or holds no motion file, or the model or map is bad.
    """
    from jostle._io.map_file import check_map

    shares = as_model(model).push
    if map is not None:
        check_map(map)
    found = find_motions([os.fspath(folder)])
    if not found.motions:
        raise JostleError(
            next(iter(found.unreadable.values()), None)
            or f"{folder}: there is no motion there; give a folder of {', '.join(SUFFIXES)} files"
        )
    entries: list[LibraryReaction | LeftOut] = [
        LeftOut(Path(name).relative_to(folder).as_posix(), None, reason, True)
        for name, reason in found.unreadable.items()
    ]
    for done, motion in enumerate(found.motions):
        for share, entry in _measured(motion, [clips] if isinstance(clips, str) else clips, map):
            entries.append(entry)
            if progress is not None:
                progress((done + share) / len(found.motions))
    reactions = tuple(each for each in entries if isinstance(each, LibraryReaction))
    left_out = tuple(each for each in entries if isinstance(each, LeftOut))
    home = Path(folder).resolve() if Path(folder).is_dir() else Path(folder).resolve().parent
    return ReactionLibrary(reactions, left_out, choice_tables(reactions, shares), home)


def _measured(
    motion: MotionFile, patterns: Sequence[str], map: str | os.PathLike[str] | None
) -> Iterator[tuple[float, LibraryReaction | LeftOut]]:
    """Each clip of a file, with the share of them that is done."""
    file = motion.place.as_posix()

    def failure(clip: str | None, error: JostleError) -> LeftOut:
        reason = str(error).removeprefix(f"{motion.name}: ")
        return LeftOut(file, clip, reason.removeprefix(f"{motion.place.name}: "), True)

    try:
        opened = open_file(motion.name)
        character = opened.character(map if map and opened.fits(map) else None)
        if not character.clips:
            yield 1.0, LeftOut(file, None, "it holds no animation", False)
            return
        humanoid_of(character)
    except JostleError as error:
        yield 1.0, failure(None, error)
        return
    for done, name in enumerate(character.clips, 1):
        share = done / len(character.clips)
        if patterns and not any(matches(name, pattern) for pattern in patterns):
            yield share, LeftOut(file, name, f"its name matches no {arg('clips')}", False)
            continue
        try:
            body = as_performer(character, name)
            track = track_of(body, body.clips[name])
            sure = find_pushes(track)
            reaction = sure[0] if sure else find_reaction(track)
        except JostleError as error:
            yield share, failure(name, error)
            continue
        if reaction is None:
            yield share, LeftOut(file, name, "it shows no push", False)
        elif (reaction.doubtful or not sure) and not patterns:
            reason = (
                f"its push may be its own doing; name it with {arg('clips')} if it is a reaction"
            )
            yield share, LeftOut(file, name, reason, False)
        else:
            entry = LibraryReaction(
                file=file,
                clip=name,
                level=round(float(reaction.level), 2),
                direction_deg=int(wrapped_deg(round(reaction.direction_deg))),
                start_s=round(float(reaction.start_s), 3),
                end_s=round(float(reaction.end_s), 3),
                impulse_ns=round(float(reaction.speed_m_s * assumed_mass_kg(body)), 1),
                kind=reaction.kind,
                cut_short=bool(reaction.cut_short),
            )
            yield share, entry
