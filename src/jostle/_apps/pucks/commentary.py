"""What happens, in words. The past tense suits "You" as well as a name."""

from jostle._apps.pucks.actor import SHOWN_FROM, Ground
from jostle._apps.pucks.pitch import TEAMS
from jostle._apps.pucks.rules import Happening
from jostle.agents import Event

# happening: (the kind that is shown, words)
_PLAY = {
    "pass": ("pass", "{who} passed to {other}"),
    "shot": ("shot", "{who} shot"),
    "miss": ("miss", "{who} missed"),
    "saved": ("save", "{other} stopped the shot"),
    "intercepted": ("interception", "{other} cut out the pass"),
    "tackle": ("tackle", "{who} tackled {other}"),
    "kick-off": ("kick-off", "{team} to kick off"),
}
_GESTURES = {
    "wave": "called for the ball",
    "thumbs_up": "agreed",
    "reject": "said no and pointed elsewhere",
    "point": "pointed to a place",
}


def of_play(happening: Happening, names: list[str], score: list[int]) -> tuple[str, str] | None:
    """A kind and words, for what is worth telling."""
    puck, other = happening.puck, happening.other
    who = "" if puck is None else names[puck.index]
    team = TEAMS[happening.team or 0].title()
    if happening.kind == "goal":
        own = puck is not None and puck.team != happening.team
        deed = f"{who} scored an own goal" if own else f"{who or team} scored"
        return "goal", f"{deed}: Red {score[0]}, Blue {score[1]}"
    if happening.kind == "full-time":
        return "full-time", f"Full time: Red {score[0]}, Blue {score[1]}"
    if happening.kind not in _PLAY:
        return None
    kind, words = _PLAY[happening.kind]
    return kind, words.format(
        who=who, other="open space" if other is None else names[other.index], team=team
    )


def of_agents(event: Event, ground: Ground) -> tuple[str, str] | None:
    """Only what the condition lets a spectator see. A person is spared the rivals' talk."""
    who, condition = event.agent, ground.world.condition
    by_person = ground.names.index(who) == ground.person
    if ground.person is not None and ground.puck_of(who).team != ground.pucks[ground.person].team:
        return None
    if event.kind == "signal" and (condition == "full" or by_person):
        if event.name != "point" or event.act is None:
            return "answer", f"{who} {_GESTURES[event.name]}"
        whom = event.target if isinstance(event.target, str) else "open space"
        return "announce", f"{who} pointed {'at goal' if event.action == 'shoot' else f'to {whom}'}"
    if event.kind == "stage" and event.name == "cancelled" and condition == "full":
        deed = "shot" if event.action == "shoot" else "pass"
        return None if by_person else ("cancel", f"{who} dropped the {deed}")
    angry = event.kind == "feel" and event.name == "anger" and event.value >= SHOWN_FROM
    if angry and condition in ("full", "reaction"):
        return "anger", f"{who} got angry with {event.target}"
    return None
