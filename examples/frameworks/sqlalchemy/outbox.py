"""Postrider's outbox, for SQLAlchemy and Alembic. Copy this file into your project."""

import json
from pathlib import Path

from sqlalchemy import Connection, text
from sqlalchemy.orm import Session

SCRIPT = Path(__file__).parent / "migrations" / "postrider.sql"


def enqueue(session: Session, type: str, payload: object, key: object = None) -> None:
    """Adds a message to the session's transaction."""
    # Writing your rows first takes their locks, which keep the messages of one key in order.
    session.flush()
    if session.get_bind().dialect.name == "postgresql":
        statement = "SELECT postrider.enqueue(:type, :payload, key => :key)"
    else:
        statement = (
            "INSERT INTO postrider_messages (type, payload, `key`) VALUES (:type, :payload, :key)"
        )
    key = None if key is None else str(key)
    session.execute(text(statement), {"type": type, "payload": json.dumps(payload), "key": key})


def migrate(connection: Connection) -> None:
    """Creates Postrider's tables, or upgrades them from any earlier version."""
    script = SCRIPT.read_text(encoding="utf-8")
    is_one_statement = connection.dialect.name == "postgresql"
    for statement in [script] if is_one_statement else script.split(";\n")[:-1]:
        connection.exec_driver_sql(statement, execution_options={"no_parameters": True})


def include_name(name: str | None, kind: str, parents: object) -> bool:
    """For Alembic's env.py. Without it, autogenerate offers to drop Postrider's tables."""
    if kind == "schema":
        return name != "postrider"
    return not (kind == "table" and str(name).startswith("postrider_"))
