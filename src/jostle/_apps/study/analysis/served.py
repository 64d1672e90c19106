"""The designs that were served, which a database keeps, and so what its answers mean.

Today's design file says how to analyse the answers, and never what they were answers to.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from jostle._apps.study.analysis.validation import check_analysis
from jostle._apps.study.design.folder import Study, checked, plan_digest, read_study
from jostle._apps.study.design.model import Design
from jostle._apps.study.design.question_context import QuestionContext, askings
from jostle._apps.study.design.settings import written
from jostle._apps.study.store.database import Store
from jostle._apps.study.store.tidy import Row
from jostle._core.errors import JostleError


@dataclass(frozen=True)
class Served:
    design: Design
    askings: Mapping[str, QuestionContext]


History: TypeAlias = Mapping[int, Served]
"""By the number of the revision, in order."""


def history_of(store: Store) -> History:
    history = {}
    for each in store.revisions():
        place = Path(f"{store.path}, revision {each.number}")
        design = read_study(place, each.file).design
        history[each.number] = Served(design, askings(design, each.outline.get("stimuli", "")))
    return history


def revision_of(row: Row) -> int:
    """0 for an answer that was never served, as in a dry run."""
    return int(row.get("revision") or 0)


def with_askings(rows: Iterable[Row], history: History) -> list[Row]:
    """Each row with its question's words, and the first revision that asked it just so."""
    first: dict[tuple[str, QuestionContext], int] = {}
    cells: dict[tuple[int, object], Row] = {}
    for number, served in history.items():
        for name, asking in served.askings.items():
            same = first.setdefault((name, asking), number)
            cells[number, name] = {"asked_as": asking.wording, "same_as_revision": same}
    return [{**row, **cells.get((revision_of(row), row.get("question")), {})} for row in rows]


def last_answered(rows: Iterable[Row], history: History) -> Design | None:
    """The newest design that these rows answer. `serve` sees to it that they share its plan."""
    numbers = history.keys() & set(map(revision_of, rows))
    return history[max(numbers)].design if numbers else None


def with_todays_analysis(served: Design, today: Design) -> Design:
    """What was served, with those of today's edits that change no answer's meaning."""
    factors = dict(served.factors)
    for name, factor in today.factors.items():
        if name in factors and factors[name].levels.keys() == factor.levels.keys():
            factors[name] = factors[name].model_copy(update={"unit": factor.unit})
    edits = {"title": today.title, "analysis": today.analysis, "factors": factors}
    return served.model_copy(update=edits)


def as_served(today: Study, served: Design | None) -> Study:
    """The study to analyse by, checked. With nothing on record, it is today's."""
    if served is None:
        return checked(today)
    design = with_todays_analysis(served, today.design)
    try:
        check_analysis(design, today.lines, today.design)
    except JostleError as error:
        if plan_digest(served) == plan_digest(today.design):
            raise
        raise type(error)(f"{error} (`analysis` must fit the design that was served)") from None
    return replace(today, design=design)


def edited_since(served: Design, today: Design) -> list[str]:
    """The parts of today's design that are not what participants were given."""
    then, now = askings(served), askings(today)
    settings = [{at: each for at, each in written(design) if each} for design in (served, today)]
    reworded = [name for name in then if name in now and then[name].wording != now[name].wording]
    parts = {
        "seed, factors, tasks or questions": plan_digest(served) != plan_digest(today),
        f"wording of {', '.join(reworded)}": bool(reworded),
        "stimuli": settings[0] != settings[1],
    }
    return [part for part, differs in parts.items() if differs]
