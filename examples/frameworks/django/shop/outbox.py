"""Postrider's outbox, for Django. Copy this file into one of your apps."""

import json
from pathlib import Path
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db import connection, transaction

SCRIPT = Path(__file__).parent / "migrations" / "postrider.sql"


def enqueue(type: str, payload: object, key: object = None) -> None:
    """Adds a message to the present transaction. Call it after you have saved your rows."""
    if not connection.in_atomic_block:
        raise transaction.TransactionManagementError("enqueue inside transaction.atomic()")
    text = json.dumps(payload, cls=DjangoJSONEncoder)
    if connection.vendor == "postgresql":
        statement = "SELECT postrider.enqueue(%s, %s, key => %s)"
    else:
        statement = "INSERT INTO postrider_messages (type, payload, `key`) VALUES (%s, %s, %s)"
    with connection.cursor() as cursor:
        cursor.execute(statement, [type, text, None if key is None else str(key)])


def migrate(apps: Any, editor: Any) -> None:
    """For RunPython. It creates Postrider's tables, or upgrades them from any earlier version."""
    script = SCRIPT.read_text(encoding="utf-8")
    is_one_statement = editor.connection.vendor == "postgresql"
    for statement in [script] if is_one_statement else script.split(";\n")[:-1]:
        editor.execute(statement, params=None)
