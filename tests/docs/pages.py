"""The manual's pages, and the code in them."""

import re

from tools.harness.processes import ROOT

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("docs/*.md")),
    *ROOT.glob("examples/*/README.md"),
]
DECLARATION = r"^(?:(?:struct|class) .*?^};|NLOHMANN_[^\n]*)\n"


def fenced(text):
    return re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def blocks(page):
    """Each fenced block as (language, code). `page` is a path, absolute or from the root."""
    return fenced((ROOT / page).read_text())


def opening(page):
    """The blocks before the page's first section."""
    return fenced((ROOT / page).read_text().split("\n## ")[0])


def snippets(page, *languages):
    return [code for language, code in blocks(page) if language in languages]


def split_cpp(code):
    """A snippet's types, which belong in a namespace, and its statements. Includes are dropped."""
    code = re.sub(r"^#include.*\n", "", code, flags=re.MULTILINE)
    declaration = re.compile(DECLARATION, re.DOTALL | re.MULTILINE)
    return "".join(declaration.findall(code)), declaration.sub("", code)
