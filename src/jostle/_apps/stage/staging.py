"""From a scene file to a story, and from the story to animation."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from jostle._api.wrinkles import wrinkle
from jostle._apps.stage.camera import shot_of
from jostle._apps.stage.casting import Body, Role, cast_of
from jostle._apps.stage.clashes import clashes
from jostle._apps.stage.company import CLIP, Company
from jostle._apps.stage.directing import direct
from jostle._apps.stage.displays import Display
from jostle._apps.stage.feelings import express, opening_heading
from jostle._apps.stage.looks import direct_eyes
from jostle._apps.stage.parts import opening
from jostle._apps.stage.script import Written
from jostle._apps.stage.set_dressing import models_of, props_of
from jostle._apps.stage.simulation import tell
from jostle._apps.stage.story import Story
from jostle._apps.stage.timeline import timeline_of
from jostle._apps.stage.traits import Temperament
from jostle._cloth.secondary_motion import with_secondary_motion
from jostle._core.arguments import checked
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.errors import JostleError, warn
from jostle._core.prop import Prop
from jostle._core.scene import Scene, Shot, played
from jostle._core.transform import with_clip
from jostle._io.provenance import traced


@dataclass(frozen=True, eq=False)
class Staged:
    """What `stage` made. `jostle.save` writes its scene."""

    scene: Scene
    """With its props, its timelines and a suggested camera."""
    story: Story


@checked
@traced
def stage(
    scene: Written,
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
        scene: As for `tell`.
        condition: One of `CONDITIONS`. It changes what is shown, and never what happens.
        seed: In place of the scene's own.
        bodies: By name in the cast, a character or its file in place of the scene's.
        personalities: As for `tell`.
        progress: Called now and then with the share done, from 0 to 1.
        springs: As for `retarget`.

    Raises:
        JostleError: The scene has a mistake, whose line or key it names, or a body cannot be used.
    """
    story = tell(scene, condition=condition, seed=seed, personalities=personalities)
    return Staged(animate(story, bodies or {}, progress or (lambda _: None), springs), story)


def animate(
    story: Story, bodies: Mapping[str, Body], progress: Callable[[float], None], springs: bool
) -> Scene:
    play, shot = story._play, shot_of(story)
    roles, models = cast_of(play, bodies), models_of(play)
    progress(0.1)
    company, showings = directed(story, roles, shot, models)
    cast = company.record(lambda share: progress(0.1 + 0.6 * share))
    for clash in clashes(company):
        warn(clash)
    props = props_of(company, cast, showings)
    for number, (who, character) in enumerate(cast.items(), 1):
        holds = tuple(sorted(company.holds[who], key=lambda hold: hold.start_s))
        clip = with_secondary_motion(character, replace(played(character), holds=holds), springs)
        cast[who] = _finished(story, who, character, clip)
        progress(0.7 + 0.3 * number / len(cast))
    timelines = {who: timeline_of(story, who, showings[who]) for who in cast}
    return Scene(play.name, cast, props, timelines, shot)


def directed(
    story: Story, roles: Mapping[str, Role], shot: Shot, models: Mapping[str, Prop]
) -> tuple[Company, dict[str, list[Display]]]:
    """The cast with all their orders, and what each shows at the time at which it is played."""
    parts = {who: opening(opening_heading(story, who, shot)) for who in roles}
    company = Company(story, roles, parts, shot, models)
    direct(company)
    showings = {who: express(company, who) for who in roles}
    for who in roles:
        direct_eyes(company, who, showings)
    return company, showings


def _finished(story: Story, who: str, character: Character, clip: Clip) -> Character:
    """With this clip added, labelled for `check` with its hardest shove, in wrinkling clothes."""
    levels = [d.step.level for d in story._deeds if (d.who, d.kind) == (who, "shove") and d.done]
    clip = replace(clip, labels={"level": max(levels)} if levels else {})
    character = with_clip(character, CLIP, clip)
    if not story._play.file.cast[who].wrinkles:
        return character
    try:
        return wrinkle(character).character
    except JostleError as error:
        warn(f"{who} has no wrinkles: {str(error).partition('; ')[0]}")
        return character
