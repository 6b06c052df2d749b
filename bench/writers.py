"""What the outbox and a running relay cost 32 writers."""

import contextlib
import functools
import re

from bench import sinks
from bench.contenders import ceiling
from bench.programs import config_for, postrider, relay
from bench.race import drain
from bench.report import print_rates
from bench.stage import Stage
from bench.workload import KEYS, LOG, PAYLOAD, TEXTBOOK, Table
from tools.harness.janitor import janitor
from tools.harness.postgres import client_program
from tools.harness.processes import Process
from tools.harness.sql import query

BARE = Table(
    "bare (type, key, payload)", schema="CREATE TABLE bare (type text, key text, payload text)"
)
# The least that the log's table could cost, if nothing guarded it.
UNGUARDED = Table(
    "unguarded (type, key, payload)",
    schema="""
        CREATE TABLE unguarded (LIKE postrider.messages INCLUDING ALL);
        ALTER TABLE unguarded ALTER id SET DEFAULT gen_random_uuid()""",
)


def commit_rate(
    stage: Stage, table: Table, make_sink: sinks.MakeSink | None = None, indexes_keys: bool = True
) -> float:
    script = janitor.folder("bench") / "insert.sql"
    insert = table.insert(f"'order-' || (random() * {KEYS})::int", "(:payload)", with_id=False)
    script.write_text(insert)
    with stage.database() as url, contextlib.ExitStack() as stack:
        postrider("migrate", "--db", url)
        if table.schema:
            table.create(url)
        if not indexes_keys:  # The index seems to be far ahead.
            query(url, "INSERT INTO postrider.key_index VALUES (0, 1e15, '')")
        if make_sink:
            sink = stack.enter_context(make_sink(stage))
            stack.enter_context(relay(config_for(url, sink.url))).wait_for_log("delivering")
        query(url, "CHECKPOINT")
        options = ("--client=32", "--jobs=2", "--protocol=prepared", "--no-vacuum")
        load = (f"--time={stage.scaled(8)}", f"--file={script}", f"--define=payload={PAYLOAD}")
        report = Process(client_program("pgbench"), *options, *load, url).check(600)
        if make_sink:
            sink.require(query(url, "SELECT count(*) FROM postrider.messages")[0][0])
    return float(re.findall(r"tps = ([\d.]+)", report)[0])


def commit_rates(stage: Stage) -> None:
    drain(stage, ceiling(stage.scaled(1_000_000)), sinks.kafka)
    rate = functools.partial(commit_rate, stage)
    contenders = {
        "a hand-written outbox table": functools.partial(rate, TEXTBOOK),
        "a bare table, with no id and no index": functools.partial(rate, BARE),
        "Postrider's table, with no trigger and a random id": functools.partial(rate, UNGUARDED),
        "Postrider's table, no relay": functools.partial(rate, LOG),
        "a relay into Kafka": functools.partial(rate, LOG, sinks.kafka),
        "the same, with no index of keys": functools.partial(rate, LOG, sinks.kafka, False),
        "a relay into RabbitMQ": functools.partial(rate, LOG, sinks.rabbitmq),
    }
    print_rates("commits/s", stage.alternate(contenders))
