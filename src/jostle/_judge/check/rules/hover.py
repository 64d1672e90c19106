"""A body that rests on nothing."""

import numpy as np

from jostle._body.grounding import root_error_m
from jostle._body.grounding.lying import lies_at_rest
from jostle._body.grounding.undersides import undersides_of
from jostle._body.parts import Part
from jostle._core.arrays import Floats
from jostle._judge.check.limits import BodyHovering
from jostle._judge.check.rules.verdict import Verdict, lengths_verdict
from jostle._judge.check.skin_samples import SkinSamples
from jostle._judge.measures.ground import STRIDE_S
from jostle._judge.measures.playback import AnimatedBody

_REMEDY = (
    "lower the hips, or retarget it again, which puts a take on the floor; if it flies, or lies on "
    "something, turn body_hovering off in the limits"
)


def body_hovering(
    take: AnimatedBody,
    flesh: SkinSamples,
    height_m: float,
    wanted_h: Floats | None,
    rule: BodyHovering,
) -> Verdict:
    """`wanted_h` is (samples,): where the source has its underside, or None with no source."""
    lowest_h = flesh.lowest_h.min(axis=1)
    if "keep_height" in take.clip.labels:
        over_h = np.zeros(len(lowest_h))
    elif wanted_h is not None:
        over_h = lowest_h - np.maximum(wanted_h, 0.0)
    elif len(lowest_h) > 1 and lowest_h.min() > rule.height_percent / 100:
        # It never meets the floor. That is right for flight, and standing is another rule's.
        body = undersides_of(take.character, take.clip, flesh.frames, 0.0)
        over_h = lowest_h * lies_at_rest(body)
    else:
        error_h = root_error_m(take.character, take.clip, 0.0)[flesh.frames, 1] / height_m
        over_h = np.minimum(error_h, lowest_h)

    def describe(_: str, sample: int) -> tuple[Part, str, str]:
        return Part(int(flesh.lowest_h[sample].argmin())), "the body hovers on nothing", _REMEDY

    return lengths_verdict(
        "body_hovering",
        "Body above its support",
        {"body": np.maximum(over_h, 0.0)},
        describe,
        rate_hz=flesh.rate_hz,
        height_m=height_m,
        limit_percent=rule.height_percent,
        duration_s=rule.duration_s,
        merge_s=STRIDE_S,
    )
