"""Runs a command with the servers that tests share: python3 -m tools.harness.with_servers ...

A server whose variable is already set is not started.
"""

import contextlib
import os
import subprocess
import sys

from tools.harness.postgres import Postgres
from tools.harness.rabbitmq import RabbitMQ


def main(command: list[str]) -> int:
    with contextlib.ExitStack() as servers:
        if "POSTRIDER_TEST_POSTGRES" not in os.environ:
            os.environ["POSTRIDER_TEST_POSTGRES"] = servers.enter_context(Postgres()).url
        if "POSTRIDER_TEST_AMQP" not in os.environ:
            broker = servers.enter_context(RabbitMQ(tls=True))
            os.environ["POSTRIDER_TEST_AMQP"] = broker.url
            os.environ["POSTRIDER_TEST_AMQPS"] = broker.tls_url
            os.environ["POSTRIDER_TEST_CA"] = str(broker.authority)
        return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
