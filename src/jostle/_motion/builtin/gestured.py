"""Each gesture as a clip: an actor that stands, makes it once, and stands again."""

from dataclasses import replace

from jostle._body.mannequin import mannequin
from jostle._core.character import Character
from jostle._core.easing import FPS, frame_at
from jostle._motion.actor.activity import Activity, Gesture
from jostle._motion.actor.actor import Actor
from jostle._motion.actor.gestures.emotions import EMOTIONS
from jostle._motion.actor.gestures.keys import Key
from jostle._motion.actor.gestures.mouth import with_mouth_shapes
from jostle._motion.actor.gestures.repertoire import GESTURES
from jostle._motion.actor.recorder import Recorder

_AHEAD = (0.0, 1.5, 5.0)
_START_S, _HELD_S, _WOUND_S, _REST_S = 0.3, 1.5, 0.8, 0.7


def gesture_motion(name: str) -> Character:
    """The average mannequin with one clip, both called `name`. It is aimed straight ahead."""
    forms = GESTURES[name]
    routine = forms.strong or forms.usual
    resolve_s = _START_S + _lasts_s(*routine.lead, *routine.blow) + _WOUND_S
    end_s = resolve_s + max(_lasts_s(*routine.after) + 0.2, 0.6)
    if not routine.blow:
        end_s = _START_S + _lasts_s(*routine.lead) + max(_lasts_s(*routine.loop), _HELD_S)
    body = with_mouth_shapes(mannequin(name=name))
    actor, recorder = Actor(body), Recorder(body, fps=FPS)
    for frame in range(frame_at(end_s + routine.let_go_s + _REST_S) + 1):
        time_s, aim = frame / FPS, None if name in EMOTIONS else _AHEAD
        gesture = Gesture(name, aim=aim, resolves_in_s=resolve_s - time_s)
        gestures = [gesture] if _START_S < time_s <= end_s else []
        recorder.add(actor.step(1.0 / FPS, Activity(gestures=gestures)))
    return replace(body, clips={name: recorder.clip()})


def _lasts_s(*keys: Key) -> float:
    return sum(key.travel_s for key in keys)
