"""What the rules share: how a series of sizes becomes findings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from jostle._body.parts import Part
from jostle._core.arrays import Bools, Floats
from jostle._judge.check.findings import Finding, Plot
from jostle._judge.measures.spans import MERGE_S, peak, runs


@dataclass(frozen=True, eq=False)
class Verdict:
    findings: list[Finding]
    plot: Plot


def lengths_verdict(
    rule: str,
    title: str,
    series_h: Mapping[str, Floats],
    describe: Callable[[str, int], tuple[Part, str, str]],
    *,
    rate_hz: float,
    height_m: float,
    limit_percent: float,
    duration_s: float = 0.0,
    merge_s: float = MERGE_S,
    faulty: Mapping[str, Bools] | None = None,
) -> Verdict:
    """A finding wherever a (samples,) series of lengths in body heights stays over the limit.

    `describe` takes the series' name and the worst sample, and gives part, message and remedy.
    A rule that decides for itself which samples are `faulty` gives those.
    """
    series = {name: 100.0 * height_m * values for name, values in series_h.items()}
    limit, findings, samples = limit_percent * height_m, [], 0
    for name, sizes in series.items():
        samples = len(sizes)
        flags = sizes > limit if faulty is None else faulty[name]
        for run in runs(flags, rate_hz, merge_s, duration_s):
            worst = peak(np.where(flags, sizes, np.nan), run)
            part, message, remedy = describe(name, worst)
            times = span_s(run, worst, rate_hz)
            size = float(sizes[worst])
            findings.append(Finding(rule, *times, part.label, size, "cm", limit, message, remedy))
    return Verdict(findings, Plot(rule, title, "cm", np.arange(samples) / rate_hz, series, limit))


def span_s(run: slice, worst: int, rate_hz: float) -> tuple[float, float, float]:
    """The times of a run's first, last and worst frames."""
    return run.start / rate_hz, (run.stop - 1) / rate_hz, worst / rate_hz
