import uuid

import pytest

from tests.stored.conftest import new_definitions  # noqa: F401
from tools.harness.processes import ROOT
from tools.harness.sql import query


@pytest.fixture
def named_database(request, tmp_path, last_of_all):
    """Makes an empty database of a kind, whose name starts with the given one."""

    def make(kind, name):
        name += uuid.uuid4().hex
        if kind == "sqlite":
            return f"sqlite:{tmp_path / name}.db"
        server = request.getfixturevalue(f"{kind}_server_url")
        query(server, f"CREATE DATABASE {name}")
        force = " WITH (FORCE)" * (kind == "postgres")
        last_of_all.callback(query, server, f"DROP DATABASE {name}{force}")
        return f"{server.rpartition('/')[0]}/{name}"

    return make


@pytest.fixture(autouse=True)
def newer_drivers(monkeypatch):
    """For the programs that these tests start."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "build/languages/python"))
