"""What the WAL leaves out is read from the table, or stops the relay before the slot passes it."""

import functools
import uuid

import pytest

from tests.failures.outbox import Outbox, wait_for_arrival, write_config
from tests.tables.wal_table import (
    COLUMNS,
    MARKED,
    PARTITIONED,
    PLAIN,
    SLOTS,
    WalTable,
    first_arrivals,
    wait_for_slot_to_pass_now,
)
from tools.harness.sql import query
from tools.harness.waiting import wait_for

pytestmark = pytest.mark.adapters

CHILD = "CREATE TABLE child () INHERITS (outbox)"
LOOSE = "CREATE TABLE child (LIKE outbox INCLUDING ALL)"
ATTACH = "ALTER TABLE outbox ATTACH PARTITION child FOR VALUES IN (2)"
SWAP = "ALTER TABLE outbox RENAME TO former; ALTER TABLE child RENAME TO outbox"
# The table; and what comes before and after a row is put into `child`, in its transaction.
JOININGS = {
    "child": (PLAIN, CHILD, ""),
    "grandchild": (
        PLAIN,
        "CREATE TABLE middle () INHERITS (outbox); CREATE TABLE child () INHERITS (middle)",
        "",
    ),
    "adopted child": (PLAIN, LOOSE, "ALTER TABLE child INHERIT outbox"),
    "attached partition": (PARTITIONED, LOOSE, ATTACH),
    "partition that was unlogged": (
        PARTITIONED,
        "CREATE UNLOGGED TABLE child PARTITION OF outbox FOR VALUES IN (2)",
        "ALTER TABLE child SET LOGGED",
    ),
    "swapped table": (PLAIN, LOOSE, SWAP),
    "table made anew": (PLAIN, LOOSE, "DROP TABLE outbox; ALTER TABLE child RENAME TO outbox"),
}


@pytest.fixture
def make(postgres_url, start):
    return functools.partial(WalTable, postgres_url, start)


@pytest.mark.parametrize("joining", JOININGS)
def test_a_table_that_joins_under_a_relay_is_carried_in_order(make, joining):
    definition, before, after = JOININGS[joining]
    table = make(definition)
    relay = table.relay()

    ids = [table.insert("child", part=2, before=before, after=after), table.insert(part=2)]

    wait_for_arrival(relay.stdout, ids)
    assert first_arrivals(relay.stdout)[1:] == ids
    wait_for_slot_to_pass_now(table.url)
    fleeting = table.insert(part=2, after="DELETE FROM outbox")
    wait_for_arrival(relay.stdout, [fleeting])
    assert table.finding()["level"] == "ok"


@pytest.mark.parametrize("settings", [{}, MARKED], ids=["unmarked", "marked"])
def test_a_child_that_came_while_no_relay_ran_keeps_its_place_in_the_key(make, settings):
    table = make(PLAIN, settings, start="now")
    table.insert()
    table.run("migrate")
    ids = [table.insert(), table.insert("child", before=CHILD), table.insert()]
    assert table.finding()["level"] == "warning"

    assert first_arrivals(table.drain()) == ids

    assert table.drain().arrived() == []
    assert table.finding()["level"] == "ok"


def test_a_child_from_before_the_start_is_carried(make):
    table = make(f"{PLAIN}; {CHILD}")
    old = table.insert("child")
    assert table.drain().arrived() == [old]
    fleeting = table.insert("child", after="DELETE FROM outbox")
    assert table.drain().arrived() == [fleeting]


def test_a_child_of_the_log_is_carried(postgres_url, start):
    outbox = Outbox(postgres_url, start)
    path = write_config(
        {"default": {"url": postgres_url, "mode": "wal"}}, {"default": {"url": "stdout:"}}
    )
    drain = functools.partial(start, "postrider", "relay", "--config", path, "--until-idle")
    drain().check()
    id = str(uuid.uuid4())
    query(
        outbox.url,
        f"""CREATE TABLE child () INHERITS (postrider.messages);
            INSERT INTO child (seq, id, type, payload, content_type)
            VALUES (nextval('postrider.messages_seq_seq'), '{id}', 'Test', '', 'text/plain')""",
    )
    assert id in drain().check()


def test_routine_changes_repeat_nothing(make):
    table = make(PARTITIONED)
    ids = [table.insert()]
    assert table.drain().arrived() == ids
    for change in (
        "CREATE TABLE second PARTITION OF outbox FOR VALUES IN (2)",
        "ALTER TABLE outbox ADD COLUMN note text; ALTER TABLE outbox ALTER part SET NOT NULL",
        "ALTER TABLE outbox ALTER type TYPE varchar(50)",
        "ALTER TABLE outbox RENAME TO away; ALTER TABLE away RENAME TO outbox",
    ):
        id = table.insert(part=2, before=change)
        assert table.drain().arrived() == [id]


