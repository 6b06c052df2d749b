"""Times contenders from their first message's arrival to their last one's."""

import contextlib
import functools
import statistics
import time
from collections.abc import Mapping
from dataclasses import dataclass

from bench.contenders import Contender
from bench.report import print_table, spread
from bench.sinks import MakeSink, Sink
from bench.stage import Stage
from bench.usage import cpu_seconds, resident_mebibytes, wal_bytes
from tools.harness.processes import Process
from tools.harness.sql import connect

STALL_SECONDS = 90


@dataclass(frozen=True)
class Drain:
    rate: float
    # These three are for each message.
    own_cpu_microseconds: float
    database_cpu_microseconds: float
    wal_bytes: float
    peak_mebibytes: float


def follow(process: Process, sink: Sink, goal: int) -> tuple[int, float, float]:
    """Waits for the count to reach `goal`. Gives the count, the time and the peak memory."""
    began = moved = time.monotonic()
    first = count = sink.count()
    peak = 0.0
    while count < goal:
        # Counting takes the broker's time, so it is rare until the end is near.
        left = (goal - count) * (moved - began) / (count - first) if count > first else 0
        time.sleep(min(max(left / 3, 0.005), 0.25))
        peak = max(peak, resident_mebibytes(process.pid))
        if (latest := sink.count()) > count:
            count, moved = latest, time.monotonic()
        elif time.monotonic() > moved + STALL_SECONDS:
            raise TimeoutError(f"{process.name} stalled at {count}:\n{process.last_words()}")
    return count, moved, peak


def drain(stage: Stage, contender: Contender, make_sink: MakeSink) -> Drain:
    server = stage.postgres.process.pid
    with make_sink(stage) as sink, contextlib.closing(connect(stage.postgres.url)) as postgres:
        with contender.start(sink.url) as process:
            head, began, _ = follow(process, sink, 1)
            before = cpu_seconds(process.pid), cpu_seconds(server), wal_bytes(postgres)
            _, ended, peak = follow(process, sink, contender.messages)
            after = cpu_seconds(process.pid), cpu_seconds(server), wal_bytes(postgres)
        sink.require(contender.messages)
    if (timed := contender.messages - head) <= 0:
        raise RuntimeError("the run was too short to time; raise --scale")
    own, database, wal = ((b - a) / timed for a, b in zip(before, after, strict=True))
    return Drain(timed / (ended - began), own * 1e6, database * 1e6, wal, peak)


def race(
    stage: Stage, make_sink: MakeSink, contenders: Mapping[str, Contender]
) -> dict[str, list[Drain]]:
    return stage.alternate(
        {name: functools.partial(drain, stage, one, make_sink) for name, one in contenders.items()}
    )


def rates_of(results: Mapping[str, list[Drain]]) -> dict[str, list[float]]:
    return {name: [one.rate for one in drains] for name, drains in results.items()}


def print_costs(results: Mapping[str, list[Drain]]) -> None:
    """Each rate with its ratio to the first, and what a message costs."""
    rates = rates_of(results)
    first = statistics.median(next(iter(rates.values())))
    print_table(
        ("", "messages/s", "ratio", "CPU, µs", "of it PostgreSQL's", "WAL bytes", "peak MiB"),
        (
            (
                name,
                spread(rates[name]),
                f"{statistics.median(rates[name]) / first:.2f}",
                spread(
                    (one.own_cpu_microseconds + one.database_cpu_microseconds for one in all), 1
                ),
                f"{statistics.median(one.database_cpu_microseconds for one in all):.1f}",
                f"{statistics.median(one.wal_bytes for one in all):.1f}",
                f"{max(one.peak_mebibytes for one in all):.0f}",
            )
            for name, all in results.items()
        ),
    )
