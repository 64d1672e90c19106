"""A scene file read, with every name in it checked."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from jostle._apps.stage.places import apart_m, on_floor
from jostle._apps.stage.prop_kinds import BALLS, ONE_SIZE, PAINTED, SEATS, TOPS, why_not_lifted
from jostle._apps.stage.repertoire import (
    ADDRESSES,
    BALL_OF,
    BUILT_IN,
    GESTURES,
    HANDLINGS,
    MEETINGS,
    MOVES,
    OWN,
    PLAIN_OWN,
    PURSUITS,
    TOSS,
    YIELDING,
    ActionStyle,
)
from jostle._apps.stage.scene_file import PROP_KINDS, ClipEntry, SceneFile, StepEntry
from jostle._apps.stage.traits import Temperament, changed, personality_at
from jostle._body.mannequin.shape import LIMITS, PRESETS
from jostle._core.arguments import checked
from jostle._core.errors import FormatError, JostleError, arg, worded
from jostle._io.atomic import FilePath, guarding, write_whole
from jostle._io.authored_yaml import Lines, Place, given_authored, nearest, read_authored
from jostle._io.preflight import check_output
from jostle._io.uris import located
from jostle.agents import EMOTIONS, SIGNALS, Personality

BUILTIN = "builtin:"
SCENES = ("throw", "pass", "shove", "theft")
BRANCHES = ("if_cancelled", "if_succeeds", "if_fails")

Target: TypeAlias = str | tuple[float, float] | None
Written: TypeAlias = FilePath | Mapping[str, object]
"""A scene's file, a built-in's name, or what such a file holds."""

_LEAST_APART_M, _USUAL_LEVEL = 0.5, 3.0
_LETTERS_A_S = 14.0  # at which a caption is read
_STAGED_ONLY = ("wind_up", "confidence", "outcome", "risks", "if_cancelled", "if_fails")
_HANDING = ("give", "take")


@dataclass(frozen=True, eq=False)
class Step:
    entry: StepEntry
    manner: ActionStyle
    target: Target
    place: Place
    """In the file. It also names the fact that this very step has been done."""
    branches: Mapping[str, tuple["Step", ...]]
    thing: str | None = None
    """That it handles, where it names one."""
    helper: str | None = None
    """Who shares the load."""

    @property
    def fact(self) -> str:
        return ".".join(map(str, self.place))

    @property
    def speaking_s(self) -> float:
        return 0.9 + len(self.entry.says) / _LETTERS_A_S if self.entry.says else 0.0

    @property
    def level(self) -> float:
        """Of a shove."""
        return self.entry.level or _USUAL_LEVEL


@dataclass(frozen=True, eq=False)
class Play:
    name: str
    file: SceneFile
    lines: Lines
    personalities: Mapping[str, Personality]
    scripts: Mapping[str, tuple[Step, ...]]
    choices: Mapping[str, tuple[Step, ...]]
    manners: Mapping[str, ActionStyle]

    def steps(self, who: str) -> Iterator[Step]:
        """All that a character might do."""
        waiting = [*self.scripts[who], *self.choices[who]]
        for step in waiting:
            yield step
            waiting += [each for branch in step.branches.values() for each in branch]

    def clips(self, who: str) -> dict[str, tuple[ClipEntry, Place]]:
        shared = {name: (entry, ("clips", name)) for name, entry in self.file.clips.items()}
        own = self.file.cast[who].clips.items()
        return {**shared, **{name: (entry, ("cast", who, "clips", name)) for name, entry in own}}


def scene_path(scene: FilePath) -> Path:
    if not (isinstance(scene, str) and scene.startswith(BUILTIN)):
        return Path(scene)
    if scene.removeprefix(BUILTIN) not in SCENES:
        choices = ", ".join(BUILTIN + name for name in SCENES)
        raise JostleError(f"{scene}: there is no such built-in scene; choose {choices}")
    return Path(__file__).with_name("scenes") / f"{scene.removeprefix(BUILTIN)}.yaml"


@checked
def write_scene(scene: str, path: FilePath, *, overwrite: bool = False) -> None:
    """Write a built-in scene's YAML, to start one's own.

    Args:
        scene: builtin:throw, builtin:pass, builtin:shove or builtin:theft.
        path: The file to write.
        overwrite: As for `jostle.save`.

    Raises:
        JostleError: There is no such built-in, or the file cannot be written.
    """
    check_built_in(scene)
    with guarding(overwrite=overwrite):
        check_output(path, [scene_path(scene)], "scene file")
        write_whole(path, scene_path(scene).read_bytes(), "scene file")


def check_built_in(scene: str) -> None:
    if not scene.startswith(BUILTIN):
        writer = worded(program="write_scene", command="--write-scene")
        raise JostleError(f"{writer} is for a built-in scene; copy your own file yourself")


def read_play(scene: Written, personalities: Mapping[str, Temperament] | None = None) -> Play:
    if isinstance(scene, Mapping):
        read = given_authored({"version": 1, **scene}, SceneFile, "scene")
    else:
        remedy = "start from one with: jostle stage builtin:throw --write-scene mine.yaml"
        read = read_authored(scene_path(scene), SceneFile, "a scene", remedy)
    file, lines = read.values, read.lines
    _check_props(file, lines)
    manners = _manners(file, lines)
    traits, scripts, choices = {}, {}, {}
    for who, member in file.cast.items():
        _check_member(file, lines, who, manners)
        traits[who] = personality_at(member.personality, lines, ("cast", who, "personality"))
        scripts[who] = _steps(file, lines, manners, member.script, ("cast", who, "script"))
        choices[who] = _steps(file, lines, manners, member.choices, ("cast", who, "choices"))
    for who, given in (personalities or {}).items():
        check_cast(file, who, arg("personalities"))
        traits[who] = changed(who, traits[who], given)
    play = Play(file.title or lines.path.stem, file, lines, traits, scripts, choices, manners)
    _check_facts(play)
    _check_clips(play)
    files_of(play)
    return play


def check_cast(file: SceneFile, who: str, option: str) -> None:
    if who not in file.cast:
        raise JostleError(f"{option}: the cast has no {who!r}; give one of {', '.join(file.cast)}")


def mistake(lines: Lines, place: Place, cause: str, remedy: str) -> FormatError:
    """Where one value stands for a list of one, the file has no index."""
    known: Place = ()
    for step in place:
        if isinstance(step, str) or (*known, step) in lines.numbers:
            known = (*known, step)
    return lines.error(known, cause, remedy)


def source(play: Play, spelling: str, place: Place) -> str:
    """A name as `load` takes it. Paths start from the scene's folder."""
    if spelling.startswith(BUILTIN):
        return spelling
    file, mark, member = spelling.rpartition("#")
    for path, rest in [(spelling, ""), *[(file, mark + member)] * bool(file)]:
        try:
            return f"{located('', play.lines.path.parent, (path,), allow_outside=True)}{rest}"
        except FormatError:
            continue
    remedy = "give its path from the scene's own folder" if play.lines.in_file else "check the path"
    raise mistake(play.lines, place, f"there is no file {spelling!r:.120}", remedy)


