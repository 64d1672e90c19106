"""A dry run: simulated observers' answers, stored and analysed as people's are."""

from collections.abc import Iterator
from dataclasses import replace

from jostle._apps.study.analysis import apa
from jostle._apps.study.analysis.observers import Observer, assumed
from jostle._apps.study.analysis.plots import power_plot
from jostle._apps.study.analysis.power import Power
from jostle._apps.study.analysis.sections import Block, Report, Result, Section
from jostle._apps.study.analysis.spec import Observers
from jostle._apps.study.analysis.tables import ALPHA, Table
from jostle._apps.study.design.model import Design
from jostle._apps.study.design.plan import plan_for
from jostle._apps.study.store.answers import form_answers, trial_answers
from jostle._apps.study.store.records import Enrolment, Identity, Participant, Stored
from jostle._apps.study.store.tidy import Tidy, tidy_of


def simulate(design: Design, people: int, seed: int) -> Tidy:
    """The table that an export would hold. It has no times, since nothing was shown."""
    participants, stored = [], []
    for index in range(people):
        observer, plan = Observer(design, seed, index), plan_for(design, index)
        enrolment = Enrolment("simulated", len(plan.trials), index, plan.group)
        participants.append(Participant(index + 1, enrolment, Identity(), len(plan.trials), 0, 0))
        before, after = design.demographics, design.closing
        answers = form_answers(before, observer.answer_form(before), "demographics")
        for number, given in enumerate(observer.answer_all(plan.trials), 1):
            answers += trial_answers(plan.trials[number - 1], given, number)
        answers += form_answers(after, observer.answer_form(after), "closing")
        stored += [Stored(index + 1, answer) for answer in answers]
    return tidy_of(participants, stored)


def with_power(design: Design, power: Power, dry_run: Report) -> Report:
    observers = assumed(design)
    values = {
        "simulated": True,
        "participants": power.participants,
        "groups": power.groups,
        "target": power.target,
        "alpha": design.analysis.alpha,
        "runs": power.runs,
        "goals": [
            {"goal": goal, "participants": power.needed(goal), "power": curve}
            for goal, curve in power.curves.items()
        ],
        "assumptions": observers.model_dump(),
        "dry_run": dry_run.values,
    }
    first = [_needed(design, power), _assumptions(observers, bool(design.observers.answers))]
    rest = [replace(each, title=f"Dry run: {each.title}") for each in dry_run.sections]
    return replace(dry_run, sections=[*first, *rest], values=values)


def _needed(design: Design, power: Power) -> Section:
    title = "Participants needed"
    if not power.curves:
        remedy = "Give a test expect or precision in the analysis section."
        return Section(title, [f"No test in this design has an effect to find. {remedy}"])
    sizes = list(next(iter(power.curves.values())))

    def count(number: int | None) -> str:
        if number is None:
            return f"more than {sizes[-1]} participants"
        each = f", {number // power.groups} in each of {power.groups} groups" * (power.groups > 1)
        return f"{number} participants{' or fewer' * (number == sizes[0])}{each}"

    error = (power.target * (1 - power.target) / power.runs) ** 0.5
    about = (
        f"For {power.target:.0%} power at {ALPHA} = {design.analysis.alpha:g}, "
        f"from {power.runs} simulated studies of each size, so a power near that has a standard "
        f"error of {100 * error:.0f} points. These count after exclusions: recruit more."
    )
    results: list[Block] = [
        Result("Needed", count(power.participants), True, "if the assumptions hold")
    ]
    results += [Result(goal, count(power.needed(goal))) for goal in power.curves]
    rows = [(goal, *map(apa.percent, curve.values())) for goal, curve in power.curves.items()]
    table = Table("Power by the number of participants", ("Goal", *map(str, sizes)), rows)
    return Section(title, [about, *results, power_plot(power.curves, power.target), table])


def _assumptions(observers: Observers, stated: bool) -> Section:
    about = "Nothing here is a finding. Edit these in the observers section of the design file."
    if not stated:
        about += " It gives no answers, so every factor is assumed to have a moderate effect."
    rows = [
        ("Noise in a rating (SD)", f"{observers.noise:.0%} of the scale"),
        ("Noise shared by ratings of one video", f"{observers.shared_noise:.0%}"),
        ("Spread between people (SD)", f"{observers.spread:g} × the noise, or in log odds"),
        ("Spread of each effect (SD)", f"{observers.effect_spread:.0%} of its size"),
        ("Lapses, answered at random", f"{observers.lapses:.1%} of answers"),
        *_tendencies(observers),
    ]
    note = "A shift is in points of a rating's scale, and otherwise in log odds."
    return Section("Assumptions", [about, Table("What is assumed", ("Of", "Assumed"), rows, note)])


def _tendencies(observers: Observers) -> Iterator[tuple[str, str]]:
    for each in observers.answers:
        of = ", ".join(each.questions) or "Answers"
        if each.mean is not None:
            yield of, f"{each.mean:g} on average, before shifts"
        if curve := each.curve:
            yield of, f"half say yes at {curve.along} = {curve.half:g}, width {curve.width:g}"
        for shift in each.shifts:
            when = ", ".join(
                f"{name} = {' or '.join(levels)}" for name, levels in shift.when.items()
            )
            moves = [f"shift {shift.add:+g}{f' for “{shift.option}”' * bool(shift.option)}"] * bool(
                shift.add
            )
            moves += [f"half-way point {shift.half:+g}"] * bool(shift.half)
            yield f"{of}{f' where {when}' * bool(when)}", ", ".join(moves).replace(" -", " −")
