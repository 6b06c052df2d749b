"""`postrider prune`, and the relay's own pruning."""

import json
from contextlib import closing
from datetime import UTC, datetime, timedelta

from tools.harness.sql import connect
from tools.harness.waiting import wait_for


def count(outbox, table):
    return outbox.sql(f"SELECT count(*) FROM postrider.{table}")[0][0]


def pruned(outbox, *flags):
    return outbox.json("prune", *flags)["pruned"][0]


def archived(folder):
    return [json.loads(line) for path in folder.iterdir() for line in path.read_text().splitlines()]


def test_only_what_is_old_and_dealt_with_goes(outbox, webhook):
    webhook.script = lambda request: 422 if request.type == "Bad" else 204
    _, dead, blocked = outbox.enqueue({}, {"type": "Bad", "key": "k"}, {"key": "k"})
    assert pruned(outbox, "--retention=0s")["messages"] == 0
    outbox.relay(webhook.url)
    [pending] = outbox.enqueue({})
    assert pruned(outbox)["messages"] == pruned(outbox, "--retention=Forever")["messages"] == 0
    assert pruned(outbox, "--retention=0s", "--dry-run")["messages"] == 3
    assert count(outbox, "messages") == 4
    assert pruned(outbox, "--retention=0s")["messages"] == 3
    assert outbox.states(dead) == {"default": "dead"}

    webhook.script = lambda _: 204
    outbox.run("dead", "replay", "--all")
    outbox.relay(webhook.url)
    assert sorted(webhook.arrived()[1:]) == sorted([dead, blocked, pending])
    assert pruned(outbox)["messages"] == 0, "a flag of prune is not stored"


def test_the_pages_that_pruning_logs_are_compressed(postgres_outbox):
    outbox = postgres_outbox
    outbox.enqueue({})
    outbox.drain()
    outbox.sql("CREATE TABLE seen (setting text)")
    outbox.sql("""CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                    INSERT INTO public.seen VALUES (current_setting('wal_compression'));
                    RETURN NULL;
                  END $$""")
    outbox.sql("CREATE TRIGGER note AFTER DELETE ON postrider.messages EXECUTE FUNCTION note()")
    assert pruned(outbox, "--retention=0s")["messages"] == 1
    assert outbox.sql("SELECT setting FROM seen") == [("lz4",)]


def test_a_pruner_that_waited_for_a_rewind_leaves_what_is_to_be_sent_again(postgres_outbox, start):
    outbox = postgres_outbox
    ids = outbox.enqueue({}, {})
    outbox.drain()
    outbox.sql("DELETE FROM postrider.checkpoints WHERE high = 0")  # or prune would queue for that
    waiting = """SELECT count(*) FROM pg_stat_activity
                 WHERE datname = current_database() AND wait_event = 'advisory'"""

    def queue_up(*arguments):
        before = outbox.sql(waiting)
        command = start("postrider", *arguments, "--db", outbox.url)
        command.wait_for(lambda: outbox.sql(waiting) > before, "it to wait for its turn")
        return command

    with closing(connect(outbox.url)) as other:
        other.execute("SELECT pg_advisory_lock(1886352244, 2)")
        rewind = queue_up("destination", "rewind", "default", "--since=1h")
        prune = queue_up("prune", "--retention=0s")
    rewind.check()
    prune.check()
    assert outbox.drained_ids() == ids


def test_the_inbox_outlives_the_outbox_unless_told_otherwise(outbox):
    for name, day in (("old", "2001"), ("new", "2999")):
        outbox.sql(f"""INSERT INTO postrider.inbox (consumer, message_id, claimed_at)
                       VALUES ('billing', '{name}', '{day}-01-01T00:00:00.000000Z')""")
    outbox.sql("INSERT INTO postrider.inbox (consumer, message_id) VALUES ('billing', 'now')")
    outbox.park_for_consumer("dead")
    assert pruned(outbox, "--retention=forever")["inbox"] == 0
    assert pruned(outbox, "--retention=0s")["inbox"] == 1
    assert pruned(outbox, "--inbox-retention=0s")["inbox"] == 1
    assert (count(outbox, "inbox"), count(outbox, "inbox_dead")) == (1, 1)
    assert pruned(outbox, "--audit-retention=0s")["audit"] == 2