def test_an_empty_child_is_published_before_its_first_row(make):
    table = make()
    relay = table.relay()
    table.sql(CHILD)
    wait_for_slot_to_pass_now(table.url)

    wait_for_arrival(relay.stdout, [table.insert("child", after="DELETE FROM outbox")])


def test_a_child_that_is_published_as_it_is_made_may_lose_rows_at_once(make):
    table = make()
    table.run("migrate")
    table.drain()
    table.sql(CHILD + "; ALTER PUBLICATION {slot} ADD TABLE child")
    fleeting = table.insert("child", after="DELETE FROM outbox")

    assert table.drain().arrived() == [fleeting]


@pytest.mark.parametrize("removal", ["DELETE FROM child", "TRUNCATE child"])
def test_rows_that_left_an_unpublished_child_stop_the_slot_until_that_is_accepted(make, removal):
    table = make()
    table.drain()
    only_in_the_slot = table.insert(after="DELETE FROM outbox")
    before_the_loss = table.wal_end()
    table.sql(CHILD)
    table.insert("child")
    table.sql(removal)
    kept = table.insert("child")

    assert "child was written to before it was published" in table.refusal()

    table.run("migrate")
    assert "may have been missed" in table.refusal()
    assert table.position() <= before_the_loss
    table.mend()
    assert set(table.drain().arrived()) == {only_in_the_slot, kept}


def test_a_role_that_may_not_publish_a_child_stops_and_loses_nothing(make):
    table = make(PLAIN, MARKED)
    role = f"relay_{uuid.uuid4().hex}"
    table.sql(f"CREATE ROLE {role} LOGIN; GRANT SELECT, UPDATE ON outbox TO {role}")
    table.run("migrate", "--grant", f"relay={role}")
    table.connect_to(f"{table.url}?user={role}")
    assert "may not read the WAL" in table.mend()
    relay = table.relay()

    missed = table.insert("child", before=CHILD)

    assert relay.process.wait() != 0
    assert "ADD TABLE ONLY public.child" in relay.process.log()
    assert "postrider migrate --config FILE" in table.finding()["fix"]
    table.connect_to(table.url)
    table.run("migrate")
    table.connect_to(f"{table.url}?user={role}")
    assert missed in table.drain().arrived()


FOREIGN = """CREATE FOREIGN DATA WRAPPER nowhere; CREATE SERVER far FOREIGN DATA WRAPPER nowhere;
    CREATE FOREIGN TABLE child"""


@pytest.mark.parametrize(
    ("definition", "cause"),
    [
        (f"CREATE TABLE base {COLUMNS}; CREATE VIEW outbox AS TABLE base", "outbox is a view"),
        (f"CREATE UNLOGGED TABLE outbox {COLUMNS}", "outbox is unlogged"),
        (f"{PLAIN}; {FOREIGN} () INHERITS (outbox) SERVER far", "child is a foreign table"),
        (
            f"{PARTITIONED}; {FOREIGN} PARTITION OF outbox FOR VALUES IN (2) SERVER far",
            "child is a foreign table",
        ),
        (
            PLAIN.replace("entity text", "entity text GENERATED ALWAYS AS (type) STORED"),
            "is generated",
        ),
    ],
    ids=["view", "unlogged", "foreign child", "foreign partition", "generated column"],
)
def test_what_the_wal_cannot_carry_is_refused_at_the_start(make, definition, cause):
    table = make(definition, start="now")

    assert cause in table.refusal()

    assert cause in table.finding()["summary"]
    assert table.sql(f"SELECT slot_name {SLOTS}") == []


@pytest.mark.parametrize(
    ("definition", "child"),
    [(PLAIN, "() INHERITS (outbox)"), (PARTITIONED, "PARTITION OF outbox FOR VALUES IN (2)")],
    ids=["child", "partition"],
)
def test_an_unlogged_part_stops_a_relay_and_is_sent_once_it_is_logged(make, definition, child):
    table = make(definition)
    relay = table.relay()

    missed = table.insert("child", part=2, before=f"CREATE UNLOGGED TABLE child {child}")
    after_it = table.wal_end()

    assert relay.process.wait() != 0
    assert "child is unlogged" in relay.process.log()
    assert table.position() < after_it
    table.mend()
    assert missed in table.drain().arrived()


