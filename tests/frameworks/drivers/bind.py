"""Enqueues with each key, through the driver that the first argument names."""

import asyncio
import datetime
import decimal
import sys
import uuid

driver, url, a_uuid = sys.argv[1:]
KEYS = ["7", 7, 2**40, decimal.Decimal(7), uuid.UUID(a_uuid), None]
PAYLOAD, HEADERS = [1], {"a": "b"}
TIME = datetime.datetime(2026, 1, 1, tzinfo=datetime.UTC)
CALL = "SELECT postrider.enqueue({}, {}, key => {}, id => {}, headers => {}, occurred_at => {})"


def with_cursor(db, wrap):
    for key in KEYS:
        values = ["Placed", wrap(PAYLOAD), key, uuid.uuid4(), wrap(HEADERS), TIME]
        db.cursor().execute(CALL.replace("{}", "%s"), values)
    db.commit()


async def with_asyncpg():
    """It binds what the server asks for, so a key that is no string needs its type written out."""
    import asyncpg

    db = await asyncpg.connect(url)
    casts = ["", "::integer", "::bigint", "::numeric", "::uuid", ""]
    for key, cast in zip(KEYS, casts, strict=True):
        call = CALL.format("$1", "$2", f"$3{cast}", "$4", "$5", "$6")
        await db.execute(call, "Placed", "[1]", key, uuid.uuid4(), '{"a": "b"}', TIME)
    await db.close()


if driver == "psycopg":
    import psycopg

    with_cursor(psycopg.connect(url), psycopg.types.json.Json)
elif driver == "psycopg2":
    import psycopg2.extras

    psycopg2.extras.register_uuid()
    with_cursor(psycopg2.connect(url), psycopg2.extras.Json)
else:
    asyncio.run(with_asyncpg())
