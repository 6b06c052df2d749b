"""A relay whose user may do little. Users and permissions need a broker of its own."""

import json

import pytest

from tools.harness.queues import Queue
from tools.harness.rabbitmq import RabbitMQ

pytestmark = [pytest.mark.slow, pytest.mark.adapters]


def test_write_permission_suffices_and_a_denied_topic_fails_alone(start, sqlite_url, tmp_path):
    types = ["Open"] * 30 + ["Secret"] + ["Open"] * 30
    lines = (json.dumps({"type": name, "payload": number}) for number, name in enumerate(types))
    (tmp_path / "messages").write_text("\n".join(lines))

    def postrider(*arguments):
        return start("postrider", *arguments, "--db", sqlite_url).check()

    postrider("migrate")
    postrider("enqueue", "--file", tmp_path / "messages")
    with RabbitMQ() as broker, Queue(broker.url) as queue:
        broker.control("add_user", "relay", "secret")
        broker.control("set_permissions", "relay", "^$", f"^{queue.name}$", "^$")
        broker.control("set_topic_permissions", "relay", queue.name, "^Open$", "^$")
        postrider("relay", "--until-idle", "--to", queue.url.replace("guest:guest", "relay:secret"))
        arrived = {int(delivery.body) for delivery in queue.take()}

    assert arrived == set(range(len(types))) - {types.index("Secret")}
    [status] = json.loads(postrider("status", "--json"))["destinations"]
    assert (status["pending"], status["retrying"], status["dead"]) == (0, 1, 0)
    assert "access to topic 'Secret'" in status["last_error"]
