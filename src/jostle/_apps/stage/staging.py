"""From a scene file to a story, and from the story to animation."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from jostle._api.wrinkles import wrinkle
from jostle._apps.stage.action_cues import Part, corrected, parts_of
from jostle._apps.stage.balls import ball_track
from jostle._apps.stage.camera import shot_of
from jostle._apps.stage.casting import Body, Role, cast_of
from jostle._apps.stage.clashes import clashes
from jostle._apps.stage.displays import showings_of
from jostle._apps.stage.emotion_cues import expressed, opening_heading
from jostle._apps.stage.gaze_cues import looks_of
from jostle._apps.stage.holds import holds_of
from jostle._apps.stage.places import UP, on_floor
from jostle._apps.stage.script import BALLS
from jostle._apps.stage.set_dressing import models_of, props_of
from jostle._apps.stage.simulation import tell
from jostle._apps.stage.story import Story
from jostle._apps.stage.timeline import timeline_of
from jostle._apps.stage.traits import Temperament
from jostle._apps.stage.world_state import size_of
from jostle._cloth.secondary_motion import with_secondary_motion
from jostle._core.arguments import checked
from jostle._core.character import Character
from jostle._core.errors import JostleError, JostleWarning, warn
from jostle._core.scene import Scene, Shot
from jostle._core.transform import with_clip
from jostle._io.atomic import FilePath
from jostle._io.provenance import traced
from jostle._motion.acting.cues import Script, Target, Track
from jostle._motion.acting.engine import act_together, rehearse
from jostle._motion.acting.performance import Performance

_CLIP = "stage"


@dataclass(frozen=True, eq=False)
class Staged:
    """What `stage` made. `jostle.save` writes its scene."""

    scene: Scene
    """With its props, its timelines and a suggested camera."""
    story: Story


@checked
@traced
def stage(
    scene: FilePath,
    *,
    condition: str = "full",
    seed: int | None = None,
    bodies: Mapping[str, Body] | None = None,
    personalities: Mapping[str, Temperament] | None = None,
    progress: Callable[[float], None] | None = None,
    springs: bool = True,
) -> Staged:
    """Play a scene with its agents, and animate it.

    Args:
        scene: A scene file, or builtin:throw, builtin:pass or builtin:shove.
        condition: One of `CONDITIONS`. It changes what is shown, and never what happens.
        seed: In place of the scene's own.
        bodies: By name in the cast, a character or its file in place of the scene's.
        personalities: As for `tell`.
        progress: Called now and then with the share done, from 0 to 1.
        springs: As for `retarget`.

    Raises:
        JostleError: The scene has a mistake, whose line it names, or a body cannot be used.
    """
    story = tell(scene, condition=condition, seed=seed, personalities=personalities)
    return Staged(animate(story, bodies or {}, progress or (lambda _: None), springs), story)


def animate(
    story: Story, bodies: Mapping[str, Body], progress: Callable[[float], None], springs: bool
) -> Scene:
    play, shot = story._play, shot_of(story)
    roles, models = cast_of(play, bodies), models_of(play)
    progress(0.1)
    parts = parts_of(story, roles, shot)
    scripts = scripts_of(story, roles, parts, shot)
    # Where heads and balls will be is known only once the legs have been through it.
    # What there is to warn of comes again in the acting.
    with warnings.catch_warnings(action="ignore", category=JostleWarning):
        rehearsed = {who: rehearse(script, story.duration_s) for who, script in scripts.items()}
    sights = _sights(story, roles, rehearsed)
    progress(0.3)
    shown = {
        who: expressed(story, who, role, parts[who], showings_of(story, who), sights, shot)
        for who, role in roles.items()
    }
    showings = {who: each.showings for who, each in shown.items()}
    for who, script in scripts.items():
        looks = looks_of(story, who, showings, sights)
        cues = [*corrected(parts[who], rehearsed), *shown[who].cues, *looks]
        scripts[who] = replace(script, cues=cues)
    acted = act_together(scripts, story.duration_s, _CLIP)
    for clash in clashes(story, acted):
        warn(clash)
    progress(0.7)
    cast = {}
    for who, performance in acted.items():
        clip = replace(performance.clip, holds=holds_of(story, who, acted))
        clip = with_secondary_motion(performance.character, clip, springs)
        cast[who] = _finished(story, who, roles[who].body, replace(performance, clip=clip))
        progress(0.7 + 0.3 * len(cast) / len(acted))
    timelines = {who: timeline_of(story, who, showings[who]) for who in cast}
    return Scene(play.name, cast, props_of(story, models, acted, showings), timelines, shot)


def scripts_of(
    story: Story, roles: Mapping[str, Role], parts: Mapping[str, Part], shot: Shot
) -> dict[str, Script]:
    """With the deeds alone, and nothing yet of what is felt or looked at."""
    return {
        who: Script(
            roles[who].body,
            on_floor(member.at),
            opening_heading(story, who, shot),
            parts[who].cues,
            seed=number,
        )
        for number, (who, member) in enumerate(story._play.file.cast.items())
    }


def _sights(
    story: Story, roles: Mapping[str, Role], acted: Mapping[str, Performance]
) -> dict[str, Target]:
    """The point that is looked at, of each character and prop."""
    sights: dict[str, Target] = {}
    for who, each in acted.items():
        eyes = each.frames["head"].translations + 0.03 * roles[who].height_m * UP
        sights[who] = Track(each.times_s, eyes)
    times_s = next(iter(acted.values())).times_s
    for name, prop in story._play.file.props.items():
        if prop.kind in BALLS:
            sights[name] = Track(times_s, ball_track(story, name, acted))
        else:
            sights[name] = on_floor(prop.at) + np.minimum(0.75 * size_of(prop)[1], 1.3) * UP
    return sights


def _finished(story: Story, who: str, body: Character, performance: Performance) -> Character:
    """With this clip added, labelled for `check` with its hardest shove, in wrinkling clothes."""
    levels = [d.step.level for d in story._deeds if (d.who, d.kind) == (who, "shove") and d.done]
    clip = replace(performance.clip, labels={"level": max(levels)} if levels else {})
    character = with_clip(replace(performance.character, clips=body.clips), _CLIP, clip)
    if not story._play.file.cast[who].wrinkles:
        return character
    try:
        return wrinkle(character).character
    except JostleError as error:
        warn(f"{who} has no wrinkles: {str(error).partition('; ')[0]}")
        return character
