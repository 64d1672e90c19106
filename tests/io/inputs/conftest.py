import pytest

import jostle
from tests.io.inputs import untidy


class Clean:
    """The tidy take and body, and how far the result moves when one is swapped for a file."""

    def __init__(self, folder):
        self.out = folder / "out.glb"
        self.motion = jostle.load(untidy.bvh(untidy.take(), folder / "clean.bvh"))
        self.character = jostle.load(untidy.glb(untidy.body(), folder / "clean.glb"))
        self.skin = self.skinned()

    def skinned(self, motion=None, character=None, **options):
        return untidy.skinned(
            jostle.load(motion) if motion else self.motion,
            jostle.load(character) if character else self.character,
            self.out,
            **options,
        )

    def gap_m(self, motion=None, character=None):
        return untidy.gap_m(self.skinned(motion, character), self.skin)


@pytest.fixture(scope="session")
def clean(tmp_path_factory):
    return Clean(tmp_path_factory.mktemp("clean"))
