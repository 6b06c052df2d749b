"""A backlog is marked while its next rows are read, and a batch of the WAL is judged as a whole."""

import pytest

from tests.failures.outbox import keys, wait_for_arrival
from tests.tables.takeover import BASICS, roles
from tests.tables.test_marking import COLUMNS, KEY, MARKED, OBSTACLES
from tests.tables.wal_table import SLOTS
from tools.harness.waiting import wait_for

WAITING = "SELECT 1 FROM TABLE_NAME WHERE processed_at IS NULL"
SMALL_BATCHES = "batch_size = 10\nwindow = 40"


def fill(table, numbers, odd=None):
    rows = ", ".join(f"({n}, 'k{n % 7}', '{'odd' if n == odd else 'p'}')" for n in numbers)
    table.sql(f"INSERT INTO TABLE_NAME (id, aggregate_id, payload) VALUES {rows}")


def assert_once_and_in_order(ids, numbers):
    arrived = [int(id.removeprefix("t:")) for id in ids]
    assert sorted(arrived, key=lambda n: n % 7) == sorted(numbers, key=lambda n: (n % 7, n))


def test_a_backlog_is_sent_once_and_in_order(shop):
    table = shop.table(COLUMNS).configure(MARKED + KEY, destination=SMALL_BATCHES)
    fill(table, range(1, 301))

    assert_once_and_in_order([one["id"] for one in table.drain()], range(1, 301))
    assert not table.sql(WAITING)


@pytest.mark.parametrize("kind", ["skip", "undo", "deferred"])
def test_a_mark_that_fails_within_a_backlog_stops_it_and_repeats_nothing(postgres_shop, kind):
    lines, obstacle, cause = OBSTACLES["postgres"][kind]
    if kind == "undo":
        # Beside rows that are marked already, an undone mark looks like a skipped one.
        cause = "A trigger"
    table = postgres_shop.table(COLUMNS).configure(lines + KEY, destination=SMALL_BATCHES)
    table.sql(obstacle)
    fill(table, range(1, 1001), odd=55)

    relay = table.relay()

    wait_for(lambda: "cannot be saved" in (status := table.status()) and cause in status, "a cause")
    assert len(relay.stdout.arrived()) < 1000
    table.sql("DROP TRIGGER meddle ON TABLE_NAME")
    wait_for(lambda: not table.sql(WAITING), "the rows to be marked")
    assert_once_and_in_order(relay.stdout.arrived(), range(1, 1001))


@pytest.mark.parametrize(
    ("change", "added"),
    [("UPDATE TABLE_NAME SET type = 'Moved'", []), ("TRUNCATE TABLE_NAME", range(99, 10, -1))],
    ids=["moved", "replaced"],
)
def test_a_mark_follows_its_row_and_not_its_place(postgres_shop, webhook, change, added):
    table = postgres_shop.table(COLUMNS)
    table.configure(MARKED + KEY, to=webhook.url, destination="batch_size = 10\nwindow = 10")
    first = range(1, 11 if added else 100)
    fill(table, first)

    def change_the_table(request):
        if request.id == "t:1":
            table.sql(change)
            if added:
                fill(table, added)  # Those that leave last take the places of the first.
        return 204

    webhook.script = change_the_table
    table.relay()

    wait_for_arrival(webhook, [f"t:{n}" for n in [*first, *added]])
    wait_for(lambda: not table.sql(WAITING), "the rows to be marked")
    assert_once_and_in_order(webhook.arrived(), [*first, *added])


def test_ids_may_have_what_an_array_would_take_for_its_own(postgres_shop):
    table = postgres_shop.table("id text PRIMARY KEY, n serial, " + COLUMNS.partition(", ")[2])
    table.configure(MARKED + KEY, destination="batch_size = 2")
    ids = ['a"b', "a\\", "a,b", "{a}", "NULL", " a ", "it's", "", "$1", "é"]
    for id in ids:
        table.insert(id=id, payload="p")

    assert [one["id"] for one in table.drain()] == [f"t:{id}" for id in ids]
    assert not table.sql(WAITING)


def test_statistics_from_before_a_backlog_do_not_make_each_mark_read_it(postgres_shop):
    rows = 8000
    table = postgres_shop.table(
        BASICS + ", aggregate_id text DEFAULT 'k', processed_at {time}",
        "WITH (autovacuum_enabled = off)",
    )
    table.configure(roles("processed_at") + KEY, destination="batch_size = 50\nwindow = 200")
    table.sql("CREATE INDEX ON TABLE_NAME (aggregate_id) WHERE processed_at IS NULL")
    table.sql("CREATE INDEX ON TABLE_NAME (id) WHERE processed_at IS NULL")
    table.sql("INSERT INTO TABLE_NAME (processed_at) SELECT now() FROM generate_series(1, 1000)")
    table.sql("VACUUM ANALYZE TABLE_NAME")
    table.sql(f"INSERT INTO TABLE_NAME (aggregate_id) SELECT generate_series(1, {rows})")

    assert len(table.drain()) == rows

    counted = f"""SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables
                  WHERE relname = 'TABLE_NAME' AND n_tup_upd >= {rows}"""
    [(read,)] = wait_for(lambda: table.sql(counted), "the server's counts")
    assert read < 30 * rows


@pytest.mark.parametrize("parked", [1, 400])
def test_a_batch_of_the_wal_passes_parked_rows_and_waits_behind_their_keys(
    postgres_legacy, webhook, parked
):
    table = postgres_legacy("debezium", "unordered = true")
    table.send_to(webhook.url, batch_size=100)
    [poison] = table.insert(1, ["held"])
    table.insert(parked, ["held"])
    webhook.script = lambda request: 422 if request.id == poison else 204
    table.run("relay", "--until-idle")
    # With a new slot, the parked rows come again.
    table.sql(f"SELECT pg_terminate_backend(active_pid, 60000) {SLOTS}")
    table.sql(f"SELECT pg_drop_replication_slot(slot_name) {SLOTS}")
    table.run("migrate", "--force")
    later = table.insert(200, ["held", *keys(9)])

    table.run("relay", "--until-idle")

    assert set(webhook.arrived()) == set(later) - set(later[::10])
    table.wait_for_status(dead=1, blocked=parked + 20)