def files_of(play: Play) -> list[str]:
    """Everything that the scene refers to."""
    named: list[tuple[str | None, Place]] = []
    for who, member in play.file.cast.items():
        named += [(member.body, ("cast", who, "body")), (member.map, ("cast", who, "map"))]
        named += [(entry.file, place) for entry, place in play.clips(who).values()]
    named += [(prop.file, ("props", name, "file")) for name, prop in play.file.props.items()]
    return [source(play, spelling, place) for spelling, place in named if spelling is not None]


def _known(lines: Lines, place: Place, word: str, what: str, choices: Collection[str]) -> None:
    if word not in choices:
        remedy = nearest(word, choices) if choices else "the scene has none, so add one"
        raise mistake(lines, place, f"there is no {what} {word!r:.60}", remedy)


def _check_target(file: SceneFile, lines: Lines, place: Place, target: Target) -> None:
    if isinstance(target, str):
        _known(lines, place, target, "character or prop", [*file.cast, *file.props])
        if target == place[1]:
            raise mistake(lines, place, f"that is {target} itself", "name another")


def _check_name(lines: Lines, place: Place) -> None:
    name = str(place[-1])
    if not (0 < len(name) <= 40 and name.isprintable() and name == name.strip()) or "#" in name:
        raise mistake(lines, place, "this name will not do", "give up to 40 characters, without #")


