"""A session in words and figures."""

import time
from typing import Any

from jostle._apps.live.bridge import Bridge

_LOST = "the tracker has lost the performer"
_HIDDEN_S = 0.5


def summary(bridge: Bridge, seconds: float) -> dict[str, Any]:
    """What `--json` prints. The keys are public."""
    receiver, performer, recorder = bridge.receiver, bridge.performer, bridge.recorder
    skeleton = performer and {
        "from": performer.basis,
        "axes": "raw" if performer.axes.is_raw else "normalised",
        "height_m": round(performer.height_m, 3),
    }
    return {
        "seconds": round(seconds, 2),
        "frames": bridge.frames,
        "rate_hz": _rounded(bridge.timing.rate_hz),
        "latency_ms": {
            "median": bridge.timing.latency_ms(0.5),
            "p99": bridge.timing.latency_ms(0.99),
        },
        "datagrams": receiver.datagrams,
        "passed": bridge.sender.passed,
        **_troubles(bridge),
        "skeletons": bridge.skeletons,
        "performer": skeleton,
        "headset": _headset(bridge),
        "seated": bridge.seated,
        "recording": {"path": str(recorder.path), "frames": recorder.frames, "fps": recorder.fps}
        if recorder is not None and recorder.frames
        else None,
    }


def status_line(bridge: Bridge, *, with_state: bool = True) -> str:
    parts = [state(bridge)] if with_state else []
    if lately := bridge.timing.lately(time.perf_counter()):
        parts.append("{:.0f} Hz, {:.2f} ms added".format(*lately))
    if bridge.is_worn and bridge.wearing is not None and bridge.wearing.headset.wearer is None:
        parts.append("not calibrated")
    if (recorder := bridge.recorder) is not None:
        minutes, seconds = divmod(int(recorder.frames / recorder.fps), 60)
        parts.append(f"{'recorded' if recorder.ended else 'recording'} {minutes}:{seconds:02}")
    return ", ".join([*parts, *_counts(bridge)])


def state(bridge: Bridge) -> str:
    if bridge.receiver.status[:1] == (0,):
        return "the tracker has no avatar loaded"
    if time.perf_counter() - bridge.hidden_s < _HIDDEN_S:
        return _LOST
    if bridge.timing.lately(time.perf_counter()) is None:
        return "no bones are coming" if bridge.receiver.datagrams else "waiting for a tracker"
    if bridge.receiver.has_lost_track:
        return _LOST
    return "seated" if bridge.seated else "live"


def closing_lines(bridge: Bridge) -> list[str]:
    median, p99 = bridge.timing.latency_ms(0.5), bridge.timing.latency_ms(0.99)
    lines = [", ".join(_counts(bridge))]
    if median is not None and p99 is not None:
        lines[0] += f"; {median:.2f} ms added, and {p99:.2f} ms at the 99th percentile"
    if fault := bridge.receiver.last_fault:
        lines.append(f"the last malformed message: {fault}")
    if failure := bridge.sender.outlet.last_failure:
        lines.append(f"the last failure to send: {failure}")
    if (recorder := bridge.recorder) is not None:
        said = f"{recorder.frames:,} frames at {recorder.fps:g} fps"
        said += f"; it ends early, because {recorder.ended}" if recorder.ended else ""
        lines.append(f"{recorder.path}: {said if recorder.frames else 'not written: no pose came'}")
    return lines


def _headset(bridge: Bridge) -> dict[str, Any] | None:
    if bridge.wearing is None:
        return None
    wearer = bridge.wearing.headset.wearer
    return {
        "devices": {name: device.serial for name, device in bridge.wearing.roles.items()},
        "height_m": wearer and round(wearer.height_m, 3),
        "scale": round(bridge.wearing.headset.scale, 4),
    }


def _troubles(bridge: Bridge) -> dict[str, int]:
    receiver = bridge.receiver
    return {
        "malformed": receiver.malformed,
        "partial": sum(each.partial for each in receiver.framers),
        "late": max(each.late for each in receiver.framers),
        "skipped": receiver.skipped,
        "hidden": bridge.hidden,
        "unsent": bridge.sender.outlet.failures,
    }


def _counts(bridge: Bridge) -> list[str]:
    troubles = [f"{count:,} {name}" for name, count in _troubles(bridge).items() if count]
    return [f"{bridge.frames:,} frames", f"{bridge.sender.passed:,} passed on", *troubles]


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 1)
