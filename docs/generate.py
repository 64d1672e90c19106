"""Write the pages of docs/reference that follow from the code. Run it as `make docs`."""

import dataclasses
import inspect
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click
from pydantic import BaseModel
from pydantic.fields import FieldInfo

import jostle
from jostle import agents, pucks, push, stage, study
from jostle._apps.stage.scene_file import PROP_KINDS, SceneFile
from jostle._apps.study.design.makers import MAKERS
from jostle._apps.study.design.model import Design
from jostle._apps.study.templates import templates
from jostle._body.mannequin.shape import LIMITS, PRESETS
from jostle._body.places import PLACES
from jostle._cli.main import app
from jostle._cloth import spec_file
from jostle._io import edits_file, map_file
from jostle._io.arrays import layout_file
from jostle._judge.check import joint_ranges
from jostle._judge.check.limits import Rules
from jostle._motion.actor.gestures.repertoire import GESTURES
from jostle._motion.builtin.catalogue import MOTIONS

FOLDER = Path(__file__).parent / "reference"
NOTICE = "<!-- Written by `make docs`. Edit the code, or docs/generate.py. -->"

# Options that the page of commands explains once.
COMMON = ("--json", "--allow-outside", "--overwrite")
# Models that serve under several keys.
LABELS = {"Question": "A question", "StepEntry": "A step"}
# Members of public classes that users may not rely on.
PRIVATE = {
    "Character": {"meshes"},
    "Clip": {"morphed", "weights", "touches", "labels", "making"},
    "Judgement": {"thrust", "reaction", "track"},
    "Prop": {"meshes", "frames", "duration_s"},
    "Touch": {"on_partner"},
}


