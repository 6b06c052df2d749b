"""How fast a backlog leaves PostgreSQL, and at what cost."""

import statistics
from collections.abc import Mapping

from bench import sinks
from bench.contenders import Contender, ceiling, on_log, on_polled_table
from bench.pruning import wal_of_pruning
from bench.race import drain, print_costs, race, rates_of
from bench.report import print_rates, write_chart
from bench.rivals import DebeziumEngine, loop, npm_outbox
from bench.stage import Stage


def _compare(
    stage: Stage, broker: str, make_sink: sinks.MakeSink, contenders: Mapping[str, Contender]
) -> float:
    """Returns the bytes of WAL that Postrider wrote for each message."""
    for name in ("the ceiling", "Debezium"):  # These warm the broker and the JVM.
        drain(stage, contenders[name], make_sink)
    results = race(stage, make_sink, contenders)
    print_costs(results)
    write_chart(broker.lower(), f"Messages a second into {broker}", rates_of(results))
    return statistics.median(one.wal_bytes for one in results["Postrider"])


def into_rabbitmq(stage: Stage) -> None:
    messages = stage.scaled(100_000)
    contenders = {
        "the ceiling": ceiling(messages),
        "Postrider": on_log(stage, messages),
        "Postrider, polled table": on_polled_table(stage, messages, keyed=True),
        "Postrider, polled, no key": on_polled_table(stage, messages, keyed=False),
        "Debezium": DebeziumEngine(stage).with_backlog(messages),
        "the tuned loop": loop(stage, messages, tuned=True),
        "the textbook loop": loop(stage, messages // 25, tuned=False),
        "pg-transactional-outbox": npm_outbox(stage, messages // 25),
    }
    delivery = _compare(stage, "RabbitMQ", sinks.rabbitmq, contenders)
    pruning = wal_of_pruning(stage, messages)
    print(
        f"\nDelivery writes {delivery:.1f} bytes of WAL a message, and pruning {pruning:.1f},"
        f" which makes {delivery + pruning:.1f}."
    )


def with_equal_headers(stage: Stage) -> None:
    """RabbitMQ's time for a message grows with its headers, of which Debezium sends fewer."""
    messages = stage.scaled(80_000)
    engine = DebeziumEngine(stage)
    contenders = {
        "Postrider": on_log(stage, messages),
        "Debezium": engine.with_backlog(messages),
        "Debezium, with Postrider's headers": engine.with_backlog(messages, "all-headers"),
        "the same, without version and time": engine.with_backlog(messages, "properties"),
    }
    drain(stage, engine.with_backlog(2 * messages, "all-headers"), sinks.rabbitmq)
    print_rates("messages/s", rates_of(race(stage, sinks.rabbitmq, contenders)))


def into_kafka(stage: Stage) -> None:
    messages = stage.scaled(1_000_000)
    contenders = {
        "the ceiling": ceiling(messages),
        "Postrider": on_log(stage, messages),
        "Postrider, polled table": on_polled_table(stage, messages // 5, keyed=True),
        "Postrider, polled, no key": on_polled_table(stage, messages // 5, keyed=False),
        "Debezium": DebeziumEngine(stage).with_backlog(messages),
        "the tuned loop": loop(stage, messages // 5, tuned=True),
    }
    _compare(stage, "Kafka", sinks.kafka, contenders)


def at_scale(stage: Stage) -> None:
    """Into Kafka, where the broker does not hide a slower read."""
    messages = stage.scaled(500_000)
    contenders = {
        "the usual backlog": on_log(stage, messages),
        "ten times the backlog": on_log(stage, 10 * messages),
        "an old transaction open": on_log(stage, messages, old_transaction=True),
        "delivered rows retained": on_log(stage, messages, retained=20 * messages),
    }
    drain(stage, ceiling(4 * messages), sinks.kafka)
    print_rates("messages/s", rates_of(race(stage, sinks.kafka, contenders)))