def _check_props(file: SceneFile, lines: Lines) -> None:
    for name, prop in file.props.items():
        place = ("props", name)
        _check_name(lines, place)
        if name in file.cast:
            raise mistake(lines, place, "a character has this name", "give the prop another")
        if prop.kind is None and prop.file is None:
            remedy = f"add a `file`, or a `kind`: {', '.join(PROP_KINDS)}"
            raise mistake(lines, place, "it has no kind", remedy)
        if prop.kind is not None:
            _known(lines, (*place, "kind"), prop.kind, "kind of prop", PROP_KINDS)
        if prop.file is not None and prop.kind not in (None, *BALLS):
            remedy = "leave `kind` out, unless it is a ball or a football"
            raise mistake(lines, (*place, "kind"), "it has a file of its own", remedy)
        if prop.size is not None and prop.kind in ONE_SIZE:
            raise mistake(lines, (*place, "size"), f"{prop.kind} has one size", "leave it out")
        if prop.colour is not None and (prop.file or prop.kind not in PAINTED):
            cause = f"only a built-in {', '.join(PAINTED[:-1])} or {PAINTED[-1]} takes a colour"
            raise mistake(lines, (*place, "colour"), cause, "leave it out")
        _check_target(file, lines, (*place, "facing"), prop.facing)
        if prop.on is not None:
            _known(lines, (*place, "on"), prop.on, "prop with a top", _tops(file).keys() - {name})


def _tops(file: SceneFile) -> dict[str, None]:
    """The props that another can be put on."""
    return {name: None for name, p in file.props.items() if p.kind in TOPS and p.on is None}


def _check_lifted(file: SceneFile, lines: Lines, place: Place, name: str, people: int = 1) -> None:
    _known(lines, place, name, "prop", file.props)
    if why := why_not_lifted(file, name, people):
        raise mistake(lines, place, *why)


def _manners(file: SceneFile, lines: Lines) -> dict[str, ActionStyle]:
    manners = dict(BUILT_IN)
    staged = [name for name in BUILT_IN if name not in MOVES]
    for name, entry in file.actions.items():
        place = ("actions", name)
        _check_name(lines, place)
        if name in (*MOVES, *EMOTIONS, *SIGNALS) and name not in YIELDING:
            cause = "a move, a signal or an emotion has this name"
            raise mistake(lines, place, cause, "give the action another")
        if entry.like is not None:
            _known(lines, (*place, "like"), entry.like, "staged action", staged)
        if entry.signal is not None:
            _known(lines, (*place, "signal"), entry.signal, "signal", (*SIGNALS, "none"))
        is_own = name in YIELDING and entry.like is None
        base = PLAIN_OWN if is_own else BUILT_IN.get(entry.like or name, PLAIN_OWN)
        if entry.gesture is not None:
            _known(lines, (*place, "gesture"), entry.gesture, "gesture", GESTURES)
        fixed = {"gesture": base.kind != OWN, "within": base.kind in (*MEETINGS, "take")}
        for key, is_fixed in (fixed | {"stroke": base.kind in MEETINGS}).items():
            if is_fixed and getattr(entry, key) is not None:
                raise mistake(lines, (*place, key), f"{base.kind} has its own", "leave it out")
        changes = entry.model_dump(exclude_none=True, exclude={"like"})
        manners[name] = replace(base, **changes)
        if entry.signal == "none":
            manners[name] = replace(manners[name], signal=None)
    return manners


