"""A scene's report as text and as JSON: that of its members, and the push between them."""

from jostle._judge.check.rules.push import Error, errors_of
from jostle._judge.check.scene import SceneReport
from jostle._judge.check.summary import as_json_object, as_lines
from jostle._judge.push.judge import Judgement

NO_PUSH = "nobody pushes anybody, so timing, force and angle are not judged"
_WORTH_A_REMEDY = {"timing": 25.0, "force": 0.25, "angle": 8.0}  # about what the measuring leaves


def scene_as_json_object(file: str, source: str | None, report: SceneReport) -> dict[str, object]:
    values = as_json_object(file, source, list(report.members.values()))
    push = None if report.push is None else _push_as_json(report.push)
    return values | {"measures": report.measures, "cast": list(report.scene.cast), "push": push}


def scene_as_lines(file: str, report: SceneReport) -> list[str]:
    *lines, outcome = as_lines(file, list(report.members.values()), 0)
    shares = {
        "touches on a partner kept": report.partner_touches_kept.mean,
        "inside a partner": report.partner_penetrating.mean,
    }
    lines[-1] += "".join(f", {label} {v:.0%}" for label, v in shares.items() if v is not None)
    push = report.push
    if push is None:
        return [*lines, NO_PUSH, outcome]
    errors = errors_of(push)
    width = max(len(error.words) for error in errors)
    rows = [
        f"  {error.name:6}  {error.words:{width}}  {error.share.value:4.0%} accept "
        f"{f'({error.share.basis})':14}  {_remedy(error)}".rstrip()
        for error in errors
    ]
    advice = [f"  advice: {text}" for text in push.advice]
    return [*lines, "", push_heading(push), *rows, *advice, "", outcome]


def push_heading(push: Judgement) -> str:
    level = f"{'an estimated ' * push.level_estimated}level {push.pusher_level:.2g}"
    how = f"{push.thrust.side} hand{', without contact' * (not push.contact)}"
    return (
        f"{push.pusher} pushes {push.target} at {push.thrust.start_s:.2f} s, {how}: "
        f"{level}, taken as {push.reaction.level:.1f}"
    )


def _remedy(error: Error) -> str:
    return error.remedy if error.size > _WORTH_A_REMEDY[error.name] else ""


def _push_as_json(push: Judgement) -> dict[str, object]:
    errors = errors_of(push)
    return {
        "pusher": push.pusher,
        "target": push.target,
        "hand": push.thrust.side,
        "contact": push.contact,
        "push_s": round(push.thrust.start_s, 4),
        "reaction_s": round(push.reaction.start_s, 4),
        "pusher_level": round(push.pusher_level, 4),
        "level_estimated": push.level_estimated,
        "target_level": round(push.reaction.level, 4),
        "direction_deg": round(push.reaction.direction_deg, 4),
        "shares": {error.name: round(error.share.value, 4) for error in errors},
        "basis": {error.name: error.share.basis for error in errors},
        "remedies": {error.name: _remedy(error) or None for error in errors},
        "advice": list(push.advice),
    }
