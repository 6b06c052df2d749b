import os

import pytest


@pytest.fixture(autouse=True)
def no_inherited_collector(monkeypatch):
    for name in [name for name in os.environ if name.startswith("OTEL_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def postrider(start):
    """Runs a command to its successful end, and returns the process."""

    def run(*arguments, env=None):
        process = start("postrider", *arguments, env=env)
        assert process.wait() == 0
        return process

    return run
