"""How fast a relay drains a backlog from PostgreSQL into RabbitMQ, beside a bare publisher.

Both are timed as whole processes, from start to exit, on the same throw-away servers.
"""

import argparse
import contextlib
import os
import select
import statistics
import time
from dataclasses import dataclass
from typing import Literal

from tools.harness.postgres import Postgres, create_database, drop_database
from tools.harness.processes import Argument, Process, program
from tools.harness.queues import Queue
from tools.harness.rabbitmq import RabbitMQ
from tools.harness.sql import query
from tools.harness.waiting import wait_for

KEYS = 10_000
PAYLOAD = '{"filler":"' + "x" * 243 + '"}'
WARM_UP_MESSAGES = 20_000
RUN_LIMIT_SECONDS = 3600


@dataclass(frozen=True)
class Run:
    messages_per_second: float
    peak_memory_bytes: int


@dataclass(frozen=True)
class Bench:
    postgres_url: str
    broker_url: str
    queue_type: Literal["classic", "quorum"]

    def bare_publisher(self, messages: int) -> Run:
        with Queue(self.broker_url, self.queue_type) as queue:
            command = (program("bare_publisher"), queue.url, messages, KEYS, PAYLOAD)
            return measure(command, queue, messages)

    def relay(self, messages: int) -> Run:
        database = create_database(self.postgres_url)
        Process(program("postrider"), "migrate", "--db", database).check()
        query(
            database,
            "INSERT INTO postrider.messages (type, key, payload)"
            " SELECT 'OrderPlaced', 'order-' || n %% %s, %s FROM generate_series(0, %s - 1) AS n",
            (KEYS, PAYLOAD, messages),
        )
        query(database, "CHECKPOINT")  # So that writing the backlog out slows neither contender.
        with Queue(self.broker_url, self.queue_type) as queue:
            arguments = ("relay", "--db", database, "--to", queue.url, "--until-idle")
            run = measure((program("postrider"), *arguments), queue, messages)
        drop_database(self.postgres_url, database)
        return run


def measure(command: tuple[Argument, ...], queue: Queue, messages: int) -> Run:
    """Runs `command`, and fails unless the queue then holds exactly `messages`."""
    started = time.monotonic()
    peak_memory_bytes = 0
    with Process(*command) as process, os.fdopen(os.pidfd_open(process.pid), "rb") as ended:
        while not select.select([ended], [], [], 0.02)[0]:
            if time.monotonic() - started > RUN_LIMIT_SECONDS:
                raise TimeoutError(f"{process.name} did not finish:\n{process.last_words()}")
            with contextlib.suppress(IndexError):  # A process that is ending reports no memory.
                peak_memory_bytes = process.peak_memory_bytes()
        seconds = time.monotonic() - started
        process.check()
    wait_for(lambda: queue.depth() >= messages, f"all {messages} messages to be in the queue")
    if (depth := queue.depth()) != messages:
        raise RuntimeError(f"{process.name} left {depth} messages in the queue, not {messages}")
    return Run(messages / seconds, peak_memory_bytes)


def summarise(name: str, runs: list[Run]) -> float:
    rates = [run.messages_per_second for run in runs]
    median = statistics.median(rates)
    print(f"{name:<22}{median:,.0f} messages/s (from {min(rates):,.0f} to {max(rates):,.0f})")
    return median


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("--messages", type=int, default=200_000, help="in each run (200000)")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each contender (3)")
    parser.add_argument("--queue-type", choices=["classic", "quorum"], default="classic")
    arguments = parser.parse_args()
    if arguments.messages < 1 or arguments.rounds < 3:
        parser.error("give at least 1 message and 3 rounds")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    print(
        f"{arguments.messages:,} messages of {len(PAYLOAD)} bytes, {KEYS:,} keys,"
        f" a {arguments.queue_type} queue, {len(os.sched_getaffinity(0))} cores",
        flush=True,
    )
    bare: list[Run] = []
    relay: list[Run] = []
    with Postgres(fsync=True) as postgres, RabbitMQ() as broker:
        bench = Bench(postgres.url, broker.url, arguments.queue_type)
        bench.bare_publisher(min(arguments.messages, WARM_UP_MESSAGES))
        for number in range(1, arguments.rounds + 1):
            bare.append(bench.bare_publisher(arguments.messages))
            relay.append(bench.relay(arguments.messages))
            print(
                f"round {number}: bare publisher {bare[-1].messages_per_second:,.0f},"
                f" relay {relay[-1].messages_per_second:,.0f} messages/s",
                flush=True,
            )
    print("\nMedians")
    ceiling = summarise("bare publisher", bare)
    drained = summarise("relay", relay)
    print(f"{'ratio':<22}{drained / ceiling:.2f}")
    peak_mebibytes = max(run.peak_memory_bytes for run in relay) / 2**20
    print(f"{'peak memory of relay':<22}{peak_mebibytes:.1f} MiB")


if __name__ == "__main__":
    main()
