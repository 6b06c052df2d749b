"""Real drivers enqueue with the values of their own languages."""

import sys
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.stored.shop import postrider
from tools.harness.processes import ROOT, Process
from tools.harness.sql import query

DRIVERS = Path(__file__).with_name("drivers")


def command_for(driver, url):
    if driver == "jdbc":
        place = urlsplit(url)
        url = f"jdbc:postgresql://{place.hostname}:{place.port}{place.path}?user={place.username}"
        return "java", "-cp", "/usr/share/java/postgresql.jar", DRIVERS / "Bind.java", url
    if driver == "node-postgres":
        return "node", DRIVERS / "bind.cjs", url
    return sys.executable, DRIVERS / "bind.py", driver, url


@pytest.mark.parametrize("driver", ["psycopg", "psycopg2", "asyncpg", "jdbc", "node-postgres"])
def test_each_key_is_stored_as_its_text(postgres_url, driver):
    postrider(postgres_url, "migrate")
    a_uuid = str(uuid.uuid4())
    modules = {"NODE_PATH": str(ROOT / "build/languages/node_modules")}
    Process(*command_for(driver, postgres_url), a_uuid, env=modules).check()
    stored = """SELECT key, payload, headers, occurred_at = '2026-01-01Z'
        FROM postrider.messages ORDER BY seq"""
    keys = ["7", "7", str(2**40), "7", a_uuid, None]
    assert query(postgres_url, stored) == [(key, "[1]", {"a": "b"}, True) for key in keys]
