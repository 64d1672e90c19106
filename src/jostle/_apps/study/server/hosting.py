"""A running study: who may join, what they see next, and what they answer. It knows no HTTP.

The database is the only state, so a restart changes nothing for a participant.
"""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal, TypeAlias

from jostle._apps.study.design.conditions import groups
from jostle._apps.study.design.folder import Study
from jostle._apps.study.design.manifest import Manifest, built
from jostle._apps.study.server.changes import digest, make_ready, outline_of, revision_notice
from jostle._apps.study.server.replies import Refused, Reply, answers_in
from jostle._apps.study.server.screens import Json, screen_of
from jostle._apps.study.server.slots import free_slot
from jostle._apps.study.server.steps import session_for
from jostle._apps.study.store.database import Store
from jostle._apps.study.store.places import database_in
from jostle._apps.study.store.records import Enrolment, Identity, Participant, Playback, Source
from jostle._core.errors import JostleError

Standing: TypeAlias = Literal["complete", "active", "idle", "failed"]

_AHEAD = 3
"""How many steps beyond the present one a browser may preload."""


@dataclass(frozen=True)
class Options:
    draft: bool = False
    simulated: bool = False
    """Marks everyone who joins as a simulated observer."""
    participants: int | None = None
    """Turns newcomers away while so many are complete or active."""
    idle_minutes: int = 30
    accept_changes: bool = False


class Hosted:
    def __init__(self, study: Study, manifest: Manifest, store: Store, options: Options) -> None:
        self.study, self.manifest, self.store, self.options = study, manifest, store, options
        self.design = study.design
        self.source: Source = "simulated" if options.simulated else "person"
        self._session = lru_cache(maxsize=512)(partial(session_for, self.design))
        outline = outline_of(study, manifest)
        self._edition = digest(outline)
        store.serve(study.path.read_bytes(), outline)
        self.revised = revision_notice(store)

    def front(self) -> Json:
        """What anyone may read before they consent."""
        prolific = self.design.prolific
        return {
            "title": self.design.title,
            "consent": self.design.consent,
            "needsId": prolific is not None,
            "declinedUrl": prolific.no_consent_url if prolific else None,
            "draft": self.options.draft,
            "simulated": self.options.simulated,
        }

    def resume(self, key: str, identity: Identity) -> Participant | None:
        """Whoever has begun with this key, or with this identity in any browser."""
        with self.store.transaction():
            if (person := self.store.holder_of(key)) or identity.external_id is None:
                return person
            if person := self.store.known_as(self.source, identity.external_id):
                # Others may know someone's Prolific ID, but not that of their submission.
                if person.identity.external_session not in (None, identity.external_session):
                    raise Refused(403, "other_session")
                self.store.give_key(person.number, key)
            return person

    def check_room(self) -> None:
        most = self.options.participants
        if most is not None and len(self._holders()) >= most:
            raise Refused(403, "full")

    def join(self, key: str, identity: Identity) -> Participant:
        """Enrol someone who has consented. Asking again changes nothing."""
        with self.store.transaction():
            if person := self.resume(key, identity):
                return person
            if self.design.prolific and identity.external_id is None and self.source == "person":
                raise Refused(422, "needs_id")
            self.check_room()
            slot = free_slot(self._holders(), groups(self.design), lambda n: self._session(n).group)
            return self._enrol(key, self.source, slot, identity)

    def preview(self, key: str, slot: int) -> Participant:
        """Enrol a researcher, who sees a slot's plan without holding the slot."""
        with self.store.transaction():
            return self.store.holder_of(key) or self._enrol(key, "preview", slot, Identity())

    def state(self, person: Participant) -> Json:
        steps = self._session(person.enrolment.slot).steps
        coming = steps[person.done : person.done + 1 + _AHEAD]
        state = {
            "participant": person.name,
            "edition": self._edition,
            "step": person.done,
            "steps": len(steps),
            "screens": [screen_of(self.design, self.manifest, step) for step in coming],
        }
        if coming:
            return state
        prolific = self.design.prolific
        end = {"text": self.design.debrief, "url": prolific.completion_url if prolific else None}
        return state | {"end": end}

    def answer(self, key: str, reply: Reply) -> Json:
        """Store a step, unless that has been done. Either way, say what comes next."""
        with self.store.transaction():
            person = self.holder_of(key)
            if is_new := reply.step >= person.done:
                steps = self._session(person.enrolment.slot).steps
                is_due = reply.step == person.done < len(steps)
                if not is_due or reply.edition != self._edition:
                    raise Refused(409, "out_of_step")
                answers = answers_in(reply, steps[reply.step], self.manifest)
                playback = Playback(**reply.playback.model_dump())
                self.store.record(person.number, reply.step, answers, playback)
                person = self.holder_of(key)
        is_lost = not is_new and not self._has_stored(person, reply)
        return self.state(person) | {"stored": is_new, "superseded": is_lost}

    def video(self, key: str, step: int, place: int) -> Path:
        person = self.holder_of(key)
        steps = self._session(person.enrolment.slot).steps
        if not person.done <= step < min(person.done + 1 + _AHEAD, len(steps)):
            raise Refused(409, "out_of_step")
        trial = steps[step].trial
        if trial is None or place >= len(trial.videos):
            raise Refused(404, "no_video")
        entry = self.manifest.stimuli[trial.videos[place].stimulus.key]
        return self.study.stimuli_folder(self.options.draft) / entry.file

    def holder_of(self, key: str) -> Participant:
        if (person := self.store.holder_of(key)) is None:
            raise Refused(401, "unknown")
        return person

    def standing(self, person: Participant, failed: Counter[int]) -> Standing:
        """Only the complete and the active hold their slot."""
        if failed[person.number] > self.design.analysis.exclude.failed_checks_over:
            return "failed"
        if person.status == "complete":
            return "complete"
        return "active" if time.time() - person.seen < 60 * self.options.idle_minutes else "idle"

    def _has_stored(self, person: Participant, reply: Reply) -> bool:
        """Whether a step that is done has these very answers, or others from another window."""
        step = self._session(person.enrolment.slot).steps[reply.step]
        stored = self.store.answers((person.number, reply.step))
        given = answers_in(reply, step, self.manifest)
        return [each.answer.response for each in stored] == [each.response for each in given]

    def _holders(self) -> list[Participant]:
        failed = self.store.attention_failed()
        return [
            each
            for each in self.store.participants()
            if each.enrolment.source == self.source
            and self.standing(each, failed) in ("complete", "active")
        ]

    def _enrol(self, key: str, source: Source, slot: int, identity: Identity) -> Participant:
        last = self.store.revision()
        if last is None or digest(last.outline) != self._edition:
            raise JostleError(
                f"{self.store.path}: another server has a newer design; stop this one"
            )
        session = self._session(slot)
        enrolment = Enrolment(source, len(session.steps), slot, session.group, self.options.draft)
        person = self.store.enrol(enrolment, identity)
        self.store.give_key(person.number, key)
        return person


@contextmanager
def hosting(study: Study, options: Options) -> Iterator[Hosted]:
    """Check the stimuli and the database against the design, and open the latter."""
    manifest = built(study, options.draft)
    path = database_in(study.folder, draft=options.draft, simulated=options.simulated)
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        cause = f"it cannot be made ({error.strerror})"
        raise JostleError(f"{path.parent}: {cause}; put the study where you can write") from None
    outline, is_try_out = outline_of(study, manifest), options.draft or options.simulated
    make_ready(path, study, outline, is_try_out=is_try_out, accept=options.accept_changes)
    with Store(path, create=True) as store:
        yield Hosted(study, manifest, store, options)
