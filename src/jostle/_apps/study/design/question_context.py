"""All that gives the answers to one question their meaning."""

import unicodedata
from typing import NamedTuple

from jostle._apps.study.design.model import Design
from jostle._apps.study.design.questions import Question
from jostle._apps.study.design.words import WORDS


class QuestionContext(NamedTuple):
    """Answers may be pooled where these are equal. A report names the fields that differ."""

    wording: str
    instructions: tuple[str, ...]
    videos: str


def askings(design: Design, videos: str = "") -> dict[str, QuestionContext]:
    """By the question's name. `videos` is a digest of those that were built."""
    before = {question.name for question in design.demographics}
    tasks = {question.name: task for task in design.tasks for question in task.questions}
    found = {}
    for name, question in design.questions.items():
        read = [design.instructions]
        if task := tasks.get(name):
            read += [task.instructions, task.reference.label if task.reference else None]
            read += [each.text for each in task.practice]
        if question.type == "ranking":
            read.append((WORDS | design.words)["rank_hint"])
        texts, wording = tuple(plain(text or "") for text in read), _wording(design, question)
        found[name] = (
            QuestionContext(wording, (), "")
            if name in before
            else QuestionContext(wording, texts, videos)
        )
    return found


def plain(text: str) -> str:
    """Text that is only wrapped or spaced anew reads the same."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def _wording(design: Design, question: Question) -> str:
    """Such as `How natural was it? [1 to 7: Not at all | Completely]`."""
    labels, scale = question.options or question.labels, ""
    if question.type == "yes_no" and not labels:
        words = WORDS | design.words
        labels = (words["answer_yes"], words["answer_no"])
    elif question.type == "likert":
        scale = f"1 to {question.points}"
    elif question.type in ("slider", "number"):
        scale = f"{question.min:g} to {question.max:g}"
    offered = ": ".join(filter(None, [scale, " | ".join(labels)]))
    return plain(question.prompt + f" [{offered}]" * bool(offered))
