"""A backlog of the largest payloads, through one lane and through many."""

import functools
import time

from bench.programs import config_for, postrider, relay
from bench.report import print_figures
from bench.stage import Stage
from bench.targets import webhook
from bench.trial import Figures
from bench.workload import LOG, TYPE
from tools.harness.sql import query

MESSAGES = 96
MIB = 2**20


def _measure(stage: Stage, lanes: int) -> Figures:
    count = stage.scaled(MESSAGES)
    sizes = [8 * MIB + n % 9 * MIB for n in range(count)]
    with stage.database() as url, webhook("hang", "")(stage) as target:
        config = config_for(url, target.url, destination=f"lanes = {lanes}")
        postrider("migrate", "--config", config)
        query(url, "ALTER TABLE postrider.messages ALTER payload SET COMPRESSION lz4")
        query(
            url,
            f"""INSERT INTO {LOG.into}
                SELECT '{TYPE}', 'order-' || n, '"' || repeat('x', size - 2) || '"'
                FROM unnest(ARRAY{sizes}) WITH ORDINALITY AS sizes (size, n)""",
        )
        began = time.monotonic_ns()
        with relay(config) as process:
            process.wait_for(lambda: target.has(TYPE, count), "all messages")
            seconds = (max(target.first_times(TYPE).values()) - began) / 1e9
            return {
                "peak MiB": process.peak_memory_bytes() / MIB,
                "MiB/s": sum(sizes) / MIB / seconds,
                "duplicates": len(target.arrivals()) - count,
            }


def largest_payloads(stage: Stage) -> None:
    lanes = {"1 lane": 1, "24 lanes": 24}
    contenders = {name: functools.partial(_measure, stage, count) for name, count in lanes.items()}
    print_figures(stage.alternate(contenders))
