"""The manual's C++ compiles, its flags and settings exist, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from tests.docs.pages import PAGES, snippets, split_cpp
from tools.harness.processes import ROOT, Process, program
from tools.harness.waiting import LONG_JOB_SECONDS


def as_cpp(page):
    """Types stay in the page's namespace, and each snippet's statements get a function."""
    parts = []
    for number, code in enumerate(snippets(page, "cpp")):
        types, statements = split_cpp(code)
        parts.append(f"{types}void snippet_{number}() {{\n{statements}}}\n")
    return (
        f"namespace page_{PAGES.index(page)}_{page.stem.replace('-', '_')} {{\n{''.join(parts)}}}\n"
    )


@pytest.mark.slow
def test_the_cpp_compiles(tmp_path):
    code = "".join(one for page in PAGES for one in snippets(page, "cpp"))
    includes = re.findall(r"^#include.*\n", code, re.MULTILINE)
    assert len(includes) > 5
    source = tmp_path / "manual.cpp"
    source.write_text("".join(['#include "scene.hpp"\n', *includes, *map(as_cpp, PAGES)]))
    folders = (f"-I{ROOT / 'include'}", f"-I{Path(__file__).parent}")
    Process("g++", "-std=c++20", "-fsyntax-only", "-fmax-errors=9", *folders, source).check(
        LONG_JOB_SECONDS
    )


def test_each_command_has_the_flags_that_it_is_shown_with():
    lines = [
        line
        for page in PAGES
        for one in snippets(page, "sh", "console")
        for line in one.splitlines()
    ]
    commands = [
        found[1]
        for line in lines
        if (found := re.match(r"(?:\$ |build/bin/)?postrider (.*)", line))
    ]
    assert len(commands) > 20
    for command in commands:
        words = shlex.split(command.removesuffix("\\"), comments=True)
        name = re.match(r"\w+( [a-z]+(?= |$))?", " ".join(words))[0].split()
        text = Process(program("postrider"), *name, "--help").check()
        assert f"Usage: postrider {name[0]}" in text, command
        for flag in (word.split("=")[0] for word in words if word.startswith("--")):
            assert f"  {flag} " in text, command


@pytest.mark.parametrize("page", ["configuration", "receiving", "sqlserver", "tables", "wal"])
def test_the_configurations_are_valid(page, tmp_path):
    [text] = snippets(ROOT / "docs" / f"{page}.md", "toml")
    if "[destinations" not in text:
        text += '[destinations.events]\nurl = "stdout:"\n'
    (tmp_path / "postrider.toml").write_text(text)
    values = {
        **dict.fromkeys(["ORDERS_URL", "DATABASE_URL"], "postgresql://localhost/shop"),
        **dict.fromkeys(["AMQP_URL", "BROKER_URL"], "amqp://localhost"),
        "STATE_URL": "sqlite:state.db",
        "SECRET": "whsec_" + "c2VjcmV0" * 4,
    }
    if page == "sqlserver":
        values["DATABASE_URL"] = "Server=localhost,1433;Database=shop"
    check = Process(
        program("postrider"), "config", "check", "--config", tmp_path / "postrider.toml", env=values
    )
    assert "is valid" in check.check()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_each_link_leads_to_a_file_and_its_heading():
    broken = []
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