def item(text: str) -> str:
    """A list item, wrapped."""
    return textwrap.fill(
        text,
        100,
        initial_indent="- ",
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def codes(names: Any) -> str:
    return ", ".join(f"`{name}`" for name in names)


def first_paragraph(text: str | None) -> str:
    return " ".join(inspect.cleandoc(text or "").partition("\n\n")[0].split())


def plain(value: Any) -> str:
    """A default as a user would write it, or nothing for an empty one."""
    if isinstance(value, bool):
        return "true" if value else ""
    if isinstance(value, int | float):
        return f"{value:g}"
    if isinstance(value, tuple) and value:
        return f"[{','.join(map(plain, value))}]"
    return str(value) if isinstance(value, str | Path) else ""


def leaves(command: Any, name: str) -> Iterator[tuple[str, click.Command]]:
    if isinstance(command, click.Group):
        for each in command.commands:
            yield from leaves(command.commands[each], f"{name} {each}")
    else:
        yield name, command


def option_line(option: click.Option) -> str:
    names = "/".join(sorted(option.opts, key=len) + option.secondary_opts)
    if option.is_flag:
        return f"`{names}`: {option.help}"
    value = "|".join(getattr(option.type, "choices", ())) or option.metavar or "PATH"
    default = plain(option.default)
    note = " (required)" if option.required else f" ({default})" * bool(default)
    return f"`{names} {value}`{note}: {option.help}"


def commands() -> Iterator[str]:
    yield """# Commands

A file to read may also be [`builtin:NAME`](builtins.md). Defaults are in brackets. The exit status
is 0 when done, 1 when a check or a clip fails, and 2 for bad input. Progress goes to standard
error. Commands that report take [`--json`](json.md), those that read models
[`--allow-outside`](formats.md#files-that-a-model-refers-to), and those that write
[`--overwrite`](formats.md#what-is-replaced)."""
    first_seen: dict[str, str] = {}
    for name, command in leaves(app, "jostle"):
        arguments = [each for each in command.params if isinstance(each, click.Argument)]
        yield f"\n## {name}\n"
        yield textwrap.fill(" ".join((command.help or "").split()), 100) + "\n"
        for each in arguments:
            label = (each.metavar or each.human_readable_name).strip("[].").upper()
            label += "..." * (each.nargs < 0)
            yield item(f"`{label if each.required else f'[{label}]'}`: {each.help}")
        shared: dict[str, list[str]] = {}
        for each in command.params:
            if not isinstance(each, click.Option) or each.opts[0] in COMMON:
                continue
            owner = first_seen.setdefault(line := option_line(each), name)
            if owner == name or each.required:
                yield item(line)
            else:
                shared.setdefault(owner, []).append(each.opts[0])
        for owner, names in shared.items():
            yield item(f"{codes(names)}: as for `{owner.removeprefix('jostle ')}`.")


def call(name: str, function: Any) -> str:
    """The signature without types."""
    found = inspect.signature(function)
    kept = [
        each.replace(annotation=each.empty)
        for each in found.parameters.values()
        if each.name != "self" and not each.name.startswith("_")
    ]
    written = str(found.replace(parameters=kept, return_annotation=found.empty))
    return name + written.replace("mappingproxy({})", "{}")


def described(name: str, kind: type) -> Iterator[str]:
    is_record = dataclasses.is_dataclass(kind)
    fields = {each.name: each.default for each in dataclasses.fields(kind)} if is_record else {}
    # A public class may extend an inner one of its name.
    bases = [base for base in kind.__bases__ if base.__name__ != name]
    own = [each for base in kind.__mro__ if base.__name__ == name for each in vars(base)]
    members = [
        each
        for each in dict.fromkeys([*fields, *own])
        if not each.startswith("_") and each not in PRIVATE.get(name, ())
    ]
    methods = [each for each in members if each not in fields and callable(getattr(kind, each))]
    about = first_paragraph(kind.__doc__)
    about = "" if about.startswith(f"{name}(") else about
    is_made = not is_record and "__init__" in vars(kind) and name not in ("Agent", "Record")
    values = codes(
        f"{each}={fields[each]!r}" if plain(fields.get(each)) else each
        for each in members
        if each not in methods
    )
    about = f"{about} Has {values}.".strip() if values else about
    yield item(f"`{call(name, kind) if is_made else name}`: {about}")
    for each in methods:
        if not any(hasattr(base, each) for base in bases):
            about = first_paragraph(getattr(kind, each).__doc__)
            line = f"`{call(each, getattr(kind, each))}`" + f": {about}" * bool(about)
            yield textwrap.indent(item(line), "  ")


def python() -> Iterator[str]:
    yield """# Python

What is listed here is public, and keeps working in later releases. Arguments mean what
[the options](commands.md) do, `help(jostle.retarget)` explains each, and
[`examples/`](../../examples) has whole programs that need no files. Results are immutable. Lengths
are metres, Y is up, characters face +Z, and quaternions are xyzw.

A character's `skeleton` has `names` and `parents` (-1 for a root). Its `humanoid` is `None`, or has
`height_m` and `roles`, from VRM 1.0 bone names to joint indices. A clip's `rotated` and `moved` are
the joints that its `rotations` (frames, joints, 4) and `translations` belong to. A share has a
`value` and a `basis`, an extra take a `level` and a `direction_deg`, and what a library left out a
`file`, `clip`, `reason` and `failed`."""
    for module in (jostle, push, agents, stage, pucks, study):
        public = {name: getattr(module, name) for name in module.__all__}
        yield f"\n## {module.__name__}\n"
        for name, value in public.items():
            if inspect.isfunction(value):
                yield item(f"`{call(name, value)}`: {first_paragraph(value.__doc__)}")
        for name, value in public.items():
            if inspect.isclass(value):
                yield from described(name, value)
        if constants := [name for name in public if name.isupper()]:
            yield item(f"Constants: {codes(constants)}.")


def rules() -> Iterator[str]:
    yield """# Rules and limits

What [`jostle check`](../check.md) finds, with each default limit. A rule's `level` is `error`,
`warning` or `off`. Percentages are of the body's height, but `accepted_percent` is of
[viewers](../push.md#what-viewers-accept). A fault shorter than `duration_s` passes.

| Rule | Finds | Limits |
|---|---|---|"""
    for name, rule in Rules():
        limits = codes(f"{key}={value:g}" for key, value in rule if isinstance(value, float))
        yield f"| `{name}` | {type(rule).__doc__} | {limits} |"
    yield """
## Joint ranges

These are `joint_limit`'s `ranges_deg`, from the T-pose. In brackets is the published range to which
we add a margin; the rest are assumed. The sources are
[International Scholarly Research Notices 2012,
751768](https://www.hindawi.com/journals/isrn/2012/751768/tab8/) and [Normal Ranges of Joint
Motion](http://yoga-age.com/articles/stretching/joint.html), after Kurz.
"""
    joints: dict[str, list[str]] = {}
    for name, degrees in sorted(joint_ranges.DEFAULTS.items()):
        published = joint_ranges.PUBLISHED.get(name)
        basis = f" ({published:g})" if published else ""
        joints.setdefault(name.partition("_")[0], []).append(f"`{name}` {degrees:g}{basis}")
    yield from (item(", ".join(ranges)) for ranges in joints.values())


def within(annotation: Any) -> Iterator[Any]:
    """A type and all that it is made of."""
    yield annotation
    for each in get_args(annotation):
        yield from within(each)


def key_text(key: str, field: FieldInfo) -> str:
    default = plain(field.default)
    if key == "size" and default:
        default = "x".join(map(str, field.default))
    text = f"**`{key}`**" if field.is_required() else f"`{key}{f'={default}' * bool(default)}`"
    literals = [each for each in within(field.annotation) if get_origin(each) is Literal]
    choices = [str(choice) for each in literals for choice in get_args(each)]
    bounds = [getattr(m, end) for end in ("ge", "le") for m in field.metadata if hasattr(m, end)]
    if choices:
        return f"{text} ({', '.join(choices)})"
    if len(bounds) == 2 and max(map(abs, bounds)) < 100:  # wider ones only catch slips
        return f"{text} ({bounds[0]:g} to {bounds[1]:g})"
    return text


def keys(model: type[BaseModel], place: str, seen: dict[type, str]) -> Iterator[str]:
    """A list item for a model, and one for each model in it that was not listed before."""
    seen[model] = place
    base = model.__bases__[0]
    inherited = base.model_fields if base in seen else {}
    own = {f.alias or key: f for key, f in model.model_fields.items() if key not in inherited}
    like = f"as {seen[base].lower()}, and " if inherited else ""
    yield item(f"{place}: {like}" + ", ".join(key_text(key, field) for key, field in own.items()))
    for key, field in own.items():
        for each in within(field.annotation):
            if inspect.isclass(each) and issubclass(each, BaseModel) and each not in seen:
                yield from keys(each, LABELS.get(each.__name__, f"Under `{key}`"), seen)


def schemas() -> Iterator[str]:
    yield """# Keys of the YAML files

Required keys are bold, defaults follow `=`, and choices are in brackets. Other ranges are in the
error, which names the line and key. Inside `{...}`, quote text that has a comma, a colon, `?` or
`#`."""
    for title, guide, model in (
        ("Map file", "mapping.md", map_file._Map),
        ("Layout file", "arrays.md#your-own-layout", layout_file._Layout),
        ("Edits file", "retargeting.md#edit-a-touch", edits_file._EditsFile),
        ("Wrinkle spec", "wrinkles.md#place-them-yourself", spec_file._File),
        ("Scene file", "stage.md", SceneFile),
        ("Study design", "studies.md", Design),
    ):
        yield f"\n## {title}\n\n[The guide](../{guide}) explains them.\n"
        yield from keys(model, "At the top", {})
        if model is SceneFile:
            yield item(f"A prop's `kind`: {codes(PROP_KINDS)}")
    yield "\n### Under `stimuli`\n"
    seen: dict[type, str] = {}
    yield from keys(MAKERS["push"].__bases__[0], "Any picture", seen)
    for name, maker in MAKERS.items():
        yield from keys(maker, f"`make: {name}`", seen)


def changed(value: Any) -> str:
    """The fields of a record that are not at their defaults."""
    pairs = [(each, getattr(value, each.name)) for each in dataclasses.fields(value)]
    differing = codes(f"{each.name}={found:g}" for each, found in pairs if found != each.default)
    return differing or "the defaults"


def builtins() -> Iterator[str]:
    yield """# Built-ins

Bodies and motions work as `builtin:NAME` wherever a file does.

## Bodies

`jostle body` writes [the mannequin](../../src/jostle/_body/mannequin/README.md) with any of these
changed. All but the height (1.75 m) are factors on an average adult, applied before scaling to that
height.
"""
    yield from (item(f"`{name}`: {changed(shape)}") for name, shape in PRESETS.items())
    ranges: dict[tuple[float, float], list[str]] = {}
    for name, span in LIMITS.items():
        ranges.setdefault(span, []).append(name)
    spans = (f"{codes(names)} {low:g} to {high:g}" for (low, high), names in ranges.items())
    yield "\n" + textwrap.fill(f"Ranges: {'; '.join(spans)}.", 100)
    middle = [name for name in PLACES if not {"left", "right"} & set(name.split())]
    yield "\n## Places\n\nFor an edit's `place`, on any body.\n"
    yield item(codes(middle))
    yield item(f"{codes(name for name in PLACES if 'left' in name)}, and the same on the right")
    yield """
## Motions

Each is the `average` body with one clip at 60 fps. Each ends in the pose that it starts in.
`sit_chair`, `climb_stairs` and `lift_box` bring their furniture as props. After its length come the
times of its touches.
"""
    for name, motion in MOTIONS.items():
        holds = ", ".join(f"{start:g}–{end:g}" for start, end in motion.holds_s)
        yield item(f"`{name}`, {motion.duration_s:g} s" + f": {holds}" * bool(holds))
    yield """
## Gestures

Each [gesture](../gestures.md) is also the `average` body with one clip, in which it stands, makes
it once at full intensity, and stands again. They are not made to loop.
"""
    yield item(codes(name for name in GESTURES if name not in MOTIONS))
    yield """
## Props

For `load_prop`. They face +Z. `football` (22 cm) and `ball` (8 cm) have their origin at the centre,
and `box`, `crate`, `cone`, `can` (40, 45, 45 and 16 cm high) and `bullseye` (centre 1.3 m up)
underneath. `goal` (3 by 2 m) and its grass `goal_end` (12 by 10 m) have it on the goal line, and
`pitch` (24 by 15 m, along X) on the centre spot.

`chair` (seat 45 cm high), `stool` (75 cm) and `table` (72 cm) stand on their origin. `stairs` start
at theirs, and climb towards -Z by four rises of 17 cm, 28 cm apart, to a landing. `sword` (120 cm)
has it in the middle of a grip for two hands, and points up.

## Personalities

Each changes [`Personality`'s defaults](python.md#jostleagents).
"""
    yield from (item(f"`{name}`: {changed(each)}") for name, each in agents.PERSONALITIES.items())
    yield "\n## Study templates\n"
    yield from (item(f"`{name}`: {about}") for name, about in templates().items())


PAGES: tuple[Callable[[], Iterator[str]], ...] = (commands, python, rules, schemas, builtins)


def pages() -> dict[Path, str]:
    """What each page should hold."""
    texts = {FOLDER / f"{page.__name__}.md": "\n".join([NOTICE, *page()]) for page in PAGES}
    return {path: text.replace("\n\n\n", "\n\n").rstrip() + "\n" for path, text in texts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
