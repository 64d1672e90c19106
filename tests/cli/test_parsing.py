"""What every command has in common, and that each agrees with its function."""

import inspect
import subprocess
import sys

import pytest
from click.testing import CliRunner

import jostle
from jostle import pucks, study
from jostle._cli.main import app


def run(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False)


@pytest.mark.parametrize("line", ["", "study", "push"])
def test_no_arguments_give_the_help_where_a_pager_sees_it(line):
    result = run(line)
    assert (result.exit_code, result.stderr) == (2, "")
    assert "Commands:" in result.stdout
    assert "..." not in result.stdout.partition("Commands:")[2]


@pytest.mark.parametrize(
    ("line", "meant"), [("retraget", "retarget"), ("study sevre", "serve"), ("duet --fsp", "--fps")]
)
def test_a_misspelling_gets_a_suggestion(line, meant):
    result = run(line)
    assert result.exit_code == 2
    assert repr(meant) in result.stderr.partition("Did you mean")[2]


def test_a_long_help_has_sections():
    usual, _, camera = run("render --help").stdout.partition("\nCamera:\n")
    assert "--angle" in camera
    assert "--angle" not in usual


def test_the_version():
    assert run("--version").stdout == f"jostle {jostle.__version__}\n"


def test_ctrl_c_exits_with_130(monkeypatch):
    def interrupted():
        raise KeyboardInterrupt

    monkeypatch.setattr(study, "words", interrupted)
    assert run("study words").exit_code == 130


def test_only_the_command_that_is_run_is_imported():
    script = (
        "import sys; from jostle._cli.main import app; app.get_command(None, 'demo'); "
        "print(*sorted(n for n in app.commands if f'jostle._cli.{n}' in sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "demo\n"


@pytest.mark.parametrize(
    "line",
    [
        *("live", "demo", "pucks play", "pucks simulate"),
        *(f"study {verb}" for verb in ("build", "serve", "export", "anova", "analyse", "power")),
    ],
)
def test_a_command_has_the_defaults_of_its_function(line):
    *group, name = line.split()
    command = (app.commands[group[0]] if group else app).commands[name]
    module = {"pucks": pucks, "study": study}[group[0]] if group else jostle
    arguments = inspect.signature(getattr(module, name)).parameters
    given = {each.name: each.to_info_dict()["default"] for each in command.params}
    shared = {key: value for key, value in given.items() if value and key in arguments}
    in_cm, of_load = {"max_gap", "grip"}, {"source_fps", "layout", "smpl_model"}
    assert set(given) - set(arguments) <= {"as_json", "scene", *in_cm, *of_load}
    assert {key: str(arguments[key].default) for key in shared} == {
        key: str(value) for key, value in shared.items()
    }
