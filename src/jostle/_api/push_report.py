"""An analysis of a push in words, as JSON and as a chart."""

import numpy as np

from jostle._api.records import Record
from jostle._core.arguments import checked
from jostle._io.atomic import FilePath, guarding
from jostle._judge.push.analyse import Analysis
from jostle._judge.push.levels import direction_vector, level_name, speed_of_level, wrapped_deg
from jostle._judge.push.reaction import Reaction, level_velocity
from jostle._judge.push.velocity import velocity_of
from jostle._show.render.chart import Axes, Chart, save_chart

_AROUND_S = (1.0, 2.0)
_FROM = ("behind", "behind on its right", "its right", "the front on its right", "the front")
_PERIODS = {
    "contact": "while the hand is on it",
    "motion": "from its own motion",
    "given": "as given",
}


@checked
def report(analysis: Analysis, *, plot: FilePath | None = None, overwrite: bool = False) -> Record:
    """What `jostle push analyse` prints: the fields of its `--json`, and its words as `str`.

    Args:
        analysis: What `analyse` returned.
        plot: A .png or .svg in which to draw velocity, force and contact.
        overwrite: As for `jostle.save`.

    Raises:
        JostleError: The plot cannot be written.
    """
    if plot is not None:
        with guarding(overwrite=overwrite):
            save_chart(_as_chart(analysis), plot)
    return Record(_as_json_object(analysis), _as_lines(analysis))


def _as_json_object(result: Analysis) -> dict[str, object]:
    reaction, contact = result._reaction, result._contact
    values = {
        "version": 1,
        "found": result.found,
        "impulse_ns": result.impulse_ns,
        "level": result.level,
        "direction_deg": result.direction_deg,
        "start_s": result.start_s,
        "end_s": result.end_s,
        "speed_m_s": reaction and reaction.speed_m_s,
        "kind": reaction and reaction.kind,
        "doubtful": reaction and reaction.doubtful,
        "period": reaction and result.period,
        "contact_on": contact and contact.on,
        "target": result.target,
        "pusher": result.pusher,
        "hand": (contact and contact.hand) or None,
        "mass_kg": result.mass_kg,
        "leg_m": result._track.leg_m,
        "notes": list(result.notes),
    }
    return {key: round(v, 4) if isinstance(v, float) else v for key, v in values.items()}


def _as_lines(result: Analysis) -> list[str]:
    lines, reaction, contact = [_headline(result)], result._reaction, result._contact
    if reaction is not None:
        lines += [
            f"  impulse    {result.impulse_ns:.0f} N s: {reaction.speed_m_s:.2f} m/s "
            f"on {result.mass_kg:.3g} kg",
            f"  level      {reaction.level:.1f} ({_level_words(reaction.level)})",
            f"  direction  {round(reaction.direction_deg)} deg, {_way(reaction)}",
            f"  period     {reaction.start_s:.2f} to {reaction.end_s:.2f} s, "
            + _PERIODS[result.period],
        ]
    if contact is not None:
        hand = f"{contact.hand} hand".strip()
        lines.append(f"  contact    the {hand} of {result.pusher}, read on the {contact.on}")
    return lines + [f"  note: {note}" for note in result.notes]


def _as_chart(result: Analysis) -> Chart:
    track, reaction, contact = result._track, result._reaction, result._contact
    times_s, velocity = track.times_s, level_velocity(track)
    if reaction is None:
        speed = {"speed": np.linalg.norm(velocity, axis=1)}
        panel = Axes("Level speed of the centre of mass (m/s)", times_s, speed)
        return Chart(_headline(result), "", "time (s)", [panel])

    low, high = reaction.start_s - _AROUND_S[0], reaction.end_s + _AROUND_S[1]
    shown = slice(track.frame_at(low), track.frame_at(high) + 1)
    ways = np.array([direction_vector(reaction.heading_deg + turn)[::2] for turn in (0, 90)])
    velocity = velocity @ ways.T
    force = result.mass_kg * velocity_of(velocity, track.fps, 0.02)
    during = velocity[track.frame_at(reaction.start_s) : track.frame_at(reaction.end_s) + 2, 0]
    before = float(during.max()) - reaction.speed_m_s
    levels = {f"level {n}": before + speed_of_level(n, track.leg_m) for n in range(1, 6)}
    names = ("along the push", "across it")
    panels = [
        Axes(title, times_s[shown], dict(zip(names, values[shown].T, strict=True)), marks)
        for title, values, marks in (
            ("Velocity of the centre of mass (m/s)", velocity, levels),
            ("Net level force (N)", force, {}),
        )
    ]
    if contact is not None:
        near = (contact.times_s >= times_s[shown][0]) & (contact.times_s <= times_s[shown][-1])
        distance = {"distance": 100 * contact.distance_m[near]}
        title = f"Hand to body on the {contact.on}, root mean square (cm)"
        panels.insert(0, Axes(title, contact.times_s[near], distance))
    subtitle = (
        f"{result.impulse_ns:.0f} N·s on {result.mass_kg:.3g} kg, level {reaction.level:.1f}, "
        f"direction {round(reaction.direction_deg)}°. Shaded: {reaction.start_s:.2f} to "
        f"{reaction.end_s:.2f} s, {_PERIODS[result.period]}."
    )
    return Chart(
        _headline(result), subtitle, "time (s)", panels, (reaction.start_s, reaction.end_s)
    )


def _headline(result: Analysis) -> str:
    reaction = result._reaction
    if reaction is None:
        return f"{result.target}: no push found"
    if result.period == "given":
        return f"{result.target}: the period that was given"
    if reaction.kind == "flinch":
        return f"{result.target}: a flinch, with hardly any impulse"
    what = f"a {level_name(reaction.level)} {reaction.kind} {_way(reaction)}"
    return f"{result.target}: {'perhaps ' * reaction.doubtful}{what}"


def _level_words(level: float) -> str:
    if 0.5 <= level <= 5.5:
        return level_name(level)
    return f"{'below' if level < 1 else 'above'} the scale of 1 to 5"


def _way(reaction: Reaction) -> str:
    """Where the other person is."""
    is_pull = reaction.kind == "pull"
    direction_deg = wrapped_deg(reaction.direction_deg + 180 * is_pull)
    words = _FROM[round(abs(direction_deg) / 45)]
    return f"from {words if direction_deg > 0 else words.replace('right', 'left')}"