def _check_member(
    file: SceneFile, lines: Lines, who: str, manners: Mapping[str, ActionStyle]
) -> None:
    member, place = file.cast[who], ("cast", who)
    _check_name(lines, place)
    _check_target(file, lines, (*place, "facing"), member.facing)
    for key, others in (("likes", member.likes), ("fears", member.fears)):
        for name in others:
            _known(lines, (*place, key, name), name, "other character", file.cast.keys() - {who})
    staged = [name for name, manner in manners.items() if manner.kind not in MOVES]
    for action in member.skill:
        _known(lines, (*place, "skill", action), action, "staged action", staged)
    if member.asks_for is not None:
        _known(lines, (*place, "asks_for"), member.asks_for, "staged action", staged)
    if member.has is not None:
        _known(lines, (*place, "has"), member.has, "prop", file.props)
        if file.props[member.has].kind != "football":
            _check_lifted(file, lines, (*place, "has"), member.has)
    is_preset = member.body.startswith(BUILTIN) and member.body.removeprefix(BUILTIN) in PRESETS
    for key, given in (("look", member.look), ("shape", member.shape.keys() - {"height_m"})):
        if given and not is_preset:
            cause = f"only a built-in body ({', '.join(PRESETS)}) takes a {key}"
            remedy = "leave it out" if key == "look" else "give height_m alone"
            raise mistake(lines, (*place, key), cause, remedy)
    for key, value in member.shape.items():
        _known(lines, (*place, "shape", key), key, "proportion", LIMITS)
        if not LIMITS[key][0] <= value <= LIMITS[key][1]:
            remedy = "give a number from {:g} to {:g}".format(*LIMITS[key])
            raise mistake(lines, (*place, "shape", key), f"{value:g} will not do", remedy)
    for name, other in file.cast.items():
        if name == who:
            break
        if member.has is not None and other.has == member.has:
            raise mistake(lines, (*place, "has"), f"{name} has it already", "add another")
        if apart_m(on_floor(member.at), on_floor(other.at)) < _LEAST_APART_M:
            remedy = f"put them at least {_LEAST_APART_M:g} m apart"
            raise mistake(lines, (*place, "at"), f"{name} stands there", remedy)


def _steps(
    file: SceneFile,
    lines: Lines,
    manners: Mapping[str, ActionStyle],
    entries: list[StepEntry],
    holder: Place,
) -> tuple[Step, ...]:
    steps = []
    for index, entry in enumerate(entries):
        place = (*holder, index)
        if entry.do in EMOTIONS:
            cause = f"{entry.do} is an emotion, and no script states one"
            raise mistake(lines, (*place, "do"), cause, "give the character a goal to feel it over")
        _known(lines, (*place, "do"), entry.do, "action", manners)
        manner = manners[entry.do]
        _check_keys(lines, place, entry, manner.kind)
        _check_target(file, lines, (*place, "facing"), entry.facing)
        branches = {
            key: _steps(file, lines, manners, getattr(entry, key), (*place, key))
            for key in BRANCHES
        }
        if manner.kind in (*HANDLINGS, *_HANDING):
            target, helper = _handled(file, lines, place, entry, manner.kind)
            steps.append(Step(entry, manner, target, place, branches, entry.what, helper))
            continue
        target = _target(file, lines, place, entry, manner)
        if manner is BUILT_IN["throw"] and target in file.cast:
            manner = TOSS
        steps.append(Step(entry, manner, target, place, branches))
    return tuple(steps)


def _check_keys(lines: Lines, place: Place, entry: StepEntry, kind: str) -> None:
    useless = [*_STAGED_ONLY, "announced"] if kind in MOVES else ["seconds", "facing"]
    useless += ["seconds", "facing"] * (kind in (*HANDLINGS, "sit", "stand"))
    useless += ["what"] * (kind not in (*HANDLINGS, *_HANDING)) + ["from_"] * (kind != "take")
    useless += ["on"] * (kind not in ("sit", "put_down", "carry")) + ["tells"] * (kind != "speak")
    useless += ["level"] * (kind != "shove") + ["outcome", "if_fails"] * (kind in MEETINGS)
    for key in useless:
        if key in entry.model_fields_set:
            cause = f"it means nothing for {entry.do}"
            raise mistake(lines, (*place, key.rstrip("_")), cause, "leave it out")
    if kind == "speak" and entry.says is None:
        raise mistake(lines, place, "there is nothing to speak", "add `says`")
    if entry.tries is not None and place[2:-1] != ("choices",):
        raise mistake(lines, (*place, "tries"), "only a choice has tries", "leave it out")


