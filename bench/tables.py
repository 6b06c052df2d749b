"""The WAL and a polled table into Kafka, each beside the peer that reads in the same way."""

from bench import sinks
from bench.contenders import ceiling, on_polled_table, on_wal
from bench.race import drain, print_costs, race
from bench.rivals import DebeziumEngine, loop
from bench.stage import Stage


def _warm_the_broker(stage: Stage) -> None:
    drain(stage, ceiling(stage.scaled(2_000_000)), sinks.kafka)


def wal_beside_debezium(stage: Stage) -> None:
    messages = stage.scaled(400_000)
    contenders = {
        "Debezium": DebeziumEngine(stage).with_backlog(messages),
        "WAL mode": on_wal(stage, messages),
    }
    _warm_the_broker(stage)
    drain(stage, contenders["Debezium"], sinks.kafka)  # This warms its JVM.
    print_costs(race(stage, sinks.kafka, contenders))


def polled_beside_the_loop(stage: Stage) -> None:
    messages = stage.scaled(200_000)
    contenders = {
        "the tuned loop": loop(stage, messages, tuned=True),
        "a polled table with a key": on_polled_table(stage, messages, keyed=True),
    }
    _warm_the_broker(stage)
    print_costs(race(stage, sinks.kafka, contenders))
