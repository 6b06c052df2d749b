"""What many lanes, and many destinations of one source, cost PostgreSQL for each message."""

import contextlib
import functools
import statistics
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from bench import sinks
from bench.contenders import ceiling
from bench.programs import postrider, relay
from bench.race import drain, follow
from bench.report import print_table, spread
from bench.stage import Stage
from bench.usage import cpu_seconds
from bench.workload import KEYS, LOG, PAYLOAD
from tools.harness.janitor import janitor
from tools.harness.processes import Process
from tools.harness.sql import Connection, connect

WRITERS = 2


@dataclass(frozen=True)
class Shape:
    lanes: int = 1
    destinations: int = 1


@dataclass(frozen=True)
class Run:
    relay: Process
    # It counts the messages that all destinations have, on average.
    sink: sinks.Sink
    database_cpu_at_start: float


@contextlib.contextmanager
def _running(stage: Stage, url: str, shape: Shape, start: str, messages: int) -> Iterator[Run]:
    """Each destination is new, and has a topic of its own, which must get every message."""
    with contextlib.ExitStack() as stack:
        topics = [stack.enter_context(sinks.kafka(stage)) for _ in range(shape.destinations)]
        config = janitor.folder("bench") / "postrider.toml"
        config.write_text(
            f'[sources.default]\nurl = "{url}"\nretention = "forever"\n'
            + "".join(
                f'[destinations.to_{uuid.uuid4().hex}]\nurl = "{topic.url}"\n'
                f'lanes = {shape.lanes}\nstart = "{start}"\n'
                for topic in topics
            )
        )
        postrider("migrate", "--config", config)
        all_topics = sinks.Sink("", lambda: sum(one.count() for one in topics) // len(topics))
        cpu = cpu_seconds(stage.postgres.process.pid)
        with relay(config) as process:
            yield Run(process, all_topics, cpu)
            process.stop()
        for topic in topics:
            topic.require(messages)


def _backlog(stage: Stage, url: str, messages: int, shape: Shape) -> tuple[float, float]:
    """The CPU counts from the relay's start, as lanes read ahead of the first arrival."""
    with _running(stage, url, shape, "oldest", messages) as run:
        head, began, _ = follow(run.relay, run.sink, 1)
        _, ended, _ = follow(run.relay, run.sink, messages)
        cpu = cpu_seconds(stage.postgres.process.pid) - run.database_cpu_at_start
    return (messages - head) / max(ended - began, 1e-3), cpu * 1e6 / messages


def _run_script(db: Connection, script: str) -> None:
    db.execute(script)


def _live(stage: Stage, url: str, messages: int, shape: Shape) -> tuple[float, float]:
    """Writers commit single messages. Their own CPU is left out."""
    each = messages // WRITERS
    insert = LOG.insert(f"'order-' || floor(random() * {KEYS})", f"'{PAYLOAD}'", with_id=False)
    script = f"""DO $$ BEGIN FOR n IN 1 .. {each} LOOP
        {insert}; COMMIT; PERFORM pg_sleep(0.001); END LOOP; END $$"""
    with (
        _running(stage, url, shape, "now", each * WRITERS) as run,
        contextlib.ExitStack() as stack,
    ):
        writers = [stack.enter_context(contextlib.closing(connect(url))) for _ in range(WRITERS)]
        pids = [db.execute("SELECT pg_backend_pid()").fetchall()[0][0] for db in writers]

        def relays_cpu() -> float:
            return cpu_seconds(stage.postgres.process.pid) - sum(map(cpu_seconds, pids))

        pool = stack.enter_context(ThreadPoolExecutor())
        jobs = [pool.submit(_run_script, db, script) for db in writers]
        head, began, _ = follow(run.relay, run.sink, each * WRITERS // 4)
        before = relays_cpu()
        count, ended, _ = follow(run.relay, run.sink, each * WRITERS)
        cpu = relays_cpu() - before
        for job in jobs:
            job.result()
    timed = max(count - head, 1)
    return timed / max(ended - began, 1e-3), cpu * 1e6 / timed


def _compare(
    measure: Callable[[Stage, str, int, Shape], tuple[float, float]],
    messages: int,
    shapes: dict[str, Shape],
    stage: Stage,
) -> None:
    messages = stage.scaled(messages)
    url = stage.enter_context(stage.database())
    postrider("migrate", "--db", url)
    if measure is _backlog:
        LOG.fill(url, messages)
        drain(stage, ceiling(stage.scaled(2_000_000)), sinks.kafka)  # This warms the broker's JVM.
    results = stage.alternate(
        {name: functools.partial(measure, stage, url, messages, s) for name, s in shapes.items()}
    )
    first = statistics.median(cpu for _, cpu in next(iter(results.values())))
    print_table(
        ("", "messages/s to each", "PostgreSQL's CPU for each, µs", "its ratio"),
        (
            (
                name,
                spread(rate for rate, _ in runs),
                spread((cpu for _, cpu in runs), 1),
                f"{statistics.median(cpu for _, cpu in runs) / first:.2f}" if first else "",
            )
            for name, runs in results.items()
        ),
    )


_ONE = {"one lane": Shape()}
_SIXTY_FOUR = {"64 lanes": Shape(lanes=64)}
_TEN = {"ten destinations": Shape(destinations=10)}

PARTS: dict[str, Callable[[Stage], None]] = {
    "many": functools.partial(
        _compare, _backlog, 600_000, _ONE | {"16 lanes": Shape(lanes=16)} | _SIXTY_FOUR
    ),
    "destinations": functools.partial(_compare, _backlog, 150_000, _ONE | _TEN),
    "live": functools.partial(_compare, _live, 4000, _ONE | _SIXTY_FOUR | _TEN),
}
