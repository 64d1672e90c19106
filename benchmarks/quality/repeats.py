"""The same take on the same body again, in ways that should change nothing."""

from dataclasses import replace
from pathlib import Path

import jostle
from jostle._core.character import Character
from jostle._core.clip import cut
from jostle._core.scene import played
from jostle._judge.measures.figures import Worst, worst
from jostle._judge.measures.playback import AnimatedBody
from jostle._judge.measures.steadiness import change_h
from tests.body.mapping.disguise import disguised, rolled_axes

LATER_S = 2.0


def read_back(result: jostle.Retargeted | Character, path: Path) -> Character:
    path.parent.mkdir(parents=True, exist_ok=True)
    jostle.save(result, path)
    return jostle.load(path)


def exported_again(character: Character, path: Path) -> Character:
    """With other names, bone rolls and joint order, and nothing that says which joint is which."""
    plain = replace(character, humanoid=None, _origin=None, default_clip=None, clips={})
    return read_back(disguised(plain, {}, 1, axes=rolled_axes(plain.skeleton, 1))[0], path)


def cut_file(motion: Character, start_s: float, path: Path) -> Character:
    """A file that holds nothing of the take before this time."""
    clips = {"take": cut(played(motion), start_s)}
    return read_back(replace(motion, clips=clips, default_clip="take", _origin=None), path)


def change(first: Character, again: Character, later_s: float = 0.0) -> Worst:
    """The Repeatable measure of two results."""
    a, b = (AnimatedBody(each, played(each)) for each in (first, again))
    return worst(change_h(a, b, later_s))