def _handled(
    file: SceneFile, lines: Lines, place: Place, entry: StepEntry, kind: str
) -> tuple[Target, str | None]:
    """Where a thing is to go or come from, and who helps to carry it."""
    spellings = {"to": entry.to, "at": entry.at, "on": entry.on, "from": entry.from_}
    spellings |= {} if kind == "carry" else {"with": entry.with_}
    given = [key for key, value in spellings.items() if value is not None]
    helper, others = entry.with_ if kind == "carry" else None, file.cast.keys() - {place[1]}
    if helper is not None:
        _known(lines, (*place, "with"), helper, "other character", others)
    if entry.what is not None:
        _check_lifted(file, lines, (*place, "what"), entry.what, 1 + bool(helper))
    elif kind in ("pick_up", "carry") or (kind == "take" and not given):
        raise mistake(lines, place, f"{entry.do} names no thing", "add `what`")
    if given[kind != "pick_up" :]:
        raise mistake(lines, (*place, given[-1]), "it is one target too many", "leave it out")
    if not given:
        if kind in ("give", "carry"):
            raise mistake(lines, place, f"{entry.do} has no target", "add `to`")
        return (None if kind == "put_down" else entry.what), None
    place, target = (*place, given[0]), spellings[given[0]]
    _check_target(file, lines, place, target)
    if kind in _HANDING and target not in others:
        raise mistake(lines, place, "this is no character", f"give one of {', '.join(file.cast)}")
    if given == ["on"]:
        _known(lines, place, str(target), "prop with a top", _tops(file))
    if target in (entry.what, helper):
        raise mistake(lines, place, f"that is {target} itself", "name another")
    return target, helper


def _target(
    file: SceneFile, lines: Lines, place: Place, entry: StepEntry, manner: ActionStyle
) -> Target:
    kind, spellings = manner.kind, {"to": entry.to, "at": entry.at, "with": entry.with_}
    spellings["on"] = entry.on
    given = [key for key, value in spellings.items() if value is not None]
    balls = {prop.kind for prop in file.props.values()}
    if kind in BALL_OF and BALL_OF[kind] not in balls:
        remedy = f"add `ball: {BALL_OF[kind]}` to the props, and give it to someone with `has`"
        raise mistake(lines, (*place, "do"), f"{entry.do} needs a {BALL_OF[kind]}", remedy)
    if given[1:] or (given and kind in ("wait", "stand")):
        raise mistake(lines, (*place, given[-1]), "it is one target too many", "leave it out")
    if not given:
        if kind in ("wait", "stand", *ADDRESSES, OWN):
            return None
        remedy = "add `on`" if kind == "sit" else "add `to`, `at` or `with`"
        raise mistake(lines, place, f"{entry.do} has no target", remedy)
    place, target = (*place, given[0]), spellings[given[0]]
    _check_target(file, lines, place, target)
    if kind == "sit":
        seats = [name for name in _tops(file) if file.props[name].kind in SEATS]
        _known(lines, place, str(target), "seat", seats)
    if kind in (*MEETINGS, *PURSUITS) and target not in file.cast:
        raise mistake(lines, place, "this is no character", f"give one of {', '.join(file.cast)}")
    is_ball = isinstance(target, str) and target in file.props and file.props[target].kind in BALLS
    if kind == "fetch" and not is_ball:
        raise mistake(lines, place, "this is no ball", "name a ball or a football among the props")
    if kind in BALL_OF and is_ball:
        raise mistake(lines, place, "a ball is no target", "name what it is sent to")
    return target


def _check_facts(play: Play) -> None:
    """A fact that nothing brings about is a misspelling."""
    steps = [step for who in play.file.cast for step in play.steps(who)]
    made = {fact for step in steps for fact in (*step.entry.achieves, *step.entry.risks)}
    made |= {fact for member in play.file.cast.values() for fact in member.knows}
    used: list[tuple[str, Place]] = []
    for who, member in play.file.cast.items():
        used += [(fact, ("cast", who, "goals", fact)) for fact in member.goals]
    for step in steps:
        for key in ("needs", "undoes", "tells"):
            used += [(fact, (*step.place, key)) for fact in getattr(step.entry, key)]
    for fact, place in used:
        if fact not in made:
            remedy = nearest(fact, made, "add it to the `achieves` of a step")
            raise mistake(play.lines, place, f"no step brings about {fact!r:.60}", remedy)


def _check_clips(play: Play) -> None:
    names = [*play.manners, *SIGNALS, *EMOTIONS]
    for who in play.file.cast:
        for name, (entry, place) in play.clips(who).items():
            _known(play.lines, place, name, "action, signal or emotion", names)
            end = float("inf") if entry.end is None else entry.end
            if end <= entry.start:
                raise mistake(play.lines, (*place, "end"), "it is not after the start", "move it")
            if entry.key is not None and not entry.start <= entry.key <= end:
                remedy = "give a time between the start and the end"
                raise mistake(play.lines, (*place, "key"), "it is outside the clip", remedy)
