"""On MySQL there is a turn to number messages, and one to write. Leases wait for neither."""

import pytest

from tests.failures.outbox import Outbox, keys
from tools.harness.sql import query
from tools.harness.waiting import wait_for
from tools.harness.webhook import accept

pytestmark = pytest.mark.adapters


@pytest.fixture
def outbox(mysql_url, start):
    return Outbox(mysql_url, start)


def wait_for_renewals(outbox):
    expiries = set()

    def renewed_often():
        expiries.update(query(outbox.url, "SELECT expires_at FROM postrider_leases"))
        return len(expiries) > 3

    wait_for(renewed_often, "renewals")


def test_leases_are_renewed_while_another_writes(outbox, webhook):
    outbox.relay(webhook.url, lease="1s").wait_for_lanes("delivering")
    with outbox.transaction() as other:
        other.execute("SELECT * FROM postrider_retention FOR UPDATE")
        wait_for_renewals(outbox)


def test_a_lane_goes_on_while_another_numbers(outbox, webhook):
    webhook.script = lambda _: 503
    outbox.relay(webhook.url, lease="1s", db_timeout="10m")
    outbox.enqueue(5, keys(2))
    wait_for(lambda: webhook.requests, "the messages to have numbers")
    with outbox.transaction() as other:
        other.execute("SELECT * FROM postrider_log FOR UPDATE")
        outbox.enqueue(5, keys(2))
        webhook.script = accept
        saved = "SELECT 1 FROM postrider_positions WHERE high = 5 AND delivered >= 5"
        wait_for(lambda: query(outbox.url, saved), "a checkpoint")
        wait_for_renewals(outbox)

    outbox.check_drained(webhook)
