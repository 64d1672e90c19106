import pytest

from jostle._judge.check import preparation as staging
from jostle._judge.measures.surface import surface_of

_SURFACES = {}


@pytest.fixture(autouse=True)
def _skins_indexed_once(monkeypatch):
    """Most tests plant their faults in the same body."""

    def remembered(character):
        key = (character.humanoid, *character.meshes)
        if key not in _SURFACES:
            _SURFACES[key] = surface_of(character)
        return _SURFACES[key]

    monkeypatch.setattr(staging, "surface_of", remembered)
