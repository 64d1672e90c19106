"""One result of the speed benchmark, and how it is shown."""

import os
import platform
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path


@dataclass(frozen=True)
class Row:
    what: str
    value: float | None = None
    unit: str = ""
    at_most: float | None = None
    at_least: float | None = None
    beside: dict[str, object] = field(default_factory=dict)
    """The error of the result, and the figures that the value came from."""
    skipped: str = ""
    """Why there is no value."""

    @property
    def verdict(self) -> str:
        if self.value is None:
            return "skipped"
        if self.at_most is not None:
            return "pass" if self.value <= self.at_most else "FAIL"
        if self.at_least is not None:
            return "pass" if self.value >= self.at_least else "FAIL"
        return "reported"

    def lines(self) -> list[str]:
        if self.value is None:
            return [f"  {self.what}: skipped; {self.skipped}"]
        target = f"at most {self.at_most:g}" if self.at_most is not None else ""
        target = f"at least {self.at_least:g}" if self.at_least is not None else target
        figure = f"{_shown(self.value)} {self.unit}"
        notes = ", ".join(f"{name} {_shown(value)}" for name, value in self.beside.items())
        first = f"  {self.what:<60} {figure:<12} {target:<13} {self.verdict}"
        return [first, f"      {notes}"] if notes else [first]


def machine() -> dict[str, object]:
    """The hardware and software. A load much above 0 means that the times are too long."""
    return {
        "processor": _processor(),
        "cores": os.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        **{name: version(name) for name in ("numpy", "numba", "click")},
        "load_at_start": round(os.getloadavg()[0], 2) if hasattr(os, "getloadavg") else None,
    }


def _processor() -> str:
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        return next(line for line in lines if line.startswith("model name")).split(": ")[1]
    with suppress(OSError, subprocess.CalledProcessError):
        command = ["sysctl", "-n", "machdep.cpu.brand_string"]
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()
    return platform.processor() or "unknown"


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < 1000 else f"{value:.0f}"
    return "none" if value is None else str(value)
