"""The whole analysis of a sample."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from jostle._apps.study.analysis.apa import who
from jostle._apps.study.analysis.default_tests import planned_tests
from jostle._apps.study.analysis.kinds.curves import psychometric_section
from jostle._apps.study.analysis.kinds.ordinal import ranks_section
from jostle._apps.study.analysis.kinds.people import sample_section, texts_section
from jostle._apps.study.analysis.kinds.revisions import revisions_caution, revisions_section
from jostle._apps.study.analysis.kinds.shares import shares_section
from jostle._apps.study.analysis.kinds.two_levels import t_section
from jostle._apps.study.analysis.kinds.variance import anova_section
from jostle._apps.study.analysis.reading import Sample
from jostle._apps.study.analysis.sections import Part, Report, Section, parts_of
from jostle._apps.study.design.model import Design
from jostle._apps.study.stats.cells import DesignError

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
    analyses = list(_analyses(design, sample))
    revisions = revisions_section(sample)
    cautions = {
        "These answers are to draft stimuli, which are too coarse to judge by.": sample.draft,
        "These answers include previews, which are not those of participants.": sample.previews,
        revisions_caution(sample): bool(revisions.blocks),
    }
    values = {
        "title": design.title,
        "simulated": sample.simulated,
        "draft": sample.draft,
        "alpha": design.analysis.alpha,
        "participants": people.values,
        "analyses": [section.values for section in analyses],
        "texts": texts.values,
        "revisions": revisions.values,
    }
    sections = [
        people,
        *[revisions] * bool(revisions.blocks),
        *analyses,
        *[texts] * bool(texts.blocks),
    ]
    noted = [words for words, applies in cautions.items() if applies]
    return Report(design.title, sample.simulated, noted, sections, values)


def _analyses(design: Design, sample: Sample) -> Iterator[Section]:
    for test in planned_tests(design):
        for way in sample.ways.of(design, test.questions):
            answers = sample.answers_in(way)
            parts = list(parts_of(way.design, test, answers))
            for part in parts or [Part(way.design, test, {}, answers.to([]))]:
                named = replace(part, who=who(sample.simulated), suffix=way.suffix)
                yield _section(named, [number for number in way.revisions if number])


def _section(part: Part, revisions: list[int]) -> Section:
    try:
        if np.isnan(part.answers.values).all():
            raise DesignError("there are no answers for it")
        section, fault = _KINDS[part.test.kind](part), None
    except DesignError as error:
        section, fault = Section(part.title, [f"Not analysed: {error}."]), str(error)
    about = {
        "kind": part.test.kind,
        "title": part.title,
        "questions": part.test.questions,
        "factors": part.test.factors,
        "at": part.at,
        "revisions": revisions,
        "not_analysed": fault,
    }
    return replace(section, values={**about, **section.values})
