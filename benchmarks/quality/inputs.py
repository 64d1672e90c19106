"""The suite's takes and bodies: the real ones that are at hand, and built-ins for the rest."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.data import listed
from benchmarks.quality import cases
from benchmarks.quality.cases import Body, Case


@dataclass(frozen=True)
class Inputs:
    takes: tuple[Case, ...]
    bodies: tuple[Body, ...]
    departures: tuple[str, ...]
    """How they differ from those of the published figures."""


def inputs_in(data: Path, *, held_out: bool) -> Inputs:
    """Built-in takes stand in when no real one is there, and bodies in a group that lacks any."""
    all_takes = cases.HELD_OUT_TAKES if held_out else cases.TAKES
    all_bodies = cases.HELD_OUT_BODIES if held_out else cases.BODIES
    files = {take: f"motions/{take.file}" for take in all_takes}
    files |= {b: f"characters/{b.file}" for b in all_bodies if b not in cases.BUILTIN_BODIES}
    skin = f"characters/{cases.SOURCE_BODY}"
    there = {name for name in (*files.values(), skin) if (data / name).is_file()}

    takes = [take for take in all_takes if {files[take], skin} <= there]
    lacking = [body for body in all_bodies if body in files and files[body] not in there]
    bodies = [body for body in all_bodies if body not in lacking]
    groups = {body.group for body in lacking}
    bodies += [body for body in cases.BUILTIN_BODIES if body.group in groups and body not in bodies]

    departures = []
    if not takes:
        departures.append("built-in motions, which are synthetic, stand in for the mocap")
    elif len(takes) < len(all_takes):
        departures.append(f"{len(all_takes) - len(takes)} of the takes are left out")
    if lacking:
        departures.append(f"built-in bodies stand in for {len(lacking)} real ones")
    if changed := sum(not listed()[name].is_in(data) for name in there):
        departures.append(f"{changed} of the files are not the listed ones, byte for byte")
    return Inputs(tuple(takes) or cases.BUILTIN_TAKES, tuple(bodies), tuple(departures))
