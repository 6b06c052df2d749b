"""Empties and reads Postrider's outbox in tests. Copy this file into one of your apps."""

import json

from django.db import connection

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


def reset_outbox() -> None:
    with connection.cursor() as cursor:
        cursor.execute(RESET[connection.vendor])


def enqueued() -> list[tuple[str, str | None, object]]:
    """The type, the key and the payload of each message."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT m.type, m.key, m.payload FROM {IN_ORDER[connection.vendor]}")
        return [(type, key, json.loads(payload)) for type, key, payload in cursor.fetchall()]
