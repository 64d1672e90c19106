"""The two tables that leave a study: its answers, and who took part."""

from dataclasses import dataclass

from jostle._apps.study.store.database import Store
from jostle._apps.study.store.tidy import Cell, Tidy, as_csv, timestamp, who


@dataclass(frozen=True)
class Export:
    data: bytes
    rows: int


def answers_csv(table: Tidy) -> Export:
    return Export(as_csv(table.columns, table.rows), len(table.rows))


def participants_csv(store: Store) -> Export:
    """One row each, with their Prolific ID: for approving and paying them."""
    with store.transaction(writing=False):
        people = store.participants()
        failed, dropped = store.attention_failed(), store.dropped_shares()
    rows: list[dict[str, Cell]] = [
        {
            **who(each, failed[each.number]),
            **vars(each.identity),
            **each.enrolment.group,
            "steps_done": each.done,
            "steps_in_all": each.enrolment.steps,
            "started_at": timestamp(each.started),
            "last_seen_at": timestamp(each.seen),
            "minutes_taken": round((each.seen - each.started) / 60, 1),
            "dropped_share": None
            if (share := dropped.get(each.number)) is None
            else round(share, 4),
        }
        for each in people
    ]
    return Export(as_csv([*rows[0]] if rows else ["participant"], rows), len(rows))
