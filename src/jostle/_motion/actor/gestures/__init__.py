"""Body language: gestures, gaze and face. `keys` says how the repertoire is written."""
