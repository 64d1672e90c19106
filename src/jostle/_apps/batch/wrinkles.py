"""The wrinkles of a batch's character."""

from contextlib import nullcontext
from typing import TYPE_CHECKING

from jostle._apps.batch.inputs import on_disk
from jostle._apps.batch.jobs import Setup
from jostle._cloth.preflight import checked_spec
from jostle._core.character import Character

if TYPE_CHECKING:
    from jostle._cloth.fit import Wrinkles


def wrinkles_for(body: Character, setup: Setup) -> "Wrinkles":
    """In every usual place, so that all of a character's results have the same mesh."""
    from jostle._cloth.fit import fit

    with on_disk(setup.wrinkle_spec) if setup.wrinkle_spec else nullcontext() as path:
        spec = checked_spec(body, path)
    return fit(body, spec, all_places=True)