def test_a_shorter_retention_for_one_run_leaves_the_inbox_alone(outbox):
    claimed = (datetime.now(UTC) - timedelta(days=40)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    outbox.sql(f"INSERT INTO postrider.inbox VALUES ('billing', 'one', '{claimed}')")
    outbox.run("migrate", "--retention=90d")
    assert pruned(outbox, "--retention=7d")["inbox"] == 0


def test_a_relay_without_the_archive_says_that_it_cannot_prune(outbox, start):
    outbox.enqueue({})
    outbox.run("migrate", "--archive=old")
    relay = start("postrider", "relay", "--db", outbox.url, "--to=stdout:", "--retention=0s")
    relay.wait_for_log("must be archived")
    wait_for(lambda: "give a relay its archive" in outbox.run("doctor", status=None).stdout)
    assert count(outbox, "messages") == 1


def test_a_discarded_copy_goes_only_after_its_row_in_the_log(outbox, webhook):
    webhook.script = lambda _: 422
    outbox.enqueue({})
    outbox.relay(webhook.url)
    outbox.run("dead", "discard", "--all")
    outbox.run("destination", "rewind", "default", "--since=1h")
    assert pruned(outbox, "--retention=0s")["withdrawn"] == 0
    outbox.relay(webhook.url)
    assert pruned(outbox, "--retention=0s")["withdrawn"] == 1
    assert len(webhook.requests) == 1


def test_the_archive_gets_every_message_in_a_form_that_enqueue_reads(outbox, tmp_path):
    outbox.enqueue(*[{"key": "é", "payload": ' {"a" : 1.10}\n', "headers": {"a": "b"}}] * 2100)
    outbox.run("enqueue", "--type=Scan", "--key=é", "--binary", "-", stdin=b"\0\xff")
    sent = outbox.drain()
    assert pruned(outbox, "--retention=0s", "--archive=old")["messages"] == 2101
    assert archived(tmp_path / "old") == sent
    [path] = (tmp_path / "old").iterdir()
    assert path.stat().st_mode & 0o077 == 0

    outbox.run("enqueue", "--file", path)
    assert outbox.drain() == sent
    with path.open("a") as torn:
        torn.write('{"id":"' + "x" * 100_000)
    outbox.run("prune", "--retention=0s", "--archive=old")
    assert len(archived(tmp_path / "old")) == 2 * len(sent)


def test_nothing_is_pruned_unless_the_archive_has_it(outbox, tmp_path):
    outbox.enqueue({})
    outbox.drain("--archive=old")
    assert "must be archived first" in outbox.run("prune", "--retention=0s", status=2).stderr
    (tmp_path / "file").touch()
    failed = outbox.run("prune", "--retention=0s", "--archive=file", status=1)
    assert "cannot use the archive file" in failed.stderr
    assert count(outbox, "messages") == 1
    outbox.run("migrate", "--archive=off")
    assert pruned(outbox, "--retention=0s")["messages"] == 1


def test_a_row_in_the_pruned_part_is_an_error_and_stays(outbox):
    outbox.enqueue({}, {})
    outbox.drain()
    outbox.sql("UPDATE postrider.retention SET pruned_through = 1")
    assert "where no relay looks" in outbox.run("prune", "--retention=0s", status=1).stderr
    assert "where no relay looks" in outbox.run("doctor", status=1).stdout
    assert count(outbox, "messages") == 2


def test_a_relay_prunes_by_itself_by_the_stored_rules(outbox, config, start, tmp_path):
    ids = outbox.enqueue({}, {})
    flag = config(f"""
        sources.shop = {{ url = "{outbox.url}", retention = "1s", archive = "{tmp_path}/old" }}
        destinations.default.url = "stdout:"
    """)
    relay = start("postrider", "relay", flag)
    wait_for(lambda: count(outbox, "messages") == 0)
    assert relay.stop() == 0
    assert [message["id"] for message in archived(tmp_path / "old")] == ids
    outbox.drain()
    [entry] = outbox.json("audit")["audit"]
    assert entry["subject"] == "messages=1s inbox=30d audit=365d archive=on"
