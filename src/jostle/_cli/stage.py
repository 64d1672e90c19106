"""`jostle stage`: a scene file played by agents, as animation."""

import json
from pathlib import Path

from jostle._cli.clip_options import springs_option
from jostle._cli.declare import argument, command, json_option, option
from jostle._cli.terminal import progress, say, show
from jostle._core.errors import JostleError, warn

_SCENE = "A scene file, or builtin:throw, builtin:pass, builtin:shove or builtin:theft."
_CONDITION = "What is shown: full, classic, misguided, reaction, none or random."
_PERSONALITY = "Such as Top=stubborn, or one trait as in Top.threshold=20. It may be repeated."


@command(reads=True, writes=True)
@argument("scene", help=_SCENE)
@option(
    "--output", "-o", type=Path, help="The .glb, .gltf or .fbx. Without it nothing is animated."
)
@option("--condition", default="full", metavar="NAME", help=_CONDITION)
@option("--trace", type=Path, metavar="FILE", help="Write what happened and why, as JSON.")
@option("--seed", type=int, metavar="N", help="In place of the scene's own.")
@option(
    "--body", multiple=True, metavar="NAME=CHARACTER", help="Recast a part. It may be repeated."
)
@option("--personality", multiple=True, metavar="NAME=KIND", help=_PERSONALITY)
@option(
    "--story",
    "print_story",
    is_flag=True,
    help="Print the story, as is done when nothing is written.",
)
@option(
    "--write-scene",
    type=Path,
    metavar="FILE",
    help="Write a built-in scene's YAML, to start one's own.",
)
@springs_option
@json_option("Print the trace, as one JSON object.")
def stage_command(
    scene: str,
    output: Path | None,
    condition: str,
    trace: Path | None,
    seed: int | None,
    body: list[str],
    personality: list[str],
    print_story: bool,
    write_scene: Path | None,
    springs: bool,
    as_json: bool,
) -> None:
    """Play a scene whose characters show intent, object, relent and feel the outcome."""
    from jostle._apps.stage.script import check_built_in, check_cast, files_of
    from jostle._apps.stage.script import write_scene as copy_scene
    from jostle._apps.stage.simulation import tell
    from jostle._io.members import file_and_member
    from jostle._io.preflight import check_output

    bodies = dict(_pair("--body", each, "Bob=hero.glb") for each in body)
    story = tell(scene, condition=condition, seed=seed, personalities=_traits(personality))
    play, outputs = story._play, [path for path in (output, trace, write_scene) if path]
    inputs = [file_and_member(name)[0] for name in (*files_of(play), *bodies.values())]
    for path, kind in ((output, ""), (trace, "trace"), (write_scene, "scene file")):
        if path is not None:
            check_output(path, [play.lines.path, *inputs], kind)
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise JostleError("two outputs are one file; give each its own name")
    for who in bodies:
        check_cast(play.file, who, "--body")
    if write_scene is not None:
        check_built_in(scene)
        if body or personality or seed is not None:
            raise JostleError(
                "--write-scene writes the scene as it is; make changes in the new file"
            )

    if output is not None:
        from jostle._api.saving import save
        from jostle._apps.stage.staging import animate
        from jostle._io.scene.write import check_scene_path

        check_scene_path(output)
        with progress("staging") as report:
            save(animate(story, bodies, report, springs), output)
        say(f"{output}: {story.duration_s:.1f} s, {', '.join(play.file.cast)}")
    if trace is not None:
        story.save(trace)
    if write_scene is not None:
        copy_scene(scene, write_scene)
        say(f"{write_scene}: edit it, and give it to jostle stage")
    if as_json:
        print(json.dumps({"output": output and str(output), **story.as_json()}))
    elif print_story or not outputs:
        show(str(story).splitlines())
    else:
        for line in story.unfinished:
            warn(line)


def _pair(option: str, given: str, example: str) -> tuple[str, str]:
    name, _, value = given.partition("=")
    if not (name and value):
        raise JostleError(
            f"{option} {given!r} will not do; give a name and a value, as in {example}"
        )
    return name, value


def _traits(given: list[str]) -> dict[str, dict[str, str]]:
    traits: dict[str, dict[str, str]] = {}
    for each in given:
        name, value = _pair("--personality", each, "Top=stubborn or Top.threshold=20")
        who, _, trait = name.rpartition(".")
        if not (who and trait.isidentifier()):
            who, trait = name, "like"
        traits.setdefault(who, {})[trait] = value
    return traits
