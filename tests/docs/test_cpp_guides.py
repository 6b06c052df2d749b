"""The example that opens each C++ guide does what the guide says."""

from pathlib import Path

import pytest

from tests.docs.pages import opening, split_cpp
from tools.harness.processes import BUILD_DIR, ROOT, Process
from tools.harness.waiting import LONG_JOB_SECONDS

# Sanitized libraries do not link into a plain program.
pytestmark = [pytest.mark.slow, pytest.mark.memory]

GUIDES = ["library", "consuming", "sagas", "versioning", "testing"]


def test_each_opening_example_runs(tmp_path):
    for guide in GUIDES:
        [(_, code)] = opening(f"docs/{guide}.md")
        types, statements = split_cpp(code)
        (tmp_path / f"{guide}_types.inc").write_text(types)
        (tmp_path / f"{guide}_statements.inc").write_text(statements)

    source = Path(__file__).with_name("openings.cpp")
    ours = ("-Wl,--start-group", *BUILD_DIR.glob("src/**/libpostrider_*.a"), "-Wl,--end-group")
    others = ("-lsqlite3", "-lfmt", "-lcrypto")
    build = ("g++", "-std=c++20", f"-I{ROOT / 'include'}", "-I.", source, *ours, *others)
    Process(*build, "-o", "openings", cwd=tmp_path).check(LONG_JOB_SECONDS)

    assert Process(tmp_path / "openings", cwd=tmp_path).check().splitlines() == [
        "library: OrderPlaced",
        "consuming: InvoiceIssued",
        "sagas: OrderPlaced Charge payment.Timeout CancelOrder Charged Refund",
        "versioning: 700 EUR",
        "testing: OrderPlaced ReminderSent",
    ]
