"""Postrider's other sources, destinations and shapes of load, each beside its baseline."""

import functools
from collections.abc import Callable

from bench import hot_key, sinks, tables
from bench.contenders import Contender, ceiling, on_log, on_portable
from bench.race import drain, race, rates_of
from bench.report import print_rates
from bench.stage import Stage
from bench.workload import KEYS, payload_of
from tools.harness import mysql
from tools.harness.janitor import janitor

MANY, SOME, FEW = 200_000, 50_000, 3000

Variant = Callable[[Stage], Contender]


def _log(messages: int, *, lanes: int = 1, keys: int = KEYS) -> Variant:
    return lambda stage: on_log(stage, stage.scaled(messages), lanes=lanes, keys=keys)


def _sqlite(stage: Stage) -> Contender:
    return on_portable(lambda: f"sqlite:{janitor.folder('bench')}/outbox.db", stage.scaled(MANY))


def _mariadb(stage: Stage) -> Contender:
    return on_portable(lambda: mysql.create_database(stage.mysql.url), stage.scaled(SOME))


def _race(
    destination: str, make_sink: sinks.MakeSink, variants: dict[str, Variant], stage: Stage
) -> None:
    contenders = {name: variant(stage) for name, variant in variants.items()}
    if make_sink is sinks.kafka:  # This warms the broker's JVM.
        drain(stage, ceiling(10 * stage.scaled(MANY)), make_sink)
    print_rates(f"messages/s into {destination}", rates_of(race(stage, make_sink, contenders)))


def _into_kafka(name: str, variant: Variant) -> Callable[[Stage], None]:
    return functools.partial(_race, "Kafka", sinks.kafka, {"PostgreSQL": _log(MANY), name: variant})


def _into_rabbitmq(name: str, variant: Variant) -> Callable[[Stage], None]:
    variants = {"one lane": _log(SOME), name: variant}
    return functools.partial(_race, "RabbitMQ", sinks.rabbitmq, variants)


def _beside_the_ceiling(
    destination: str, make_sink: sinks.MakeSink, messages: int, size: int
) -> Callable[[Stage], None]:
    payload = payload_of(size)
    variants: dict[str, Variant] = {
        "the ceiling": lambda stage: ceiling(stage.scaled(messages), payload),
        "Postrider": lambda stage: on_log(stage, stage.scaled(messages), payload=payload),
    }
    return functools.partial(_race, destination, make_sink, variants)


PARTS: dict[str, Callable[[Stage], None]] = {
    "lanes": _into_kafka("four lanes", _log(MANY, lanes=4)),
    "hot-key": hot_key.into_kafka,
    "wal": tables.wal_beside_debezium,
    "polled": tables.polled_beside_the_loop,
    "sqlite": _into_kafka("SQLite", _sqlite),
    "mariadb": _into_kafka("MariaDB", _mariadb),
    "rabbitmq-lanes": _into_rabbitmq("four lanes", _log(SOME, lanes=4)),
    "rabbitmq-hot-key": _into_rabbitmq("one hot key", _log(FEW, keys=1)),
    "quorum": _beside_the_ceiling(
        "a quorum queue", functools.partial(sinks.rabbitmq, kind="quorum"), SOME, 256
    ),
    "large": _beside_the_ceiling("RabbitMQ, 64 KiB each", sinks.rabbitmq, FEW, 64 * 1024),
    "nats": functools.partial(_race, "NATS", sinks.nats, {"Postrider": _log(MANY)}),
    "webhook": functools.partial(_race, "a webhook", sinks.webhook, {"Postrider": _log(SOME // 2)}),
}
