"""The ways in which a question was asked. Answers to different ones are pooled only on request."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from jostle._apps.study.analysis.served import History, revision_of, with_todays_analysis
from jostle._apps.study.design.model import Design
from jostle._apps.study.design.question_context import QuestionContext, askings, plain
from jostle._apps.study.store.tidy import Row
from jostle._core.errors import JostleError, arg


@dataclass(frozen=True)
class QuestionVersion:
    revisions: tuple[int, ...]
    design: Design
    """The last of those, with today's analysis."""
    suffix: str
    """For a title. It is empty if there is no other way."""

    def has(self, row: Row) -> bool:
        return revision_of(row) in self.revisions


@dataclass(frozen=True)
class QuestionVersions:
    asked: Mapping[str, Mapping[int, tuple[str, float]]]
    """By question and revision: its wording, and a number that like revisions share."""
    history: History = field(default_factory=dict)
    pooled: bool = False

    @classmethod
    def among(
        cls, rows: Iterable[Row], history: History, *, pooled: bool = False
    ) -> "QuestionVersions":
        """Revisions of which nothing is known are taken to differ."""
        asked: dict[str, dict[int, tuple[str, float]]] = {}
        for row in (row for row in rows if row.get("phase") not in ("practice", "attention")):
            same = float(row.get("same_as_revision") or revision_of(row))
            way = (str(row.get("asked_as") or ""), same)
            asked.setdefault(str(row.get("question")), {})[revision_of(row)] = way
        return cls(asked, history, pooled)

    def alike(self, questions: Sequence[str]) -> list[tuple[int, ...]]:
        """The revisions in which these were answered, in groups that asked them alike."""
        asked = [self.asked.get(name, {}) for name in questions]
        groups: list[tuple[int, ...]] = []
        for number in sorted({number for ways in asked for number in ways}):
            for index, group in enumerate(groups):
                if all(len({ways[n] for n in (*group, number) if n in ways}) < 2 for ways in asked):
                    groups[index] = (*group, number)
                    break
            else:
                groups.append((number,))
        return groups

    @property
    def revised(self) -> dict[str, list[tuple[int, ...]]]:
        return {name: groups for name in self.asked if len(groups := self.alike([name])) > 1}

    def of(self, design: Design, questions: Sequence[str]) -> list[QuestionVersion]:
        """Those that are analysed apart. There is always one."""
        groups = self.alike(questions)
        if self.pooled or not groups:
            groups = [tuple(sorted(number for group in groups for number in group))]
        return [
            QuestionVersion(
                group, self._design(design, group), f" ({numbered(group)})" * (len(groups) > 1)
            )
            for group in groups
        ]

    def changes(self, question: str) -> list[str]:
        """What is known to differ between the revisions in which it was answered."""
        numbers = self.asked[question]
        if not numbers.keys() <= self.history.keys():
            return ["wording"] * (len({wording for wording, _ in numbers.values()}) > 1)
        every = zip(*(self.history[number].askings[question] for number in numbers), strict=True)
        return [
            part
            for part, each in zip(QuestionContext._fields, every, strict=True)
            if len({*each}) > 1
        ]

    def _design(self, design: Design, revisions: Sequence[int]) -> Design:
        served = self.history.get(max(revisions, default=0))
        return with_todays_analysis(served.design, design) if served else design


def numbered(revisions: Sequence[int]) -> str:
    return f"revision{'s' * (len(revisions) > 1)} {', '.join(map(str, revisions))}"


def check_wordings(
    ways: QuestionVersions, design: Design, rows: Iterable[Row], origin: str
) -> None:
    """An export that has no database with it must not be labelled with other words than its own."""
    stated: dict[str, list[tuple[int, str]]] = {}
    for name, number, wording in dict.fromkeys(
        (str(row["question"]), revision_of(row), str(row.get("asked_as") or "")) for row in rows
    ):
        if wording and name in ways.asked and name in design.questions:
            stated.setdefault(name, []).append((number, plain(wording)))
    today = askings(design)
    for name, wordings in stated.items():
        known = {n: ways.history[n].askings if n in ways.history else today for n, _ in wordings}
        odd = [
            (number, words) for number, words in wordings if words != known[number][name].wording
        ]
        if odd and not (ways.pooled and len(odd) < len(wordings)):
            number, words = odd[0]
            remedy = f"give its database as {arg('data')}, or restore those words in the design"
            if len(odd) < len(wordings):
                remedy += f", or give {arg('revision')} or {arg('pool_revisions', True)}"
            raise JostleError(
                f"{origin}: {name} was asked as {words!r:.200}, and the design has "
                f"{known[number][name].wording!r:.200}; {remedy}"
            )
