"""All lanes of a relay share one budget of memory, and none of them starves for it."""

import pytest

from tests.failures.outbox import keys, wait_for_arrival
from tests.failures.relay import Relay
from tools.harness.sql import query
from tools.harness.waiting import wait_for
from tools.harness.webhook import Fault, Webhook

MIB = 2**20
LARGEST = "x" * (16 * MIB)
# The default budget, the program itself, and as much again to be generous.
BOUND = (192 + 2 * 50) * MIB


class Counting(Webhook):
    """It keeps no bodies."""

    def __init__(self, answer=204):
        super().__init__(self._note)
        self.answer = answer
        self.sizes = {}
        self.tries = 0

    def _note(self, request):
        self.forget()
        self.tries += 1
        answer = self.answer
        if answer == 204:
            self.sizes.setdefault(request.id, len(request.body))
        return answer

    def arrived(self):
        return list(self.sizes)


@pytest.mark.memory
def test_many_lanes_of_large_messages_stay_inside_the_budget(outbox):
    payload = f"repeat('x', {12 * MIB})"
    if outbox.url.startswith("sqlite:"):
        payload = f"hex(zeroblob({6 * MIB}))"
    table = "postrider.messages" if outbox.url.startswith("postgres") else "postrider_messages"
    for _ in range(24):
        query(outbox.url, f"INSERT INTO {table} (type, payload) VALUES ('Test', {payload})")
    with Counting(503) as sink:
        relay = outbox.relay(sink.url, lanes=24)
        wait_for(lambda: sink.tries > 24, "the lanes to take what they can")
        sink.answer = 204
        wait_for(lambda: len(sink.sizes) == 24, "all messages")
        assert relay.process.peak_memory_bytes() < BOUND
        assert set(sink.sizes.values()) == {12 * MIB}


@pytest.mark.memory
def test_parked_messages_stay_inside_it_too(postgres_outbox):
    outbox = postgres_outbox
    with Counting(400) as sink:
        ids = outbox.enqueue(24, payload=LARGEST[: 12 * MIB])
        relay = outbox.relay(sink.url, lanes=24)
        outbox.wait_for_status(dead=24)
        sink.answer = 204
        outbox.run("dead", "replay", "--all")
        wait_for_arrival(sink, ids)
        assert relay.process.peak_memory_bytes() < BOUND


def test_the_largest_messages_pass_the_smallest_budget_in_order(postgres_outbox):
    outbox = postgres_outbox
    for _ in range(2):
        outbox.enqueue(2, keys(2), payload=LARGEST)
        outbox.enqueue(20, keys(4))
    with Counting() as sink:
        outbox.relay(sink.url, lanes=4, max_memory="16MiB")
        outbox.check_drained(sink)


@pytest.mark.parametrize("answer", [Fault.HANG, 503], ids=["hanging", "failing"])
def test_destinations_that_have_filled_it_hold_up_no_other(postgres_outbox, start, answer):
    outbox = postgres_outbox
    # Longer than the test, so no timeout frees the memory.
    patient = {"types": ["Stuck"], "lanes": 2, "send_timeout": "1h", "webhook_timeout": "30m"}
    with Counting(answer) as stuck, Counting() as healthy:
        destinations = {f"stuck{n}": {"url": stuck.url, **patient} for n in range(3)}
        destinations["healthy"] = {"url": healthy.url, "types": ["Test"]}
        held = outbox.enqueue(2, type="Stuck", payload=LARGEST)
        relay = Relay(start, "--config", outbox.config(**destinations))
        wait_for(lambda: relay.process.peak_memory_bytes() > 48 * MIB, "the memory to fill")

        for _ in range(3):
            wait_for_arrival(healthy, outbox.enqueue(1, payload=LARGEST) + outbox.enqueue(50))

        stuck.answer = 204
        stuck.stop()
        stuck.start()
        wait_for_arrival(stuck, held)
        for name in destinations:
            outbox.wait_for_status(name, pending=0, retrying=0, blocked=0, dead=0)
