"""The peers: Debezium, the textbook loop, and pg-transactional-outbox."""

import contextlib
import socket
from collections.abc import Iterator

from bench.contenders import Contender
from bench.programs import tool
from bench.stage import Stage
from bench.workload import DEBEZIUM, KEYS, TEXTBOOK, Table
from tools.harness.java import java
from tools.harness.ports import LOOPBACK
from tools.harness.processes import ROOT, Process
from tools.harness.sql import query

PEERS = ROOT / "bench" / "peers"
NPM_TABLE = Table(
    "outbox (message_type, aggregate_id, payload, aggregate_type, id)",
    rest=", 'order', gen_random_uuid()",
)


def create_slot(url: str) -> None:
    query(url, "CREATE PUBLICATION outbox FOR TABLE outbox WITH (publish = 'insert')")
    query(url, "SELECT pg_create_logical_replication_slot(current_database(), 'pgoutput')")


class DebeziumEngine:
    """One JVM for all the runs of a part."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        with socket.create_server((LOOPBACK, 0)) as listener:
            listener.settimeout(120)
            arguments = (PEERS / "Debezium.java", listener.getsockname()[1])
            options = ("-Xmx512m", "-XX:+UseParallelGC")
            self._jvm = stage.enter_context(java("debezium", *arguments, options=options))
            self._control = stage.enter_context(listener.accept()[0].makefile("rw", buffering=1))

    @contextlib.contextmanager
    def streaming(self, url: str, to: str, *options: str) -> Iterator[Process]:
        """From the slot that has the database's name."""
        print(url, to, *options, file=self._control, flush=True)
        yield self._jvm
        print("stop", file=self._control, flush=True)
        if not self._control.readline():
            raise RuntimeError(f"Debezium failed:\n{self._jvm.last_words()}")

    def with_backlog(self, messages: int, *options: str, keys: int = KEYS) -> Contender:
        @contextlib.contextmanager
        def start(to: str) -> Iterator[Process]:
            with self._stage.database() as url:
                DEBEZIUM.create(url)
                create_slot(url)
                DEBEZIUM.fill(url, messages, keys)
                with self.streaming(url, to, *options) as jvm:
                    yield jvm

        return Contender(messages, start)


def loop(stage: Stage, messages: int, *, tuned: bool) -> Contender:
    @contextlib.contextmanager
    def start(to: str) -> Iterator[Process]:
        with stage.database() as url:
            TEXTBOOK.create(url)
            TEXTBOOK.fill(url, messages)
            with tool("loop", url, to, *((1000, "pipelined") if tuned else (20, "singly"))) as one:
                yield one

    return Contender(messages, start)


def npm_outbox(stage: Stage, messages: int) -> Contender:
    script = PEERS / "npm_outbox.mjs"

    @contextlib.contextmanager
    def start(to: str) -> Iterator[Process]:
        with stage.database() as url:
            query(url, Process("node", script, "table").check())
            create_slot(url)
            NPM_TABLE.fill(url, messages)
            with Process("node", script, url, to) as process:
                yield process

    return Contender(messages, start)
