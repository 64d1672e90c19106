"""Map files, and the command that writes them."""

import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

from jostle import load
from jostle._body.floor import floor_height
from jostle._cli.inspect import inspect_command
from jostle._core.character import humanoid_of
from jostle._core.errors import FormatError, JostleError, NotHumanoidError
from jostle._io.load import open_file
from tests.body.mapping import rigs


def write(path, rig=None, scheme="mixamo", rename=None):
    character, ends, index = rigs.build(rig or rigs.parts(), scheme)
    skeleton = character.skeleton
    motion = rigs.stacked([skeleton.rest] * 3) if rig else rigs.exercise(skeleton, index)
    names = tuple((rename or {}).get(name, name) for name in skeleton.names)
    return rigs.write_bvh(path, replace(skeleton, names=names), ends, motion, 100)


def inspect(*arguments):
    return (
        CliRunner()
        .invoke(inspect_command, list(map(str, arguments)), catch_exceptions=False)
        .stdout
    )


@pytest.fixture
def take(tmp_path):
    return write(tmp_path / "take.bvh")


@pytest.fixture
def snake(tmp_path):
    rig = {}
    rigs.add_chain(rig, "bone", None, (0, 0, 0), (0, 0, 0.1), 5)
    return write(tmp_path / "snake.bvh", rig)


def with_map(take, text):
    path = take.with_name("map.yaml")
    path.write_text(text, encoding="utf-8")
    return load(take, map=path)


def test_a_written_map_changes_nothing_and_keeps_awkward_names(tmp_path):
    odd = ("null", "01", "no", "a: b #c", "首", "1e3")
    rename = dict(zip(rigs.SCHEMES["mixamo"][0].split(), odd, strict=True))
    take, path = write(tmp_path / "take.bvh", rename=rename), tmp_path / "map.yaml"
    inspect(take, "--write-map", path)
    plain, mapped = load(take).humanoid, load(take, map=path).humanoid
    assert mapped.roles == plain.roles
    assert mapped.tpose.rotations == pytest.approx(plain.tpose.rotations)
    lines = path.read_text(encoding="utf-8").splitlines()
    settings = [line.removeprefix("# ") for line in lines[2:]]
    assert with_map(take, "\n".join(settings)).humanoid.height_m == pytest.approx(plain.height_m)


def test_a_map_moves_and_unsets_roles(take):
    character = with_map(take, "version: 1\nroles:\n  spine: m:Spine1\n  leftToes: null\n")
    roles = character.humanoid.roles
    assert character.skeleton.names[roles["spine"]] == "m:Spine1"
    assert not {"chest", "leftToes"} & roles.keys()
    assert "rightToes" in roles


def test_a_map_overrules_units_facing_floor_and_first_frame(take):
    character = with_map(take, "version: 1\nunits: dm\nfacing: -z\nfloor: -10\nfirst_frame: skip")
    (clip,) = character.clips.values()
    assert character.humanoid.height_m == pytest.approx(17.5, abs=0.05)
    assert clip.frames == 39
    assert clip.translations[-1, 0, 1] == pytest.approx(10.6, abs=0.01)
    assert abs(character.skeleton.rest.rotations[0, 1]) == pytest.approx(1)
    assert floor_height(character, clip) == 0


def test_a_map_overrules_the_up_axis(take):
    (clip,) = with_map(take, "version: 1\nup: Z\nfloor: 0").clips.values()
    assert clip.translations[0, 0] == pytest.approx([0, 0, -0.96], abs=1e-4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: it is not a map"),
        ("units: cm", "version: it is missing"),
        ("version: 2", "line 1: version: '2' will not do"),
        ("version: 1\nunit: cm", "line 2: unit: .*nearest: 'units'"),
        ("version: 1\nunits: -3", "line 2: units: .*one of m, dm"),
        ("version: 1\nfloor: nan", "line 2: floor: "),
        ("version: 1\nup: Y\nfacing: -Y", "line 3: facing: -Y lies along up"),
        ("version: 1\nroles:\n  lefthnad: m:Head", "line 3: roles.lefthnad: .*'leftHand'"),
        ("version: 1\nroles:\n\n  head: m:Haed", "line 4: roles.head: .*nearest: 'm:Head'"),
        ("version: 1\nroles:\n  hips:", "line 3: roles.hips: every humanoid"),
        ("version: 1\nroles:\n  head: m:Neck\n  neck: m:Neck", "line 4: roles.neck: .*already"),
        ("version: 1\nroles:\n  jaw: m:Spine", "line 3: roles.jaw: .*not below head"),
        ("version: 1\nup: Y\nup: Z", "line 3: up: it is given twice"),
        ("version: 1\nroles: &a\n  head: *a", "line 3: roles.head: this is not a name"),
        ("version: 1\nroles: [\n", "line 3: it is not YAML"),
    ],
)
def test_a_bad_map_names_its_line_and_key(take, text, message):
    with pytest.raises(FormatError, match=message) as error:
        with_map(take, text)
    assert "map.yaml" in str(error.value)
    assert "\n" not in str(error.value)


def test_a_map_knows_which_file_it_is_for(take, tmp_path):
    path = tmp_path / "map.yaml"
    inspect(take, "--write-map", path)
    assert open_file(take).fits(path)
    assert not open_file(write(tmp_path / "other.bvh", scheme="unreal")).fits(path)
    assert not open_file(write(tmp_path / "mitts.bvh", rigs.parts(()))).fits(path)


def test_inspect_reports_findings_with_their_confidence(take):
    report = json.loads(inspect(take, "--json"))
    assert report["metres_per_unit"]["value"] == 0.01
    assert report["roles"]["leftLowerLeg"] == {
        "joint": "m:LeftLeg",
        "basis": "name and shape",
        "confidence": "high",
    }
    rows = [line.split()[:3] for line in inspect(take).splitlines()]
    assert ["units", "cm", "high"] in rows
    assert ["hips", "m:Hips", "high"] in rows


def test_a_non_humanoid_is_inspected_but_refused(snake, tmp_path):
    assert "not a humanoid" in inspect(snake, "--write-map", tmp_path / "map.yaml")
    assert json.loads(inspect(snake, "--json"))["humanoid"] is False
    with pytest.raises(NotHumanoidError, match=r"snake.*`map`"):
        humanoid_of(load(snake, map=tmp_path / "map.yaml"))


def test_inspect_never_writes_over_an_input(take):
    take = take.rename(take.with_suffix(".yaml"))
    before = take.read_bytes()
    with pytest.raises(JostleError, match="also an input"):
        inspect(take, "--write-map", take)
    assert take.read_bytes() == before
