"""The whole analysis of a sample."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from jostle._stats.cells import DesignError
from jostle._study.analysis.answers import Answers
from jostle._study.analysis.apa import who
from jostle._study.analysis.choosing import planned_tests
from jostle._study.analysis.kinds.curves import psychometric_section
from jostle._study.analysis.kinds.ordinal import ranks_section
from jostle._study.analysis.kinds.people import sample_section, texts_section
from jostle._study.analysis.kinds.shares import shares_section
from jostle._study.analysis.kinds.two_levels import t_section
from jostle._study.analysis.kinds.variance import anova_section
from jostle._study.analysis.reading import Sample
from jostle._study.analysis.sections import Part, Report, Section, parts_of
from jostle._study.design.model import Design

_KINDS: dict[str, Callable[[Part], Section]] = {
    "anova": anova_section,
    "psychometric": psychometric_section,
    "ranks": ranks_section,
    "t": t_section,
    "shares": shares_section,
}


def analyse(design: Design, sample: Sample) -> Report:
    """A test that the data cannot support says so in its place, and the others go ahead."""
    people, texts = sample_section(design, sample), texts_section(design, sample)
    analyses = list(_analyses(design, sample.answers, who(sample.simulated)))
    cautions = {
        "These answers are to draft stimuli, which are too coarse to judge by.": sample.draft,
        "These answers include previews, which are not those of participants.": sample.previews,
    }
    values = {
        "title": design.title,
        "simulated": sample.simulated,
        "draft": sample.draft,
        "alpha": design.analysis.alpha,
        "participants": people.values,
        "analyses": [section.values for section in analyses],
        "texts": texts.values,
    }
    sections = [people, *analyses, *[texts] * bool(texts.blocks)]
    noted = [words for words, applies in cautions.items() if applies]
    return Report(design.title, sample.simulated, noted, sections, values)


def _analyses(design: Design, answers: Answers, called: str) -> Iterator[Section]:
    for test in planned_tests(design):
        for part in list(parts_of(design, test, answers)) or [
            Part(design, test, {}, answers.to([]))
        ]:
            try:
                if np.isnan(part.answers.values).all():
                    raise DesignError("there are no answers for it")
                section, fault = _KINDS[test.kind](replace(part, who=called)), None
            except DesignError as error:
                section, fault = Section(part.title, [f"Not analysed: {error}."]), str(error)
            about = {
                "kind": test.kind,
                "title": part.title,
                "questions": test.questions,
                "factors": part.test.factors,
                "at": part.at,
                "not_analysed": fault,
            }
            yield replace(section, values={**about, **section.values})
