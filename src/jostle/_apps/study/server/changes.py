"""A design that was edited after it was served.

Answers are stored by step, so another plan would mix two studies, and is refused. Reworded
questions and remade videos may be a correction or another study, which only the researcher knows.
"""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from jostle._apps.study.analysis.served import history_of
from jostle._apps.study.design.conditions import stimuli_of
from jostle._apps.study.design.folder import Study, plan_digest
from jostle._apps.study.design.manifest import Manifest
from jostle._apps.study.design.questions import Check
from jostle._apps.study.store.database import Store
from jostle._core.errors import JostleError, arg, warn
from jostle._core.names import counted
from jostle._io.atomic import write_whole

_PARTS = {
    "plan": "its seed, factors, tasks or questions have",
    "stimuli": "its videos have",
    "wording": "the wording of its questions has",
}


def outline_of(study: Study, manifest: Manifest) -> dict[str, str]:
    design = study.design
    files = {key: manifest.stimuli[key].file for key in stimuli_of(design)}
    wording = {name: (each.prompt, each.labels) for name, each in design.questions.items()}
    return {"plan": plan_digest(design), "stimuli": digest(files), "wording": digest(wording)}


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def make_ready(
    path: Path, study: Study, outline: Mapping[str, str], *, is_try_out: bool, accept: bool
) -> None:
    """Leave the database at `path` fit for this design, or raise. No answer is ever deleted."""
    if not path.exists():
        return
    with Store(path, create=True) as store:
        last, people = store.revision(), store.participants()
    if last is None or not people:
        return
    changed = [part for part in _PARTS if last.outline.get(part) != outline[part]]
    if not changed:
        return
    answered = sum(each.done > 0 and each.enrolment.source != "preview" for each in people)
    if is_try_out or not answered:
        if changed[0] == "plan" or answered:
            warn(f"the design has changed, so earlier try-outs are set aside in {_set_aside(path)}")
        return
    if accept and changed[0] != "plan":
        return
    copy = _hand_back(last.file, path.with_name(f"design-revision-{last.number}.yaml"))
    otherwise = f"add {arg('accept_changes', True)} if it is only a correction, "
    raise JostleError(
        f"{study.path}: {_PARTS[changed[0]]} changed since {counted(answered, 'participant')} "
        f"answered; undo that (what they saw is in {copy}), "
        f"{otherwise * (changed[0] != 'plan')}or move {path.parent} elsewhere to start afresh"
    )


def revision_notice(store: Store) -> str:
    """Names what the last revision asks otherwise than people have answered it. It may be empty."""
    history = history_of(store)
    now, before = history[max(history)], [history[n] for n in store.revisions_answered()]
    names = [
        name
        for name, asking in now.askings.items()
        if not isinstance(now.design.questions[name], Check)
        and any(each.askings.get(name) != asking for each in before)
    ]
    return (
        f"Some people answered “{', '.join(names)}” with other wording, instructions or videos "
        f"than revision {max(history)} has. The report keeps them apart, "
        f"unless given {arg('pool_revisions', True)}."
    ) * bool(names)


def _hand_back(design: bytes, usual: Path) -> Path:
    """A file that holds this design. An earlier copy that has been edited is left alone."""
    others = (usual.with_stem(f"{usual.stem}-copy-{number}") for number in count(2))
    names = chain([usual], others)
    while (path := next(names)).exists():
        with suppress(OSError):
            if path.read_bytes() == design:
                return path
    write_whole(path, design)
    return path


def _set_aside(path: Path) -> Path:
    # Closing the last connection removes the log, so one that is still there is in use.
    if path.with_name(f"{path.name}-wal").exists():
        raise JostleError(f"{path}: another program has it open; stop the study's other server")
    names = (path.with_stem(f"{path.stem}-old-{number}") for number in count(1))
    try:
        return path.rename(next(name for name in names if not name.exists()))
    except OSError as error:
        raise JostleError(f"{path}: it cannot be moved ({error.strerror}); move it away") from None
