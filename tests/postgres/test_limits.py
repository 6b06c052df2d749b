"""The table keeps each limit to the byte, and the same defaults, however a row is written."""

import psycopg
import pytest

from tests.cli.conftest import Outbox
from tools.harness.postgres import create_database, drop_database

pytestmark = pytest.mark.adapters

LARGEST = 16 * 1024 * 1024


def insert(db, row):
    marks = ", ".join(["%s"] * len(row))
    db.execute(
        f"INSERT INTO postrider.messages ({', '.join(row)}) VALUES ({marks})", [*row.values()]
    )


def copy(db, row):
    with db.cursor().copy(f"COPY postrider.messages ({', '.join(row)}) FROM STDIN") as rows:
        rows.write_row([*row.values()])


def enqueue(db, row):
    row, function = dict(row), "enqueue"
    if "payload_bytes" in row:
        row["payload"], function = row.pop("payload_bytes"), "enqueue_bytes"
    arguments = ", ".join(f"{name} => %s" for name in row)
    db.execute(f"SELECT postrider.{function}({arguments})", [*row.values()])


each_way = pytest.mark.parametrize("write", [insert, copy, enqueue])


@pytest.fixture
def db(postgres_outbox):
    with psycopg.connect(postgres_outbox.url, autocommit=True) as connection:
        yield connection


def last(db, columns):
    return db.execute(f"SELECT {columns} FROM postrider.messages ORDER BY seq DESC").fetchone()


@each_way
def test_each_limit_takes_its_last_value_and_refuses_the_next(db, write):
    longest = "é" * 127 + "x"
    first, end = "0001-01-01Z", "9999-12-31 23:59:59.999999Z"
    limits = [
        ("type", "x", "", "type must be 1 to 255 bytes"),
        ("type", longest, longest + "x", "type must be 1 to 255 bytes"),
        ("key", longest, longest + "x", "key must be at most 255 bytes"),
        ("content_type", longest, longest + "x", "content_type must be at most 255 bytes"),
        ("payload", "x" * LARGEST, "x" * (LARGEST + 1), "payload must be at most"),
        ("payload_bytes", bytes(LARGEST), bytes(LARGEST + 1), "payload must be at most"),
        ("payload", "", None, "exactly one of payload and payload_bytes"),
        ("schema_version", 1, 0, "schema_version must be at least 1"),
        ("occurred_at", first, "0001-12-31 23:59:59.999999Z BC", "years 1 to 9999"),
        ("occurred_at", end, "10000-01-01Z", "years 1 to 9999"),
        ("not_before", first, "-infinity", "years 1 to 9999"),
        ("not_before", end, "10000-01-01Z", "years 1 to 9999"),
        *(
            (name, r"\n", r"\x7b", "given bytes")
            for name in ("type", "key", "content_type", "payload")
        ),
    ]
    for column, taken, refused, error in limits:
        row = {"type": "T"} | ({} if column == "payload_bytes" else {"payload": "{}"})
        write(db, row | {column: taken})
        with pytest.raises(psycopg.errors.CheckViolation, match=error):
            write(db, row | {column: refused})
    assert db.execute("SELECT count(*) FROM postrider.messages").fetchone() == (len(limits),)


@each_way
def test_each_null_gets_its_default_and_a_long_trace_is_left_out(db, write):
    for column in ("id", "occurred_at", "schema_version", "content_type"):
        write(db, {"type": "T", "payload": "{}", column: None})
        assert last(db, "schema_version, content_type") == (1, "application/json")
    write(db, {"type": "T", "payload_bytes": b""})
    assert last(db, "content_type") == ("application/octet-stream",)
    for column in ("traceparent", "tracestate"):
        for size, kept in ((512, 512), (513, None)):
            write(db, {"type": "T", "payload": "{}", column: "x" * size})
            assert last(db, f"length({column})") == (kept,)


def test_a_session_that_has_enqueued_may_still_not_choose_a_number_or_any_time(db):
    row = {"type": "T", "payload": "{}"}
    copy(db, row | {"enqueued_at": None})
    with pytest.raises(psycopg.Error, match="Leave out the column seq"):
        copy(db, row | {"seq": 1000})
    with pytest.raises(psycopg.errors.CheckViolation, match="years 1 to 9999"):
        copy(db, row | {"enqueued_at": "infinity"})
    assert last(db, "seq, enqueued_at IS NULL") == (1, False)


def test_ids_are_of_version_7_and_start_with_their_millisecond(db):
    now = "SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)"
    [before] = db.execute(now).fetchone()
    db.execute("SELECT postrider.enqueue('T', '{}') FROM generate_series(1, 2000)")
    [after] = db.execute(now).fetchone()
    ids = [id for (id,) in db.execute("SELECT id FROM postrider.messages")]
    assert {id.version for id in ids} == {7}
    assert all(before <= id.int >> 80 <= after for id in ids)
    assert len({id.int % 2**62 for id in ids}) == 2000


def test_a_database_without_an_encoding_refuses_text_that_is_not_utf8(
    postrider, postgres_server_url, cleanup
):
    url = create_database(postgres_server_url, "TEMPLATE template0 ENCODING SQL_ASCII LOCALE 'C'")
    cleanup.callback(drop_database, postgres_server_url, url)
    outbox = Outbox(postrider, url)
    outbox.sql(r"SELECT postrider.enqueue('T', E'\xc3\xa9')")
    with pytest.raises(psycopg.errors.CharacterNotInRepertoire):
        outbox.sql(r"SELECT postrider.enqueue('T', E'\xe9')")
    assert outbox.sql("SELECT count(*) FROM postrider.messages") == [(1,)]
