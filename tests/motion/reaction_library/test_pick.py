import json
import math

import numpy as np
import pytest

from jostle import FormatError, JostleError
from jostle._judge.perception.model import load_model
from jostle._judge.perception.push import angle_share, force_share
from jostle._motion.reaction_library.choice import choice_tables
from jostle._motion.reaction_library.library import ReactionLibrary, load_reactions
from jostle._motion.reaction_library.reactions import LeftOut, LibraryReaction

MODEL = load_model().push


def library_of(*places, model=MODEL):
    reactions = tuple(LibraryReaction("a.glb", str(at), *at, 0.5, 0.7, 100.0) for at in places)
    left_out = (LeftOut("b.bvh", None, "it is empty", True),)
    return ReactionLibrary(reactions, left_out, choice_tables(reactions, model))


def picked(places, level, direction_deg, **options):
    """The same whichever way round the library is."""
    (place,) = {
        (each.level, each.direction_deg)
        for order in (places, places[::-1])
        for each in [library_of(*order).pick(level=level, direction_deg=direction_deg, **options)]
    }
    return place


def test_the_lower_share_decides_and_not_the_product():
    # 82% and 61% have the larger product, but 70% and 71% have the larger lower share.
    assert 0.82 * 0.61 > 0.70 * 0.71
    assert picked([(3, 45), (4, 22)], 3, 0) == (4, 22)


def test_the_higher_share_decides_next():
    assert picked([(2, 0), (4, 10)], 3, 0) == (2, 0)


def test_over_reaction_wins_a_tie_only_from_behind():
    assert picked([(2, 10), (4, 10)], 3, 10) == (4, 10)
    assert picked([(2, -10), (4, 10)], 3, 0) == (4, 10)
    assert picked([(2, 170), (4, -170)], 3, 180) == (2, 170)  # outward decides there


def test_outward_wins_a_tie_and_depends_on_the_hand():
    assert picked([(3, -20), (3, 20)], 3, 0) == (3, -20)
    assert picked([(3, -20), (3, 20)], 3, 0, hand="left") == (3, 20)


def test_no_reaction_has_a_better_lower_share_than_the_one_picked():
    random = np.random.default_rng(1)
    library = library_of(
        *((random.uniform(0.5, 5.5), int(random.integers(360))) for _ in range(15))
    )
    for level, direction in zip(
        random.integers(10, 51, 200) / 10, range(-500, 500, 5), strict=True
    ):
        lower = {
            each: min(
                force_share(MODEL, each.level - level).value,
                angle_share(MODEL, (each.direction_deg - direction + 180) % 360 - 180).value,
            )
            for each in library.reactions
        }
        best = library.pick(level=level, direction_deg=direction)
        assert lower[best] > max(lower.values()) - 0.01


def test_a_users_model_changes_the_choice(tmp_path):
    points = "[{at: 0, share: 0.9, basis: measured}, {at: 90, share: 0.85, basis: measured}]"
    (tmp_path / "m.yaml").write_text(f"version: 1\npush:\n  angle:\n    points: {points}\n")
    library = library_of((3, 45), (4, 22), model=load_model(tmp_path / "m.yaml").push)
    assert library.pick(level=3, direction_deg=0).level == 3


def test_pushes_off_the_scale_get_its_ends_and_nonsense_is_refused():
    library = library_of((1, 0), (5, 0))
    assert [library.pick(level=x, direction_deg=-720.2).level for x in (-3, 40)] == [1, 5]
    for wrong in ({"level": math.nan}, {"direction_deg": math.inf}, {"hand": "foot"}):
        with pytest.raises(JostleError):
            library.pick(**{"level": 3, "direction_deg": 0} | wrong)
    with pytest.raises(JostleError, match="holds no reaction"):
        library_of().pick(level=3, direction_deg=0)


def test_an_engine_gets_the_same_answer_from_the_file_and_it_loads_back(tmp_path):
    library, path = library_of((1.2, 0), (3, 100), (4.6, -90), (2, 180)), tmp_path / "index.json"
    library.save(path)
    assert load_reactions(path) == library
    index = json.loads(path.read_text())
    for level, direction in np.random.default_rng(2).uniform((-1, -400), (8, 400), (200, 2)):
        row = min(max(round(level * index["rows_per_level"]), 0), index["rows"] - 1)
        entry = index["reactions"][index["right_hand"][360 * row + round(direction) % 360]]
        assert entry["clip"] == library.pick(level=level, direction_deg=direction).clip
    library_of().save(path)
    assert load_reactions(path) == library_of()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version":1', '"version":2', "version: it is 2"),
        ("jostle reaction", "other", "not an index"),
        ('"level":3', '"level":NaN', r"reactions\[0\].level"),
        ('"left_hand":[0', '"left_hand":[1', r"left_hand\[0\]: 1 is none"),
        ('"left_hand":[0,', '"left_hand":[', "list of 21960"),
        ("]\n}", "", "line 10: it is not JSON"),
    ],
)
def test_a_damaged_index_is_refused_with_its_place(tmp_path, old, new, message):
    library_of((3, 0)).save(path := tmp_path / "index.json")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(FormatError, match=message):
        load_reactions(path)
