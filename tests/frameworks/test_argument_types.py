"""PostgreSQL's functions take the types that drivers bind, and calls that worked mean the same."""

import itertools
import uuid

import psycopg
import pytest

from tests.stored.shop import postrider

pytestmark = pytest.mark.adapters

UUID = "0195d1a2-7c3e-7abc-8def-0123456789ab"
LEFT_OUT = None
# For each argument: its declared type, its value, and the other types that it takes.
ARGUMENTS = {
    "type": ("text", "Placed", ["varchar"]),
    "payload": ("text", "[1]", ["varchar", "json", "jsonb", "bytea"]),
    "key": ("text", "7", [LEFT_OUT, "varchar", "int2", "int4", "int8", "numeric", "uuid"]),
    "schema_version": ("int4", "3", [LEFT_OUT, "int8"]),
    "headers": ("jsonb", '{"a": "b"}', [LEFT_OUT, "json"]),
}
NEEDS_OVERLOAD = {"int2", "int8", "numeric", "uuid"}
STORED = """SELECT type, coalesce(payload, convert_from(payload_bytes, 'UTF8')), key,
    schema_version::text, headers::text FROM postrider.messages ORDER BY seq"""


@pytest.fixture
def db(postgres_url):
    postrider(postgres_url, "migrate")
    with psycopg.connect(postgres_url) as connection:
        yield connection


def run(db, statement, types, values):
    """Binds parameters as a driver does, and gives the types that the server took them for."""
    oids = [0 if one == "unknown" else db.adapters.types[one].oid for one in types]
    results = [
        db.pgconn.prepare(b"", statement.encode(), oids),
        db.pgconn.describe_prepared(b""),
        db.pgconn.exec_prepared(b"", [value and value.encode() for value in values]),
    ]
    assert not any(one.error_message for one in results), (types, results[0].error_message)
    taken = [db.adapters.types.get(results[1].param_type(at)) for at in range(len(types))]
    return [one and one.name for one in taken]


def test_enqueue_takes_every_mixture_of_types(db):
    db.execute("SELECT 'one transaction'")
    wanted = []
    choices = (["unknown", declared, *others] for declared, _, others in ARGUMENTS.values())
    for mixture in itertools.product(*choices):
        types = {name: one for name, one in zip(ARGUMENTS, mixture, strict=True) if one}
        values = {name: UUID if types[name] == "uuid" else ARGUMENTS[name][1] for name in types}
        call = ", ".join(f"{name} => ${number}" for number, name in enumerate(types, 1))
        taken = run(db, f"SELECT postrider.enqueue({call})", types.values(), values.values())
        wanted.append(tuple(({"schema_version": "1"} | values).get(name) for name in ARGUMENTS))

        is_new = types.get("key") == "int4" or types.get("headers") == "json"
        if not is_new and not NEEDS_OVERLOAD & set(mixture):
            declared = [ARGUMENTS[n][0] if one == "unknown" else one for n, one in types.items()]
            assert taken == declared
    assert db.execute(STORED).fetchall() == wanted


@pytest.mark.parametrize("function", ["enqueue", "enqueue_bytes"])
@pytest.mark.parametrize("key", ["unknown", "varchar", "int8", "uuid", "bytea"])
def test_nulls_get_defaults_and_a_driver_that_asks_is_told_the_columns_types(db, function, key):
    call = f"SELECT postrider.{function}({', '.join(f'${number}' for number in range(1, 12))})"
    taken = run(db, call, ["unknown"] * 2 + [key] + ["unknown"] * 8, ["Placed", "[1]"] + [None] * 9)
    assert taken[3] == "uuid"
    assert taken[5:] == ["text", "jsonb", "text", "text", "timestamptz", "timestamptz"]
    assert db.execute(STORED).fetchall() == [("Placed", "[1]", None, "1", None)]


@pytest.mark.parametrize("headers", ["jsonb", "json"])
def test_an_overload_passes_on_every_argument(db, headers):
    db.execute("SET TimeZone = 'UTC'")
    rest = "2, 'text/x', '{\"a\": 1}'::%s, 'parent', 'state', '2026-01-01'::timestamp, '2027-01-01'"
    for key, id, kind in ("'7'", UUID, "jsonb"), ("7", uuid.uuid4(), headers):
        call = f"SELECT postrider.enqueue('T ', ' [ 1 ]', {key}, '{id}', {rest % kind})::text"
        assert db.execute(call).fetchone() == (str(id),)
    rows = "SELECT to_jsonb(m) - '{seq, id, enqueued_at}'::text[] FROM postrider.messages m"
    plain, overloaded = db.execute(rows).fetchall()
    assert plain == overloaded


def test_bytes_are_stored_as_bytes_and_are_still_no_key(db):
    db.execute("SELECT postrider.enqueue('Scan', %s, key => %s)", [b"\xff\0", 7])
    stored = "SELECT payload, payload_bytes, content_type FROM postrider.messages"
    assert db.execute(stored).fetchall() == [(None, b"\xff\0", "application/octet-stream")]
    with pytest.raises(psycopg.errors.CheckViolation, match="given bytes"):
        db.execute("SELECT postrider.enqueue('Scan', '{}', key => %s)", [b"7"])


def test_a_number_is_no_payload(db):
    with pytest.raises(psycopg.errors.UndefinedFunction):
        db.execute("SELECT postrider.enqueue('Placed', 7)")


def test_a_cast_that_a_user_added_makes_no_call_ambiguous(db):
    for source in "uuid", "integer":
        db.execute(f"CREATE CAST ({source} AS text) WITH INOUT AS IMPLICIT")
    for key in f"'{UUID}'::uuid", "7":
        db.execute(f"SELECT postrider.enqueue('Placed', '[1]', {key})")
        db.execute(f"SELECT postrider.inbox_claim('billing', {key})")
        db.execute(f"SELECT postrider.fail('other', {key}, 'declined')")
    assert [row[2] for row in db.execute(STORED)] == [UUID, "7"]


@pytest.mark.parametrize("kind", ["unknown", "varchar", "int2", "int4", "int8", "numeric", "uuid"])
def test_a_consumer_may_give_an_id_as_any_of_them(db, kind):
    id = UUID if kind == "uuid" else "7"
    run(db, "SELECT postrider.inbox_claim($1, $2)", ["varchar", kind], ["claims", id])
    assert db.execute("SELECT postrider.inbox_claim('claims', %s)", [id]).fetchone() == (False,)

    waiting = """INSERT INTO postrider.inbox_waiting (received_at, occurred_at, due_at,
        schema_version, consumer, message_id, type, content_type, payload)
        VALUES (now(), now(), now(), 1, 'billing', %s, 'Placed', 'application/json', '{}')"""
    db.execute(waiting, [id])
    run(db, "SELECT postrider.fail('billing', $1, 'declined', give_up => true)", [kind], [id])
    assert db.execute("SELECT message_id FROM postrider.inbox_dead").fetchall() == [(id,)]
