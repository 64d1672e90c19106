"""`jostle push pair`: an action and a reaction as one scene."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jostle._cli.terminal import say
from jostle._core.errors import JostleError, warn

if TYPE_CHECKING:
    from jostle._judge.push.judge import Judgement


def _choice(metavar: str, meaning: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        metavar=metavar, help=meaning, rich_help_panel="What to take from each file"
    )
    return option


def pair_command(
    action: Annotated[
        str, typer.Argument(metavar="ACTION", help="A push or a punch; or, with --fix, a scene.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The .glb or .gltf to write.")],
    reaction: Annotated[
        str | None, typer.Argument(metavar="REACTION", help="A stumble or a hit.")
    ] = None,
    delay: Annotated[
        float, typer.Option(metavar="MS", help="Make the reaction late; negative is early.")
    ] = 0.0,
    angle: Annotated[
        float, typer.Option(metavar="DEG", help="Make it veer to the pusher's left; or right.")
    ] = 0.0,
    no_contact: Annotated[
        bool, typer.Option("--no-contact", help="Edit neither clip, and leave a gap of 1 m.")
    ] = False,
    fix: Annotated[
        bool, typer.Option("--fix", help="Mend timing and angle; replace a mismatched reaction.")
    ] = False,
    level: Annotated[
        float | None, typer.Option(metavar="L", help="The pusher's level, if it has no label.")
    ] = None,
    action_clip: Annotated[str | None, _choice("NAME", "The action's clip.")] = None,
    reaction_clip: Annotated[str | None, _choice("NAME", "The reaction's clip.")] = None,
    action_at: Annotated[float | None, _choice("S", "About when the hand lands.")] = None,
    reaction_at: Annotated[float | None, _choice("S", "About when the reaction starts.")] = None,
    hand: Annotated[str | None, _choice("SIDE", "left or right; by default the quicker.")] = None,
    action_map: Annotated[Path | None, _choice("FILE", "A map of the action's joints.")] = None,
    reaction_map: Annotated[Path | None, _choice("FILE", "A map of the reaction's.")] = None,
) -> None:
    """Join a push and a reaction in time and space, with the hand flat on the body."""
    from jostle._api import load, save
    from jostle._api.scenes import load_scene
    from jostle._io.atomic import check_output
    from jostle._io.scene.read import file_and_member
    from jostle._io.scene.write import check_scene_path
    from jostle._judge.push.judge import judge_push
    from jostle._motion.push.fix import fix as fixed
    from jostle._motion.push.pair import CLIP, pair

    check_scene_path(output)
    files = [file_and_member(each)[0] for each in (action, reaction) if each is not None]
    check_output(output, [*files, action_map, reaction_map])
    if reaction is None:
        choices = (reaction_clip, action_at, reaction_at, hand, action_map, reaction_map)
        if not fix or delay or angle or any(each is not None for each in choices):
            raise JostleError(
                f"{action}: give a reaction after it; a scene by itself needs --fix, and takes "
                "only --level, --action-clip and --no-contact besides"
            )
        scene = load_scene(action, clip=action_clip)
    else:
        if 0 < abs(delay) < 1:
            warn(f"--delay is in milliseconds; for {delay:g} s, give {1000 * delay:g}")
        if fix and (delay or angle):
            say("--fix takes out what --delay and --angle put in")
        scene = pair(
            load(action, map=action_map),
            load(reaction, map=reaction_map),
            action_clip=action_clip,
            reaction_clip=reaction_clip,
            action_at=action_at,
            reaction_at=reaction_at,
            hand=hand,
            level=level,
            delay_ms=0.0 if fix else delay,
            angle_deg=0.0 if fix else angle,
            contact=not (no_contact or fix),  # so that the arm is edited only once
        )
    if fix:
        result = fixed(scene, level=level, contact=not no_contact)
        scene = replace(result.scene, name=CLIP)  # the saved animation is named after it
        say(f"before: {_errors(result.before)}")
        if result.replaced:
            matched = result.before.pusher_level
            say(f"the reaction is replaced by a generated one of level {matched:.2g}")
    save(scene, output)
    found = judge_push(scene)
    if found is None:
        warn(f"{output}: jostle check will not see a push in it; the push goes before the reaction")
    say(f"{output}: {scene.duration_s:.1f} s" + (f"; {_errors(found)}" if found else ""))


def _errors(found: "Judgement") -> str:
    guess = " (the push's level is an estimate)" if found.level_estimated else ""
    return (
        f"{found.thrust.side} hand at {found.thrust.start_s:.2f} s, "
        f"timing {found.timing_ms:+z.0f} ms, angle {found.angle_deg:+z.0f}°, "
        f"force {found.level_mismatch:+z.1f} levels{guess}"
    )
