"""SQLite has one writer, and one disk."""

import re
import resource
import time

from tests.failures.outbox import keys
from tests.failures.relay import MIB
from tools.harness.waiting import wait_for

# A limit on file size stands in for a full disk, which only root could mount. With the signal
# ignored, a write past the limit fails as it would there.
IGNORING_THE_SIGNAL = ("env", "--ignore-signal=XFSZ")


def test_commands_wait_for_another_process_s_write_lock(sqlite_outbox, webhook, start):
    outbox = sqlite_outbox
    relay = outbox.relay(webhook.url)
    relay.wait_for_lanes("delivering")
    with outbox.transaction() as holder:
        holder.enqueue(10, keys(5))
        waiting = start("postrider", "enqueue", "--db", outbox.url, "--type", "Test", "{}")
        time.sleep(2)
        assert waiting.running()
        holder.commit()
    outbox.committed.append((waiting.check().strip(), None))

    assert outbox.check_drained(webhook).duplicates == 0
    assert "database is unavailable" not in relay.process.log()


def test_enqueueing_on_a_full_disk_fails_clearly_and_whole(sqlite_outbox, webhook, start, tmp_path):
    outbox = sqlite_outbox
    outbox.enqueue(10, keys(5))
    messages = tmp_path / "messages.jsonl"
    messages.write_text('{"type": "Test", "payload": "{}"}\n' * 10_000)
    full_disk = (*IGNORING_THE_SIGNAL, "prlimit", f"--fsize={MIB}")
    enqueue = start(
        "postrider", "enqueue", "--db", outbox.url, "--file", messages, wrapper=full_disk
    )
    assert enqueue.wait() == 1
    assert "disk" in enqueue.log()

    outbox.enqueue(10, keys(5))
    outbox.drain(webhook.url)
    outbox.check(webhook)


def test_a_relay_on_a_full_disk_says_so_and_goes_on_once_there_is_room(sqlite_outbox, webhook):
    outbox = sqlite_outbox
    relay = outbox.relay(webhook.url, wrapper=IGNORING_THE_SIGNAL)
    outbox.enqueue(100, keys(10), payload="x" * 1000)
    outbox.check_drained(webhook)

    usual = resource.prlimit(relay.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(relay.process.pid, resource.RLIMIT_FSIZE, (4096, usual[1]))
    outbox.enqueue(100, keys(10))
    wait_for(lambda: re.search("disk", relay.lanes()[0]["reason"] or ""), "health to say why")

    resource.prlimit(relay.process.pid, resource.RLIMIT_FSIZE, usual)
    outbox.check_drained(webhook)
