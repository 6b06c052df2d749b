"""Fixtures for pytest. DATABASE_URL must name a test database, such as shop_test."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import text
from sqlalchemy.orm import Session

from orders import Base, engine

RESET = {
    "postgresql": "SELECT postrider.reset_for_tests()",
    "mysql": "CALL postrider_reset_for_tests()",
    "sqlite": "INSERT INTO postrider_reset_for_tests SELECT * FROM pragma_database_list",
}
IN_ORDER = {
    "postgresql": "postrider.messages AS m ORDER BY seq",
    "mysql": "postrider_messages AS m ORDER BY inserted",
    "sqlite": "postrider_messages AS m ORDER BY seq",
}


@pytest.fixture(scope="session")
def schema() -> None:
    command.upgrade(Config(Path(__file__).with_name("alembic.ini")), "head")


@pytest.fixture
def session(schema: None) -> Iterator[Session]:
    with engine.begin() as connection:
        # It comes first, since it fails unless this is a test database.
        connection.execute(text(RESET[engine.name]))
        for table in reversed(Base.metadata.sorted_tables):
            connection.execute(table.delete())
    with Session(engine) as session:
        yield session


@pytest.fixture
def enqueued(session: Session) -> Callable[[], list[object]]:
    """Gives the type, the key and the payload of each message."""
    query = text(f"SELECT m.type, m.key, m.payload FROM {IN_ORDER[engine.name]}")
    return lambda: [(type, key, json.loads(body)) for type, key, body in session.execute(query)]
