"""Body language: gaze, signals, actions and emotions, from the waist up.

The repertoire is data, in `signals`, `actions` and `emotions`; `keys` says how it is written.
"""

from jostle._motion.acting.gestures.faces import with_features
from jostle._motion.acting.gestures.playback import GestureTracks, perform
from jostle._motion.acting.gestures.posture_channels import footing
from jostle._motion.acting.gestures.schedule import GESTURES, moves_of

__all__ = ["GESTURES", "GestureTracks", "footing", "moves_of", "perform", "with_features"]
