"""An actor, recorded."""

import jostle


def recorded(actor, seconds, script=None, fps=60):
    """The character with the take as its default clip.

    `actor` may be a character. `script` is an activity, or a function of the actor and the time
    that gives one or None, and may push.
    """
    actor = jostle.Actor(actor) if isinstance(actor, jostle.Character) else actor
    recorder = jostle.Recorder(actor.character, fps=fps)
    for frame in range(round(seconds * fps) + 1):
        activity = script(actor, frame / fps) if callable(script) else script
        recorder.add(actor.step(1 / fps, activity or jostle.Activity()))
    return recorder.character()
