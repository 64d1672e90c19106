"""Every public callable answers a wrong argument with our own error, in Python's words."""

import ast
import inspect
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import jostle
import jostle.push
import jostle.stage
from jostle._api.wrinkles import WrinkleDetail
from jostle._core.errors import arg, naming_flags
from jostle.agents import World
from tests.support.bodies import builtin

FUNCTIONS = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (jostle, jostle.push, jostle.stage)
    for name in module.__all__
    if inspect.isfunction(getattr(module, name)) and name != "activity_of"  # it passes keywords on
}
CLASSES = {
    name: getattr(jostle, name)
    for name in ("Actor", "Camera", "Headset", "Prop", "Recorder", "Scene", "Stream", "Timeline")
}
METHODS = {
    f"{owner.__name__}.{name}": partial(
        method, None
    )  # an argument is refused before `self` is used
    for owner in (
        *(jostle.Stream, jostle.Headset, jostle.Recorder, jostle.Wrinkled, WrinkleDetail),
        *(jostle.push.ReactionLibrary, jostle.stage.Story),
    )
    for name, method in vars(owner).items()
    if inspect.isfunction(method)
    and name[0] != "_"
    and len(inspect.signature(method).parameters) > 1
}


def wrong_for(parameter):
    """Told from the annotation's text, and so not as the checks themselves tell it."""
    text = re.sub(r"(Sequence|Mapping|tuple)\[.*\]", r"\1", str(parameter.annotation))
    yield from (object(), [object()], {1: object()}, b"bytes")
    if "Mapping[str, object]" not in str(parameter.annotation):
        yield {"a": object()}
    if not re.search(r"\bstr\b|Literal", text):
        yield "30"
    if "PathLike" not in text:
        yield Path("hero.glb")
    if not re.search(r"None(?!\])|Optional", str(parameter.annotation)):
        yield None
    if not re.search("float|ndarray", text):
        yield 2.5


@pytest.mark.parametrize("name", FUNCTIONS | CLASSES | METHODS)
def test_each_argument_refuses_wrong_types(name):
    call = (FUNCTIONS | CLASSES | METHODS)[name]
    parameters = [p for p in inspect.signature(call).parameters.values() if p.name[0] != "_"]
    assert parameters
    for each in parameters:
        for value in wrong_for(each):
            is_list = each.kind is each.VAR_POSITIONAL
            with pytest.raises(jostle.JostleError, match=f"`{each.name}` is .*; give ") as caught:
                call("a.bvh", value) if is_list else call(**{each.name: value})
            assert isinstance(caught.value, TypeError)
            assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda c: jostle.save([jostle.pose_at(c, 0)], "a.glb"), r"is a list of 1 \(Pose\); give"),
        (lambda c: jostle.save("a.glb", c), "`value` is the str 'a.glb'; give a Character"),
        (lambda c: jostle.retarget(c, "hero.glb"), "jostle.load returns a Character"),
        (lambda c: jostle.duet([c, c], [c, c]), "jostle.load_scene returns a Scene"),
        (lambda c: jostle.push.act(jostle.Retargeted(c, None), level=2), r"its \.character"),
        (lambda c: jostle.retarget(c, c, fps="30"), "the str '30'; give a number or None"),
        (lambda c: jostle.retarget(c, c, method="best"), "no method 'best'; use contact or direct"),
        (lambda c: jostle.render(c, "a.png", size=(1, 2, 3)), "give a list of 2"),
        (lambda c: jostle.Shot(frame=None), "`frame` is None"),
        (lambda c: jostle.Shot(angle_deg=None), "no finite number"),
        (lambda c: jostle.Event("note", "a", None, "soon"), "no finite number"),
        (lambda c: jostle.Curve("a", None, 3), "no finite number"),
        (
            lambda c: jostle.Stream(c, c).step(jostle.Pose(None, None), 0.1),
            "is None; give an array",
        ),
        (lambda c: jostle.save(jostle.Record({"character": "Ann"}), "a.glb"), "is a Record; give"),
        (lambda c: jostle.batch(c, "a.glb", "out"), "give a path or a list of them$"),
        (lambda c: jostle.view(jostle.Scene("empty", {}), "a.html"), "nothing to show"),
        (lambda c: jostle.activity_of(c), "`agent` is a Character; give an Agent"),
        (lambda c: jostle.activity_of(World([]).add("Ann"), [c]), "`places` is a list of 1"),
        (lambda c: jostle.retarget(c, c, fps=0), "^fps=0 is not a frame rate"),
        (lambda c: jostle.retarget(c, c, start=1, end=0.5), "end=0.5 is not after start=1;"),
        (lambda c: jostle.push.react(c, level=2, mass_kg=60), "give it with `impulse_ns`"),
    ],
)
def test_a_mistake_is_explained(mistake, message):
    with pytest.raises(jostle.JostleError, match=message):
        mistake(builtin("clap"))


def test_a_prop_from_a_file_can_be_changed(tmp_path):
    ball = jostle.Scene("ball", {}, {"ball": jostle.load_prop("builtin:ball")})
    jostle.save(ball, tmp_path / "ball.glb")
    assert replace(jostle.load_prop(tmp_path / "ball.glb"), scales=2).scales.tolist() == [[2, 2, 2]]


def test_numpy_and_any_collection_pass():
    camera = jostle.Camera(position_m=np.ones(3), size_px=[np.int64(64), 48], fov_deg=np.float32(9))
    assert camera.fov_deg == 9
    assert jostle.Prop((), translations=[0, 1, 0], scales=2).scales.tolist() == [[2, 2, 2]]


def test_a_command_names_flags():
    words = [("fps", 0.0), ("mass_kg",), ("contact", False), ("overwrite", True), ("hand", "up")]
    with naming_flags():
        flags = [arg(*each) for each in words]
    assert flags == ["--fps 0", "--mass", "--no-contact", "--overwrite", "--hand up"]
    named = [arg(*each) for each in words]
    assert named == ["fps=0", "`mass_kg`", "contact=False", "overwrite=True", "hand='up'"]


def test_no_message_of_the_library_spells_out_a_flag():
    """What only commands reach may. So may the text of reports and files, alike for both."""
    source = Path(jostle.__file__).parent
    exempt = (
        r"_cli|_apps/(demo|live|pucks|study)|.*/errors|.*/spreadsheet|_judge/check/(r[eu]|summ)"
    )
    exempt += "|.*/push_coverage"
    spelt = []
    for path in source.rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        if re.match(exempt, path.relative_to(source).as_posix()) or "--" not in text:
            continue
        nodes = list(ast.walk(ast.parse(text)))
        meant = [n for n in nodes if isinstance(n, ast.Expr) and isinstance(n.value, ast.Constant)]
        meant += [n for n in nodes if isinstance(n, ast.keyword) and n.arg == "command"]
        spelt += [
            node.value
            for node in set(nodes) - {inner for each in meant for inner in ast.walk(each)}
            if isinstance(node, ast.Constant)
            and re.search(r"(^| )--[a-z]", str(node.value))
            and not re.search(r"^# |pass it to --map|--write-scene", node.value)
        ]
    assert not spelt
