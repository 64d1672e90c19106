"""The questions that were not asked in one way throughout."""

from jostle._apps.study.analysis.reading import Sample
from jostle._apps.study.analysis.revisions import numbered
from jostle._apps.study.analysis.sections import Section
from jostle._apps.study.analysis.served import revision_of
from jostle._apps.study.analysis.tables import Table


def revisions_section(sample: Sample) -> Section:
    ways, rows = sample.ways, []
    for name, groups in ways.revised.items():
        answers = [row for row in sample.rows if row["question"] == name]
        for group in groups:
            people = {row["participant"] for row in answers if revision_of(row) in group}
            words = [
                ways.asked[name][group[0]][0],
                f"Changed: {', '.join(ways.changes(name)) or 'not known'}.",
            ]
            rows.append((f"{name}, {numbered(group)}", str(len(people)), " ".join(words).strip()))
    table = Table("How each revised question was asked", ("Question", "n", "Asked as"), rows)
    return Section(
        "Revisions", [table] * bool(rows), {"pooled": ways.pooled, "revised": ways.revised}
    )


def revisions_caution(sample: Sample) -> str:
    """Empty if nothing was revised."""
    ways = sample.ways
    if not (names := ", ".join(ways.revised)):
        return ""
    parts = dict.fromkeys(part for name in ways.revised for part in ways.changes(name))
    changed = f"The {' and '.join(parts) or 'design'} changed while people answered “{names}”."
    if ways.pooled:
        return f"{changed} Their answers are pooled, as was asked with --pool-revisions."
    return (
        f"{changed} The answers from before and after are analysed apart. "
        "If it was only a correction, add --pool-revisions."
    )
