"""The ways in which test suites empty a database."""

import contextlib

from tests.stored.shop import kind_of, postrider, tables_of
from tools.harness.sql import connect, query

KINDS = ["postgres", "mysql", "sqlite"]
RESET = {
    "postgresql": "SELECT postrider.reset_for_tests()",
    "mysql": "CALL postrider_reset_for_tests()",
    "sqlite": "INSERT INTO postrider_reset_for_tests SELECT * FROM pragma_database_list",
}


def reset(url):
    query(url, RESET[kind_of(url)])


def truncations(url, way):
    """What a tool runs on PostgreSQL."""
    tables = sorted(tables_of(url), reverse=way == "backwards")
    groups = [", ".join(tables)] if way == "at once" else tables
    return [f"TRUNCATE {group} RESTART IDENTITY CASCADE" for group in groups]


def empty_every_table(url):
    """As database_cleaner and Respawn do it."""
    statements = {
        "postgresql": lambda: truncations(url, "at once"),
        "mysql": lambda: ["SET foreign_key_checks = 0", *(f"TRUNCATE {t}" for t in tables_of(url))],
        "sqlite": lambda: [f"DELETE FROM {t}" for t in [*tables_of(url), "sqlite_sequence"]],
    }[kind_of(url)]()
    with contextlib.closing(connect(url)) as db:
        for statement in statements:
            db.execute(statement)


def enqueue(url, *flags):
    return postrider(url, "enqueue", "--type=Placed", "--key=7", *flags, "{}").strip()


def drain(url, to="stdout:", name="default"):
    return postrider(url, "relay", f"--to={to}", f"--name={name}", "--start=oldest", "--until-idle")


def inbox_of(url):
    return f"{url}?consumer=billing"
