"""A study's stored answers: exported, backed up or deleted."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from jostle._api.records import Record
from jostle._api.subjects import listed
from jostle._apps.study.store.database import Store
from jostle._apps.study.store.export import answers_csv, participants_csv
from jostle._apps.study.store.naming import described, participant_called
from jostle._apps.study.store.places import find_database
from jostle._core.arguments import checked
from jostle._core.errors import JostleError, arg
from jostle._io.atomic import FilePath, drafted, guarding, write_whole
from jostle._io.preflight import check_output


@checked
def export(
    study: FilePath = ".",
    output: FilePath | None = None,
    *,
    participants: bool = False,
    identities: bool = False,
    draft: bool = False,
    overwrite: bool = False,
) -> Record:
    """Write the answers as tidy CSV, one row each. The server may be running.

    Args:
        study: Its folder, its design, or a database.
        output: A .csv, or a .sqlite for a backup. By default, a .csv beside the database.
        participants: One row a participant instead, with their Prolific ID.
        identities: Put Prolific IDs beside the answers.
        draft: The answers to the draft stimuli.
        overwrite: As for `jostle.save`.

    Returns:
        The `output`, its `rows` (None for a backup), the counts of `people`, of those who are
        `complete`, of `previews` and of the `simulated`, and whether any saw a `draft`.

    Raises:
        JostleError: There are no answers, or the output cannot be written.
    """
    from jostle._apps.study.analysis.annotating import export_of

    study = Path(study)
    path = find_database(study, draft=draft)
    output = Path(output or path.with_name(f"{path.stem}{'-participants' * participants}.csv"))
    is_backup = output.suffix.lower() == ".sqlite"
    if not is_backup and output.suffix.lower() != ".csv":
        raise JostleError(f"{output}: end the name in .csv, or in .sqlite for a backup")
    kind = "participants" if participants else "answers"
    # A backup may come to be the only copy of some answers.
    with guarding(overwrite=overwrite, irreplaceable=is_backup):
        check_output(output, [path], kind)
        with Store(path) as store:
            people, rows = store.participants(), None
            if is_backup:
                with drafted(output) as copy:
                    store.back_up(copy)
            else:
                if participants:
                    table = participants_csv(store)
                else:
                    design = None if path == study else study
                    table = answers_csv(export_of(store, design, identities=identities))
                write_whole(output, table.data, kind)
                rows = table.rows

    sources = Counter(each.enrolment.source for each in people)
    counts = {
        "rows": rows,
        "people": sources["person"],
        "complete": sum(p.status == "complete" and p.enrolment.source == "person" for p in people),
        "previews": sources["preview"],
        "simulated": sources["simulated"],
    }
    is_draft = any(each.enrolment.draft for each in people)
    said = ", ".join(f"{name} {count}" for name, count in counts.items() if count)
    line = f"{output}: {said or 'nobody has taken part'}" + "; draft stimuli" * is_draft
    return Record({"output": str(output), **counts, "draft": is_draft}, [line])


@checked
def forget(
    study: FilePath,
    who: str | Sequence[str] = (),
    *,
    name: str | Sequence[str] = (),
    id: str | Sequence[str] = (),
    draft: bool = False,
    confirm: Callable[[str], bool] | None = None,
) -> Record:
    """Delete participants and all their answers, for good. The server may be running.

    Args:
        study: Its folder, its design, or a database.
        who: Names such as "p007", or Prolific IDs. A word that could be either is refused.
        name: Only by jostle's name, from their last page.
        id: Only by the ID in their link: yours or Prolific's.
        draft: The answers to the draft stimuli.
        confirm: Called first with a description of them all. If it returns False, nobody is
            deleted.

    Returns:
        The `database`, the names of the `forgotten`, and the `other_files` beside it, such as
        exports, which still hold their answers.

    Raises:
        JostleError: A word means nobody, or more than one person. Then nobody is deleted.
    """
    if not (who or name or id):
        raise JostleError(
            f"there is nobody to forget; give a name such as p007, or {arg('id', 'ID')}"
        )
    path = find_database(Path(study), draft=draft)
    with Store(path) as store:
        try:
            found = [
                *(participant_called(store, word) for word in listed(who)),
                *(participant_called(store, word, "name") for word in listed(name)),
                *(participant_called(store, word, "id") for word in listed(id)),
            ]
        except JostleError:
            store.scrub()  # in case an earlier run deleted them and could not finish
            raise
        chosen = {each.name: each for each in found}
        if confirm is None or confirm(", ".join(map(described, chosen.values()))):
            store.forget([each.number for each in chosen.values()])
        else:
            chosen = {}

    copies = [
        str(other)
        for other in sorted(path.parent.iterdir())
        if other.suffix.lower() in (".csv", ".sqlite") and other.name != path.name
    ]
    beside = f", such as {', '.join(copies)}" if copies else ""
    lines = [
        f"{path}: deleted {', '.join(chosen) or 'nobody'}",
        f"exports, reports and backups made earlier are not changed{beside}; make them again",
    ]
    return Record({"database": str(path), "forgotten": [*chosen], "other_files": copies}, lines)
