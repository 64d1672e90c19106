"""The quick reading of a command line agrees with typer's, or leaves the line to typer."""

from functools import wraps
from typing import Annotated

import pytest
import typer

from jostle._cli.plain import read_plainly
from jostle._cli.retarget import retarget_command


def typers_reading(command, words):
    seen, app = {}, typer.Typer(add_completion=False)
    app.command()(wraps(command)(lambda **values: seen.update(values)))
    app(words, standalone_mode=False)
    return seen


@pytest.mark.parametrize(
    "line",
    [
        "a.bvh b.glb -o c.glb",
        "--output c.glb a.bvh --json b.glb --method direct",
        "a b -o c --start 1 --end 2.5 --fps 30 --clip -walk --source-body d",
        "a b -o c --map one --map two -o d",
    ],
)
def test_plain_lines_mean_what_typer_says(line):
    ours, theirs = (read(retarget_command, line.split()) for read in (read_plainly, typers_reading))
    assert ours == {name: theirs[name] for name in ours}
    assert [type(value) for value in ours.values()] == [type(theirs[name]) for name in ours]
    bare = typers_reading(retarget_command, ["a", "b", "-o", "c"])
    assert all(theirs[name] == bare[name] for name in theirs if name not in ours)


@pytest.mark.parametrize(
    "line",
    [
        "",
        "a b",
        "a -o c",
        "a b extra -o c",
        "a b -o",
        "a b -o c --help",
        "a b --output=c",
        "a b -o c --method best",
        "a b -o c --fps fast",
        "a b -o c --fps 1.2.3",
        "a b -o c --start nan",
        "-o c -- a b",
    ],
)
def test_anything_else_is_left_to_typer(line):
    assert read_plainly(retarget_command, line.split()) is None


def test_an_option_with_rules_of_its_own_is_left_to_typer():
    def command(jobs: Annotated[int, typer.Option(min=1)] = 1):
        pass

    assert read_plainly(command, ["--jobs", "0"]) is None
