"""The manual is current, and what it points at exists."""

import re
import runpy
import shlex
from pathlib import Path

import click
import pytest

from jostle._cli.main import app

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src" / "jostle"
PAGES = [
    *(ROOT / name for name in ("README.md", "CHANGELOG.md", "benchmarks/README.md")),
    *sorted(ROOT.glob("docs/**/*.md")),
    *sorted(SOURCE.rglob("README.md")),
]
every_page = pytest.mark.parametrize(
    "page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix()
)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_the_generated_pages_are_current():
    pages = runpy.run_path(str(ROOT / "docs" / "generate.py"))["pages"]()
    assert len(pages) == 5
    stale = [path.name for path, text in pages.items() if path.read_text("utf-8") != text]
    assert stale == [], "run `make docs`"


@every_page
def test_links_lead_to_a_file_and_its_heading(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    names = [page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/**/*.md")]
    assert [name for name in names if f"({name})" not in readme] == []


def test_the_pages_that_the_source_names_exist():
    files = [*SOURCE.rglob("*.py"), *SOURCE.rglob("*.yaml"), *ROOT.glob("benchmarks/**/*.py")]
    text = "".join(file.read_text("utf-8") for file in files)
    named = set(re.findall(r"\bdocs/[\w/-]+\.md", text))
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_source_that_developers_are_sent_to_exists():
    page = ROOT / "docs" / "developing.md"
    named = re.findall(r"`(_\w+/[\w/.]+)`", page.read_text("utf-8"))
    assert len(named) > 30
    assert [name for name in named if not (SOURCE / name).exists()] == []
    (term,) = blocks(page, "python")
    exec(term, {"__name__": "wall_terms"})  # its imports; it compiles only when used


@every_page
def test_command_lines_are_ones_that_jostle_takes(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    for words in (shlex.split(line, comments=True) for line in lines):
        if words[:1] == ["jostle"]:
            command, words = app, words[1:]
            while isinstance(command, click.Group):
                command = command.commands[words.pop(0)]
            command.make_context(command.name, words)


def test_the_actors_guide_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for code in blocks(ROOT / "docs" / "actors.md", "python"):
        exec(code, {})
    assert (tmp_path / "meeting.glb").exists()
    assert re.search(r" 0\.7\b|0\.69\d", capsys.readouterr().out)


def test_the_agents_go_as_their_guide_says(capsys):
    (code,) = blocks(ROOT / "docs" / "agents.md", "python")
    exec(code, {})
    assert re.search(r"point(?s:.*)wave(?s:.*)frustration(?s:.*)pass", capsys.readouterr().out)