DAMAGES = {
    "no inserts": "SET (publish = 'truncate')",
    "no table": "DROP TABLE outbox",
    "row filter": "SET TABLE outbox WHERE (type = 'Other')",
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_changed_publication_stops_a_relay_and_migrate_mends_it(make, damage):
    table = make()
    relay = table.relay()

    missed = table.insert(before="ALTER PUBLICATION {slot} " + DAMAGES[damage])
    after_it = table.wal_end()

    assert relay.process.wait() != 0
    assert "may have been missed" in relay.process.log()
    assert table.position() < after_it
    table.mend()
    assert missed in table.drain().arrived()


@pytest.mark.parametrize("settings", [{}, MARKED], ids=["unmarked", "marked"])
def test_a_column_list_is_found(make, settings):
    table = make(PLAIN, settings)
    table.drain()
    table.sql("ALTER PUBLICATION {slot} SET TABLE outbox (id, type)")
    cut_short = table.insert()

    assert "column list" in table.refusal()

    table.mend()
    assert table.lines()[cut_short]["payload"] == "x"


@pytest.mark.parametrize(
    ("change", "undoing"),
    [("SET (publish = '')", "SET (publish = 'insert')"), ("DROP TABLE outbox", "ADD TABLE outbox")],
)
def test_a_change_that_was_undone_unseen_hides_no_row(make, change, undoing):
    table = make(PLAIN, MARKED)
    table.insert()
    table.drain()
    table.sql("ALTER PUBLICATION {slot} " + change)
    missed = table.insert()
    table.sql("ALTER PUBLICATION {slot} " + undoing)
    later = table.insert()

    assert first_arrivals(table.drain()) == [missed, later]


def test_the_rows_of_another_table_in_the_publication_are_not_sent(make):
    table = make()
    table.drain()
    table.sql(LOOSE + "; ALTER PUBLICATION {slot} ADD TABLE child")
    table.insert("child")
    ours = table.insert()

    assert "no part of" in table.mend()

    assert table.drain().arrived() == [ours]


def test_a_renamed_table_stops_a_relay_and_its_slot_keeps_the_rows(make):
    table = make()
    relay = table.relay()

    id = table.insert("away", before="ALTER TABLE outbox RENAME TO away", after="DELETE FROM away")

    relay.process.wait_for_log("dropped or renamed|no table")
    relay.process.stop()
    table.sql("ALTER TABLE away RENAME TO outbox")
    assert id in table.drain().arrived()


DROP_SLOT = "SELECT pg_drop_replication_slot('{slot}')"
LOSSES = {
    "dropped slot": [DROP_SLOT],
    "slot made anew": [
        DROP_SLOT,
        "SELECT pg_create_logical_replication_slot('{slot}', 'pgoutput')",
    ],
    "advanced slot": ["SELECT pg_replication_slot_advance('{slot}', pg_current_wal_lsn())"],
    "dropped publication": ["DROP PUBLICATION {slot}"],
    "publication made anew": [
        "DROP PUBLICATION {slot}",
        "CREATE PUBLICATION {slot} FOR TABLE outbox "
        "WITH (publish = 'insert', publish_via_partition_root = true)",
    ],
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_lost_slot_is_replaced_only_by_force(make, loss):
    table = make(PLAIN, MARKED)
    table.insert()
    table.drain()
    missed = table.insert()
    wait_for(lambda: table.sql(f"SELECT 1 {SLOTS} AND NOT active"), "the slot to be let go")
    for statement in LOSSES[loss]:
        table.sql(statement)

    assert "may have been missed" in table.refusal()

    assert table.command("migrate").wait() != 0
    table.mend()
    assert table.drain().arrived() == [missed]
    assert table.finding()["level"] == "ok"


def test_a_slot_of_the_first_release_gains_the_child_that_it_skipped(make):
    table = make(PLAIN, MARKED)
    table.drain()
    skipped = table.insert("child", before=CHILD)
    table.sql("DELETE FROM postrider.slots")

    assert table.drain().arrived() == [skipped]


def test_a_row_is_sent_when_an_update_makes_it_pending(make):
    table = make(PLAIN, MARKED)
    id = table.insert()
    table.drain()
    [(xid,)] = table.sql("UPDATE outbox SET sent_at = NULL RETURNING pg_current_xact_id()")
    # A relay looks only below the server's oldest open transaction.
    is_below = f"SELECT 1 WHERE '{xid}' < pg_snapshot_xmin(pg_current_snapshot())"
    wait_for(lambda: table.sql(is_below), "older transactions to end")
    assert table.drain().arrived() == [id]

    relay = table.relay()
    table.sql(f"UPDATE outbox SET sent_at = NULL WHERE id = '{id}'")
    wait_for_arrival(relay.stdout, [id])
