"""`jostle push pair`: an action and a reaction as one scene."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jostle._cli.declare import argument, command, option
from jostle._cli.terminal import say
from jostle._core.errors import JostleError, warn

if TYPE_CHECKING:
    from jostle._judge.push.judge import Judgement


_CHOICES = "What to take from each file"


@command(reads=True, writes=True, motions=True)
@argument("action", help="A push or a punch; or, with --fix, a scene.")
@argument("reaction", required=False, help="A stumble or a hit.")
@option("--output", "-o", type=Path, required=True, help="The .glb, .gltf or .fbx to write.")
@option("--delay", default=0.0, metavar="MS", help="Make the reaction late; negative is early.")
@option("--angle", default=0.0, metavar="DEG", help="Make it veer to the pusher's left; or right.")
@option("--no-contact", is_flag=True, help="Edit neither clip, and leave a gap of 1 m.")
@option("--fix", is_flag=True, help="Mend timing and angle; replace a mismatched reaction.")
@option("--level", type=float, metavar="L", help="The pusher's level, if it has no label.")
@option("--action-clip", metavar="NAME", group=_CHOICES, help="The action's clip.")
@option("--reaction-clip", metavar="NAME", group=_CHOICES, help="The reaction's clip.")
@option("--action-at", type=float, metavar="S", group=_CHOICES, help="About when the hand lands.")
@option(
    "--reaction-at", type=float, metavar="S", group=_CHOICES, help="About when the reaction starts."
)
@option("--hand", metavar="SIDE", group=_CHOICES, help="left, right or both; found by default.")
@option("--aim", metavar="PLACE", help="Such as belly; by default the shoulder or upper back.")
@option(
    "--action-map", type=Path, metavar="FILE", group=_CHOICES, help="A map of the action's joints."
)
@option(
    "--reaction-map", type=Path, metavar="FILE", group=_CHOICES, help="A map of the reaction's."
)
def pair_command(
    action: str,
    output: Path,
    reaction: str | None,
    delay: float,
    angle: float,
    no_contact: bool,
    fix: bool,
    level: float | None,
    action_clip: str | None,
    action_map: Path | None,
    reaction_map: Path | None,
    **choices: Any,
) -> None:
    """Join a push and a reaction in time and space, with the hand flat on the body."""
    from jostle._api.loading import load
    from jostle._api.saving import save
    from jostle._api.scenes import load_scene
    from jostle._api.subjects import files_of
    from jostle._io.preflight import check_output
    from jostle._io.scene.write import check_scene_path
    from jostle._judge.push.judge import judge_push
    from jostle._motion.push.fix import fix as fixed
    from jostle._motion.push.pair import CLIP, pair

    check_scene_path(output)
    check_output(output, [*files_of([action, reaction]), action_map, reaction_map])
    if reaction is None:
        others = (*choices.values(), action_map, reaction_map)
        if not fix or delay or angle or any(each is not None for each in others):
            raise JostleError(
                f"{action}: give a reaction after it; a scene by itself needs --fix, and takes "
                "only --level, --action-clip and --no-contact besides"
            )
        scene = load_scene(action, clip=action_clip)
    else:
        if fix and choices["aim"] is not None:
            raise JostleError("--fix aims at the usual place; leave out --fix or --aim")
        if 0 < abs(delay) < 1:
            warn(f"--delay is in milliseconds; for {delay:g} s, give {1000 * delay:g}")
        if fix and (delay or angle):
            say("--fix takes out what --delay and --angle put in")
        scene = pair(
            load(action, map=action_map),
            load(reaction, map=reaction_map),
            action_clip=action_clip,
            level=level,
            delay_ms=0.0 if fix else delay,
            angle_deg=0.0 if fix else angle,
            contact=not (no_contact or fix),  # so that the arm is edited only once
            **choices,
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
